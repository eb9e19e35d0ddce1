"""The limit on how often one person may ask."""

from datetime import timedelta

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from rag.core.people import Person
from rag.store.tables import UsageRow, now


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
