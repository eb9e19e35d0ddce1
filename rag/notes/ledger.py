"""The steps that every change is made of: its new state, its trail, and whom to tell.

What a person is to be told is stored with its cause, so that a crash loses nothing.
"""

import hashlib
import re
from collections.abc import Collection
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from rag.core.people import Person
from rag.engine import Engine
from rag.notes.records import Event, InquiryState, Notification, RequestState
from rag.store import vaults
from rag.store.tables import JobRow, now
from rag.store.tables.notes import AuditRow, InquiryRow, NotificationRow, RequestRow, ShareRow

_NO_VAULT = 0


class Action(StrEnum):
    ASKED = "asked"
    REQUESTED = "requested"
    SHARED = "shared"
    SHARED_EDITED = "shared_edited"
    ADDED_TO_VAULT = "added_to_vault"
    DECLINED = "declined"
    REVOKED = "revoked"
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"
    NOTE_DELETED = "note_deleted"
    LEFT = "left_workspace"
    ERASED = "erased"


def key_of(text: str) -> str:
    """The same for texts that differ only in case, spacing and punctuation."""
    return hashlib.sha256(" ".join(re.findall(r"\w+", text.casefold())).encode()).hexdigest()


def text_was_deleted(session: Session) -> None:
    vaults.mark_unpurged(session, _NO_VAULT)


def log(session: Session, action: Action, request: RequestRow) -> None:
    names = ("workspace", "asker", "owner", "inquiry_id", "note_id", "vault_id")
    ids = {name: getattr(request, name) for name in names}
    session.add(AuditRow(action=action, request_id=request.id, **ids))


def notify(session: Session, event: Event, request: RequestRow) -> None:
    session.add(
        NotificationRow(
            workspace=request.workspace,
            user_id=request.asker if event is Event.SHARE else request.owner,
            kind=event,
            inquiry_id=request.inquiry_id,
            request_id=request.id,
        )
    )


def redraw(request: RequestRow) -> None:
    request.changes += 1
    request.card_is_stale = True


def settle(session: Session, request: RequestRow, state: RequestState, action: Action) -> None:
    """Ends the wait, or the share."""
    if request.state == RequestState.SHARED:
        session.execute(delete(ShareRow).filter_by(request_id=request.id))
        session.execute(delete(NotificationRow).filter_by(request_id=request.id, kind=Event.SHARE))
        text_was_deleted(session)
    request.state, request.text = state, None
    redraw(request)
    unread = update(NotificationRow).filter_by(request_id=request.id, read_at=None)
    session.execute(unread.values(read_at=now()))
    log(session, action, request)
    if state != RequestState.SHARED and request.inquiry_id:
        close_if_nobody_is_left(session, session.get_one(InquiryRow, request.inquiry_id))


def close_if_nobody_is_left(session: Session, inquiry: InquiryRow) -> None:
    """Only a question to named people ends early. Any other's early end would tell of a match."""
    if inquiry.to_anyone or not inquiry.is_sent or inquiry.state != InquiryState.WAITING:
        return
    waiting = RequestRow.state.in_([RequestState.PENDING, RequestState.MERGED])
    if not session.scalar(select(RequestRow.id).filter_by(inquiry_id=inquiry.id).where(waiting)):
        close(session, inquiry)


def close(session: Session, inquiry: InquiryRow) -> None:
    inquiry.state = InquiryState.CLOSED
    session.add(
        NotificationRow(
            workspace=inquiry.workspace,
            user_id=inquiry.asker,
            kind=Event.CLOSED,
            inquiry_id=inquiry.id,
        )
    )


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
