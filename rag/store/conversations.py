"""What was asked in each thread, which places answered it, and where the answer was posted."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from sqlalchemy import delete, exists, func, select, update
from sqlalchemy.orm import Session

from rag.core.people import Person
from rag.core.results import Answer
from rag.store import vaults
from rag.store.tables import (
    READING_IN_USE,
    ConversationRow,
    DocumentRow,
    FormRow,
    TurnRow,
    UsageRow,
    VersionRow,
    now,
)
from rag.store.tables.activity import PostedAnswerRow

_PLACE_WITHOUT_TEXT = {"n", "document_id", "version", "section", "start", "end", "highlight"}
_NO_VAULT = 0
PRIVATE_KINDS = ("note", "share")


class Conversation(NamedTuple):
    """A thread as one audience read it."""

    workspace: str
    channel_id: str
    thread: str
    reader: str
    """The user who alone reads the replies; empty if the whole channel does."""


def _find(session: Session, conversation: Conversation) -> int | None:
    return session.scalar(select(ConversationRow.id).filter_by(**conversation._asdict()))


def _find_or_begin(session: Session, conversation: Conversation) -> int:
    if found := _find(session, conversation):
        return found
    row = ConversationRow(**conversation._asdict())
    session.add(row)
    session.flush()
    return row.id


def record(
    session: Session,
    conversation: Conversation,
    message: str,
    asker: str,
    question: str,
    answer: Answer,
    suggested_by: int | None = None,
) -> None:
    """Recording the same message again replaces its turn."""
    key = {"conversation_id": _find_or_begin(session, conversation), "message": message}
    turn = session.scalar(select(TurnRow).filter_by(**key)) or TurnRow(**key)
    places = [
        each.model_dump(include=_PLACE_WITHOUT_TEXT)
        | {"start": each.start - len(each.before), "end": each.end + len(each.after)}
        for each in answer.citations
    ]
    turn.asker, turn.question, turn.suggested_by = asker, question, suggested_by
    turn.answer = {"status": answer.status, "style": answer.style, "citations": places}
    if answer.style == "written" and answer.confidence < 1:
        # A sentence that is marked as unsupported cites nothing, but may repeat any passage.
        turn.answer["read"] = sorted({passage.version for passage in answer.passages})
    if private := {(p.version, p.section) for p in answer.passages if p.kind in PRIVATE_KINDS}:
        turn.answer["private"] = sorted(private)
    turn.text = answer.text if answer.style != "quoted" and answer.status == "answered" else None
    if usage := answer.usage:
        turn.input_tokens = int(usage["input_tokens"])
        turn.output_tokens = int(usage["output_tokens"])
        turn.cost = usage.get("cost")
    session.add(turn)


def turns(session: Session, conversation: Conversation, last: int | None = None) -> list[TurnRow]:
    """Oldest first. They may hold removed text: show them through `asking.transcripts` only."""
    query = select(TurnRow).filter_by(conversation_id=_find(session, conversation))
    return list(session.scalars(query.order_by(TurnRow.id.desc()).limit(last)))[::-1]


def has_begun(session: Session, workspace: str, channel_id: str, thread: str) -> bool:
    where = {"workspace": workspace, "channel_id": channel_id, "thread": thread}
    return session.scalar(select(ConversationRow.id).filter_by(**where).limit(1)) is not None


def of_asker(session: Session, workspace: str, channel_id: str, asker: str) -> list[Conversation]:
    """Those that the person took part in, the latest first."""
    rows = session.execute(
        select(ConversationRow.thread, ConversationRow.reader)
        .filter_by(workspace=workspace, channel_id=channel_id)
        .join(TurnRow)
        .where(TurnRow.asker == asker, ConversationRow.reader.in_(["", asker]))
        .order_by(TurnRow.id.desc())
    )
    return list(dict.fromkeys(Conversation(workspace, channel_id, *row) for row in rows))


def of_reader(
    session: Session, reader: Person, channel_id: str, thread: str | None
) -> list[ConversationRow]:
    """Those that the person alone reads. With a `thread`, only that one."""
    own = select(ConversationRow).filter_by(
        workspace=reader.workspace, channel_id=channel_id, reader=reader.user_id
    )
    return list(session.scalars(own.filter_by(thread=thread) if thread else own))


def clear(session: Session, conversation: Conversation, asker: str) -> None:
    """Deletes the person's own turns and form. Other people's are theirs to clear."""
    id_ = _find(session, conversation)
    session.execute(delete(TurnRow).filter_by(conversation_id=id_, asker=asker))
    session.execute(delete(FormRow).filter_by(conversation_id=id_, user_id=asker))
    in_use = exists().where(TurnRow.conversation_id == id_) | exists().where(
        FormRow.conversation_id == id_
    )
    session.execute(delete(ConversationRow).where(ConversationRow.id == id_, ~in_use))
    vaults.mark_unpurged(session, _NO_VAULT)


def status_of(session: Session, workspace: str, channel_id: str, message: str) -> str | None:
    """Whether the message was "answered" or "not_found"."""
    here = select(ConversationRow.id).filter_by(workspace=workspace, channel_id=channel_id)
    turn = (
        select(TurnRow.answer).filter_by(message=message).where(TurnRow.conversation_id.in_(here))
    )
    return (session.scalar(turn.limit(1)) or {}).get("status")


def turns_from(session: Session, workspace: str, channel_id: str, message: str) -> list[TurnRow]:
    """The message's own, and those of the buttons under its answer."""
    here = select(ConversationRow.id).filter_by(workspace=workspace, channel_id=channel_id)
    from_it = (TurnRow.message == message) | TurnRow.message.startswith(f"{message}:")
    return list(session.scalars(select(TurnRow).where(from_it, TurnRow.conversation_id.in_(here))))


def messages_in(session: Session, workspace: str, channel_id: str) -> dict[str, tuple[str, str]]:
    """The thread and the asker of each message that has a turn."""
    rows = select(TurnRow.message, ConversationRow.thread, TurnRow.asker).join(ConversationRow)
    found = session.execute(rows.filter_by(workspace=workspace, channel_id=channel_id))
    return {message: (thread, asker) for message, thread, asker in found}


def forget_turn(session: Session, workspace: str, channel_id: str, message: str) -> None:
    here = select(ConversationRow.id).filter_by(workspace=workspace, channel_id=channel_id)
    session.execute(
        delete(TurnRow).filter_by(message=message).where(TurnRow.conversation_id.in_(here))
    )
    vaults.mark_unpurged(session, _NO_VAULT)


def open_form(session: Session, conversation: Conversation, user: str) -> dict[str, Any] | None:
    row = session.get(FormRow, (_find(session, conversation) or 0, user))
    return row.state if row else None


def keep_form(
    session: Session, conversation: Conversation, user: str, state: dict[str, Any] | None
) -> None:
    """None closes the person's form."""
    key = {"conversation_id": _find_or_begin(session, conversation), "user_id": user}
    if state is None:
        session.execute(delete(FormRow).filter_by(**key))
    else:
        session.merge(FormRow(**key, state=state, updated_at=now()))


def drawn_on(answer: dict[str, Any]) -> set[int]:
    """The versions whose text a turn's answer may hold. Those of notes and shares are negative."""
    private = (version for version, _ in answer.get("private", ()))
    return {*answer.get("read", ()), *private, *(each["version"] for each in answer["citations"])}


def erase_removed_text(session: Session) -> None:
    """Erases the answers, and the suggested questions, that were made of text that is gone."""
    current = select(VersionRow.id).join(DocumentRow, READING_IN_USE)
    orphaned = TurnRow.suggested_by.is_not(None) & TurnRow.suggested_by.not_in(current)
    session.execute(update(TurnRow).where(orphaned).values(question="", text=None))
    versions = set(session.scalars(current))
    stored = select(TurnRow.id, TurnRow.answer).where(TurnRow.text.is_not(None))
    for turn_id, answer in session.execute(stored).all():
        if not drawn_on(answer) <= versions:
            session.execute(update(TurnRow).filter_by(id=turn_id).values(text=None))


RETRACTED = "(This answer was retracted.)"


def find_posted(session: Session, answer_id: str) -> PostedAnswerRow | None:
    return session.get(PostedAnswerRow, answer_id)


def set_posts(session: Session, answer_id: str, posts: Sequence[str]) -> None:
    session.execute(update(PostedAnswerRow).filter_by(id=answer_id).values(posts=" ".join(posts)))


def retract(session: Session, answer: PostedAnswerRow, channel_id: str, user: str) -> bool:
    """True for the first person to do it, also if they try again. Follow-ups no longer see it."""
    free = PostedAnswerRow.retracted_by.is_(None) | (PostedAnswerRow.retracted_by == user)
    claim = update(PostedAnswerRow).filter_by(id=answer.id).where(free).values(retracted_by=user)
    if session.scalar(claim.returning(PostedAnswerRow.id)) is None:
        return False
    where = Conversation(answer.workspace, channel_id, answer.thread, answer.reader)
    if turn := _turn_of(session, where, answer.message):
        turn.answer = {"status": "retracted", "style": "quoted", "citations": []}
        turn.text = RETRACTED
    return True


def forget_posted(session: Session, conversation: Conversation, message: str) -> None:
    """For an answer that was made, and then not posted."""
    if turn := _turn_of(session, conversation, message):
        session.delete(turn)


def _turn_of(session: Session, conversation: Conversation, message: str) -> TurnRow | None:
    return next((turn for turn in turns(session, conversation) if turn.message == message), None)


def admit(session: Session, person: Person, key: str, per_minute: int) -> bool:
    """Counts the question if it is within the limit. The same key counts once."""
    if session.get(UsageRow, key):
        return True
    recent = select(func.count()).select_from(UsageRow).filter_by(**person._asdict())
    recent = recent.where(UsageRow.at > now() - timedelta(minutes=1))
    if session.execute(recent).scalar_one() >= per_minute:
        return False
    session.add(UsageRow(key=key, **person._asdict()))
    return True
