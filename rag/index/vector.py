"""Nearest vectors: from Chroma when it is at hand, else exactly, from SQL.

While Chroma is catching up with a large vault, SQL stands in for the changed documents alone.

The hidden vault of a thread's files is always searched from SQL. There is no end to them, and
Chroma keeps some megabytes of memory for each collection that it has ever opened. So are small
vaults where there are many, as reading their vectors costs less than opening a collection.
"""

import threading
from collections.abc import Collection
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cachetools import LRUCache
from sqlalchemy import select

from rag.core.errors import SyncBotError
from rag.index.embedded import EmbeddedChroma
from rag.index.exact import ExactSearch, Hit, best_of, nearest
from rag.index.remote import ChromaServer
from rag.store import vaults, vectors
from rag.store.database import Database
from rag.store.tables import VaultRow
from rag.store.vectors import Matrix, Vectors

if TYPE_CHECKING:
    from rag.index.chroma import VaultCollection

# In vectors.
_SMALL_VAULT, _LARGE_VAULT, _SMALL_PART = 2000, 50_000, 10_000
_KNOWN_VAULTS = 8192


class VectorIndex:
    def __init__(self, db: Database, folder: Path, server_url: str | None) -> None:
        self._db, self.folder = db, folder
        self._embedded = EmbeddedChroma(folder)
        self.server = ChromaServer(db, server_url) if server_url else None
        self._chroma = self.server or self._embedded
        self._state = threading.Lock()
        self._lagging: set[int] = set()
        self._exact = ExactSearch(db)
        self._sizes: LRUCache[tuple[str, int], int] = LRUCache(_KNOWN_VAULTS)
        self._among_many: LRUCache[str, bool] = LRUCache(_KNOWN_VAULTS)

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
    ) -> list[Hit]:
        if vault.hidden or self._is_one_of_many_small(vault, among_many):
            return nearest(self._exact.blocks(vault), query, document_ids, limit)
        if document_ids is not None and (part := self._small_part(vault, document_ids)):
            return nearest([part], query, None, limit)
        found: list[Hit] = []
        reached = 0
        with self._chroma.reader() as client:
            if client and self._is_of_use(collection := self._collection(client, vault), vault):
                found = collection.search(query, document_ids, limit)
                reached = collection.revision
        if reached >= vault.revision:
            self._exact.forget(vault)
            return found
        self._note_lag(vault.id)
        recent = nearest(self._exact.blocks(vault, reached), query, document_ids, limit)
        if not found:
            return recent
        with self._db.read() as session:
            stored = vectors.still_stored(session, [key for key, _ in found])
        hits = {key: cosine for key, cosine in found if key.chunk_id in stored} | dict(recent)
        return best_of(hits.items(), limit)

    def compare(self, vault: VaultRow) -> dict[str, int] | None:
        """Counts each kind of difference from SQL. None if Chroma is away, or not up to date."""
        if vault.hidden:
            return {}
        with self._chroma.reader() as client:
            if (
                client
                and (collection := self._collection(client, vault)).revision == vault.revision
            ):
                return collection.compare(self._db)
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

    def _is_of_use(self, collection: "VaultCollection", vault: VaultRow) -> bool:
        if collection.revision == vault.revision:
            return True
        if not collection.revision or self._size(vault) <= _SMALL_VAULT:
            return False
        with self._db.read() as session:  # one that is ahead is of a database that was restored
            return collection.revision <= vaults.get(session, vault.id).revision

    def _small_part(self, vault: VaultRow, document_ids: Collection[int]) -> Vectors | None:
        """To find a few documents' vectors, Chroma would walk most of a large graph."""
        if len(document_ids) >= _SMALL_PART or self._size(vault) < _LARGE_VAULT:
            return None
        with self._db.read() as session:
            if vectors.count_up_to(session, vault, _SMALL_PART, document_ids) == _SMALL_PART:
                return None
            return vectors.load(session, vault.id, vault.embedding_model, document_ids)

    def _is_one_of_many_small(self, vault: VaultRow, among_many: bool) -> bool:
        """It stays one, or the full search would open the collections that a first look spared."""
        with self._state:
            if among_many or self._embedded.is_crowded:
                self._among_many[vault.token] = True
            is_among_many = vault.token in self._among_many
        return is_among_many and self._size(vault) <= _SMALL_VAULT

    def _size(self, vault: VaultRow) -> int:
        """How many vectors it has. The counting stops at `_LARGE_VAULT`."""
        key = (vault.token, vault.revision)
        with self._state:
            size = self._sizes.get(key)
        if size is None:
            with self._db.read() as session:
                size = vectors.count_up_to(session, vault, _LARGE_VAULT)
            with self._state:
                self._sizes[key] = size
        return size

    def _note_lag(self, vault_id: int) -> None:
        with self._state:
            self._lagging.add(vault_id)
