"""Says that something is wrong: to the operator, and to whoever sent what could not be stored.

No job sends either, since the queue or the database may be what is wrong.
"""

import hashlib
import logging
import threading
from contextlib import suppress
from datetime import datetime
from typing import Any

from cachetools import TTLCache
from slack_sdk.webhook import WebhookClient

from bot.slack.client.api import paged
from bot.slack.client.blocks import Paragraph, Payload, Run, messages, say
from bot.slack.ops.catch_up import put_to_us
from bot.slack.runtime.context import Bot
from rag.connectors.threads import OWN_POST_MARK
from rag.core.errors import StorageUnavailable, SyncBotError
from rag.core.i18n import Phrase, speaking
from rag.jobs.workers import RetryLater, describe
from rag.operations import incidents
from rag.operations.incidents import Kind, Trouble
from rag.store.tables import now

WILL_ANSWER_LATER = Phrase(
    "I can't store anything right now. I'll get to your message as soon as I can again, "
    "so there is no need to repeat it."
)
NOT_DONE = Phrase(
    "I can't store anything right now, so that has not been done. Please try again later."
)

STORAGE_FAILS = Phrase(
    "I can't use my database, so I can't answer. Once it works, I'll answer what I missed."
)
DISK_IS_LOW = Phrase("A disk is nearly full.")
BACKUP_FAILED = Phrase("The nightly backup failed. I'll try again every hour.")
JOBS_ARE_STUCK = Phrase("Work is stuck. `syncbot jobs` lists it.")
JOB_SET_ASIDE = Phrase(
    "A job kept failing and was set aside. `syncbot jobs` shows it, and "
    "`syncbot jobs retry all` tries again."
)
SERVICE_FAILS = Phrase(
    "A service that I use is failing. I do what I can without it, and go back to it by myself."
)
ONLY_ONCE = Phrase("I won't write again while this lasts. `syncbot doctor` shows how things stand.")


log = logging.getLogger(__name__)

_HEADLINES = {
    Kind.STORAGE: STORAGE_FAILS,
    Kind.DISK: DISK_IS_LOW,
    Kind.BACKUP: BACKUP_FAILED,
    Kind.STUCK: JOBS_ARE_STUCK,
    Kind.SET_ASIDE: JOB_SET_ASIDE,
    Kind.SERVICE: SERVICE_FAILS,
}


class Watch:
    """Each process has one, as each has its own disk and its own calls to providers."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._told: set[str] = set()
        """Kept here too, for the time in which the database can't record it."""

    def look(self) -> None:
        engine = self._bot.engine
        found = incidents.current_troubles(engine)
        try:
            with engine.db.write() as session:
                to_tell = incidents.record(session, found)
        except StorageUnavailable:
            found = incidents.storage_troubles(engine)
            to_tell = [(trouble, now()) for trouble in found]
        self._told &= {trouble.key for trouble in found}
        for trouble, began in to_tell:
            if trouble.key in self._told or self._tell(trouble, began):
                self._told.add(trouble.key)
                with suppress(StorageUnavailable), engine.db.write() as session:
                    incidents.mark_told(session, trouble)

    def _tell(self, trouble: Trouble, began: datetime) -> bool:
        log.error("%s %s", _HEADLINES[trouble.kind], trouble.detail)
        try:
            if operator := self._bot.engine.settings.syncbot_operator:
                _send_once(self._bot, operator, trouble, began)
        except (SyncBotError, RetryLater) as error:
            cause = error if isinstance(error, SyncBotError) else "Slack is limiting calls."
            log.error("SYNCBOT_OPERATOR has not been told yet. %s", cause)
            return False
        return True


def _send_once(bot: Bot, operator: str, trouble: Trouble, began: datetime) -> None:
    """Looks first, for a post whose response was lost, or that another process made."""
    marker = OWN_POST_MARK + hashlib.sha256(trouble.key.encode()).hexdigest()[:24]
    channel = bot.client.conversations_open(users=operator)["channel"]["id"]
    oldest = f"{(began - incidents.QUIET).timestamp():.6f}"
    recent = paged(bot.client.conversations_history, "messages", channel=channel, oldest=oldest)
    if any(block.get("block_id") == marker for each in recent for block in each.get("blocks", ())):
        return
    with speaking(bot.directory.locale(operator)):
        detail = Paragraph([Run(trouble.detail[:1500])], quoted=True)
        [payload] = messages([say(_HEADLINES[trouble.kind]), detail, say(ONLY_ONCE)])[:1]
    payload["blocks"][0]["block_id"] = marker
    bot.client.chat_postMessage(channel=channel, unfurl_links=False, unfurl_media=False, **payload)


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
                **_in_their_language(bot, user, NOT_DONE),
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
        **_in_their_language(bot, message.user, WILL_ANSWER_LATER),
    )


def _in_their_language(bot: Bot, user: str, phrase: Phrase) -> Payload:
    with speaking(bot.directory.locale(user)):
        return messages([say(phrase)])[0]
