"""What people did to a vault that its documents don't show."""

from enum import StrEnum, auto

from sqlalchemy import select
from sqlalchemy.orm import Session

from rag.store.tables.events import EventRow


class Deed(StrEnum):
    CREATED = auto()
    RENAMED = auto()
    TOOK_OVER = auto()
    MADE_VIEWER = auto()
    MADE_CONTRIBUTOR = auto()
    MADE_OWNER = auto()
    REMOVED_MEMBER = auto()
    LINKED = auto()
    UNLINKED = auto()
    OPENED = auto()
    CLOSED = auto()
    REMOVED_DOCUMENT = auto()
    REMOVED_SOURCE = auto()
    SUPERSEDED = auto()
    RESTORED = auto()


def record(session: Session, vault_id: int, actor: str, deed: Deed, subject: object = "") -> None:
    session.add(EventRow(vault_id=vault_id, actor=actor, deed=deed.value, subject=str(subject)))


def latest(session: Session, vault_id: int, most: int) -> list[EventRow]:
    query = select(EventRow).filter_by(vault_id=vault_id).order_by(EventRow.id.desc())
    return list(session.scalars(query.limit(most)))
