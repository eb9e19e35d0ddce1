"""What a search needs to know about a vault as a whole, worked out once for each revision."""

from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from rag.store import vectors
from rag.store.tables import DocumentRow, VaultRow, VersionRow


@dataclass(frozen=True)
class Catalog:
    document_count: int
    languages: tuple[str, ...]
    without_vectors: frozenset[int]
    """The documents that can be found by keyword only, so far."""

    @classmethod
    def read(cls, session: Session, vault: VaultRow) -> "Catalog":
        by_language = session.execute(
            select(VersionRow.language, func.count())
            .join(DocumentRow)
            .where(DocumentRow.vault_id == vault.id)
            .group_by(VersionRow.language)
        ).all()
        return cls(
            document_count=sum(count for _, count in by_language),
            languages=tuple(language for language, _ in by_language),
            without_vectors=frozenset(
                session.scalars(vectors.waiting(vault.id, vault.embedding_model))
            ),
        )
