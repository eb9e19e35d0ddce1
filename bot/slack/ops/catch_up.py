"""Notices when Slack's events may have been lost, and finds the messages that came meanwhile.

The database records until when some process was listening. A gap is downtime, a lost connection,
a machine that slept, or a time in which events could not be stored. Each message in it becomes the
very job that its event would have, so one that did arrive is not answered again.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from sqlalchemy import select

from bot.slack.client.api import SlackRefused, is_by_a_person, paged
from bot.slack.feedback import edits
from bot.slack.notes import sync
from bot.slack.runtime.context import Bot
from bot.slack.runtime.tasks import Message, MessageTask, Receive, RepeatedTask
from rag.core import health
from rag.core.errors import StorageUnavailable
from rag.jobs.queue import Job, Lane
from rag.jobs.workers import describe
from rag.operations.restoration import RESTORED_AT
from rag.store.tables import ConversationRow, FactRow, JobRow

# A channel's history leaves out replies, so their threads have to be found first.
_OLDEST_THREAD_SECONDS = 30 * 24 * 3600


class CatchUp(RepeatedTask):
    kind = "catch-up"
    lane = Lane.MESSAGES
    since: float
    channel: str = ""
    """Empty for all. Small jobs lose little when Slack's rate limit interrupts them."""
    thread: str = ""

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.run}:{self.channel}:{self.thread}"


class PerhapsAnswered(MessageTask):
    """Said before a restore, which lost the record of whether it had a reply."""

    kind = "perhaps-answered"
    lane = Lane.MESSAGES


def catch_up(bot: Bot, job: Job, task: CatchUp) -> None:
    if not task.channel:
        for channel in sorted(set(_conversations(bot)) - _waiting_anyway(bot, task.since)):
            bot.enqueue(task.model_copy(update={"channel": channel}))
        return
    with suppress(SlackRefused):  # it has left the channel, or the thread has been deleted
        if task.thread:
            _take(bot, task, _after(bot, task.channel, task.thread, f"{task.since:.6f}"))
        else:
            _search_channel(bot, job, task)


def answer_unless_answered(bot: Bot, job: Job, task: PerhapsAnswered) -> None:
    message = task.message
    with suppress(SlackRefused):
        later = _after(bot, message.channel, message.thread, message.ts)
        if not any(each.get("user") == bot.me.user_id for each in later):
            bot.enqueue(Receive(message=message))


def _conversations(bot: Bot) -> list[str]:
    def listed(types: str) -> list[str]:
        options = {"types": types, "exclude_archived": True, "limit": 999}
        return [each["id"] for each in paged(bot.client.users_conversations, "channels", **options)]

    channels = listed("public_channel,private_channel,mpim")
    try:
        return channels + listed("im")
    except SlackRefused:  # without the scope im:read, those that have been used before
        used = select(ConversationRow.channel_id).filter_by(workspace=bot.me.workspace).distinct()
        with bot.engine.db.read() as session:
            return channels + [id_ for id_ in session.scalars(used) if id_.startswith("D")]


def _waiting_anyway(bot: Bot, since: float) -> set[str]:
    """The channels whose search has not begun, so that restarts in a row don't pile them up."""
    waiting = select(JobRow).filter_by(kind=CatchUp.kind, state="open", holder=None)
    with bot.engine.db.read() as session:
        tasks = [CatchUp(**row.payload) for row in session.scalars(waiting) if not row.notes]
    return {task.channel for task in tasks if task.since <= since and not task.thread}


def _search_channel(bot: Bot, job: Job, task: CatchUp) -> None:
    oldest = f"{task.since - _OLDEST_THREAD_SECONDS:.6f}"
    while True:
        page = bot.client.conversations_history(
            channel=task.channel, oldest=oldest, latest=job.notes.get("latest"), limit=999
        )
        found = page["messages"][::-1]
        _take(bot, task, found)
        edits.compare(bot, task.channel, found, task.run)
        if task.channel.startswith("D"):
            sync.compare(bot, task.channel, found, job.notes.get("latest"), task.run)
        for message in found:
            only_we_replied = message.get("reply_users") == [bot.me.user_id]
            if float(message.get("latest_reply") or 0) > task.since and not only_we_replied:
                bot.enqueue(task.model_copy(update={"thread": message["ts"]}))
        if not (found and page.get("has_more")):
            return
        bot.queue.note(job, latest=found[0]["ts"])


def _after(bot: Bot, channel: str, thread: str, ts: str) -> list[dict[str, Any]]:
    where = {"channel": channel, "oldest": ts, "limit": 999}
    if thread:
        found = paged(bot.client.conversations_replies, "messages", ts=thread, **where)
    else:
        found = paged(bot.client.conversations_history, "messages", **where)
    # A thread's first message may come too.
    return [each for each in found if float(each["ts"]) > float(ts)]


def _take(bot: Bot, task: CatchUp, found: Iterable[dict[str, Any]]) -> None:
    with bot.engine.db.read() as session:
        restored = session.get(FactRow, RESTORED_AT)
    for raw in found:
        # History gives a thread's first message its own `thread_ts`, which its event had not.
        thread = None if raw.get("thread_ts") == raw["ts"] else raw.get("thread_ts")
        message = put_to_us(bot, raw | {"channel": task.channel, "thread_ts": thread})
        if message and float(message.ts) > task.since:
            is_doubtful = restored and float(message.ts) < float(restored.value)
            bot.enqueue((PerhapsAnswered if is_doubtful else Receive)(message=message))


def put_to_us(bot: Bot, raw: dict[str, Any]) -> Message | None:
    """The message, if a person mentions the bot in it or sent it to the bot directly."""
    if not is_by_a_person(raw) or raw["user"] == bot.me.user_id:
        return None
    message = Message.parse(raw, bot.me.user_id)
    return message if message.direct or f"<@{bot.me.user_id}" in (raw.get("text") or "") else None


log = logging.getLogger(__name__)

HEARD_UNTIL = "heard until"
LOOK_SECONDS = 1.0
RECORD_SECONDS = 30.0
BETWEEN_SEARCHES_SECONDS = 60.0
"""A disk that is almost full fails every few seconds, and a search asks Slack a lot."""

_CONNECTION = "Slack connection"
_LOST = "The connection to Slack is lost. If that lasts, check the network and SLACK_APP_TOKEN."
_LOST_LONG_SECONDS = 60
_ASLEEP_SECONDS = 60
# A dead connection looks alive for a while, and Slack's clock is not this one.
_MARGIN_SECONDS = 300
_LONGEST_GAP_SECONDS = 24 * 3600


@contextmanager
def watched(bot: Bot, is_connected: Callable[[], bool]) -> Iterator[None]:
    """Enter it once events are being taken, so that none falls between the search and them."""
    hearing, stopping = _Hearing(bot, is_connected), threading.Event()

    def watch() -> None:
        while not stopping.wait(LOOK_SECONDS):
            hearing.look()

    hearing.look()
    thread = threading.Thread(target=watch, name="hearing", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()


class _Hearing:
    def __init__(self, bot: Bot, is_connected: Callable[[], bool]) -> None:
        self._bot, self._is_connected = bot, is_connected
        with bot.engine.db.read() as session:
            fact = session.get(FactRow, HEARD_UNTIL)
        # What was said before the very first start was not said to a running bot.
        self._gap_since = float(fact.value) if fact else None
        self._looked_at, self._recorded_at, self._searched_at = time.time(), 0.0, 0.0
        self._lost_at: float | None = None

    def look(self) -> None:
        before, self._looked_at = self._looked_at, time.time()
        failure, connected = self._bot.engine.db.failure, self._is_connected()
        self._report(connected)
        could_not_store = failure is not None and failure.at >= before
        if not connected or could_not_store or self._looked_at - before > _ASLEEP_SECONDS:
            self._gap_since = self._gap_since or before
            return
        if self._gap_since and self._looked_at - self._searched_at < BETWEEN_SEARCHES_SECONDS:
            return
        try:
            if self._gap_since:
                earliest = self._looked_at - _LONGEST_GAP_SECONDS
                since = max(self._gap_since - _MARGIN_SECONDS, earliest)
                self._bot.enqueue(CatchUp(since=since, run=str(self._looked_at)))
                self._gap_since, self._searched_at = None, self._looked_at
            if self._looked_at - self._recorded_at >= RECORD_SECONDS:
                with self._bot.engine.db.write() as session:
                    session.merge(FactRow(name=HEARD_UNTIL, value=str(self._looked_at)))
                self._recorded_at = self._looked_at
        except StorageUnavailable:
            pass  # the next look finds it in `db.failure`
        except Exception as error:
            log.error("Missed messages can't be looked for: %s", describe(error))

    def _report(self, connected: bool) -> None:
        if connected:
            if self._lost_at:
                log.info("The connection to Slack is back. Looking for missed messages.")
            self._lost_at = None
            health.worked(_CONNECTION)
        elif not self._lost_at:
            log.warning(_LOST)
            self._lost_at = self._looked_at
        elif self._looked_at - self._lost_at > _LOST_LONG_SECONDS:
            health.failed(_CONNECTION, _LOST)
