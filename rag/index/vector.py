"""Nearest vectors: from Chroma when it is at hand and up to date, else exactly, from SQL.

The hidden vault of a thread's files is always searched from SQL. There is no end to them, and
Chroma keeps some megabytes of memory for each collection that it has ever opened. So are small
vaults where there are many, as reading their vectors costs less than opening a collection.
"""

import threading
from collections.abc import Collection
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from cachetools import LRUCache, TTLCache
from sqlalchemy import select

from rag.core.errors import SyncBotError
from rag.index.embedded import EmbeddedChroma
from rag.index.remote import ChromaServer
from rag.store import vaults, vectors
from rag.store.database import Database
from rag.store.tables import VaultRow
from rag.store.vectors import Matrix, SegmentKey, Vectors

if TYPE_CHECKING:
    from rag.index.chroma import VaultCollection

_CACHED_VECTORS, _CACHED_SECONDS = 400_000, 600
_VECTORS_OF_A_SMALL_VAULT = 2000


class VectorIndex:
    def __init__(self, db: Database, folder: Path, server_url: str | None) -> None:
        self._db, self.folder = db, folder
        self._embedded = EmbeddedChroma(folder)
        self.server = ChromaServer(db, server_url) if server_url else None
        self._chroma = self.server or self._embedded
        self._state = threading.Lock()
        self._lagging: set[int] = set()
        self._small: LRUCache[tuple[str, int], bool] = LRUCache(8192)
        self._loaded: TTLCache[tuple[str, int], Vectors] = TTLCache(
            _CACHED_VECTORS,
            _CACHED_SECONDS,
            getsizeof=lambda stored: min(len(stored.keys) + 1, _CACHED_VECTORS),
        )

    @property
    def erasures(self) -> int:
        return self._embedded.erasures

    def hold(self) -> AbstractContextManager[None]:
        """Keeps Chroma open, once a call has opened it, until the outermost holder leaves."""
        return self._embedded.hold()

    def search(
        self,
        vault: VaultRow,
        query: Matrix,
        document_ids: Collection[int] | None,
        limit: int,
        *,
        among_many: bool = False,
    ) -> list[tuple[SegmentKey, float]]:
        if vault.hidden or self._is_one_of_many_small(vault, among_many):
            return self._search_exactly(vault, query, document_ids, limit)
        with self._chroma.reader() as client:
            if (
                client
                and (collection := self._collection(client, vault)).revision == vault.revision
            ):
                return collection.search(query, document_ids, limit)
        self._note_lag(vault.id)
        return self._search_exactly(vault, query, document_ids, limit)

    def held(self, vault: VaultRow) -> dict[SegmentKey, Matrix] | None:
        """All that the vault's collection holds. None if it is not at hand, or not up to date."""
        if vault.hidden:
            stored = self._load(vault)
            return dict(zip(stored.keys, stored.matrix, strict=True))
        with self._chroma.reader() as client:
            if (
                client
                and (collection := self._collection(client, vault)).revision == vault.revision
            ):
                return collection.everything()
        return None

    def catch_up(self, vault_id: int) -> None:
        """Does nothing if another process has embedded Chroma: that one catches up for all."""
        with self._db.read() as session:
            if session.scalar(select(VaultRow.hidden).filter_by(id=vault_id)):
                return
        self._catch_up(vault_id)
        if not self.server and self._embedded.is_condemned:  # it was found damaged just now
            self._catch_up(vault_id)

    def _catch_up(self, vault_id: int) -> None:
        writer = self.server.writer(vault_id) if self.server else self._embedded.writer()
        with writer as client:
            if client:
                with self._db.read() as session:
                    vault = vaults.get(session, vault_id)
                collection = self._collection(client, vault)
                if collection.revision > vault.revision:  # the database was restored
                    client.delete_collection(collection.name)
                    collection = self._collection(client, vault)
                if collection.revision < vault.revision:
                    collection.catch_up(self._db)
                return
        self._note_lag(vault_id)

    def take_lagging(self) -> set[int]:
        """The vaults that the server could not serve, once it is there to catch up."""
        if not (self.server and self.server.is_up()):
            return set()
        with self._state:
            lagging, self._lagging = self._lagging, set()
        return lagging

    def drop(self, token: str) -> None:
        """Deletes the collections that a vault had under that token."""
        with self._writer() as client:
            for collection in client.list_collections() if client else ():
                if collection.name.startswith(f"{token}-"):
                    client.delete_collection(collection.name)

    def drop_unused(self) -> bool:
        """Deletes the collections of deleted vaults and of models that are no longer used."""
        with self._writer() as client:
            if client:
                from rag.index.chroma import collection_name, collections_of

                # Listed first, so that a vault which is created meanwhile keeps its own.
                present = collections_of(client, self._owner())
                with self._db.read() as session:
                    wanted = set(
                        map(collection_name, session.query(VaultRow).filter_by(hidden=False))
                    )
                for name in present - wanted:
                    client.delete_collection(name)
                return True
        return False

    def erase(self) -> None:
        """Deletes Chroma's folder, and from a server the collections that are no longer used."""
        self._embedded.erase()
        if self.server and not self.drop_unused():
            raise SyncBotError(
                "The Chroma server could not delete the old vectors. Check that it is running, "
                "and run `syncbot purge` again."
            )

    def erase_if_asked(self) -> bool:
        """Says whether the folder is still waiting to be erased."""
        return self._embedded.erase_if_asked()

    def _writer(self) -> AbstractContextManager[Any]:
        return self.server.writer("all") if self.server else self._embedded.writer()

    def _owner(self) -> str | None:
        return self._db.installation if self.server else None

    def _collection(self, client: Any, vault: VaultRow) -> "VaultCollection":
        from rag.index.chroma import VaultCollection  # Chroma takes seconds to import

        collection = VaultCollection(client, vault, self._owner())
        if not self.server:
            self._embedded.opened.add(collection.name)
        return collection

    def _is_one_of_many_small(self, vault: VaultRow, among_many: bool) -> bool:
        key = (vault.token, vault.revision)
        with self._state:
            is_small = self._small.get(key)
        if is_small is None and (among_many or self._embedded.is_crowded):
            with self._db.read() as session:
                is_small = not vectors.has_more_than(session, vault, _VECTORS_OF_A_SMALL_VAULT)
            with self._state:
                self._small[key] = is_small
        return bool(is_small)

    def _note_lag(self, vault_id: int) -> None:
        with self._state:
            self._lagging.add(vault_id)

    def _load(self, vault: VaultRow) -> Vectors:
        key = (vault.token, vault.revision)
        with self._state:
            stored = self._loaded.get(key)
        if stored is None:
            with self._db.read() as session:
                stored = vectors.load(session, vault.id, vault.embedding_model)
            with self._state:
                for stale in [other for other in self._loaded if other[0] == vault.token]:
                    self._loaded.pop(stale, None)
                self._loaded[key] = stored
        return stored

    def _search_exactly(
        self, vault: VaultRow, query: Matrix, document_ids: Collection[int] | None, limit: int
    ) -> list[tuple[SegmentKey, float]]:
        stored = self._load(vault)
        if not stored.keys:
            return []
        rows = np.arange(len(stored.keys))
        if document_ids is not None:
            rows = rows[np.isin(stored.document_ids, list(document_ids))]
        cosines = np.einsum("nd,d->n", stored.matrix, query)[rows]
        best = np.argsort(-cosines, kind="stable")[:limit]
        return [(stored.keys[rows[at]], float(cosines[at])) for at in best]
