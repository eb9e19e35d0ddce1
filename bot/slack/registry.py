"""The handler of each command, button and modal."""

from collections.abc import Callable
from functools import partial
from typing import Any

from bot.slack import (
    annotating,
    attachments,
    choices,
    contents,
    history,
    linking,
    overhearing,
    phrases,
    saving,
    sources,
    switches,
)
from bot.slack.blocks import Part, say
from bot.slack.context import Bot
from bot.slack.features import FEATURES
from bot.slack.modals import Modal
from bot.slack.offers import (
    AddSource,
    Annotate,
    Ask,
    ClearConversation,
    ExportConversation,
    Follow,
    ForgetFollowed,
    KeepFiles,
    LinkVault,
    ListConversations,
    ListDocuments,
    NewVault,
    Offer,
    OpenVault,
    Outcome,
    RemoveDocument,
    RemoveSource,
    SaveThread,
)
from bot.slack.status import status_command
from bot.slack.tasks import Click, Command

COMMANDS: dict[str, Callable[[Bot, Command], list[Part]]] = {
    "link": linking.link_command,
    "unlink": linking.unlink_command,
    "open": linking.open_command,
    "close": linking.close_command,
    "status": status_command,
    "add": sources.add_command,
    "annotate": annotating.annotate_command,
    "edit": annotating.edit_command,
    "list": contents.list_command,
    "remove": contents.remove_command,
    "files": partial(switches.switch_command, "files"),
    "index": partial(switches.switch_command, "messages"),
    "history": history.history_command,
    "replies": overhearing.replies_command,
    "help": lambda bot, command: [
        say(lines, emoji=f":{bot.save_emoji}:")
        for lines in (phrases.HELP, *(feature.help for feature in FEATURES))
    ],
    **{name: handler for feature in FEATURES for name, handler in feature.commands.items()},
}
OFFERS: dict[type[Offer], Callable[[Bot, Click, Any], Outcome]] = {
    Ask: choices.ask,
    ListConversations: history.list_conversations,
    ExportConversation: history.export,
    ClearConversation: history.clear,
    NewVault: linking.new_vault,
    LinkVault: linking.link_vault,
    OpenVault: linking.open_vault,
    KeepFiles: attachments.keep_files,
    AddSource: sources.add_source,
    Annotate: annotating.annotate,
    SaveThread: saving.save_thread,
    ListDocuments: contents.list_documents,
    RemoveDocument: contents.remove_document,
    RemoveSource: contents.remove_source,
    Follow: switches.switch_on,
    ForgetFollowed: switches.forget_followed,
    **{kind: handler for feature in FEATURES for kind, handler in feature.offers.items()},
}
MODALS: dict[type[Offer], Modal] = {
    kind: modal for feature in FEATURES for kind, modal in feature.modals.items()
}
KINDS = {kind.kind: kind for kind in (*OFFERS, *MODALS)}
