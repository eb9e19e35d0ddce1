"""Where the database is, how SQLite is connected to, and which of its errors pass."""

import sqlite3
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from rag.errors import SyncBotError
from rag.store import postgres

_SQLITE_PRAGMAS = ("busy_timeout=60000", "foreign_keys=ON", "secure_delete=ON", "synchronous=FULL")
_SQLITE_OUTAGES = {
    sqlite3.SQLITE_FULL: "The database's disk is full. Make room on it; nothing is lost.",
    sqlite3.SQLITE_IOERR: "The database's disk is full or failing. Make room on it, or check it.",
    sqlite3.SQLITE_BUSY: "Another program keeps the database locked. Close it, or wait for it.",
}


def address_of(url: str | None, home: Path) -> URL:
    if not url:
        return URL.create("sqlite", database=str(home / "syncbot.db"))
    try:
        return make_url(url)
    except (ArgumentError, ValueError):  # their messages may repeat the password
        raise SyncBotError(
            "SYNCBOT_DATABASE_URL can't be used. Write it as postgresql://USER:PASSWORD@HOST/NAME."
        ) from None


def file_of(address: URL) -> Path | None:
    """None for a server."""
    is_file = address.get_backend_name() == "sqlite" and address.database
    return Path(str(address.database)) if is_file else None


def connect(address: URL) -> Engine:
    if address.get_backend_name() in postgres.SCHEMES:
        return postgres.connect(address)
    if not file_of(address):
        raise SyncBotError(
            "SYNCBOT_DATABASE_URL can't be used. It has to start with postgresql://, or name a "
            "file as sqlite:///PATH."
        )
    # Parameters are users' text, and must not reach a log through an error.
    engine = create_engine(address, hide_parameters=True, max_overflow=-1)
    _configure_sqlite(engine, write_ahead=True)
    return engine


def connect_to_copy(file: Path, *, writable: bool = False) -> Engine:
    """For a backup or a draft. It doesn't give the file a log."""
    # Even to read a database that keeps a log, SQLite would create the log's files.
    is_at_rest = not any(Path(f"{file}{ending}").exists() for ending in ("-wal", "-journal"))
    mode = "mode=rw" if writable else f"mode=ro&immutable={int(is_at_rest)}"
    engine = create_engine(
        URL.create("sqlite", database=str(file)),
        creator=lambda: sqlite3.connect(f"{file.absolute().as_uri()}?{mode}", uri=True),
        hide_parameters=True,
    )
    _configure_sqlite(engine, write_ahead=False)
    return engine


def _configure_sqlite(engine: Engine, *, write_ahead: bool) -> None:
    @event.listens_for(engine, "connect")
    def on_connect(connection: sqlite3.Connection, _record: Any) -> None:
        connection.isolation_level = None  # `on_begin` starts transactions, not the driver
        for pragma in _SQLITE_PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
        if write_ahead:
            connection.execute("PRAGMA journal_mode=WAL")

    @event.listens_for(engine, "begin")
    def on_begin(connection: Connection) -> None:
        # A reader that turns writer fails at once if another wrote meanwhile; this waits instead.
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")


def outage(error: BaseException) -> str | None:
    """The cause and remedy, if SQLite's error is no fault of the statement."""
    return _SQLITE_OUTAGES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)


def unopenable(address: URL, error: Exception) -> SyncBotError:
    remedy = outage(getattr(error, "orig", error)) or (
        "Check its permissions. If it is damaged, `syncbot restore` puts a backup in its place."
    )
    return SyncBotError(
        f"The database {address.database} can't be opened: {reason(error)}. {remedy}"
    )


def reason(error: BaseException) -> str:
    """The driver's own first line. The lines after it may quote a row."""
    cause = getattr(error, "orig", None) or getattr(error, "strerror", None) or error
    return str(cause).partition("\n")[0].rstrip(".")
