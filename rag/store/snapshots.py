"""Writes the database, as it was at one moment, into one SQLite file. Others may go on writing."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock
from sqlalchemy import Connection, Engine, text
from sqlalchemy.exc import DBAPIError

from rag.errors import SyncBotError
from rag.store import schema
from rag.store.connecting import connect_to_copy, reason
from rag.store.copying import copy_rows

_SPARE_BYTES = 64 * 2**20
_SIZE_QUERIES = {
    "sqlite": "SELECT (page_count - freelist_count) * page_size "
    "FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
    "postgresql": "SELECT pg_database_size(current_database())",
}


def write(database: Engine, target: Path) -> None:
    """The file gets its name only once it is whole, checked and on the disk."""
    try:
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with draft_in(target.parent) as draft:
            _require_room(database, target.parent)
            if database.dialect.name == "sqlite":
                copy_file(database, draft)
            else:
                _copy_from_server(database, draft)
            check(draft)
            put_in_place(draft, target)
    except (OSError, sqlite3.Error, DBAPIError) as error:
        raise SyncBotError(
            f"The backup {target} can't be written: {reason(error)}. Check the folder and its "
            "free space, or set SYNCBOT_BACKUP_FOLDER to another."
        ) from None


def copy_file(sqlite: Engine, empty: Path) -> None:
    """With what is still in its log, and without any deleted byte."""
    with closing(sqlite.raw_connection()) as connection:
        connection.cursor().execute("VACUUM INTO ?", [str(empty.absolute())])


def check(file: Path) -> str:
    """Gives its schema version, if it is a whole backup that this release can read."""
    try:
        with opened(file) as connection:
            version = schema.version_of(connection)
            is_ours = connection.dialect.has_table(connection, "vaults")
            if version and is_ours and not damage(connection):
                return version
    except DBAPIError:
        pass
    raise SyncBotError(f"{file} is damaged, or is no backup of SyncBot. Take another backup.")


def damage(connection: Connection) -> str | None:
    """What SQLite finds wrong with its own file."""
    if (verdict := connection.scalar(text("PRAGMA integrity_check(1)"))) != "ok":
        return " ".join(str(verdict).split())
    table = connection.scalar(text("PRAGMA foreign_key_check"))
    return table and f"a row of {table} refers to one that is missing"


@contextmanager
def opened(file: Path, *, writable: bool = False) -> Iterator[Connection]:
    engine = connect_to_copy(file, writable=writable)
    try:
        with engine.begin() as connection:
            yield connection
    finally:
        engine.dispose()


@contextmanager
def draft_in(folder: Path) -> Iterator[Path]:
    """An empty file that only its owner can read. It takes the place of one that a crash left."""
    draft = folder / ".syncbot-draft"

    def clear() -> None:
        for ending in ("", "-journal", "-wal", "-shm"):
            Path(f"{draft}{ending}").unlink(missing_ok=True)

    with FileLock(folder / ".syncbot-draft.lock"):
        clear()
        draft.touch(mode=0o600, exist_ok=False)
        try:
            yield draft
        finally:
            clear()


def put_in_place(draft: Path, target: Path) -> None:
    _flush(draft)
    draft.replace(target)
    _flush(target.parent)


def _flush(path: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _require_room(database: Engine, folder: Path) -> None:
    """A backup must not be what fills the disk."""
    with database.connect() as connection:
        needed = connection.scalar(text(_SIZE_QUERIES[database.dialect.name])) + _SPARE_BYTES
    if (free := shutil.disk_usage(folder).free) < needed:
        raise OSError(f"it needs {needed // 2**20:,} MB, and {free // 2**20:,} MB are free")


def _copy_from_server(database: Engine, draft: Path) -> None:
    with database.connect() as source, opened(draft, writable=True) as target:
        schema.upgrade(target, schema.version_of(source) or "base")
        copy_rows(source, target)
