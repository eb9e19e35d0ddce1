"""The owner's side of a request: seeing it, and deciding it once."""

from datetime import timedelta

from sqlalchemy import exists, select, update
from sqlalchemy.orm import Session

from rag.core.errors import NotFoundError, SyncBotError
from rag.core.people import Person
from rag.core.text.encoding import clean
from rag.core.text.terms import detect_language
from rag.engine import Engine
from rag.notes import ledger, pieces
from rag.notes.ledger import Action
from rag.notes.records import Event, InquiryState, Request, RequestState
from rag.store.tables import now
from rag.store.tables.notes import (
    InquiryRow,
    NoteRow,
    NotificationRow,
    PieceRow,
    RequestRow,
    ShareRow,
)

MAX_SHARE_CHARACTERS = 3000
REMIND_AFTER = timedelta(days=3)


class AlreadyDecided(SyncBotError):
    def __init__(self, state: RequestState) -> None:
        super().__init__(f"That request no longer waits ({state.replace('_', ' ')}).")
        self.state = state


def to_owner(engine: Engine, owner: Person, *, pending_only: bool = False) -> list[Request]:
    """Newest first."""
    query = select(RequestRow).filter_by(workspace=owner.workspace, owner=owner.user_id)
    query = query.filter_by(state=RequestState.PENDING) if pending_only else query
    query = query.where(RequestRow.state != RequestState.MERGED)
    with engine.db.read() as session:
        rows = session.scalars(query.order_by(RequestRow.created_at.desc())).all()
        return [_shown(session, row) for row in rows]


def get(engine: Engine, owner: Person, request_id: str) -> Request:
    with engine.db.read() as session:
        return _shown(session, _own(session, owner, request_id))


def surroundings(engine: Engine, owner: Person, request: Request) -> tuple[str, str] | None:
    """What stands before and after the piece. None if it has been edited out of its note."""
    with engine.db.read() as session:
        note = session.get(NoteRow, request.note_id or 0)
        if not note or (note.workspace, note.owner) != owner or not request.text:
            return None
        whole = note.text
        if note.file_id:
            pieces = select(PieceRow.id, PieceRow.text).filter_by(note_id=note.id)
            rows = session.execute(pieces.order_by(PieceRow.id)).all()
            at = next((at for at, row in enumerate(rows) if row.text == request.text), 0)
            whole = "\n".join(row.text for row in rows[max(at - 3, 0) : at + 4])
    before, found, after = whole.partition(request.text)
    return (before.strip(), after.lstrip(",;").strip()) if found else None


def share(
    engine: Engine,
    owner: Person,
    request_id: str,
    text: str | None = None,
    *,
    vault_id: int | None = None,
    key: str | None = None,
) -> Request:
    """Grants the piece as it was shown, or `text` in its place.

    A second decision raises `AlreadyDecided`, unless it has the first one's `key`.
    """
    text = None if text is None else checked_text(text)
    with engine.db.write() as session:
        row = _own(session, owner, request_id)
        if _may_decide(row, key):
            granted, inquiry = text or row.text or "", session.get_one(InquiryRow, row.inquiry_id)
            action = Action.SHARED if granted == row.text else Action.SHARED_EDITED
            row.decided_by, row.vault_id = key, vault_id
            ledger.settle(
                session, row, RequestState.SHARED, Action.ADDED_TO_VAULT if vault_id else action
            )
            language = detect_language(f"{inquiry.question} {granted}")
            session.add(
                ShareRow(
                    workspace=row.workspace,
                    owner=row.owner,
                    recipient=row.asker,
                    note_id=row.note_id,
                    request_id=row.id,
                    **pieces.searchable(granted, inquiry.question, language),
                )
            )
            _mark_answered(session, row)
            ledger.notify(session, Event.SHARE, row)
        return _shown(session, row)


def decline(engine: Engine, owner: Person, request_id: str, *, key: str | None = None) -> Request:
    with engine.db.write() as session:
        row = _own(session, owner, request_id)
        if _may_decide(row, key):
            row.decided_by = key
            ledger.settle(session, row, RequestState.DECLINED, Action.DECLINED)
        return _shown(session, row)


def checked_text(text: str) -> str:
    text = clean(text).strip()
    if not any(map(str.isalnum, text)):
        raise SyncBotError("There are no words to share. Write some, or decline the request.")
    if len(text) > MAX_SHARE_CHARACTERS:
        raise SyncBotError(
            f"The text has {len(text):,} characters, over the limit of "
            f"{MAX_SHARE_CHARACTERS:,}. Shorten it."
        )
    return text


def remind_and_expire(engine: Engine) -> None:
    reminded = exists().where(
        NotificationRow.request_id == RequestRow.id, NotificationRow.kind == Event.REMINDER
    )
    pending = select(RequestRow).filter_by(state=RequestState.PENDING)
    overdue = select(InquiryRow).filter_by(state=InquiryState.WAITING)
    with engine.db.write() as session:
        for row in session.scalars(pending.where(RequestRow.expires_at <= now())).all():
            ledger.settle(session, row, RequestState.EXPIRED, Action.EXPIRED)
        old = RequestRow.created_at <= now() - REMIND_AFTER
        for row in session.scalars(pending.where(old, ~reminded)).all():
            ledger.notify(session, Event.REMINDER, row)
        for inquiry in session.scalars(overdue.where(InquiryRow.closes_at <= now())).all():
            ledger.close(session, inquiry)


def _own(session: Session, owner: Person, request_id: str) -> RequestRow:
    row = session.get(RequestRow, request_id)
    if not row or (row.workspace, row.owner) != owner or row.state == RequestState.MERGED:
        raise NotFoundError("You have no such request.")
    return row


def _may_decide(row: RequestRow, key: str | None) -> bool:
    if key and row.decided_by == key:
        return False
    if row.state != RequestState.PENDING:
        raise AlreadyDecided(RequestState(row.state))
    if row.expires_at <= now():
        raise AlreadyDecided(RequestState.EXPIRED)
    return True


def _mark_answered(session: Session, row: RequestRow) -> None:
    """Also the asker's other wordings, which were merged into this request."""
    same = select(RequestRow.inquiry_id).filter_by(
        workspace=row.workspace, asker=row.asker, owner=row.owner, text_key=row.text_key
    )
    waiting = update(InquiryRow).filter_by(state=InquiryState.WAITING)
    session.execute(waiting.where(InquiryRow.id.in_(same)).values(state=InquiryState.ANSWERED))


def _shown(session: Session, row: RequestRow) -> Request:
    question = session.scalar(select(InquiryRow.question).filter_by(id=row.inquiry_id))
    granted = session.scalar(select(ShareRow.text).filter_by(request_id=row.id))
    return Request.model_validate(
        vars(row) | {"question": question or "", "text": granted or row.text}
    )
