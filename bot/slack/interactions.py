"""Slash commands and button clicks: finds the handler, and makes sure that there is a response."""

import difflib
import logging
from collections.abc import Callable
from contextlib import suppress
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
from bot.slack.api import SlackRefused, SlackUnavailable
from bot.slack.blocks import Part, Run, messages, say
from bot.slack.context import Bot
from bot.slack.features import FEATURES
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
from bot.slack.permissions import NotAllowed
from bot.slack.posting import Destination, post, respond
from bot.slack.status import status_command
from bot.slack.tasks import Click, Command, Interaction, Save, SlowClick
from rag.errors import SyncBotError
from rag.jobs import Job
from rag.store import offers
from rag.workers import RetryLater, describe

log = logging.getLogger(__name__)

_ATTEMPTS_BEFORE_TELLING = 3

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


def run_command(bot: Bot, job: Job, command: Command) -> None:
    def run() -> Outcome:
        if handler := COMMANDS.get(command.name or "help"):
            return Outcome(handler(bot, command))
        close = difflib.get_close_matches(command.name, COMMANDS, n=1)
        guess = Run(f"/syncbot {close[0] if close else 'help'}", "code")
        return Outcome([say(phrases.UNKNOWN_COMMAND, name=command.name[:100], guess=guess)])

    _respond_with(run, bot, job, command)


def run_click(bot: Bot, job: Job, click: Click) -> None:
    def run() -> Outcome:
        with bot.engine.db.read() as session:
            row = offers.find(session, click.offer_id)
        if not row:
            return Outcome([say(phrases.OFFER_EXPIRED)])
        offer = next(kind for kind in OFFERS if kind.kind == row.kind).model_validate(row.payload)
        if offer.slow and not isinstance(click, SlowClick):
            bot.enqueue(SlowClick(**dict(click)))
            return Outcome([])
        if offer.only_for:
            with bot.engine.db.write() as session:
                if offer.only_for != click.user or not offers.take(session, row.id, job.key):
                    return Outcome([say(phrases.OFFER_USED)])
        return OFFERS[type(offer)](bot, click, offer)

    _respond_with(run, bot, job, click)


def run_save(bot: Bot, job: Job, save: Save) -> None:
    _respond_with(lambda: saving.save_thread(bot, save, SaveThread(ts=save.ts)), bot, job, save)


def _respond_with(run: Callable[[], Outcome], bot: Bot, job: Job, interaction: Interaction) -> None:
    try:
        outcome = run()
    except RetryLater:
        raise
    except NotAllowed as refusal:
        outcome = Outcome([refusal.reason])
    except SyncBotError as error:
        if isinstance(error, SlackUnavailable) and job.attempts < _ATTEMPTS_BEFORE_TELLING:
            raise
        outcome = Outcome([say("{cause}", cause=str(error))])
    except Exception as error:
        log.error("Job %s failed: %s", job.id, describe(error))
        outcome = Outcome([say(phrases.BROKE, job=job.id)])
    if interaction.response_url:
        respond(interaction, outcome.parts, replace=outcome.replaces_message)
        return
    with suppress(SlackRefused):  # one can react in a channel without being in it
        post(
            bot,
            job,
            Destination(interaction.channel, only_for=interaction.user),
            messages(outcome.parts),
        )
