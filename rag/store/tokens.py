"""Bearer tokens. Each stands for one person, and only its hash is kept."""

import hashlib
import secrets
from typing import NamedTuple

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from rag.core.errors import SyncBotError
from rag.core.text.encoding import clean
from rag.store import membership
from rag.store.tables import now
from rag.store.tables.notes import AuditRow
from rag.store.tables.vaults import TokenRow

PREFIX = "syncbot_"
"""Lets a secret scanner recognise a token."""
MAX_NAME_LENGTH = 80
MAX_ID = 2**31 - 1


class Issued(NamedTuple):
    row: TokenRow
    secret: str


def _digest(secret: str) -> str:
    # The secret has 256 random bits, so a salt or a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def issue(
    session: Session, user_id: str, name: str, *, read_only: bool, request_key: str | None = None
) -> Issued:
    """The same `request_key` again replaces the first token, which may never have arrived."""
    name = " ".join(clean(name).split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise SyncBotError(
            f"A token's name needs 1 to {MAX_NAME_LENGTH} characters. Name the tool that it is for."
        )
    if request_key:
        session.execute(delete(TokenRow).filter_by(request_key=request_key))
    secret = PREFIX + secrets.token_hex(32)
    row = TokenRow(
        digest=_digest(secret),
        user_id=user_id,
        name=name,
        read_only=read_only,
        request_key=request_key,
    )
    session.add(row)
    session.flush()
    _audit(session, row, "token_made" if request_key else "token_made_by_operator")
    return Issued(row, secret)


def find(session: Session, secret: str) -> TokenRow | None:
    return session.scalar(select(TokenRow).filter_by(digest=_digest(secret), revoked_at=None))


def listing(
    session: Session, user_id: str | None = None, *, with_revoked: bool = False
) -> list[TokenRow]:
    """Everyone's, without a `user_id`. Oldest first."""
    query = select(TokenRow).order_by(TokenRow.id)
    query = query if with_revoked else query.filter_by(revoked_at=None)
    return list(session.scalars(query if user_id is None else query.filter_by(user_id=user_id)))


def mark_used(session: Session, token_id: int) -> None:
    session.execute(update(TokenRow).filter_by(id=token_id).values(used_at=now()))


def revoke(session: Session, token_id: int, user_id: str | None = None) -> str | None:
    """Gives its name; or None if there is no such token, or it is not that user's."""
    row = session.get(TokenRow, token_id) if 0 < token_id <= MAX_ID else None
    if not row or row.revoked_at or user_id not in (None, row.user_id):
        return None
    row.revoked_at = now()
    _audit(session, row, "token_revoked")
    return row.name


def untold(session: Session) -> list[TokenRow]:
    """The operator's tokens that their people don't know of yet, even if revoked since."""
    return list(session.scalars(select(TokenRow).filter_by(request_key=None, told_at=None)))


def mark_told(session: Session, token_id: int) -> None:
    session.execute(update(TokenRow).filter_by(id=token_id).values(told_at=now()))


def erase(session: Session, user_id: str) -> None:
    """The audit trail still says that there were any."""
    for row in listing(session, user_id):
        _audit(session, row, "token_revoked")
    session.execute(delete(TokenRow).filter_by(user_id=user_id))


def _audit(session: Session, row: TokenRow, action: str) -> None:
    workspace = membership.home_workspace(session)
    session.add(AuditRow(workspace=workspace, action=action, owner=row.user_id, token_id=row.id))
