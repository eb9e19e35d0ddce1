"""Keeps notes and shares in step with what happens in Slack: edits, deletions and departures."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import select

from bot.slack.client.api import SlackRefused
from bot.slack.client.blocks import Part, messages, say
from bot.slack.notes import commands, delivery, people, phrases
from bot.slack.notes.tasks import (
    CheckMember,
    DeleteNote,
    EditNote,
    ForgetUpload,
    KeepNote,
    KeepUpload,
    OnDirectMessage,
    RecheckNote,
)
from bot.slack.runtime.context import Bot
from bot.slack.runtime.posts import Destination, post
from bot.slack.runtime.tasks import Message, Receive, Task
from rag.core.errors import NotFoundError, StorageUnavailable, SyncBotError
from rag.core.people import Person
from rag.jobs.queue import Job
from rag.jobs.workers import RetryLater
from rag.notes import notebook, shares
from rag.operations import personal_data
from rag.query import intent
from rag.store.tables import JobRow
from rag.store.tables.notes import NoteRow

_MOST_SHARES_SHOWN = 5


def origin(message: Message | OnDirectMessage) -> str:
    return f"{message.channel}:{message.ts}"


def tasks_for(bot: Bot, event: dict[str, Any], event_id: str) -> Iterator[Task]:
    match event["type"]:
        case "user_change":
            user = event["user"]
            if any(map(user.get, ("deleted", "is_restricted", "is_ultra_restricted"))):
                yield CheckMember(id=user["id"], run=event_id)
        case "file_deleted":
            yield ForgetUpload(id=event["file_id"])
        case "message" if event["channel"].startswith("D"):
            new, old = event.get("message"), event.get("previous_message") or {}
            if old.get("user") in (None, bot.me.user_id):
                return
            where = {"user": old["user"], "channel": event["channel"], "ts": old["ts"]}
            # A deleted message that has replies stays, as a tombstone.
            if not new or new.get("subtype") == "tombstone":
                yield DeleteNote(**where)
            elif new.get("text") != old.get("text"):
                text = Message.parse(new | where, bot.me.user_id).text
                yield EditNote(**where, text=text, as_of=event["ts"])


def edit(bot: Bot, job: Job, task: EditNote) -> None:
    keys = [f"{kind.kind}:{origin(task)}" for kind in (Receive, KeepNote, KeepUpload)]
    with bot.engine.db.read() as session:
        if session.scalar(select(JobRow.id).where(JobRow.key.in_(keys), JobRow.state == "open")):
            raise RetryLater(1)  # the note is still on its way
    person, parts = Person(bot.me.workspace, task.user), list[Part]()
    text = people.with_names(bot, intent.without_preamble(task.text))
    for note in notebook.notes_of(bot.engine, person, message=origin(task), file_id=""):
        try:
            if any(map(str.isalnum, text)):
                notebook.edit(bot.engine, person, note.id, text, task.as_of)
            else:
                notebook.forget(bot.engine, person, [note.id])
        except NotFoundError:
            continue
        except StorageUnavailable:
            raise
        except SyncBotError as error:
            parts.append(say(phrases.EDIT_NOT_KEPT, cause=str(error)))
            continue
        given = shares.given(bot.engine, person, note_id=note.id)
        if outdated := [each for each in given if each.text not in text and each.text in note.text]:
            parts.append(say(phrases.OLD_TEXT_STILL_SHARED))
            for n, share in enumerate(outdated[:_MOST_SHARES_SHOWN], 1):
                parts += commands.share_parts(bot, person, n, share)
    delivery.queue_waiting(bot)
    post(bot, job, Destination(task.channel), messages(parts))


def delete(bot: Bot, job: Job, task: DeleteNote) -> None:
    _forget(bot, task)


def forget_if_deleted(bot: Bot, message: Message) -> bool:
    """For a deletion that overtook its message. Its job's key is the record of it."""
    task = DeleteNote(user=message.user, channel=message.channel, ts=message.ts)
    with bot.engine.db.read() as session:
        is_deleted = session.scalar(select(JobRow.id).filter_by(key=task.key)) is not None
    if is_deleted:
        _forget(bot, task)
    return is_deleted


def _forget(bot: Bot, task: DeleteNote) -> None:
    person = Person(bot.me.workspace, task.user)
    notes = notebook.notes_of(bot.engine, person, message=origin(task))
    notebook.forget(bot.engine, person, [note.id for note in notes])
    with bot.engine.db.write() as session:
        personal_data.reword_question(session, person, task.channel, task.ts, "", "")
    delivery.queue_waiting(bot)


def forget_upload(bot: Bot, job: Job, task: ForgetUpload) -> None:
    notebook.forget_file(bot.engine, bot.me.workspace, task.id)
    delivery.queue_waiting(bot)


def check_member(bot: Bot, job: Job, task: CheckMember) -> None:
    if not bot.directory.is_full_member(task.id):
        shares.person_left(bot.engine, Person(bot.me.workspace, task.id))
        delivery.queue_waiting(bot)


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
