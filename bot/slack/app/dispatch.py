"""Slash commands, clicks, submissions and jobs: from the listener to their handler."""

import difflib
import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from bot.slack import phrases
from bot.slack.ask import FEATURE as ANSWERS
from bot.slack.ask import attachments, choices, followups, history
from bot.slack.client.api import SlackRefused, SlackUnavailable
from bot.slack.client.blocks import Part, Run, say
from bot.slack.feedback import FEATURE as LEARNING
from bot.slack.home import FEATURE as HOME
from bot.slack.notes import FEATURE as NOTES
from bot.slack.ops import FEATURE as WATCHING
from bot.slack.runtime import modals
from bot.slack.runtime.context import Bot
from bot.slack.runtime.modals import Modal, Window
from bot.slack.runtime.offers import (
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
from bot.slack.runtime.permissions import NotAllowed
from bot.slack.runtime.responses import reason_for, respond_with
from bot.slack.runtime.tasks import Click, Command, RedrawHome, Save, SlowClick
from bot.slack.tokens import FEATURE as TOKENS
from bot.slack.vaults import annotations, channel_sync, documents, links, sources, threads
from bot.slack.vaults.documents import status_command
from rag.core.errors import StorageUnavailable, SyncBotError
from rag.core.i18n import speaking, spoken
from rag.jobs.queue import Job
from rag.jobs.workers import RetryLater
from rag.store import offers

FEATURES = (ANSWERS, NOTES, LEARNING, HOME, TOKENS, WATCHING)


COMMANDS: dict[str, Callable[[Bot, Command], list[Part]]] = {
    "link": links.link_command,
    "unlink": links.unlink_command,
    "open": links.open_command,
    "close": links.close_command,
    "status": status_command,
    "add": sources.add_command,
    "annotate": annotations.annotate_command,
    "edit": annotations.edit_command,
    "list": documents.list_command,
    "remove": documents.remove_command,
    "files": partial(channel_sync.switch_command, "files"),
    "index": partial(channel_sync.switch_command, "messages"),
    "history": history.history_command,
    "replies": followups.replies_command,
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
    NewVault: links.new_vault,
    LinkVault: links.link_vault,
    OpenVault: links.open_vault,
    KeepFiles: attachments.keep_files,
    AddSource: sources.add_source,
    Annotate: annotations.annotate,
    SaveThread: threads.save_thread,
    ListDocuments: documents.list_documents,
    RemoveDocument: documents.remove_document,
    RemoveSource: documents.remove_source,
    Follow: channel_sync.switch_on,
    ForgetFollowed: channel_sync.forget_followed,
    **{kind: handler for feature in FEATURES for kind, handler in feature.offers.items()},
}
MODALS: dict[type[Offer], Modal] = {
    kind: modal for feature in FEATURES for kind, modal in feature.modals.items()
}
KINDS = {kind.kind: kind for kind in (*OFFERS, *MODALS)}


_LONGEST_GUESS = 300


def run_command(bot: Bot, job: Job, command: Command) -> None:
    def run() -> Outcome:
        if handler := COMMANDS.get(command.name or "help"):
            return Outcome(handler(bot, command))
        close = difflib.get_close_matches(command.name, COMMANDS, n=1)
        meant = close[0] if close else "help"
        if command.text.endswith("?"):
            meant = f"ask {command.name} {command.text}"[:_LONGEST_GUESS]
        guess = Run(f"/syncbot {meant}", "code")
        return Outcome([say(phrases.UNKNOWN_COMMAND, name=command.name[:100], guess=guess)])

    respond_with(run, bot, job, command)


def _offer(bot: Bot, click: Click) -> Offer | None:
    with bot.engine.db.read() as session:
        row = offers.find(session, click.offer_id)
    return KINDS[row.kind].model_validate(row.payload) if row and row.kind in KINDS else None


def accept_click(bot: Bot, click: Click) -> None:
    """The listener's part. Home has no place for a response, so there it comes in a modal."""
    offer = _offer(bot, click)
    wants_modal = type(offer) in MODALS or (click.from_home and not (offer and offer.navigates))
    if wants_modal and not click.in_modal:
        with speaking(bot.directory.known_locale(click.user)), suppress(SyncBotError, RetryLater):
            click = modals.open_empty(bot, click)
    bot.enqueue(click)


def accept_submission(bot: Bot, click: Click) -> dict[str, Any]:
    """The listener's part. Returns the acknowledgement."""
    offer = _offer(bot, click)
    modal = MODALS[type(offer)] if offer else None
    with speaking(bot.directory.known_locale(click.user)):
        # A refusal is not about one field. The job meets it again, and explains it.
        with suppress(NotAllowed, SyncBotError, RetryLater):
            if modal and (faults := modal.check(bot, click, offer)):
                errors = {name: spoken(fault) for name, fault in faults.items()}
                return {"response_action": "errors", "errors": errors}
        if modal and modal.closes:
            bot.enqueue(click)
            return {}
        click = click.model_copy(update={"external_id": secrets.token_hex(16)})
        bot.enqueue(click)
        return {"response_action": "update", "view": modals.waiting(click)}


def run_click(bot: Bot, job: Job, click: Click) -> None:
    offer = _offer(bot, click)
    only_shows = type(offer) in MODALS and click.values is None
    if offer and offer.slow and not only_shows and not isinstance(click, SlowClick):
        bot.enqueue(SlowClick(**dict(click)))
        return
    if not click.channel or (offer and offer.elsewhere):
        channel = (offer and offer.elsewhere) or _direct_channel(bot, click.user)
        click = click.model_copy(update={"channel": channel})

    def run() -> Outcome | Window:
        if not offer:
            return Outcome([say(phrases.OFFER_EXPIRED)])
        if offer.only_for not in (None, click.user):
            return Outcome([say(phrases.OFFER_USED)])
        if modal := MODALS.get(type(offer)):
            return _run_modal(bot, click, offer, modal)
        if offer.only_for:
            with bot.engine.db.write() as session:
                if not offers.take(session, click.offer_id, job.key):
                    return Outcome([say(phrases.OFFER_USED)])
        return OFFERS[type(offer)](bot, click, offer)

    respond_with(run, bot, job, click)
    if click.from_home and not only_shows:
        bot.enqueue(RedrawHome(user=click.user, run=click.trigger))


def _direct_channel(bot: Bot, user: str) -> str:
    """Empty if Slack refuses. Most of Home works without it."""
    try:
        return bot.directory.direct_channel(user)
    except SlackRefused:
        return ""


def _run_modal(bot: Bot, click: Click, offer: Offer, modal: Modal) -> Outcome | Window:
    if click.values is None or not modal.submit:
        if not click.in_modal:
            return Outcome([say(phrases.MODAL_DID_NOT_OPEN)])
        return modal.show(bot, click, offer)
    try:
        return modal.submit(bot, click, offer)
    except (NotAllowed, SyncBotError) as error:
        if isinstance(error, SlackUnavailable | StorageUnavailable) or not click.in_modal:
            raise
        # What the person typed stays, under the reason.
        return modal.show(bot, click, offer).refilled(click.values, [reason_for(error)])


def run_save(bot: Bot, job: Job, save: Save) -> None:
    respond_with(lambda: threads.save_thread(bot, save, SaveThread(ts=save.ts)), bot, job, save)
