"""From Bolt's listeners to the handler of each command, click, submission and job.

A listener records a job before Slack is acknowledged, and does nothing slow.
"""

import difflib
import logging
import os
import re
import secrets
from contextlib import suppress
from typing import Any

from slack_bolt import Ack, App
from slack_sdk import WebClient

from bot.slack import ask, feedback, home, notes, ops, phrases, tokens, vaults
from bot.slack.client.api import SlackRefused, SlackUnavailable
from bot.slack.client.blocks import OFFER_ACTION, Part, Run, say
from bot.slack.client.manifest import SAVE_SHORTCUT
from bot.slack.ops import alerts
from bot.slack.runtime import modals, tasks
from bot.slack.runtime.context import Bot
from bot.slack.runtime.feature import Feature
from bot.slack.runtime.modals import Modal, Window
from bot.slack.runtime.offers import (
    Offer,
    Outcome,
)
from bot.slack.runtime.permissions import NotAllowed
from bot.slack.runtime.responses import reason_for, respond_with
from bot.slack.runtime.tasks import Click, Command, RedrawHome, SlowClick
from rag.core.errors import StorageUnavailable, SyncBotError
from rag.core.i18n import speaking, spoken
from rag.jobs.queue import Job
from rag.jobs.workers import RetryLater
from rag.store import offers

_LONGEST_GUESS = 300
_ANYTHING = re.compile("")


def _help(bot: Bot, command: Command) -> list[Part]:
    lines = (feature.help for feature in FEATURES if feature.help)
    return [say(each, emoji=f":{bot.save_emoji}:") for each in lines]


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


_OWN = Feature(
    handlers={Command: run_command, Click: run_click, SlowClick: run_click},
    commands={"help": _help},
    help=phrases.HELP,
)
FEATURES = (
    _OWN,
    vaults.FEATURE,
    ask.FEATURE,
    notes.FEATURE,
    feedback.FEATURE,
    home.FEATURE,
    tokens.FEATURE,
    ops.FEATURE,
)
HANDLERS = {kind: handler for each in FEATURES for kind, handler in each.handlers.items()}
COMMANDS = {name: handler for each in FEATURES for name, handler in each.commands.items()}
OFFERS = {kind: handler for each in FEATURES for kind, handler in each.offers.items()}
MODALS = {kind: modal for each in FEATURES for kind, modal in each.modals.items()}
KINDS = {kind.kind: kind for kind in (*OFFERS, *MODALS)}


def build_app(bot: Bot, signing_secret: str | None) -> App:
    """Without a signing secret the app is for Socket Mode, where Slack signs nothing."""
    os.environ.pop("SLACK_CLIENT_ID", None)  # Bolt would switch to OAuth and ignore the token
    # Bolt warns that it ignores the environment's token, though the client has that same one.
    logging.getLogger("slack_bolt.App").addFilter(_is_worth_logging)
    app = App(
        client=WebClient(bot.client.token, bot.client.base_url),
        signing_secret=signing_secret or "unused",
        request_verification_enabled=signing_secret is not None,
        process_before_response=True,
    )

    @app.event(_ANYTHING)  # an event that no listener takes is delivered again and again
    def on_event(body: dict[str, Any]) -> None:
        _forget_what_changed(bot, body["event"])
        event, event_id = body["event"], body.get("event_id", "")
        found = [task for feature in FEATURES for task in feature.tasks_for(bot, event, event_id)]
        for task in found:
            bot.enqueue(task)

    @app.message_shortcut(SAVE_SHORTCUT)
    def on_shortcut(body: dict[str, Any], ack: Ack) -> None:
        bot.enqueue(tasks.Save.from_shortcut(body))
        ack()

    @app.command(_ANYTHING)
    def on_command(body: dict[str, Any], ack: Ack) -> None:
        bot.enqueue(tasks.Command.parse(body))
        ack()

    @app.action(re.compile(f"^{OFFER_ACTION}:"))
    def on_click(body: dict[str, Any], ack: Ack) -> None:
        accept_click(bot, tasks.Click.parse(body))
        ack()

    @app.view(modals.CALLBACK)
    def on_submission(body: dict[str, Any], ack: Ack) -> None:
        ack(**accept_submission(bot, tasks.Click.parse(body)))

    @app.error
    def on_error(error: Exception, body: dict[str, Any]) -> None:
        alerts.on_error(bot, error, body)

    return app


def _is_worth_logging(record: logging.LogRecord) -> bool:
    return "`token` will be unused" not in record.getMessage()


def _forget_what_changed(bot: Bot, event: dict[str, Any]) -> None:
    """Done here rather than in a job, so that no reply is sent on what was true before."""
    if event["type"].startswith(("channel_", "group_", "member_", "user_")):
        channel, user = _id(event.get("channel")), _id(event.get("user"))
        about_one_person = event["type"].startswith(("member_", "user_")) and user != bot.me.user_id
        bot.directory.forget(
            channel=channel or event.get("old_channel_id"), user=user if about_one_person else None
        )


def _id(value: str | dict[str, Any] | None) -> str | None:
    return str(value["id"]) if isinstance(value, dict) else value
