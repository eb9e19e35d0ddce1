"""Keeps notes and shares in step with what happens in Slack: edits, deletions and departures."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import select

from bot.slack.blocks import Part, messages, say
from bot.slack.context import Bot
from bot.slack.notes import delivery, overview, people, phrases
from bot.slack.notes.tasks import (
    CheckMember,
    DeleteNote,
    EditNote,
    ForgetUpload,
    KeepNote,
    KeepUpload,
    OnDirectMessage,
)
from bot.slack.posting import Destination, post
from bot.slack.tasks import Message, Receive, Task
from rag.core.errors import NotFoundError, StorageUnavailable, SyncBotError
from rag.core.people import Person
from rag.jobs.queue import Job
from rag.jobs.workers import RetryLater
from rag.notes import notebook, shares
from rag.query import intent
from rag.store import conversations
from rag.store.tables import JobRow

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
                parts += overview.share_parts(bot, person, n, share)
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
        conversations.forget_turn(session, person.workspace, task.channel, task.ts)
    delivery.queue_waiting(bot)


def forget_upload(bot: Bot, job: Job, task: ForgetUpload) -> None:
    notebook.forget_file(bot.engine, bot.me.workspace, task.id)
    delivery.queue_waiting(bot)


def check_member(bot: Bot, job: Job, task: CheckMember) -> None:
    if not bot.directory.is_full_member(task.id):
        shares.person_left(bot.engine, Person(bot.me.workspace, task.id))
        delivery.queue_waiting(bot)
