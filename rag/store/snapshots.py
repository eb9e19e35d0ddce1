"""Copies the database as it was at one moment, into one SQLite file or back. Others work on."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import (
    JSON,
    Column,
    Connection,
    Engine,
    MetaData,
    Table,
    Text,
    cast,
    column,
    insert,
    select,
    table,
    text,
)
from sqlalchemy.exc import DBAPIError

from rag.core.errors import SyncBotError
from rag.store import folder, schema
from rag.store.connections import connect_to_copy, reason

_ROWS_PER_BATCH = 500
_FILE_PIECES_PER_BATCH = 4  # each has up to 4 MB


def copy_rows(source: Connection, target: Connection) -> None:
    """The tables are read from the database, not the code: they may be an older release's."""
    schema = MetaData()
    schema.reflect(source if source.dialect.name == "sqlite" else target)
    for each in sorted(schema.sorted_tables, key=lambda each: each.name == "closures"):
        if each.name == "closures":  # copying the other tables has set off their triggers
            target.execute(each.delete())
        if each.name != "alembic_version":
            _copy_table(source, target, each)
            if last := _last_id(source, each):
                _continue_after(target, each, last)


def skip_used_ids(old: Connection, new: Connection) -> None:
    """Has `new`, which is SQLite, give out no id that `old` has."""
    schema = MetaData()
    schema.reflect(new)
    for each in schema.tables.values():
        if old.dialect.has_table(old, each.name) and (last := _last_id(old, each)):
            _continue_after(new, each, max(last, _last_id(new, each) or 0))


def _copy_table(source: Connection, target: Connection, found: Table) -> None:
    # JSON goes as text: once parsed, its null could not be told from SQL's.
    read = [cast(c, Text).label(c.name) if _is_json(c) else c for c in found.columns]
    written = [column(c.name, None if _is_json(c) else c.type) for c in found.columns]
    statement = insert(table(found.name, *written))
    size = _FILE_PIECES_PER_BATCH if found.name == "originals" else _ROWS_PER_BATCH
    # In the order of their keys, a row comes after an earlier one of its table that it refers to.
    query = select(*read).order_by(*found.primary_key).execution_options(yield_per=size)
    for batch in source.execute(query).mappings().partitions():
        rows = [{name: _storable(value) for name, value in row.items()} for row in batch]
        target.execute(statement, rows)


def _is_json(found: Column[Any]) -> bool:
    return isinstance(found.type, JSON)


def _storable(value: Any) -> Any:
    """PostgreSQL's text can't hold NUL. One character for another keeps citations' offsets."""
    return value.replace("\0", "\ufffd") if isinstance(value, str) else value


def _sequence(connection: Connection, found: Table) -> str | None:
    if (key := found.autoincrement_column) is None:
        return None
    query = text("SELECT pg_get_serial_sequence(quote_ident(:table), :key)")
    name: str | None = connection.scalar(query, {"table": found.name, "key": key.name})
    return name


def _last_id(source: Connection, found: Table) -> int | None:
    """The highest id ever given out. Its row may be gone, and ids are never used again."""
    if source.dialect.name == "sqlite":
        name: str | None = found.name
        query = "SELECT seq FROM sqlite_sequence WHERE name = :name"
    else:
        name = _sequence(source, found)
        query = "SELECT pg_sequence_last_value(CAST(:name AS regclass))"
    last: int | None = source.scalar(text(query), {"name": name})
    if last is None and (key := found.autoincrement_column) is not None:
        last = source.scalar(select(key).order_by(key.desc()).limit(1))
    return last


def _continue_after(target: Connection, found: Table, last: int) -> None:
    if target.dialect.name == "sqlite":
        values = {"name": found.name, "last": last}
        target.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
        target.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), values)
    elif sequence := _sequence(target, found):
        query = text("SELECT setval(CAST(:name AS regclass), :last)")
        target.execute(query, {"name": sequence, "last": last})


_SPARE_BYTES = 64 * 2**20
_SIZE_QUERIES = {
    "sqlite": "SELECT (page_count - freelist_count) * page_size "
    "FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
    "postgresql": "SELECT pg_database_size(current_database())",
}


def write(
    database: Engine, target: Path, replaceable: Callable[[Path], bool] = lambda _: False
) -> Path:
    """It gets its name only once it is whole, checked and on the disk. A taken one is numbered."""
    try:
        folder.exists(target.parent)
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with draft_in(target.parent) as draft:
            _require_room(database, target.parent)
            if database.dialect.name == "sqlite":
                copy_file(database, draft)
            else:
                _copy_from_server(database, draft)
            check(draft)
            if target.exists() and not replaceable(target):
                target = folder.unused_name(target)
            put_in_place(draft, target)
    except (OSError, sqlite3.Error, DBAPIError) as error:
        raise unwritable(target, error) from None
    return target


def unwritable(target: Path, error: Exception) -> SyncBotError:
    return SyncBotError(
        f"The backup {target} can't be written: {reason(error)}. Check the folder and its "
        "free space, or set SYNCBOT_BACKUP_FOLDER to another."
    )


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
def draft_in(within: Path) -> Iterator[Path]:
    """An empty file that only its owner can read. It takes the place of one that a crash left."""
    draft = within / ".syncbot-draft"

    def clear() -> None:
        for ending in ("", "-journal", "-wal", "-shm"):
            Path(f"{draft}{ending}").unlink(missing_ok=True)

    with folder.locked(within / ".syncbot-draft.lock"):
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


def _require_room(database: Engine, within: Path) -> None:
    """A backup must not be what fills the disk."""
    with database.connect() as connection:
        needed = connection.scalar(text(_SIZE_QUERIES[database.dialect.name])) + _SPARE_BYTES
    if (free := folder.free_bytes(within)) < needed:
        raise OSError(f"it needs {needed // 2**20:,} MB, and {free // 2**20:,} MB are free")


def _copy_from_server(database: Engine, draft: Path) -> None:
    with database.connect() as source, opened(draft, writable=True) as target:
        schema.upgrade(target, schema.version_of(source) or "base")
        copy_rows(source, target)
