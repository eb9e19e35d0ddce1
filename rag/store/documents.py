"""Documents: saving, replacing, listing and removing them."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, NamedTuple

from sqlalchemy import delete, func, insert, select
from sqlalchemy.orm import Session

from rag.people import Person
from rag.readers.base import Reading, Section
from rag.results import Document
from rag.store import vaults
from rag.store.database import Database
from rag.store.tables import Base, ChunkRow, DocumentRow, OriginalRow, SectionRow, VersionRow, now

_BYTES_PER_TRANSACTION = 4 * 2**20


@dataclass(frozen=True)
class Identity:
    """Which document this is. Only the origin tells documents apart; the name is a label."""

    origin: str
    name: str
    kind: str = "file"
    author: Person | None = None


class Chunk(NamedTuple):
    section: int
    start: int
    end: int
    line: int
    context: str
    text: str


def current(session: Session, vault_id: int, origin: str) -> tuple[DocumentRow, VersionRow] | None:
    found = session.execute(
        select(DocumentRow, VersionRow)
        .join(VersionRow)
        .where(DocumentRow.vault_id == vault_id, DocumentRow.origin == origin)
    ).first()
    return (found[0], found[1]) if found else None


def save(
    db: Database,
    identity: Identity,
    version: VersionRow,
    original: bytes,
    reading: Reading,
    chunks: Sequence[Chunk],
) -> int:
    """Writes the new version unseen, in short transactions, then switches the document to it."""
    with db.write() as session:
        vaults.get(session, version.vault_id)
        session.add(version)
        session.flush()
        pending = 0
        for table, rows, size in _content(version.id, original, reading, chunks):
            if pending > _BYTES_PER_TRANSACTION:
                session.commit()
                pending = 0
                time.sleep(0.03)  # SQLite keeps no queue: let a waiting writer in
            session.execute(insert(table), rows)
            pending += size
        return _switch(session, identity, version)


def _content(
    version_id: int, original: bytes, reading: Reading, chunks: Sequence[Chunk]
) -> Iterator[tuple[type[Base], list[dict[str, Any]], int]]:
    for position, at in enumerate(range(0, len(original), _BYTES_PER_TRANSACTION)):
        data = original[at : at + _BYTES_PER_TRANSACTION]
        row = {"version_id": version_id, "position": position, "data": data}
        yield OriginalRow, [row], len(data)
    sections = [asdict(section) | {"position": n} for n, section in enumerate(reading.sections)]
    for table, rows in ((SectionRow, sections), (ChunkRow, [chunk._asdict() for chunk in chunks])):
        for at in range(0, len(rows), 500):
            batch: list[dict[str, Any]] = [
                row | {"version_id": version_id} for row in rows[at : at + 500]
            ]
            yield table, batch, sum(len(row["text"]) for row in batch)


def _switch(session: Session, identity: Identity, version: VersionRow) -> int:
    found = current(session, version.vault_id, identity.origin)
    document = found[0] if found else DocumentRow(vault_id=version.vault_id, origin=identity.origin)
    document.name, document.kind = identity.name, identity.kind
    document.version_id, document.updated_at = version.id, now()
    if identity.author and not found:
        document.author_workspace, document.author_id = identity.author
    session.add(document)
    session.flush()
    if found:
        session.execute(delete(VersionRow).where(VersionRow.id == found[1].id))
    vaults.log_change(session, version.vault_id, [document.id])
    return document.id


def replace_chunks(session: Session, document: DocumentRow, chunks: Sequence[Chunk]) -> None:
    session.execute(delete(ChunkRow).where(ChunkRow.version_id == document.version_id))
    rows = [chunk._asdict() | {"version_id": document.version_id} for chunk in chunks]
    session.execute(insert(ChunkRow), rows)
    vaults.log_change(session, document.vault_id, [document.id])


def remove(session: Session, vault_id: int, document_id: int) -> None:
    version_id = session.scalar(
        delete(DocumentRow)
        .where(DocumentRow.vault_id == vault_id, DocumentRow.id == document_id)
        .returning(DocumentRow.version_id)
    )
    if version_id is not None:
        session.execute(delete(VersionRow).where(VersionRow.id == version_id))
        vaults.log_change(session, vault_id, [document_id])


def count(session: Session, vault_id: int) -> int:
    return session.scalar(select(func.count()).where(DocumentRow.vault_id == vault_id)) or 0


def listing(session: Session, vault_id: int, ids: Sequence[int] | None = None) -> list[Document]:
    chunks = select(func.count()).where(ChunkRow.version_id == VersionRow.id).scalar_subquery()
    query = select(DocumentRow, VersionRow, chunks).join(VersionRow)
    query = query.where(DocumentRow.vault_id == vault_id).order_by(DocumentRow.id)
    if ids is not None:
        query = query.where(DocumentRow.id.in_(ids))
    return [
        Document(
            id=document.id,
            name=document.name,
            title=version.title,
            kind=document.kind,
            origin=document.origin,
            author=document.author_id,
            pages=version.page_count,
            chunks=chunk_count,
            added_at=document.added_at,
            updated_at=document.updated_at,
        )
        for document, version, chunk_count in session.execute(query)
    ]


def matching(session: Session, vault_id: int, reference: str) -> list[int]:
    """The documents with that name; failing that, with that id, origin, or name in any case."""
    by_id = reference.removeprefix("#")
    is_id = by_id.isascii() and by_id.isdigit() and len(by_id) < 10
    for condition in (
        DocumentRow.name == reference,
        DocumentRow.id == (int(by_id) if is_id else None),
        DocumentRow.origin == reference,
        func.lower(DocumentRow.name) == func.lower(reference),
    ):
        query = select(DocumentRow.id).where(DocumentRow.vault_id == vault_id, condition)
        if found := list(session.scalars(query)):
            return found
    return []


def with_content(session: Session, vault_id: int, content_hash: str) -> DocumentRow | None:
    query = select(DocumentRow).join(VersionRow).where(VersionRow.content_hash == content_hash)
    return session.scalar(query.where(DocumentRow.vault_id == vault_id).limit(1))


def sections(session: Session, vault_id: int, document_id: int) -> list[SectionRow]:
    return list(
        session.scalars(
            select(SectionRow)
            .join(DocumentRow, DocumentRow.version_id == SectionRow.version_id)
            .where(DocumentRow.vault_id == vault_id, DocumentRow.id == document_id)
            .order_by(SectionRow.position)
        )
    )


def as_section(row: SectionRow) -> Section:
    return Section(**{field.name: getattr(row, field.name) for field in fields(Section)})


def original(session: Session, vault_id: int, document_id: int) -> bytes:
    return b"".join(
        session.scalars(
            select(OriginalRow.data)
            .join(DocumentRow, DocumentRow.version_id == OriginalRow.version_id)
            .where(DocumentRow.vault_id == vault_id, DocumentRow.id == document_id)
            .order_by(OriginalRow.position)
        )
    )
