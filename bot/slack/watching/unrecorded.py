"""Tells people when what they sent could not be stored. It needs no database, and so no job."""

import logging
import threading
from contextlib import suppress
from typing import Any

from cachetools import TTLCache
from slack_sdk.webhook import WebhookClient

from bot.slack.blocks import Payload, messages, say
from bot.slack.context import Bot
from bot.slack.watching import phrases
from bot.slack.watching.missed import put_to_us
from rag.core.errors import StorageUnavailable, SyncBotError
from rag.core.i18n import Phrase, speaking
from rag.jobs.workers import RetryLater, describe

log = logging.getLogger(__name__)

# Slack delivers an event again for some minutes, as it gets no acknowledgement.
_told: TTLCache[tuple[str, str], bool] = TTLCache(10_000, 3600)
_lock = threading.Lock()


def on_error(bot: Bot, error: Exception, body: dict[str, Any]) -> None:
    """For whatever a listener raises."""
    if not isinstance(error, StorageUnavailable):
        log.error("A request from Slack could not be taken: %s", describe(error))
        return
    log.error("A request from Slack could not be stored. %s", error)
    with suppress(SyncBotError, RetryLater, OSError):
        if (event := body.get("event")) and event["type"] in ("app_mention", "message"):
            _promise_an_answer(bot, event)
        elif url := body.get("response_url"):
            user = body.get("user_id") or body["user"]["id"]
            WebhookClient(url, timeout=5, retry_handlers=[]).send(
                **_in_their_language(bot, user, phrases.NOT_DONE),
                response_type="ephemeral",
                replace_original=False,
            )


def _promise_an_answer(bot: Bot, event: dict[str, Any]) -> None:
    if not (message := put_to_us(bot, event)):
        return
    with _lock:
        if (message.channel, message.ts) in _told:
            return
        _told[message.channel, message.ts] = True
    bot.client.chat_postEphemeral(
        channel=message.channel,
        thread_ts=message.thread_ts,
        user=message.user,
        **_in_their_language(bot, message.user, phrases.WILL_ANSWER_LATER),
    )


def _in_their_language(bot: Bot, user: str, phrase: Phrase) -> Payload:
    with speaking(bot.directory.locale(user)):
        return messages([say(phrase)])[0]
