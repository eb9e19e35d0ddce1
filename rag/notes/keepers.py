"""How a person may be found, and what they have been told."""

from typing import Literal

from sqlalchemy.orm import Session

from rag.engine import Engine
from rag.notes.records import Findable
from rag.people import Person
from rag.store.tables.notes import KeeperRow


def row_of(session: Session, person: Person) -> KeeperRow:
    if not (row := session.get(KeeperRow, person)):
        session.add(row := KeeperRow(**person._asdict()))
    return row


def findable(engine: Engine, person: Person) -> Findable:
    with engine.db.read() as session:
        row = session.get(KeeperRow, person)
    return Findable(row.findable) if row and row.findable else Findable.UNNAMED


def set_findable(engine: Engine, person: Person, how: Findable) -> None:
    with engine.db.write() as session:
        row = row_of(session, person)
        row.findable, row.asked_at = how, row.asked_at or "chosen"


def is_first(
    engine: Engine, person: Person, occasion: Literal["told_at", "asked_at"], message: str
) -> bool:
    """True for one message of the person's, however often that one is handled."""
    with engine.db.read() as session:
        first = getattr(session.get(KeeperRow, person), occasion, None)
    if first is None:
        with engine.db.write() as session:
            row = row_of(session, person)
            first = getattr(row, occasion) or message
            setattr(row, occasion, first)
    return bool(first == message)
