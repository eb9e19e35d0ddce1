"""Origins that a person removed from a vault. Only a hash is kept, since a path can tell much."""

import hashlib

from sqlalchemy import delete
from sqlalchemy.orm import Session

from rag.store.tables import ExclusionRow


def _hashed(origin: str) -> str:
    return hashlib.sha256(origin.encode()).hexdigest()


def add(session: Session, vault_id: int, origin: str) -> None:
    session.merge(ExclusionRow(vault_id=vault_id, origin_hash=_hashed(origin)))


def holds(session: Session, vault_id: int, origin: str) -> bool:
    return session.get(ExclusionRow, (vault_id, _hashed(origin))) is not None


def lift(session: Session, vault_id: int, origin: str) -> None:
    session.execute(delete(ExclusionRow).filter_by(vault_id=vault_id, origin_hash=_hashed(origin)))
