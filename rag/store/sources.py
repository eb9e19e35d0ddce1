"""Sources: the pages, sites and folders that a vault is kept in step with."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from rag.core.errors import NotFoundError
from rag.core.people import Person
from rag.core.results import Source
from rag.store import documents, vaults
from rag.store.tables import SourceItemRow, SourceRow, now


def find(session: Session, vault_id: int, location: str) -> SourceRow | None:
    return session.scalar(select(SourceRow).filter_by(vault_id=vault_id, location=location))


def get(session: Session, source_id: int) -> SourceRow:
    if source := session.get(SourceRow, source_id):
        return source
    raise NotFoundError("That source has been removed.")


def of_vault(session: Session, vault_id: int) -> list[SourceRow]:
    query = select(SourceRow).filter_by(vault_id=vault_id).order_by(SourceRow.id)
    return list(session.scalars(query))


def due(session: Session) -> list[SourceRow]:
    return list(session.scalars(select(SourceRow).where(SourceRow.due_at <= now())))


def author(source: SourceRow) -> Person | None:
    return Person(source.author_workspace or "", source.author_id) if source.author_id else None


def described(source: SourceRow) -> Source:
    return Source.model_validate(source, from_attributes=True)


def items(session: Session, source_id: int, state: str | None = None) -> list[SourceItemRow]:
    query = select(SourceItemRow).filter_by(source_id=source_id).order_by(SourceItemRow.id)
    return list(session.scalars(query.filter_by(state=state) if state else query))


def next_due(session: Session, source_id: int) -> SourceItemRow | None:
    query = select(SourceItemRow).filter_by(source_id=source_id, state="due")
    return session.scalar(query.order_by(SourceItemRow.id).limit(1))


def count_items(session: Session, source_id: int, state: str | None = None) -> int:
    query = select(func.count()).select_from(SourceItemRow).filter_by(source_id=source_id)
    return session.execute(query.filter_by(state=state) if state else query).scalar_one()


def add_items(
    session: Session, source_id: int, origins: Iterable[str], limit: int | None = None
) -> None:
    """Adds those that are new, until the source has `limit` items."""
    get(session, source_id)
    known = set(session.scalars(select(SourceItemRow.origin).filter_by(source_id=source_id)))
    new = [origin for origin in dict.fromkeys(origins) if origin not in known]
    room = len(new) if limit is None else max(0, limit - len(known))
    session.add_all(SourceItemRow(source_id=source_id, origin=origin) for origin in new[:room])


def item_id(session: Session, source_id: int, origin: str) -> int | None:
    return session.scalar(select(SourceItemRow.id).filter_by(source_id=source_id, origin=origin))


def add_item(session: Session, source_id: int, origin: str) -> int:
    get(session, source_id)  # it may have been removed meanwhile
    if known := item_id(session, source_id, origin):
        return known
    session.add(row := SourceItemRow(source_id=source_id, origin=origin))
    session.flush()
    return row.id


def update_item(session: Session, item_id: int, **values: Any) -> None:
    session.execute(update(SourceItemRow).filter_by(id=item_id).values(**values))


def update_items(session: Session, source_id: int, **values: Any) -> None:
    session.execute(update(SourceItemRow).filter_by(source_id=source_id).values(**values))


def retry_failed(session: Session, source_id: int) -> None:
    failed = update(SourceItemRow).filter_by(source_id=source_id, state="failed")
    session.execute(failed.values(etag=None))


def held_by_another(session: Session, source: SourceRow, origin: str) -> bool:
    others = select(SourceItemRow.id).join(SourceRow).where(SourceItemRow.origin == origin)
    others = others.where(SourceRow.vault_id == source.vault_id, SourceRow.id != source.id)
    return session.scalar(others.limit(1)) is not None


def document_ids(session: Session, source: SourceRow) -> list[int]:
    """The documents that are in the vault through this source alone."""
    return [
        document.id
        for item in items(session, source.id)
        if not held_by_another(session, source, item.origin)
        for document in documents.from_origin(session, source.vault_id, item.origin)
    ]


def drop_item(session: Session, source: SourceRow, item: SourceItemRow) -> list[str]:
    """Removes an item that is gone, and gives the names of the documents that went with it."""
    session.delete(item)
    if held_by_another(session, source, item.origin):  # whose login may still see it
        return []
    return documents.remove_origin(session, source.vault_id, item.origin)


def remove(session: Session, source: SourceRow) -> int:
    """Removes the source with its documents, and says how many they were."""
    ids = document_ids(session, source)
    for document_id in ids:
        documents.remove(session, source.vault_id, document_id)
    session.delete(source)
    vaults.mark_unpurged(session, source.vault_id)
    return len(ids)
