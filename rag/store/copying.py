"""Copies every row between SQLite and PostgreSQL. Both sides have the same schema version."""

from typing import Any

from sqlalchemy import (
    JSON,
    Column,
    Connection,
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

_ROWS_PER_BATCH = 500
_FILE_PIECES_PER_BATCH = 4  # each has up to 4 MB


def copy_rows(source: Connection, target: Connection) -> None:
    """The tables are read from the database, not the code: they may be an older release's."""
    schema = MetaData()
    schema.reflect(source if source.dialect.name == "sqlite" else target)
    for each in schema.sorted_tables:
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
