"""What a search needs to know about a vault as a whole, worked out once for each revision."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from rag.core.text.terms import terms, years_in
from rag.store import vectors
from rag.store.tables import ChunkRow, DocumentRow, VaultRow, VersionRow

# A shorter document is found by its first chunk, which answers to its name.
_LABELLED_FROM_CHUNKS = 6


class Label(NamedTuple):
    """What people would call a long document."""

    document_id: int
    name: frozenset[str]
    title: frozenset[str]
    spelled: str
    """The name's words in lower case."""
    year: int | None
    chunks: int

    @classmethod
    def of(cls, document_id: int, name: str, title: str | None, chunks: int) -> "Label":
        stem = re.sub(r"[\W_]+", " ", re.sub(r"\.\w{2,5}$", "", name))
        apart = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", stem)
        years = years_in(stem) or years_in(title or "")
        words = _words(f"{stem} {apart}"), _words(title or "")
        return cls(document_id, *words, stem.lower(), min(years, default=None), chunks)


def _words(text: str) -> frozenset[str]:
    return frozenset(term for term in terms(text) if len(term) > 1 and not term.isdigit())


@dataclass(frozen=True)
class Catalog:
    document_count: int
    languages: tuple[str, ...]
    without_vectors: frozenset[int]
    """The documents that can be found by keyword only, so far."""
    labels: tuple[Label, ...]

    @classmethod
    def read(cls, session: Session, vault: VaultRow) -> "Catalog":
        by_language = session.execute(
            select(VersionRow.language, func.count())
            .join(DocumentRow, DocumentRow.version_id == VersionRow.id)
            .where(DocumentRow.vault_id == vault.id)
            .group_by(VersionRow.language)
        ).all()
        chunks = select(func.count()).where(ChunkRow.version_id == VersionRow.id).scalar_subquery()
        long_ones = session.execute(
            select(DocumentRow.id, DocumentRow.name, VersionRow.title, chunks)
            .join(VersionRow, DocumentRow.version_id == VersionRow.id)
            .where(DocumentRow.vault_id == vault.id, chunks >= _LABELLED_FROM_CHUNKS)
        )
        return cls(
            document_count=sum(count for _, count in by_language),
            languages=tuple(language for language, _ in by_language),
            without_vectors=frozenset(
                session.scalars(vectors.waiting(vault.id, vault.embedding_model))
            ),
            labels=tuple(Label.of(*row) for row in long_ones),
        )
