"""Slash commands and button clicks: finds the handler, and makes sure that there is a response."""

import difflib
import logging
import secrets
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
    modals,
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
from bot.slack.modals import Modal, Window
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
from bot.slack.tasks import Click, Command, Interaction, RedrawHome, Save, SlowClick
from rag.errors import StorageUnavailable, SyncBotError
from rag.jobs import Job
from rag.language import speaking, spoken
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
MODALS: dict[type[Offer], Modal] = {
    kind: modal for feature in FEATURES for kind, modal in feature.modals.items()
}
_KINDS = {kind.kind: kind for kind in (*OFFERS, *MODALS)}


def run_command(bot: Bot, job: Job, command: Command) -> None:
    def run() -> Outcome:
        if handler := COMMANDS.get(command.name or "help"):
            return Outcome(handler(bot, command))
        close = difflib.get_close_matches(command.name, COMMANDS, n=1)
        guess = Run(f"/syncbot {close[0] if close else 'help'}", "code")
        return Outcome([say(phrases.UNKNOWN_COMMAND, name=command.name[:100], guess=guess)])

    _respond_with(run, bot, job, command)


def _offer(bot: Bot, click: Click) -> Offer | None:
    with bot.engine.db.read() as session:
        row = offers.find(session, click.offer_id)
    return _KINDS[row.kind].model_validate(row.payload) if row and row.kind in _KINDS else None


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

    _respond_with(run, bot, job, click)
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
        return modal.show(bot, click, offer).refilled(click.values, [_reason(error)])


def _reason(error: NotAllowed | SyncBotError) -> Part:
    return error.reason if isinstance(error, NotAllowed) else say("{cause}", cause=str(error))


def run_save(bot: Bot, job: Job, save: Save) -> None:
    _respond_with(lambda: saving.save_thread(bot, save, SaveThread(ts=save.ts)), bot, job, save)


def _respond_with(
    run: Callable[[], Outcome | Window], bot: Bot, job: Job, interaction: Interaction
) -> None:
    try:
        outcome = run()
    except (RetryLater, StorageUnavailable):
        raise
    except (NotAllowed, SyncBotError) as error:
        if isinstance(error, SlackUnavailable) and job.attempts < _ATTEMPTS_BEFORE_TELLING:
            raise
        outcome = Outcome([_reason(error)])
    except Exception as error:
        log.error("Job %s failed: %s", job.id, describe(error))
        outcome = Outcome([say(phrases.BROKE, job=job.id)])
    if isinstance(interaction, Click) and interaction.in_modal:
        _show_in_modal(bot, job, interaction, outcome)
    elif isinstance(outcome, Outcome):
        _send(bot, job, interaction, outcome)


def _show_in_modal(bot: Bot, job: Job, click: Click, outcome: Outcome | Window) -> None:
    if isinstance(outcome, Window):
        if not modals.show(bot, click, outcome) and click.values is not None:
            _send(bot, job, click, Outcome([say(phrases.FORM_NOT_SAVED)]))
        return
    # Only a submission stands for the button on the message. A button in the modal does not.
    replaces = outcome.replaces_message and click.values is not None and bool(click.response_url)
    if replaces:
        respond(click, outcome.parts, replace=True)
    shown = modals.show(bot, click, Window(click.title, outcome.parts or [say(phrases.DONE)]))
    if not shown and not replaces:
        _send(bot, job, click, Outcome(outcome.parts))


def _send(bot: Bot, job: Job, interaction: Interaction, outcome: Outcome) -> None:
    if interaction.response_url:
        respond(interaction, outcome.parts, replace=outcome.replaces_message)
        return
    to = Destination(interaction.channel, only_for=interaction.user)
    if isinstance(interaction, Click) and interaction.from_home:
        to = Destination(interaction.user)  # Slack takes a user's id for their direct message
    with suppress(SlackRefused):  # one can react in a channel without being in it
        post(bot, job, to, messages(outcome.parts))
