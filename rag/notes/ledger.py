"""The steps that every change is made of: its new state, its notification and its trail."""

import hashlib
import re
from enum import StrEnum

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from rag.notes.records import Event, InquiryState, RequestState
from rag.store import vaults
from rag.store.tables import now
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
