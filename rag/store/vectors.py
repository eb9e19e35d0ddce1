"""Vectors, keyed by model and text hash, and the segments of chunks that use them."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Select, exists, func, insert, select
from sqlalchemy.orm import Session

from rag.store.tables import (
    ChunkRow,
    DocumentRow,
    FactRow,
    SectionRow,
    SegmentRow,
    VaultRow,
    VectorRow,
)

Matrix = NDArray[np.float32]


class SegmentKey(NamedTuple):
    """A segment's chunk, and its offsets in the section."""

    chunk_id: int
    start: int
    end: int


class Vectors(NamedTuple):
    keys: list[SegmentKey]
    document_ids: NDArray[np.int64]
    matrix: Matrix


def waiting(vault_id: int, model: str) -> Select[int]:
    """The ids of the vault's documents that have no vectors from this model yet."""
    embedded = exists().where(
        SegmentRow.version_id == DocumentRow.version_id, SegmentRow.model == model
    )
    return select(DocumentRow.id).where(DocumentRow.vault_id == vault_id, ~embedded)


def waiting_chunk_counts(session: Session, vault_id: int, model: str) -> dict[int, int]:
    chunks = select(func.count()).where(ChunkRow.version_id == DocumentRow.version_id)
    query = waiting(vault_id, model).add_columns(chunks.scalar_subquery())
    return {row[0]: row[1] for row in session.execute(query)}


def known_hashes(session: Session, model: str, hashes: Collection[str]) -> set[str]:
    query = select(VectorRow.text_hash).where(VectorRow.model == model)
    return set(session.scalars(query.where(VectorRow.text_hash.in_(hashes))))


def all_known(session: Session, model: str, hashes: Collection[str]) -> bool:
    listed = list(hashes)
    batches = (listed[at : at + 5000] for at in range(0, len(listed), 5000))
    return all(len(known_hashes(session, model, batch)) == len(batch) for batch in batches)


def save(session: Session, model: str, hashes: Sequence[str], matrix: Matrix) -> None:
    known = known_hashes(session, model, hashes)  # another process may have been quicker
    rows = [
        {"model": model, "text_hash": text_hash, "data": vector.astype("<f4").tobytes()}
        for text_hash, vector in zip(hashes, matrix, strict=True)
        if text_hash not in known
    ]
    if rows:
        session.execute(insert(VectorRow), rows)


def embedded_chunks(session: Session, model: str, document_ids: Collection[int]) -> list[int]:
    query = select(SegmentRow.chunk_id).filter_by(model=model).distinct()
    query = query.join(DocumentRow, DocumentRow.version_id == SegmentRow.version_id)
    return sorted(session.scalars(query.where(DocumentRow.id.in_(document_ids))))


def has_more_than(session: Session, vault: VaultRow, count: int) -> bool:
    query = select(SegmentRow.chunk_id).filter_by(model=vault.embedding_model)
    query = query.join(DocumentRow, DocumentRow.version_id == SegmentRow.version_id)
    beyond = query.where(DocumentRow.vault_id == vault.id).offset(count).limit(1)
    return session.scalar(beyond) is not None


def load(
    session: Session,
    vault_id: int,
    model: str,
    document_ids: Collection[int] | None = None,
    chunk_ids: Collection[int] | None = None,
) -> Vectors:
    query = (
        select(
            SegmentRow.chunk_id, SegmentRow.start, SegmentRow.end, DocumentRow.id, VectorRow.data
        )
        .select_from(DocumentRow)
        .join(SegmentRow, SegmentRow.version_id == DocumentRow.version_id)
        .join(VectorRow, (VectorRow.model == model) & (VectorRow.text_hash == SegmentRow.text_hash))
        .where(DocumentRow.vault_id == vault_id, SegmentRow.model == model)
    )
    if document_ids is not None:
        query = query.where(DocumentRow.id.in_(document_ids))
    if chunk_ids is not None:
        query = query.where(SegmentRow.chunk_id.in_(chunk_ids))
    rows = session.execute(query).all()
    matrix = np.frombuffer(b"".join(row.data for row in rows), dtype="<f4")
    return Vectors(
        [SegmentKey(*row[:3]) for row in rows],
        np.array([row.id for row in rows], dtype=np.int64),
        matrix.reshape(len(rows), -1 if rows else 0),
    )


_CHARACTERS_PER_SECOND_UNTIL_MEASURED = 10_000.0


def _pace(session: Session, model: str) -> float | None:
    fact = session.get(FactRow, f"pace of {model}")
    return float(fact.value) if fact else None


def record_pace(session: Session, model: str, characters: int, seconds: float) -> None:
    measured = characters / max(seconds, 1e-3)
    smoothed = 0.8 * (_pace(session, model) or measured) + 0.2 * measured
    session.merge(FactRow(name=f"pace of {model}", value=str(smoothed)))


def seconds_to_embed(session: Session, vault: VaultRow) -> float:
    model = vault.next_embedding_model or vault.embedding_model
    versions = waiting(vault.id, model).with_only_columns(DocumentRow.version_id)
    length = func.sum(func.length(SectionRow.text))
    characters = session.scalar(select(length).where(SectionRow.version_id.in_(versions))) or 0
    return float(characters) / (_pace(session, model) or _CHARACTERS_PER_SECOND_UNTIL_MEASURED)
