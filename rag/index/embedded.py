"""Chroma inside this process, in the data folder.

That is unsafe across processes, so only the holder of a file lock opens it.

Until a collection's first flush, each opening of it fills its graph's files with memory that was
never initialised. That may hold the text and vectors of erased documents, so it is blanked.

A client keeps four files and some megabytes for each collection that it has ever opened, and
can't close one. So it is replaced after a few dozen.
"""

import faulthandler
import logging
import os
import shutil
import struct
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy.exc import SQLAlchemyError

from rag.core.errors import SyncBotError
from rag.core.memory import give_back_memory

# The format's version, an offset, the capacity, and how many elements the files hold.
_HEADER = struct.Struct("<iQQQ")
_KNOWN_VERSION = 1
_SPILLED = ("data_level0.bin", "length.bin")


class Blanker:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._seen_as_of: dict[str, int] = {}

    def blank(self) -> None:
        """Nothing may be writing to Chroma meanwhile.

        It follows every search, so it spends no more than a `stat` on a file that is unchanged.
        """
        with suppress(OSError):
            for graph in os.listdir(self._folder):  # noqa: PTH208
                for name in _SPILLED:
                    file = f"{self._folder}/{graph}/{name}"
                    # A graph that is being opened comes next time.
                    with suppress(OSError, struct.error):
                        if self._seen_as_of.get(file) != os.stat(file).st_mtime_ns:  # noqa: PTH116
                            self._seen_as_of[file] = _blank_if_unflushed(Path(file))


def _blank_if_unflushed(path: Path) -> int:
    """Gives the time of the file's last change."""
    version, _, _, count = _HEADER.unpack_from(path.with_name("header.bin").read_bytes())
    if version == _KNOWN_VERSION and not count:
        with path.open("r+b") as file:
            file.write(bytes(path.stat().st_size))
    return path.stat().st_mtime_ns


log = logging.getLogger(__name__)

_ERASE_SECONDS = 300.0
_BETWEEN_HEALINGS_SECONDS = 600.0
_OPEN_COLLECTIONS = 48
_CLOSING_SECONDS = 120.0
NOT_CHROMAS = (SyncBotError, SQLAlchemyError)


def client_settings() -> Any:
    from chromadb.config import Settings

    # Chroma's settings would read `.env` too, and fail on one that is not UTF-8.
    return Settings(anonymized_telemetry=False, _env_file=None)  # type: ignore[call-arg]


def _close(client: Any) -> None:
    """Rarely, Chroma's connection pool spins for ever (sqlx issue 3645), and closing waits for it.

    Every thread then stands still, so only this timer can end the process, for a restart.
    """
    faulthandler.dump_traceback_later(_CLOSING_SECONDS, file=2, exit=True)
    try:
        client.close()
    finally:
        faulthandler.cancel_dump_traceback_later()


class EmbeddedChroma:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._file_lock = FileLock(folder.with_suffix(".lock"), thread_local=False)
        self._state, self._writing = threading.Lock(), threading.Lock()
        self._client: Any = None
        self._holders = self._calls = 0
        self.opened: set[str] = set()
        """The collections that the client has been asked for."""
        # Any process may leave this file. Whoever holds the lock then deletes the folder.
        self._condemned = folder.with_suffix(".erase")
        self._no_healing_until = 0.0
        self.erasures = 0
        self._blanker = Blanker(folder)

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
                        _close(client)
                    finally:
                        self._file_lock.release()

    @property
    def is_condemned(self) -> bool:
        return self._condemned.exists()

    @property
    def is_crowded(self) -> bool:
        return bool(self._client) and 2 * len(self.opened) >= _OPEN_COLLECTIONS

    @contextmanager
    def writer(self) -> Iterator[Any]:
        with self.reader() as client, self._writing:
            yield client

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
            _close(client)
        if self.folder.exists():
            shutil.rmtree(self.folder)
        self._condemned.unlink(missing_ok=True)
        self.erasures += 1

    @contextmanager
    def reader(self) -> Iterator[Any]:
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
            may_be_damage = not isinstance(error, NOT_CHROMAS) and "open files" not in str(error)
            if may_be_damage and time.monotonic() > self._no_healing_until:
                log.warning("Chroma's folder will be rebuilt from SQL.")
                self._no_healing_until = time.monotonic() + _BETWEEN_HEALINGS_SECONDS
                with suppress(OSError):
                    self._condemned.touch()

    def _open(self) -> Any:
        if self.erase_if_asked():
            return None
        with self._state:
            if self._client and self._calls and len(self.opened) >= 2 * _OPEN_COLLECTIONS:
                return None  # it is never idle, so it could not be replaced
            if not self._client or (not self._calls and len(self.opened) >= _OPEN_COLLECTIONS):
                spent, self._client, self.opened = self._client, None, set()
                if not spent and not self._try_lock():
                    return None
                try:
                    if spent:
                        _close(spent)
                        give_back_memory()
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
        from chromadb.api.rust import RustBindingsAPI
        from chromadb.api.shared_system_client import SharedSystemClient

        # Chroma sizes this by the limit on open files and splits it into shards, so it evicts
        # early. An evicted graph that was never flushed then reads as damaged. It has no setting.
        roomy: Any = property(lambda _: 64 * _OPEN_COLLECTIONS, lambda *_: None)
        RustBindingsAPI.hnsw_cache_size = roomy
        try:
            return chromadb.PersistentClient(self.folder, client_settings())
        except BaseException:
            # Chroma would hand out the half-started system again, even for a new folder.
            SharedSystemClient._identifier_to_system.pop(str(self.folder), None)
            SharedSystemClient._identifier_to_refcount.pop(str(self.folder), None)
            raise
