"""Makes sure that a command or a click gets a response, and says so if the app lacks a scope."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from bot.slack import phrases
from bot.slack.client.api import SlackRefused, SlackUnavailable
from bot.slack.client.blocks import Part, Run, listed, messages, say
from bot.slack.client.manifest import SCOPES
from bot.slack.runtime import modals
from bot.slack.runtime.audience import to_asker
from bot.slack.runtime.context import Bot
from bot.slack.runtime.modals import Piece, Window
from bot.slack.runtime.offers import Outcome
from bot.slack.runtime.permissions import NotAllowed
from bot.slack.runtime.posts import Destination, post, respond
from bot.slack.runtime.tasks import (
    Click,
    Interaction,
    MessageTask,
    ReadAttachments,
    Receive,
    Reply,
    Task,
)
from rag.core.errors import StorageUnavailable, SyncBotError
from rag.jobs.queue import Job
from rag.jobs.workers import RetryLater, describe

log = logging.getLogger(__name__)

_ATTEMPTS_BEFORE_TELLING = 3


def respond_with(
    run: Callable[[], Outcome | Window], bot: Bot, job: Job, interaction: Interaction
) -> None:
    try:
        outcome = run()
    except (RetryLater, StorageUnavailable):
        raise
    except (NotAllowed, SyncBotError) as error:
        if isinstance(error, SlackUnavailable) and job.attempts < _ATTEMPTS_BEFORE_TELLING:
            raise
        outcome = Outcome([reason_for(error)])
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
            reason = [part for part in outcome.parts[:1] if not isinstance(part, Piece)]
            _send(bot, job, click, Outcome([say(phrases.FORM_NOT_SAVED), *reason]))
        return
    # Only a submission stands for the button on the message. A button in the modal does not.
    replaces = outcome.replaces_message and click.values is not None and bool(click.response_url)
    replaces = replaces and respond(click, outcome.parts, replace=True)
    shown = modals.show(bot, click, Window(click.title, outcome.parts or [say(phrases.DONE)]))
    if not shown and not replaces:
        _send(bot, job, click, Outcome(outcome.parts))


def _send(bot: Bot, job: Job, interaction: Interaction, outcome: Outcome) -> None:
    url = interaction.response_url
    if url and respond(interaction, outcome.parts, replace=outcome.replaces_message):
        return
    to = Destination(interaction.channel, only_for=interaction.user)
    if url or (isinstance(interaction, Click) and interaction.from_home):
        to = Destination(interaction.user)  # Slack takes a user's id for their direct message
    with suppress(SlackRefused):  # one can react in a channel without being in it
        post(bot, job, to, messages(outcome.parts))


def reason_for(error: NotAllowed | SyncBotError) -> Part:
    return error.reason if isinstance(error, NotAllowed) else say("{cause}", cause=str(error))


def scope_notice(bot: Bot) -> list[Part]:
    """For Home and `/syncbot status`, which work even if the bot can neither hear nor post."""
    granted = bot.directory.granted_scopes()
    missing = [Run(scope, "code") for scope in SCOPES if granted and scope not in granted]
    return [say(phrases.MISSING_SCOPES, scopes=listed(missing))] if missing else []


@contextmanager
def explaining_scopes(bot: Bot, job: Job, task: Task) -> Iterator[None]:
    """Tells whoever waits for a job why it fails. It is still tried again, and they hear once."""
    try:
        yield
    except SlackRefused as refusal:
        if refusal.code == "missing_scope" and (to := _waiting(task)):
            with suppress(SlackRefused):
                post(bot, job, to, messages([say("{cause}", cause=str(refusal))]))
        raise


def _waiting(task: Task) -> Destination | None:
    if isinstance(task, MessageTask):
        is_to_us = task.message.direct or isinstance(task, Receive | ReadAttachments | Reply)
        return to_asker(task.message) if is_to_us else None
    return Destination(task.addressee) if task.addressee else None
