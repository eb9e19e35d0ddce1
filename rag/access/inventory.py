"""What a scope holds, and the text of hits, read from SQL: a stale index reveals nothing."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from rag.access.scopes import Scope
from rag.core.results import Passage
from rag.store.tables import READING_IN_USE, ChunkRow, DocumentRow, SectionRow, VersionRow

ABOUT_THE_DOCUMENT = (
    DocumentRow.author_name.label("author"),
    (DocumentRow.author_id.is_(None) & DocumentRow.written_at.is_not(None)).label("is_by_author"),
    func.coalesce(DocumentRow.written_at, DocumentRow.updated_at).label("date"),
    DocumentRow.superseded,
    DocumentRow.official,
)


class StoredChunk(NamedTuple):
    passage: Passage
    vault_id: int
    context: str
    language: str


def load_passages(
    session: Session, scope: Scope, chunk_ids: Collection[int]
) -> dict[int, StoredChunk]:
    query = (
        select(
            ChunkRow.id,
            ChunkRow.context,
            DocumentRow.vault_id,
            VersionRow.language,
            DocumentRow.name.label("document"),
            DocumentRow.id.label("document_id"),
            DocumentRow.kind,
            *ABOUT_THE_DOCUMENT,
            VersionRow.id.label("version"),
            VersionRow.title,
            SectionRow.page,
            SectionRow.page_label,
            SectionRow.heading,
            SectionRow.unit,
            SectionRow.link,
            (SectionRow.first_row + ChunkRow.line).label("first_row"),
            ChunkRow.section,
            ChunkRow.start,
            ChunkRow.end,
            ChunkRow.text,
        )
        .join(VersionRow, VersionRow.id == ChunkRow.version_id)
        .join(DocumentRow, DocumentRow.version_id == ChunkRow.version_id)
        .join(
            SectionRow,
            (SectionRow.version_id == ChunkRow.version_id)
            & (SectionRow.position == ChunkRow.section),
        )
        .where(ChunkRow.id.in_(chunk_ids))
    )
    names = {vault.id: vault.name for vault in scope.vaults}
    return {
        row.id: StoredChunk(
            Passage(vault=names[row.vault_id], score=0, **row._asdict()),
            row.vault_id,
            row.context,
            row.language,
        )
        for row in session.execute(query)
        if row.vault_id in names
        and (scope.document_ids is None or row.document_id in scope.document_ids)
    }


class Entry(NamedTuple):
    id: int
    vault_id: int
    version: int
    name: str
    title: str | None
    kind: str
    author_id: str | None
    author_name: str | None
    parent_id: int | None
    added_at: datetime


def _sees(scope: Scope, document_id: int) -> bool:
    return scope.document_ids is None or document_id in scope.document_ids


def entries(session: Session, scope: Scope, limit: int | None = None) -> list[Entry]:
    """Newest first."""
    rows = session.execute(
        select(
            DocumentRow.id,
            DocumentRow.vault_id,
            DocumentRow.version_id,
            DocumentRow.name,
            VersionRow.title,
            DocumentRow.kind,
            DocumentRow.author_id,
            DocumentRow.author_name,
            DocumentRow.parent_id,
            DocumentRow.added_at,
        )
        .join(VersionRow, VersionRow.id == DocumentRow.version_id)
        .where(DocumentRow.vault_id.in_(scope.vault_ids))
        .order_by(DocumentRow.id.desc())
        .limit(limit)
    )
    return [Entry._make(row) for row in rows if _sees(scope, row.id)]


def visible_versions(session: Session, scope: Scope, versions: Collection[int]) -> set[int]:
    """Those whose content is still current, and within the scope."""
    rows = session.execute(
        select(DocumentRow.id, VersionRow.id)
        .join(VersionRow, READING_IN_USE)
        .where(VersionRow.id.in_(versions), DocumentRow.vault_id.in_(scope.vault_ids))
    )
    return {version for document_id, version in rows if _sees(scope, document_id)}


def chunk_ids(session: Session, version: int) -> list[int]:
    """In reading order. `passages.load` gives their text."""
    query = select(ChunkRow.id).filter_by(version_id=version)
    return list(session.scalars(query.order_by(ChunkRow.section, ChunkRow.start)))


def section(session: Session, scope: Scope, version: int, position: int) -> Passage | None:
    """Also of an earlier reading, which a citation may name."""
    where = (VersionRow.id == version) & (SectionRow.position == position)
    return next(iter(list(_sections(session, scope, where))), None)


def sections_holding(session: Session, scope: Scope, letters: str) -> Iterator[Passage]:
    """In any case, which SQLite can ignore only if the letters are ASCII or have none."""
    holds = func.lower(SectionRow.text).contains(letters.lower(), autoescape=True)
    return _sections(session, scope, holds & (VersionRow.id == DocumentRow.version_id))


def _sections(session: Session, scope: Scope, where: ColumnElement[bool]) -> Iterator[Passage]:
    query = (
        select(
            DocumentRow.vault_id,
            DocumentRow.name.label("document"),
            DocumentRow.id.label("document_id"),
            DocumentRow.kind,
            *ABOUT_THE_DOCUMENT,
            VersionRow.id.label("version"),
            VersionRow.title,
            SectionRow.page,
            SectionRow.page_label,
            SectionRow.heading,
            SectionRow.unit,
            SectionRow.link,
            SectionRow.first_row,
            SectionRow.position.label("section"),
            SectionRow.text,
        )
        .join(VersionRow, READING_IN_USE)
        .join(SectionRow, SectionRow.version_id == VersionRow.id)
        .where(DocumentRow.vault_id.in_(scope.vault_ids), where)
        .order_by(DocumentRow.id.desc(), SectionRow.position)
        .execution_options(yield_per=200)
    )
    names = {vault.id: vault.name for vault in scope.vaults}
    for row in session.execute(query):
        if _sees(scope, row.document_id):
            vault = names[row.vault_id]
            yield Passage(vault=vault, start=0, end=len(row.text), score=0, **row._asdict())
