"""Remembers which vaults have lost text since the last purge."""

import secrets

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from rag.store.tables import FactRow

_PREFIX = "unpurged "


def mark(session: Session, vault_id: int) -> None:
    session.merge(FactRow(name=f"{_PREFIX}{vault_id}", value=secrets.token_hex(8)))


def marks(session: Session) -> dict[int, str]:
    """By vault id. A deleted vault keeps its mark."""
    rows = session.scalars(select(FactRow).where(FactRow.name.startswith(_PREFIX)))
    return {int(row.name.removeprefix(_PREFIX)): row.value for row in rows}


def clear(session: Session, seen: dict[int, str]) -> None:
    """A vault that has been marked again meanwhile stays marked."""
    for vault_id, value in seen.items():
        session.execute(delete(FactRow).filter_by(name=f"{_PREFIX}{vault_id}", value=value))
