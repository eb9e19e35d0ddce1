"""What each person is to be told, and whether they have read it."""

from collections.abc import Collection

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from rag.engine import Engine
from rag.notes.records import Event, Notification
from rag.people import Person
from rag.store.tables import now
from rag.store.tables.notes import InquiryRow, NotificationRow, RequestRow, ShareRow


def of(
    engine: Engine, person: Person, *, unread_only: bool = False, limit: int | None = None
) -> list[Notification]:
    """Newest first."""
    query = select(NotificationRow).filter_by(**person._asdict())
    query = query.filter_by(read_at=None) if unread_only else query
    with engine.db.read() as session:
        rows = session.scalars(query.order_by(NotificationRow.created_at.desc()).limit(limit))
        return [shown(session, row) for row in rows.all()]


def mark_read(engine: Engine, person: Person, ids: Collection[str] | None = None) -> None:
    """All of them, unless `ids` are given. Someone else's are passed over."""
    unread = update(NotificationRow).filter_by(**person._asdict(), read_at=None)
    unread = unread if ids is None else unread.where(NotificationRow.id.in_(ids))
    with engine.db.write() as session:
        session.execute(unread.values(read_at=now()))


def shown(session: Session, row: NotificationRow) -> Notification:
    request = session.get(RequestRow, row.request_id) if row.request_id else None
    to_owner = row.kind in (Event.REQUEST, Event.REMINDER)
    granted = select(ShareRow.id).filter_by(request_id=row.request_id)
    return Notification(
        id=row.id,
        kind=Event(row.kind),
        colleague=(request.asker if to_owner else request.owner) if request else None,
        question=session.scalar(select(InquiryRow.question).filter_by(id=row.inquiry_id)) or "",
        inquiry_id=None if to_owner else row.inquiry_id,
        request_id=row.request_id if to_owner else None,
        share_id=None if to_owner else session.scalar(granted),
        created_at=row.created_at,
        read_at=row.read_at,
    )
