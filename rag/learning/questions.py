"""The questions that were asked in the open. No others reach a digest, an export or an expert."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from rag.access.scopes import Scope
from rag.engine import Engine
from rag.query.message import read_message
from rag.store.conversations import Conversation
from rag.store.tables import ConversationRow, TurnRow
from rag.store.tables.learning import ChannelQuestionRow, VoteRow

_EARLIER_TURNS = 6


@dataclass(frozen=True)
class Asked:
    turn: TurnRow
    channel_id: str
    thread: str
    votes: list[VoteRow]

    @property
    def status(self) -> str:
        """ "answered", "not_found" or "retracted"."""
        return str(self.turn.answer["status"])

    @property
    def is_small_talk(self) -> bool:
        return self.status == "answered" and not self.turn.answer["citations"]

    @property
    def ts(self) -> str:
        """The message that asked it, or under whose answer a suggestion was pressed."""
        return self.turn.message.partition(":")[0]

    @property
    def balance(self) -> int:
        return sum(1 if vote.helpful else -1 for vote in self.votes)


def turn_id(session: Session, conversation: Conversation, message: str) -> int | None:
    query = select(TurnRow.id).filter_by(message=message).join(ConversationRow)
    return session.scalar(query.filter_by(**conversation._asdict()))


def record(session: Session, turn: int, vault_ids: Iterable[int]) -> None:
    for vault_id in vault_ids:
        session.merge(ChannelQuestionRow(turn_id=turn, vault_id=vault_id))


def get(session: Session, turn: int) -> Asked | None:
    return next(iter(_load(session, TurnRow.id == turn)), None)


def of_vault(session: Session, vault_id: int, since: datetime | None = None) -> list[Asked]:
    """Oldest first. With `since`: those that were asked or voted on from then on."""
    where = ChannelQuestionRow.vault_id == vault_id
    if since:
        voted_on = select(VoteRow.turn_id).where(VoteRow.at >= since)
        where &= (TurnRow.created_at >= since) | TurnRow.id.in_(voted_on)
    return _load(session, where)


def _load(session: Session, where: ColumnElement[bool]) -> list[Asked]:
    ids = select(TurnRow.id).join(ChannelQuestionRow).where(where, TurnRow.question != "")
    rows = select(TurnRow, ConversationRow.channel_id, ConversationRow.thread).join(ConversationRow)
    found = {
        turn.id: Asked(turn, channel_id, thread, [])
        for turn, channel_id, thread in session.execute(
            rows.where(TurnRow.id.in_(ids)).order_by(TurnRow.id)
        )
    }
    for vote in session.scalars(select(VoteRow).where(VoteRow.turn_id.in_(ids))):
        if vote.turn_id in found:
            found[vote.turn_id].votes.append(vote)
    return list(found.values())


def standing_alone(engine: Engine, scope: Scope, asked: Asked) -> str:
    """ "And for contractors?" as it was understood, from the open questions before it."""
    turn = asked.turn
    in_the_open = select(ChannelQuestionRow.turn_id)
    before = (
        select(TurnRow.question)
        .where(TurnRow.conversation_id == turn.conversation_id, TurnRow.id < turn.id)
        .where(TurnRow.id.in_(in_the_open), TurnRow.question != "")
        .order_by(TurnRow.id.desc())
        .limit(_EARLIER_TURNS)
    )
    with engine.db.read() as session:
        history = [{"role": "user", "content": text} for text in session.scalars(before)][::-1]
    if not history:
        return " ".join(turn.question.split())
    return read_message(engine, scope, turn.question, history).question
