"""How fast each model embeds on this machine, for estimates."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from rag.store import vectors
from rag.store.tables import DocumentRow, FactRow, SectionRow, VaultRow

_CHARACTERS_PER_SECOND_UNTIL_MEASURED = 10_000.0


def _pace(session: Session, model: str) -> float | None:
    fact = session.get(FactRow, f"pace of {model}")
    return float(fact.value) if fact else None


def record(session: Session, model: str, characters: int, seconds: float) -> None:
    measured = characters / max(seconds, 1e-3)
    smoothed = 0.8 * (_pace(session, model) or measured) + 0.2 * measured
    session.merge(FactRow(name=f"pace of {model}", value=str(smoothed)))


def seconds_to_embed(session: Session, vault: VaultRow) -> float:
    model = vault.next_embedding_model or vault.embedding_model
    versions = vectors.waiting(vault.id, model).with_only_columns(DocumentRow.version_id)
    length = func.sum(func.length(SectionRow.text))
    characters = session.scalar(select(length).where(SectionRow.version_id.in_(versions))) or 0
    return float(characters) / (_pace(session, model) or _CHARACTERS_PER_SECOND_UNTIL_MEASURED)
