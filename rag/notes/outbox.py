"""What each person is to be told, stored with its cause so that a crash loses nothing."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from rag.core.people import Person
from rag.engine import Engine
from rag.notes.records import Event, InquiryState, Notification
from rag.store.tables import JobRow, now
from rag.store.tables.notes import InquiryRow, NotificationRow, RequestRow, ShareRow


def notifications_of(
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


class Item(NamedTuple):
    id: str
    user: str
    version: int = 0
    """Changes each time that the same thing needs work again."""


class Waiting(NamedTuple):
    inquiries: list[Item]
    notifications: list[Item]
    cards: list[Item]


class Card(NamedTuple):
    place: str
    version: int


def waiting(engine: Engine, workspace: str) -> Waiting:
    unsent = select(InquiryRow.id, InquiryRow.asker, InquiryRow.asks).filter_by(
        workspace=workspace, state=InquiryState.WAITING, is_sent=False
    )
    undelivered = (
        select(NotificationRow.id, NotificationRow.user_id)
        .filter_by(workspace=workspace, is_delivered=False)
        .order_by(NotificationRow.created_at)
    )
    stale = select(RequestRow.id, RequestRow.owner, RequestRow.changes).where(
        RequestRow.card_is_stale, RequestRow.card.is_not(None), RequestRow.workspace == workspace
    )
    with engine.db.read() as session:
        queries = (unsent, undelivered, stale)
        return Waiting(*([Item(*row) for row in session.execute(each)] for each in queries))


def take(engine: Engine, notification_id: str, job_key: str) -> Notification | None:
    """None if it has been delivered or withdrawn, or if another job is still at it."""
    with engine.db.write() as session:
        row = session.get(NotificationRow, notification_id)
        if not row or row.is_delivered:
            return None
        at_it = select(JobRow.id).filter_by(key=row.taken_by, state="open")
        if row.taken_by != job_key and session.scalar(at_it):
            return None
        row.taken_by = job_key
        return shown(session, row)


def mark_delivered(engine: Engine, notification_id: str) -> None:
    with engine.db.write() as session:
        session.execute(
            update(NotificationRow).filter_by(id=notification_id).values(is_delivered=True)
        )


def place_card(engine: Engine, request_id: str, place: str) -> None:
    with engine.db.write() as session:
        session.execute(update(RequestRow).filter_by(id=request_id).values(card=place))


def card(engine: Engine, request_id: str) -> Card | None:
    """None unless it shows an earlier state."""
    with engine.db.read() as session:
        row = session.get(RequestRow, request_id)
    return Card(row.card, row.changes) if row and row.card and row.card_is_stale else None


def mark_shown(engine: Engine, request_id: str, shown: Card) -> Card | None:
    """Gives the card back if the request has changed again meanwhile."""
    with engine.db.write() as session:
        row = session.get_one(RequestRow, request_id)
        row.card_is_stale = row.changes != shown.version
        return shown._replace(version=row.changes) if row.card_is_stale else None
