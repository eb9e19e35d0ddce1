"""Searches the vectors that SQL has, by holding the query against each one.

A vault's vectors are read once. After that, only those of changed documents are read.
"""

import threading
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np
from cachetools import TTLCache

from rag.store import vaults, vectors
from rag.store.database import Database
from rag.store.tables import VaultRow
from rag.store.vectors import Matrix, SegmentKey, Vectors

Hit = tuple[SegmentKey, float]
"""A segment and its cosine."""

_KEPT_VECTORS, _KEPT_SECONDS = 400_000, 600
_VECTORS_PER_BLOCK = 10_000
_LOCKS = 64


def best_of(hits: Iterable[Hit], limit: int) -> list[Hit]:
    return sorted(hits, key=lambda hit: (-hit[1], hit[0]))[:limit]


def nearest(
    blocks: Iterable[Vectors], query: Matrix, document_ids: Collection[int] | None, limit: int
) -> list[Hit]:
    wanted = None if document_ids is None else np.array(list(document_ids))
    hits: list[Hit] = []
    for block in blocks:
        rows, matrix = np.arange(len(block.keys)), block.matrix
        if wanted is not None:
            rows = rows[np.isin(block.document_ids, wanted)]
            matrix = matrix[rows]
        if len(rows):
            cosines = np.einsum("nd,d->n", matrix, query)
            least = np.partition(cosines, -limit)[-limit] if len(rows) > limit else -np.inf
            best = np.flatnonzero(cosines >= least)
            hits += [(block.keys[rows[at]], float(cosines[at])) for at in best]
    return best_of(hits, limit)


class _Copy(NamedTuple):
    """The vectors of the documents that changed after revision `since`, as of `revision`."""

    since: int
    revision: int
    blocks: list[Vectors]

    def weight(self) -> int:
        """A huge vault must not be pushed out by each small one."""
        return min(1 + sum(len(block.keys) for block in self.blocks), _KEPT_VECTORS // 2)


class ExactSearch:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._copies: TTLCache[tuple[str, str], _Copy] = TTLCache(
            _KEPT_VECTORS, _KEPT_SECONDS, getsizeof=_Copy.weight
        )
        self._state = threading.Lock()
        # Questions that come together would each read the whole vault.
        self._reading = [threading.Lock() for _ in range(_LOCKS)]

    def blocks(self, vault: VaultRow, since: int = 0) -> list[Vectors]:
        """The vectors of the documents that have changed after that revision."""
        key = (vault.token, vault.embedding_model)
        with self._reading[vault.id % _LOCKS]:
            with self._state:
                copy = self._copies.get(key)
            if not copy or copy.since != since:
                self.forget(vault)
                copy = self._updated(vault, _Copy(since, since, []))
            elif copy.revision < vault.revision:
                copy = self._updated(vault, copy)
            with self._state:
                self._copies[key] = copy
        return copy.blocks

    def forget(self, vault: VaultRow) -> None:
        with self._state:
            self._copies.pop((vault.token, vault.embedding_model), None)
            self._copies.expire()

    def _updated(self, vault: VaultRow, copy: _Copy) -> _Copy:
        """Whatever changes meanwhile is read again next time, as the revision is the caller's."""
        with self._db.read() as session:
            new = list(vectors.in_blocks(session, vault, _VECTORS_PER_BLOCK, copy.revision))
            changed = vaults.changed_documents(session, vault.id, copy.revision, with_vectors=True)
        blocks: list[Vectors] = []
        for block in [*(old.without(changed) for old in copy.blocks), *new]:
            if blocks and 0 < len(block.keys) <= _VECTORS_PER_BLOCK - len(blocks[-1].keys):
                blocks[-1] = blocks[-1].followed_by(block)
            elif block.keys:
                blocks.append(block)
        return _Copy(copy.since, max(copy.revision, vault.revision), blocks)
