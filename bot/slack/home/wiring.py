"""What this part adds to the bot."""

from bot.slack.feature import Feature
from bot.slack.home import (
    adding,
    channels,
    conversations,
    documents,
    drawing,
    managing,
    members,
    notes,
    offers,
    overview,
    ownership,
    phrases,
    roles,
    sources,
)
from bot.slack.home.current import OpenHome
from bot.slack.modals import Modal
from bot.slack.tasks import RedrawHome

FEATURE = Feature(
    handlers={
        OpenHome: drawing.open_home,
        RedrawHome: drawing.redraw,
        roles.TellOfRole: roles.tell_of_role,
    },
    offers={
        offers.Page: drawing.navigate,
        offers.AskStarter: overview.ask_starter,
        offers.TakeOver: ownership.take_over,
        offers.SetRole: roles.set_role,
        offers.CloseChannel: channels.close,
        offers.UnlinkChannel: channels.unlink,
        offers.RefreshNow: sources.refresh_now,
    },
    # A form closes where Home shows the result, and nothing long was typed.
    modals={
        offers.CreateVault: Modal(
            managing.show_creating, managing.create, managing.check_name, closes=True
        ),
        offers.RenameVault: Modal(
            managing.show_renaming, managing.rename, managing.check_name, closes=True
        ),
        offers.DeleteVault: Modal(managing.show_deleting, managing.delete),
        offers.NameExperts: Modal(members.show_experts, members.name_experts),
        offers.AddMembers: Modal(members.show_adding, members.add),
        offers.ChangeMember: Modal(members.show_changing, members.change),
        offers.AddChannel: Modal(channels.show_linking, channels.link),
        offers.SetUpChannel: Modal(channels.show_set_up, channels.set_up, closes=True),
        offers.AddFiles: Modal(adding.show_files, adding.add_files),
        offers.AddAddress: Modal(adding.show_address, adding.add_address, adding.check_address),
        offers.WriteAnnotation: Modal(
            adding.show_annotation, adding.add_annotation, adding.check_annotation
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
    tasks_for=drawing.tasks_for,
    help=phrases.HELP,
)
