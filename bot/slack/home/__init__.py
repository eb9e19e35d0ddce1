"""The Home tab and its modals."""

from bot.slack.home import (
    additions,
    channels,
    conversations,
    documents,
    learning,
    members,
    notes,
    offers,
    phrases,
    sources,
    tab,
    vaults,
)
from bot.slack.home.layout import OpenHome
from bot.slack.runtime.feature import Feature
from bot.slack.runtime.modals import Modal
from bot.slack.runtime.tasks import RedrawHome

FEATURE = Feature(
    handlers={
        OpenHome: tab.open_home,
        RedrawHome: tab.redraw,
        members.TellOfRole: members.tell_of_role,
        learning.TuneVault: learning.tune,
    },
    offers={
        offers.Page: tab.navigate,
        offers.AskStarter: tab.ask_starter,
        offers.TakeOver: vaults.take_over,
        offers.SetRole: members.set_role,
        offers.AdmitEveryone: members.admit_everyone,
        offers.CloseChannel: channels.close,
        offers.UnlinkChannel: channels.unlink,
        offers.RefreshNow: sources.refresh_now,
        offers.SwitchTerm: learning.switch_term,
        offers.UndoTuning: learning.undo_tuning,
    },
    # A form closes where Home shows the result, and nothing long was typed.
    modals={
        offers.CreateVault: Modal(
            vaults.show_creating, vaults.create, vaults.check_name, closes=True
        ),
        offers.RenameVault: Modal(
            vaults.show_renaming, vaults.rename, vaults.check_name, closes=True
        ),
        offers.DeleteVault: Modal(vaults.show_deleting, vaults.delete),
        offers.NameExperts: Modal(members.show_experts, members.name_experts),
        offers.Tune: Modal(learning.show_tuning, learning.begin_tuning),
        offers.EditTerm: Modal(learning.show_term, learning.save_term),
        offers.AddMembers: Modal(members.show_adding, members.add),
        offers.ChangeMember: Modal(members.show_changing, members.change),
        offers.AddChannel: Modal(channels.show_linking, channels.link),
        offers.SetUpChannel: Modal(channels.show_set_up, channels.set_up, closes=True),
        offers.AddFiles: Modal(additions.show_files, additions.add_files),
        offers.AddAddress: Modal(
            additions.show_address, additions.add_address, additions.check_address
        ),
        offers.Connect: Modal(
            additions.show_connecting, additions.connect, additions.check_connecting
        ),
        offers.WriteAnnotation: Modal(
            additions.show_annotation, additions.add_annotation, additions.check_annotation
        ),
        offers.ShowDocument: Modal(documents.show),
        offers.EditAnnotation: Modal(documents.show_editor, documents.edit),
        offers.ShowSource: Modal(sources.show),
        offers.EditSource: Modal(sources.show_editor, sources.edit),
        offers.ShowNote: Modal(notes.show_note),
        offers.ShowShare: Modal(notes.show_share),
        offers.ShowFindability: Modal(notes.show_findability),
        offers.ShowConversation: Modal(conversations.show),
    },
    tasks_for=tab.tasks_for,
    help=phrases.HELP,
)
