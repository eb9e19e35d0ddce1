"""What has been granted, and taking it back."""

from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from rag.access.scopes import Scope
from rag.core.errors import NotFoundError
from rag.core.people import Person
from rag.engine import Engine
from rag.notes import inquiries, ledger
from rag.notes.ledger import Action
from rag.notes.records import RequestState, Share
from rag.store.tables.notes import InquiryRow, RequestRow, ShareRow


def given(engine: Engine, owner: Person, *, note_id: int | None = None) -> list[Share]:
    """Newest first."""
    query = select(ShareRow).filter_by(workspace=owner.workspace, owner=owner.user_id)
    query = query.filter_by(note_id=note_id) if note_id else query
    with engine.db.read() as session:
        return [_shown(row) for row in session.scalars(query.order_by(ShareRow.id.desc()))]


def received(engine: Engine, scope: Scope) -> list[Share]:
    """Newest first."""
    ids = scope.private.share_ids if scope.private else frozenset()
    query = select(ShareRow).where(ShareRow.id.in_(ids)).order_by(ShareRow.id.desc())
    with engine.db.read() as session:
        return [_shown(row) for row in session.scalars(query)]


def revoke(engine: Engine, owner: Person, share_id: int) -> Share:
    with engine.db.write() as session:
        row = session.get(ShareRow, share_id)
        if not row or (row.workspace, row.owner) != owner:
            raise NotFoundError("You have no such share. It may have been revoked already.")
        share, request = _shown(row), session.get_one(RequestRow, row.request_id)
        ledger.settle(session, request, RequestState.REVOKED, Action.REVOKED)
        return share


def person_left(engine: Engine, person: Person) -> None:
    """Their notes stay, in case they return. What they shared or were given does not."""
    with engine.db.write() as session:
        end_all(session, person, Action.LEFT)


def end_all(session: Session, person: Person, action: Action) -> None:
    workspace, user = person
    for inquiry in session.scalars(
        select(InquiryRow).filter_by(workspace=workspace, asker=user)
    ).all():
        inquiries.end(session, inquiry, action)
    live = select(RequestRow).where(
        RequestRow.workspace == workspace,
        or_(RequestRow.owner == user, RequestRow.asker == user),
        RequestRow.state.in_([RequestState.PENDING, RequestState.SHARED]),
    )
    for request in session.scalars(live).all():
        ledger.settle(session, request, RequestState.WITHDRAWN, action)


def _shown(row: ShareRow) -> Share:
    return Share.model_validate(vars(row) | {"question": row.context})
