"""Answers that have been posted, for their proof and for taking them back."""

from collections.abc import Sequence

from sqlalchemy import update
from sqlalchemy.orm import Session

from rag.store import conversations
from rag.store.conversations import Conversation
from rag.store.tables import TurnRow
from rag.store.tables.answers import PostedAnswerRow

RETRACTED = "(This answer was retracted.)"


def find(session: Session, answer_id: str) -> PostedAnswerRow | None:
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


def forget_turn(session: Session, conversation: Conversation, message: str) -> None:
    """For an answer that was made, and then not posted."""
    if turn := _turn_of(session, conversation, message):
        session.delete(turn)


def _turn_of(session: Session, conversation: Conversation, message: str) -> TurnRow | None:
    turns = conversations.turns(session, conversation)
    return next((turn for turn in turns if turn.message == message), None)
