"""What a search needs to know about a vault as a whole, worked out once for each revision."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from rag.core.text.terms import terms, years_in
from rag.store import vaults, vectors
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


class _Entry(NamedTuple):
    language: str
    has_vectors: bool
    label: Label | None


@dataclass(frozen=True)
class Catalog:
    revision: int
    model: str
    entries: dict[int, _Entry]
    """By document id."""

    @classmethod
    def read(cls, session: Session, vault: VaultRow, earlier: "Catalog | None") -> "Catalog":
        """Reads only the documents that have changed since the earlier one."""
        chunks = select(func.count()).where(ChunkRow.version_id == VersionRow.id).scalar_subquery()
        query = (
            select(DocumentRow.id, VersionRow.language, vectors.has_vectors(vault.embedding_model))
            .add_columns(DocumentRow.name, VersionRow.title, chunks)
            .join(VersionRow, DocumentRow.version_id == VersionRow.id)
            .where(DocumentRow.vault_id == vault.id)
        )
        entries: dict[int, _Entry] = {}
        if earlier and earlier.model == vault.embedding_model:
            entries = dict(earlier.entries)
            changed = vaults.changes(vault.id, earlier.revision)
            for document_id in session.scalars(changed):
                entries.pop(document_id, None)
            query = query.where(DocumentRow.id.in_(changed))
        for id_, language, has_vectors, name, title, length in session.execute(query):
            label = Label.of(id_, name, title, length) if length >= _LABELLED_FROM_CHUNKS else None
            entries[id_] = _Entry(language, has_vectors, label)
        return cls(vault.revision, vault.embedding_model, dict(sorted(entries.items())))

    @property
    def document_count(self) -> int:
        return len(self.entries)

    @cached_property
    def languages(self) -> tuple[str, ...]:
        return tuple(sorted({entry.language for entry in self.entries.values()}))

    @cached_property
    def without_vectors(self) -> frozenset[int]:
        """The documents that can be found by keyword only, so far."""
        return frozenset(id_ for id_, entry in self.entries.items() if not entry.has_vectors)

    @cached_property
    def labels(self) -> tuple[Label, ...]:
        return tuple(entry.label for entry in self.entries.values() if entry.label)
