"""Named locks for all the processes that share a database. A process that dies lets go of its own.

They hold no transaction's turn, so they may be kept through slow work.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import func, select

from rag.core.errors import StorageUnavailable
from rag.store import folder, schema
from rag.store.database import Database

_POLL_SECONDS = 0.05


@contextmanager
def attempt(db: Database, name: str) -> Iterator[bool]:
    """Says whether the lock was free, and if so holds it. The name must suit a file."""
    with (_on_disk if db.engine.dialect.name == "sqlite" else _in_postgres)(db, name) as mine:
        yield mine


@contextmanager
def hold(db: Database, name: str) -> Iterator[None]:
    """Waits for the lock, also if another thread has it. It is not re-entrant."""
    deadline = time.monotonic() + folder.LOCK_SECONDS
    while time.monotonic() < deadline:
        with attempt(db, name) as mine:
            if mine:
                yield
                return
        time.sleep(_POLL_SECONDS)
    raise folder.still_held(name)


@contextmanager
def _on_disk(db: Database, name: str) -> Iterator[bool]:
    within = Path(db.engine.url.database or "").parent / "locks"
    lock = FileLock(within / f"{name}.lock", mode=0o600)
    with suppress(Timeout):
        lock.acquire(blocking=False)
    try:
        yield lock.is_locked
    finally:
        lock.release()


@contextmanager
def _in_postgres(db: Database, name: str) -> Iterator[bool]:
    take = func.pg_try_advisory_xact_lock(func.hashtext("syncbot locks"), func.hashtext(name))
    # As a reader it would keep a snapshot, and with it every row that is deleted meanwhile.
    connection = db.engine.execution_options(writes=True, in_turn=False).connect()
    try:
        if mine := bool(connection.scalar(select(take))):
            schema.allow_pauses(connection)
        yield mine
        if mine:  # if the lock was lost meanwhile, this raises, and the work is done again
            connection.scalar(select(1))
    finally:
        with suppress(StorageUnavailable):  # then the lock has gone with the connection
            connection.close()
