"""Loads the text of hits through a scope, so that a stale index can't reveal anything."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from rag.access.scopes import Scope
from rag.core.results import Passage
from rag.store.tables import ChunkRow, DocumentRow, SectionRow, VersionRow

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


def load(session: Session, scope: Scope, chunk_ids: Collection[int]) -> dict[int, StoredChunk]:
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
