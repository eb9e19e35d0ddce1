"""Bolt's listeners. Each records a job before Slack is acknowledged, and does nothing slow."""

import logging
import os
import re
from typing import Any

from slack_bolt import Ack, App
from slack_sdk import WebClient

from bot.slack.app import dispatch
from bot.slack.app.dispatch import FEATURES
from bot.slack.client.blocks import OFFER_ACTION
from bot.slack.client.manifest import SAVE_SHORTCUT
from bot.slack.ops import alerts
from bot.slack.runtime import modals, tasks
from bot.slack.runtime.context import Bot

_ANYTHING = re.compile("")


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
        dispatch.accept_click(bot, tasks.Click.parse(body))
        ack()

    @app.view(modals.CALLBACK)
    def on_submission(body: dict[str, Any], ack: Ack) -> None:
        ack(**dispatch.accept_submission(bot, tasks.Click.parse(body)))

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
