"""Bearer tokens. Each stands for one person, and only its hash is kept."""

import hashlib
import secrets
from typing import NamedTuple

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from rag.core.errors import SyncBotError
from rag.core.text.encoding import clean
from rag.store.tables import now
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
    return Issued(row, secret)


def find(session: Session, secret: str) -> TokenRow | None:
    return session.scalar(select(TokenRow).filter_by(digest=_digest(secret)))


def listing(session: Session, user_id: str | None = None) -> list[TokenRow]:
    """Everyone's, without a `user_id`. Oldest first."""
    query = select(TokenRow).order_by(TokenRow.id)
    return list(session.scalars(query if user_id is None else query.filter_by(user_id=user_id)))


def mark_used(session: Session, token_id: int) -> None:
    session.execute(update(TokenRow).filter_by(id=token_id).values(used_at=now()))


def revoke(session: Session, token_id: int, user_id: str | None = None) -> str | None:
    """Gives its name; or None if there is no such token, or it is not that user's."""
    if not 0 < token_id <= MAX_ID:
        return None
    query = delete(TokenRow).filter_by(id=token_id)
    query = query if user_id is None else query.filter_by(user_id=user_id)
    return session.scalar(query.returning(TokenRow.name))
