"""Thumbs up and down. A person has one vote on an answer, and may change it."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from rag.people import Person
from rag.store import unpurged
from rag.store.tables import now
from rag.store.tables.learning import VoteRow
from rag.text.decoding import clean

LONGEST_REASON = 1000
_NO_VAULT = 0


def cast(
    session: Session, turn_id: int, person: Person, *, helpful: bool, reason: str | None = None
) -> None:
    """Without a new reason, the same vote again keeps the one that it had."""
    vote = session.get(VoteRow, (turn_id, *person)) or VoteRow(turn_id=turn_id, **person._asdict())
    if reason is not None or vote.helpful != helpful:
        vote.reason = clean(reason or "").strip()[:LONGEST_REASON]
    vote.helpful, vote.at = helpful, now()
    session.add(vote)


def of_person(session: Session, person: Person) -> list[VoteRow]:
    return list(session.scalars(select(VoteRow).filter_by(**person._asdict()).order_by(VoteRow.at)))


def erase(session: Session, person: Person) -> None:
    session.execute(delete(VoteRow).filter_by(**person._asdict()))
    unpurged.mark(session, _NO_VAULT)
