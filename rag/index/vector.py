"""Nearest vectors: from Chroma when this process may use it, else exactly, from SQL.

Embedded Chroma is unsafe across processes, so only the holder of a file lock opens it.
"""

import logging
import shutil
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from cachetools import LRUCache
from filelock import FileLock, Timeout
from sqlalchemy.exc import SQLAlchemyError

from rag.errors import SyncBotError
from rag.index.blanking import Blanker
from rag.store import vaults, vectors
from rag.store.database import Database
from rag.store.tables import VaultRow
from rag.store.vectors import Matrix, SegmentKey, Vectors

log = logging.getLogger(__name__)

_CACHED_VECTORS = 400_000
_ERASE_SECONDS = 300.0
_BETWEEN_HEALINGS_SECONDS = 600.0
_NOT_CHROMAS = (SyncBotError, SQLAlchemyError)


class VectorIndex:
    def __init__(self, db: Database, folder: Path, server_url: str | None) -> None:
        self._db, self.folder, self._server_url = db, folder, server_url
        self._file_lock = FileLock(folder.with_suffix(".lock"), thread_local=False)
        self._state, self._writing = threading.Lock(), threading.Lock()
        self._client: Any = None
        self._holders = self._calls = 0
        # Any process may leave this file. Whoever holds the lock then deletes the folder.
        self._condemned = folder.with_suffix(".erase")
        self._no_healing_until = 0.0
        self.erasures = 0
        self._blanker = Blanker(folder)
        self._loaded: LRUCache[tuple[str, int], Vectors] = LRUCache(
            _CACHED_VECTORS, getsizeof=lambda stored: min(len(stored.keys) + 1, _CACHED_VECTORS)
        )

    @contextmanager
    def hold(self) -> Iterator[None]:
        """Keeps Chroma open, once a call has opened it, until the outermost holder leaves."""
        with self._state:
            self._holders += 1
        try:
            yield
        finally:
            with self._state:
                self._holders -= 1
                if not self._holders and self._client:
                    client, self._client = self._client, None
                    try:
                        client.close()
                    finally:
                        self._file_lock.release()

    def search(
        self, vault: VaultRow, query: Matrix, document_ids: Collection[int] | None, limit: int
    ) -> list[tuple[SegmentKey, float]]:
        with self._chroma() as client:
            if client:
                from rag.index.chroma import VaultCollection

                collection = VaultCollection(client, vault)
                if collection.revision == vault.revision:
                    return collection.search(query, document_ids, limit)
        return self._search_exactly(vault, query, document_ids, limit)

    def catch_up(self, vault_id: int) -> None:
        """Does nothing if another process has Chroma: that one catches up for all."""
        self._catch_up(vault_id)
        if self._condemned.exists():  # it was found damaged just now
            self._catch_up(vault_id)

    def _catch_up(self, vault_id: int) -> None:
        with self._chroma() as client, self._writing:
            if client:
                from rag.index.chroma import VaultCollection, collection_name

                with self._db.read() as session:
                    vault = vaults.get(session, vault_id)
                collection = VaultCollection(client, vault)
                if collection.revision > vault.revision:  # the database was restored
                    client.delete_collection(collection_name(vault))
                    collection = VaultCollection(client, vault)
                if collection.revision < vault.revision:
                    collection.catch_up(self._db)

    def drop_unused(self) -> None:
        """Deletes the collections of deleted vaults and of models that are no longer used."""
        if self._server_url:  # a server may hold other people's collections too
            return
        with self._chroma() as client, self._writing:
            if client:
                from rag.index.chroma import collection_name

                present = {collection.name for collection in client.list_collections()}
                with self._db.read() as session:
                    wanted = set(map(collection_name, session.query(VaultRow)))
                for name in present - wanted:
                    client.delete_collection(name)

    def erase(self) -> None:
        """Deletes Chroma's folder, or waits until the process that has it open has done so."""
        self._condemned.touch()
        deadline = time.monotonic() + _ERASE_SECONDS
        while self.erase_if_asked():
            if time.monotonic() > deadline:
                raise SyncBotError(
                    "Another program has the vector index open and did not erase it. "
                    "Close notebooks and scripts, and run `syncbot purge` again."
                )
            time.sleep(0.1)

    def erase_if_asked(self) -> bool:
        """Says whether the folder is still waiting to be erased."""
        if self._condemned.exists():
            with self._state:
                if self._client or self._try_lock():
                    try:
                        self._erase_when_idle()
                    finally:
                        if not self._client:
                            self._file_lock.release()
        return self._condemned.exists()

    def _erase_when_idle(self) -> None:
        if self._calls or not self._condemned.exists():
            return
        client, self._client = self._client, None
        if client:
            client.close()
        if self.folder.exists():
            shutil.rmtree(self.folder)
        self._condemned.unlink(missing_ok=True)
        self.erasures += 1

    @contextmanager
    def _chroma(self) -> Iterator[Any]:
        """The client, or None. A failure inside is logged and no more: SQL can do without it."""
        with self.hold():
            client = None
            with self._surviving_failure():
                client = self._open()
            try:
                with self._surviving_failure():
                    yield client
            finally:
                if client and self._writing.acquire(blocking=False):  # else the writer does it
                    try:
                        self._blanker.blank()
                    finally:
                        self._writing.release()
                with self._state:
                    self._calls -= client is not None

    @contextmanager
    def _surviving_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            # Chroma's Rust code panics on some damaged files, and a panic is no `Exception`.
            if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
                raise
            log.warning("Chroma failed (%r); searching SQL's vectors.", error)
            may_be_damage = not (self._server_url or isinstance(error, _NOT_CHROMAS))
            if may_be_damage and time.monotonic() > self._no_healing_until:
                log.warning("Chroma's folder will be rebuilt from SQL.")
                self._no_healing_until = time.monotonic() + _BETWEEN_HEALINGS_SECONDS
                with suppress(OSError):
                    self._condemned.touch()

    def _open(self) -> Any:
        if self.erase_if_asked():
            return None
        with self._state:
            if not self._client:
                if not self._try_lock():
                    return None
                try:
                    self._client = self._connect()
                finally:
                    if not self._client:
                        self._file_lock.release()
            self._calls += 1
            return self._client

    def _try_lock(self) -> bool:
        try:
            self._file_lock.acquire(blocking=False)
        except Timeout:
            return False
        return True

    def _connect(self) -> Any:
        import chromadb
        from chromadb.api.shared_system_client import SharedSystemClient
        from chromadb.config import Settings

        # Chroma's settings would read `.env` too, and fail on one that is not UTF-8.
        settings = Settings(anonymized_telemetry=False, _env_file=None)  # type: ignore[call-arg]
        if not self._server_url:
            try:
                return chromadb.PersistentClient(self.folder, settings)
            except BaseException:
                # Chroma would hand out the half-started system again, even for a new folder.
                SharedSystemClient._identifier_to_system.pop(str(self.folder), None)
                SharedSystemClient._identifier_to_refcount.pop(str(self.folder), None)
                raise
        url = urlsplit(self._server_url)
        secure = url.scheme == "https"
        port = url.port or (443 if secure else 8000)
        return chromadb.HttpClient(url.hostname or "", port, ssl=secure, settings=settings)

    def _search_exactly(
        self, vault: VaultRow, query: Matrix, document_ids: Collection[int] | None, limit: int
    ) -> list[tuple[SegmentKey, float]]:
        key = (vault.token, vault.revision)
        with self._state:
            stored = self._loaded.get(key)
        if stored is None:
            with self._db.read() as session:
                stored = vectors.load(session, vault.id, vault.embedding_model)
            with self._state:
                for stale in [other for other in self._loaded if other[0] == vault.token]:
                    del self._loaded[stale]
                self._loaded[key] = stored
        if not stored.keys:
            return []
        rows = np.arange(len(stored.keys))
        if document_ids is not None:
            rows = rows[np.isin(stored.document_ids, list(document_ids))]
        cosines = np.einsum("nd,d->n", stored.matrix, query)[rows]
        best = np.argsort(-cosines, kind="stable")[:limit]
        return [(stored.keys[rows[at]], float(cosines[at])) for at in best]
