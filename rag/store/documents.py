"""Documents: saving, replacing, listing and removing them."""

import hashlib
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from itertools import groupby, takewhile
from operator import attrgetter
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, delete, func, insert, or_, select, update
from sqlalchemy.orm import Session

from rag.core.errors import NotFoundError
from rag.core.people import Person
from rag.core.results import Document
from rag.readers.base import Reading, Section
from rag.store import vaults
from rag.store.database import Database
from rag.store.tables import (
    Base,
    ChunkRow,
    DocumentRow,
    ExclusionRow,
    OriginalRow,
    SectionRow,
    TableRow,
    VersionRow,
    now,
)


def _hashed(origin: str) -> str:
    return hashlib.sha256(origin.encode()).hexdigest()


def exclude(session: Session, vault_id: int, origin: str) -> None:
    session.merge(ExclusionRow(vault_id=vault_id, origin_hash=_hashed(origin)))


def is_excluded(session: Session, vault_id: int, origin: str) -> bool:
    return session.get(ExclusionRow, (vault_id, _hashed(origin))) is not None


def exclusions(session: Session, vault_id: int) -> Callable[[str], bool]:
    """`is_excluded` for many origins, with one query."""
    hashes = set(session.scalars(select(ExclusionRow.origin_hash).filter_by(vault_id=vault_id)))
    return lambda origin: _hashed(origin) in hashes


def lift_exclusion(session: Session, vault_id: int, origin: str) -> None:
    session.execute(delete(ExclusionRow).filter_by(vault_id=vault_id, origin_hash=_hashed(origin)))


_BYTES_PER_TRANSACTION = 4 * 2**20

MEMBER_MARK = "#"
"""Joins the origin of an archive or corpus to the name of a document inside it."""


@dataclass(frozen=True)
class Identity:
    """Which document this is. Only the origin tells documents apart; the name is a label."""

    origin: str
    name: str
    kind: str = "file"
    author: Person | None = None
    author_name: str | None = None
    parent_id: int | None = None
    parent_page: int | None = None
    written_at: datetime | None = None
    automatic: bool = False
    """Nobody asked for this very document, so it stays out if a person has removed it."""


class Chunk(NamedTuple):
    section: int
    start: int
    end: int
    line: int
    context: str


def chunk_rows(
    chunks: Iterable[Chunk], sections: Sequence[Section | SectionRow]
) -> Iterator[dict[str, Any]]:
    for position, inside in groupby(chunks, key=lambda chunk: chunk.section):
        text = sections[position].text
        yield from (chunk._asdict() | {"text": text[chunk.start : chunk.end]} for chunk in inside)


def current(session: Session, vault_id: int, origin: str) -> tuple[DocumentRow, VersionRow] | None:
    found = session.execute(
        select(DocumentRow, VersionRow)
        .join(VersionRow)
        .where(DocumentRow.vault_id == vault_id, DocumentRow.origin == origin)
    ).first()
    return (found[0], found[1]) if found else None


class Kept(NamedTuple):
    """The first sections of a document's version, whose chunks its next version takes over."""

    version_id: int
    sections: int
    chunks: list[int]


def kept_of(session: Session, identity: Identity, new: VersionRow, reading: Reading) -> Kept | None:
    if not (found := current(session, new.vault_id, identity.origin)):
        return None
    document, old = found
    # The keyword index counts on a chunk's terms being the same for as long as it lasts.
    shaping = attrgetter("chunk_size", "chunk_overlap", "language", "title")
    if document.name != identity.name or shaping(old) != shaping(new):
        return None
    pairs = zip(sections(session, new.vault_id, document.id), reading.sections, strict=False)
    same = len(list(takewhile(lambda pair: as_section(pair[0]) == pair[1], pairs)))
    ids = select(ChunkRow.id).filter_by(version_id=old.id).where(ChunkRow.section < same)
    chunks = list(session.scalars(ids))
    return Kept(old.id, same, chunks) if chunks else None


def save(
    db: Database,
    identity: Identity,
    version: VersionRow,
    original: bytes,
    reading: Reading,
    chunks: Sequence[Chunk],
    earlier: int | None = None,
    kept: Kept | None = None,
) -> int:
    """Writes the new version unseen, in short transactions, then switches the document to it.

    `earlier` is the version that has the same bytes, if they were only read again.
    """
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
        if earlier is not None:
            return _switch_reading(session, earlier, version)
        if kept:
            _take_over(session, kept, version)
        return _switch(session, identity, version)


def _content(
    version_id: int, original: bytes, reading: Reading, chunks: Sequence[Chunk]
) -> Iterator[tuple[type[Base], list[dict[str, Any]], int]]:
    for position, at in enumerate(range(0, len(original), _BYTES_PER_TRANSACTION)):
        data = original[at : at + _BYTES_PER_TRANSACTION]
        row = {"version_id": version_id, "position": position, "data": data}
        yield OriginalRow, [row], len(data)
    sections = (vars(section) | {"position": n} for n, section in enumerate(reading.sections))
    for table, rows in ((SectionRow, sections), (ChunkRow, chunk_rows(chunks, reading.sections))):
        batch: list[dict[str, Any]] = []
        size = 0
        for row in rows:
            batch.append(row | {"version_id": version_id})
            size += len(str(row["text"]))
            if len(batch) == 500 or size > _BYTES_PER_TRANSACTION:
                yield table, batch, size
                batch, size = [], 0
        if batch:
            yield table, batch, size


def _take_over(session: Session, kept: Kept, version: VersionRow) -> None:
    move = update(ChunkRow).filter_by(version_id=kept.version_id).values(version_id=version.id)
    moved = session.scalars(move.where(ChunkRow.section < kept.sections).returning(ChunkRow.id))
    if set(moved) != set(kept.chunks):
        raise NotFoundError("The document has just been changed or removed. Add it again.")


def _switch(session: Session, identity: Identity, version: VersionRow) -> int:
    if identity.parent_id and not session.get(DocumentRow, identity.parent_id):
        raise NotFoundError("That document has just been removed, so it can't be annotated.")
    found = current(session, version.vault_id, identity.origin)
    document = found[0] if found else DocumentRow(vault_id=version.vault_id, origin=identity.origin)
    document.name, document.kind = identity.name, identity.kind
    document.version_id, document.updated_at = version.id, now()
    if not found or identity.written_at:  # a thread's first message may have been deleted
        document.author_workspace, document.author_id = identity.author or (None, None)
        document.author_name, document.written_at = identity.author_name, identity.written_at
        document.parent_id, document.parent_page = identity.parent_id, identity.parent_page
    if not found and not identity.automatic:
        lift_exclusion(session, version.vault_id, identity.origin)
    session.add(document)
    session.flush()
    if found:
        _delete_version(session, found[1].id)
        vaults.mark_unpurged(session, version.vault_id)
    vaults.log_change(session, version.vault_id, [document.id])
    return document.id


def _switch_reading(session: Session, earlier: int, version: VersionRow) -> int:
    """The document has not changed, so its dates stay, and what was cited can still be shown."""
    switch = update(DocumentRow).filter_by(version_id=earlier).values(version_id=version.id)
    if (document_id := session.scalar(switch.returning(DocumentRow.id))) is None:
        raise NotFoundError("The document has just been changed or removed. Add it again.")
    session.execute(update(VersionRow).where(_readings(earlier)).values(read_again_as=version.id))
    for table in (OriginalRow, ChunkRow, TableRow):
        session.execute(delete(table).filter_by(version_id=earlier))
    vaults.log_change(session, version.vault_id, [document_id])
    return int(document_id)


def _readings(version_id: int) -> ColumnElement[bool]:
    return (VersionRow.id == version_id) | (VersionRow.read_again_as == version_id)


def _delete_version(session: Session, version_id: int) -> None:
    session.execute(delete(VersionRow).where(_readings(version_id)))


def replace_chunks(session: Session, document: DocumentRow, rows: Iterable[dict[str, Any]]) -> None:
    session.execute(delete(ChunkRow).where(ChunkRow.version_id == document.version_id))
    session.execute(insert(ChunkRow), [row | {"version_id": document.version_id} for row in rows])
    vaults.log_change(session, document.vault_id, [document.id])


def remove(session: Session, vault_id: int, document_id: int) -> None:
    """Its annotations go with it."""
    for annotation_id in annotation_ids(session, [document_id]):
        remove(session, vault_id, annotation_id)
    version_id = session.scalar(
        delete(DocumentRow)
        .where(DocumentRow.vault_id == vault_id, DocumentRow.id == document_id)
        .returning(DocumentRow.version_id)
    )
    if version_id is not None:
        _delete_version(session, version_id)
        vaults.log_change(session, vault_id, [document_id])
        vaults.mark_unpurged(session, vault_id)


def move(session: Session, vault_id: int, old_origin: str, new_origin: str) -> None:
    """Unless a document is there already."""
    if (found := current(session, vault_id, old_origin)) and not current(
        session, vault_id, new_origin
    ):
        found[0].origin = new_origin


def set_superseded(session: Session, vault_id: int, document_id: int, superseded: bool) -> bool:
    """True if that changed anything. The indexes keep the document, so undoing it is instant."""
    change = update(DocumentRow).values(superseded=superseded).returning(DocumentRow.id)
    change = change.filter_by(vault_id=vault_id, id=document_id, superseded=not superseded)
    return session.scalar(change) is not None


def set_official(session: Session, vault_id: int, document_id: int, official: bool) -> bool:
    """True if that changed anything."""
    change = update(DocumentRow).values(official=official).returning(DocumentRow.id)
    change = change.filter_by(vault_id=vault_id, id=document_id, official=not official)
    return session.scalar(change) is not None


def superseded_ids(session: Session, vault_id: int) -> set[int]:
    query = select(DocumentRow.id).filter_by(vault_id=vault_id, superseded=True)
    return set(session.scalars(query))


def annotation_ids(session: Session, document_ids: Sequence[int]) -> list[int]:
    query = select(DocumentRow.id).where(DocumentRow.parent_id.in_(document_ids))
    return list(session.scalars(query))


def comes_from(origin: str) -> ColumnElement[bool]:
    """True of the document with that origin, and of those inside it."""
    inside = origin + MEMBER_MARK
    # Not LIKE, which ignores case in SQLite.
    return (DocumentRow.origin == origin) | (
        func.substr(DocumentRow.origin, 1, len(inside)) == inside
    )


def from_origin(session: Session, vault_id: int, origin: str) -> list[DocumentRow]:
    if found := current(session, vault_id, origin):
        return [found[0]]
    return list(
        session.scalars(select(DocumentRow).filter_by(vault_id=vault_id).where(comes_from(origin)))
    )


def remove_origin(session: Session, vault_id: int, origin: str) -> list[str]:
    """Gives the names of the documents that were removed."""
    names = {document.id: document.name for document in from_origin(session, vault_id, origin)}
    for document_id in names:
        remove(session, vault_id, document_id)
    return list(names.values())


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
            author_name=document.author_name,
            parent_id=document.parent_id,
            parent_page=document.parent_page,
            pages=version.page_count,
            chunks=chunk_count,
            superseded=document.superseded,
            official=document.official,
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


def newest_first(session: Session, vault_ids: Sequence[int], words: str) -> list[tuple[int, int]]:
    """The vault and id of each document that has every word in its name, title, kind or author."""
    fields = (DocumentRow.name, VersionRow.title, DocumentRow.kind, DocumentRow.author_name)
    query = select(DocumentRow.vault_id, DocumentRow.id).join(
        VersionRow, VersionRow.id == DocumentRow.version_id
    )
    for word in words.split()[:20]:
        query = query.where(or_(*(field.icontains(word, autoescape=True) for field in fields)))
    query = query.where(DocumentRow.vault_id.in_(vault_ids)).order_by(DocumentRow.id.desc())
    return [(vault_id, document_id) for vault_id, document_id in session.execute(query)]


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


def chunk_ids(session: Session, document_id: int) -> set[int]:
    query = select(ChunkRow.id).join(DocumentRow, DocumentRow.version_id == ChunkRow.version_id)
    return set(session.scalars(query.where(DocumentRow.id == document_id)))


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
