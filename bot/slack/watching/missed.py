"""Finds the mentions and direct messages that came while nobody was listening.

Each becomes the very job that its event would have, so one that did arrive is not answered again.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from sqlalchemy import select

from bot.slack.api import SlackRefused, paged
from bot.slack.context import Bot
from bot.slack.notes import missed as missed_notes
from bot.slack.tasks import Message, MessageTask, Receive, RepeatedTask
from rag.jobs.queue import Job, Lane
from rag.operations.restoration import RESTORED_AT
from rag.store.tables import ConversationRow, FactRow, JobRow

# A channel's history leaves out replies, so their threads have to be found first.
_OLDEST_THREAD_SECONDS = 30 * 24 * 3600
_WRITTEN_BY_A_PERSON = (None, "file_share", "thread_broadcast")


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
        if task.channel.startswith("D"):
            missed_notes.compare(bot, task.channel, found, job.notes.get("latest"), task.run)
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
    return [
        each for each in found if float(each["ts"]) > float(ts)
    ]  # a thread's first may come too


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
    by_a_person = raw.get("user") not in (None, "USLACKBOT", bot.me.user_id)
    if not by_a_person or raw.get("bot_id") or raw.get("subtype") not in _WRITTEN_BY_A_PERSON:
        return None
    message = Message.parse(raw, bot.me.user_id)
    return message if message.direct or f"<@{bot.me.user_id}" in (raw.get("text") or "") else None
