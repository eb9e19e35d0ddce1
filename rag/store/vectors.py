"""Vectors, keyed by model and text hash, and the segments of chunks that use them."""

from collections.abc import Collection, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Exists, Row, Select, exists, func, insert, select
from sqlalchemy.orm import Session

from rag.store import vaults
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

_HASHES_PER_QUERY = 5000


class SegmentKey(NamedTuple):
    """A segment's chunk, and its offsets in the section."""

    chunk_id: int
    start: int
    end: int


class Vectors(NamedTuple):
    keys: list[SegmentKey]
    document_ids: NDArray[np.int64]
    matrix: Matrix

    def without(self, document_ids: Sequence[int]) -> "Vectors":
        stays = ~np.isin(self.document_ids, document_ids)
        if stays.all():
            return self
        keys = list(compress(self.keys, stays))
        return Vectors(keys, self.document_ids[stays], self.matrix[stays])

    def followed_by(self, other: "Vectors") -> "Vectors":
        ids = np.concatenate([self.document_ids, other.document_ids])
        return Vectors(self.keys + other.keys, ids, np.concatenate([self.matrix, other.matrix]))


def has_vectors(model: str) -> Exists:
    """True of a document that this model has embedded."""
    return exists().where(
        SegmentRow.version_id == DocumentRow.version_id, SegmentRow.model == model
    )


def waiting(vault_id: int, model: str) -> Select[int]:
    """The ids of the vault's documents that have no vectors from this model yet."""
    return select(DocumentRow.id).where(DocumentRow.vault_id == vault_id, ~has_vectors(model))


def waiting_chunk_counts(session: Session, vault_id: int, model: str) -> dict[int, int]:
    chunks = select(func.count()).where(ChunkRow.version_id == DocumentRow.version_id)
    query = waiting(vault_id, model).add_columns(chunks.scalar_subquery())
    return {row[0]: row[1] for row in session.execute(query)}


def known_hashes(session: Session, model: str, hashes: Collection[str]) -> set[str]:
    query, listed = select(VectorRow.text_hash).where(VectorRow.model == model), list(hashes)
    known: set[str] = set()
    for at in range(0, len(listed), _HASHES_PER_QUERY):
        some = listed[at : at + _HASHES_PER_QUERY]
        known.update(session.scalars(query.where(VectorRow.text_hash.in_(some))))
    return known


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


def count_up_to(
    session: Session, vault: VaultRow, most: int, document_ids: Collection[int] | None = None
) -> int:
    query = select(SegmentRow.version_id).filter_by(model=vault.embedding_model)
    query = query.join(DocumentRow, DocumentRow.version_id == SegmentRow.version_id)
    if document_ids is None:
        query = query.where(DocumentRow.vault_id == vault.id)
    else:
        query = query.where(DocumentRow.id.in_(document_ids))
    return session.scalar(select(func.count()).select_from(query.limit(most).subquery())) or 0


def still_stored(session: Session, keys: Collection[SegmentKey]) -> set[int]:
    """The ids of their chunks, without those that are gone."""
    ids = {key.chunk_id for key in keys}
    return set(session.scalars(select(ChunkRow.id).where(ChunkRow.id.in_(ids))))


def load(
    session: Session,
    vault_id: int,
    model: str,
    document_ids: Collection[int] | None = None,
    chunk_ids: Collection[int] | None = None,
) -> Vectors:
    query = _stored(vault_id, model)
    if document_ids is not None:
        query = query.where(DocumentRow.id.in_(document_ids))
    if chunk_ids is not None:
        query = query.where(SegmentRow.chunk_id.in_(chunk_ids))
    return _as_vectors(session.execute(query).all())


def in_blocks(session: Session, vault: VaultRow, size: int, since: int = 0) -> Iterator[Vectors]:
    """The vault's vectors, or those of the documents that have changed after a revision."""
    query = _stored(vault.id, vault.embedding_model)
    if since:
        query = query.where(DocumentRow.id.in_(vaults.changes(vault.id, since)))
    return map(_as_vectors, session.execute(query.execution_options(yield_per=size)).partitions())


def _stored(vault_id: int, model: str) -> Select[int, int, int, int, bytes]:
    return (
        select(
            SegmentRow.chunk_id, SegmentRow.start, SegmentRow.end, DocumentRow.id, VectorRow.data
        )
        .select_from(DocumentRow)
        .join(SegmentRow, SegmentRow.version_id == DocumentRow.version_id)
        .join(VectorRow, (VectorRow.model == model) & (VectorRow.text_hash == SegmentRow.text_hash))
        .where(DocumentRow.vault_id == vault_id, SegmentRow.model == model)
    )


def _as_vectors(rows: Sequence[Row[int, int, int, int, bytes]]) -> Vectors:
    matrix = np.frombuffer(b"".join(row[4] for row in rows), dtype="<f4")
    return Vectors(
        [SegmentKey(*row[:3]) for row in rows],
        np.array([row[3] for row in rows], dtype=np.int64),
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
