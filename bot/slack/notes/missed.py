"""Finds the notes whose messages were edited or deleted while nobody was listening."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import select

from bot.slack.api import SlackRefused
from bot.slack.context import Bot
from bot.slack.notes.tasks import DeleteNote, EditNote, RecheckNote
from bot.slack.tasks import Message
from rag.jobs.queue import Job
from rag.store.tables.notes import NoteRow

# A first message may be followed by nothing but the bot's reply.
_REPLY_SECONDS = 60


def compare(
    bot: Bot, channel: str, page: Sequence[dict[str, Any]], before: str | None, run: str
) -> None:
    """Holds a page of a DM's history, oldest first, against the notes of the same stretch.

    What is older than the page may have gone by the workspace's retention policy, or be hidden by
    its plan. That is not its author's wish, so those notes stay.
    """
    if not page:
        return
    by_ts = {raw["ts"]: raw for raw in page}
    start, end = float(page[0]["ts"]) - _REPLY_SECONDS, float(before or "inf")
    notes = select(NoteRow.owner, NoteRow.message).filter_by(workspace=bot.me.workspace)
    with bot.engine.db.read() as session:
        kept = session.execute(notes.where(NoteRow.message.startswith(f"{channel}:"))).all()
    for owner, origin in set(kept):
        ts = origin.partition(":")[2]
        task = RecheckNote(user=owner, channel=channel, ts=ts, run=run)
        if ts in by_ts:
            _follow(bot, task, by_ts[ts])
        elif start <= float(ts) < end:  # deleted, or in a thread
            bot.enqueue(task)


def recheck(bot: Bot, job: Job, task: RecheckNote) -> None:
    try:
        found = bot.client.conversations_replies(channel=task.channel, ts=task.ts)["messages"]
    except SlackRefused as refusal:
        if refusal.code == "thread_not_found":
            _follow(bot, task, None)
        return
    if raw := next((each for each in found if each["ts"] == task.ts), None):
        _follow(bot, task, raw)


def _follow(bot: Bot, task: RecheckNote, raw: dict[str, Any] | None) -> None:
    where = task.model_dump(include={"user", "channel", "ts"})
    if not raw or raw.get("subtype") == "tombstone":
        bot.enqueue(DeleteNote(**where))
    elif edited := raw.get("edited"):
        text = Message.parse(raw | where, bot.me.user_id).text
        bot.enqueue(EditNote(**where, text=text, as_of=edited["ts"]))
