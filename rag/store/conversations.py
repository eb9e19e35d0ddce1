"""What was asked in each thread, and which places answered it."""

from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from rag.results import Answer
from rag.store.tables import ConversationRow, TurnRow

_PLACE_WITHOUT_TEXT = {"n", "document_id", "version", "section", "start", "end", "highlight"}


class Conversation(NamedTuple):
    """A thread as one audience read it."""

    workspace: str
    channel_id: str
    thread: str
    reader: str
    """The user who alone reads the replies; empty if the whole channel does."""


def record(
    session: Session,
    conversation: Conversation,
    message: str,
    asker: str,
    question: str,
    answer: Answer,
) -> None:
    """Recording the same message again replaces its turn."""
    row = session.scalar(select(ConversationRow).filter_by(**conversation._asdict()))
    if not row:
        row = ConversationRow(**conversation._asdict())
        session.add(row)
        session.flush()
    key = {"conversation_id": row.id, "message": message}
    turn = session.scalar(select(TurnRow).filter_by(**key)) or TurnRow(**key)
    places = [citation.model_dump(include=_PLACE_WITHOUT_TEXT) for citation in answer.citations]
    turn.asker, turn.question = asker, question
    turn.answer = {"status": answer.status, "citations": places}
    session.add(turn)
