"""How SQLite and PostgreSQL are connected to, and which of their errors pass by themselves."""

import sqlite3
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from rag.errors import SyncBotError

APPLICATION_NAME = "syncbot"
DISK_IS_FULL = "The database's disk is full. Make room on it; nothing that was stored is lost."

_SQLITE_PRAGMAS = ("busy_timeout=60000", "foreign_keys=ON", "secure_delete=ON", "synchronous=FULL")
_SQLITE_OUTAGES = {
    sqlite3.SQLITE_FULL: DISK_IS_FULL,
    sqlite3.SQLITE_IOERR: "The database's disk is full or failing. Make room on it, or check it.",
    sqlite3.SQLITE_BUSY: "Another program keeps the database locked. Close it, or wait for it.",
}
_POSTGRES_DISK_FULL = "53100"
# Lost connections, exhausted resources, a server that stops or starts, and a read-only stand-by.
_POSTGRES_OUTAGES = ("08", "53", "57P", "25006")
_POSTGRES_OPTIONS = {"application_name": APPLICATION_NAME, "connect_timeout": "10"}


def address_of(url: str | None, home: Path) -> URL:
    if not url:
        return URL.create("sqlite", database=str(home / "syncbot.db"))
    try:
        address = make_url(url)
    except (ArgumentError, ValueError):  # their messages may repeat the password
        raise SyncBotError(
            "SYNCBOT_DATABASE_URL can't be used. Write it as postgresql://USER:PASSWORD@HOST/NAME."
        ) from None
    if address.drivername in ("postgres", "postgresql"):
        address = address.set(drivername="postgresql+psycopg")
    if address.get_backend_name() == "postgresql":
        address = address.set(query={**_POSTGRES_OPTIONS, **address.query})
    return address


def file_of(address: URL) -> Path | None:
    """None for a server."""
    is_file = address.get_backend_name() == "sqlite" and address.database
    return Path(str(address.database)) if is_file else None


def connect(address: URL) -> Engine:
    is_sqlite = address.get_backend_name() == "sqlite"
    try:
        # Parameters are users' text, and must not reach a log through an error.
        engine = create_engine(
            address, hide_parameters=True, max_overflow=-1, pool_pre_ping=not is_sqlite
        )
    except (ArgumentError, ImportError) as error:
        raise SyncBotError(f"SYNCBOT_DATABASE_URL can't be used: {error}.") from None
    if is_sqlite:
        _configure_sqlite(engine, write_ahead=True)
    return engine


def connect_to_copy(file: Path, *, writable: bool = False) -> Engine:
    """A backup is one file, without a log beside it."""
    mode = "rw" if writable else "ro"
    engine = create_engine(
        URL.create("sqlite", database=str(file)),
        creator=lambda: sqlite3.connect(f"{file.absolute().as_uri()}?mode={mode}", uri=True),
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
    """The cause and remedy, if the driver's error is no fault of the statement."""
    if isinstance(error, sqlite3.Error):
        return _SQLITE_OUTAGES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
    state = getattr(error, "sqlstate", None) or ""
    if state == _POSTGRES_DISK_FULL:
        return DISK_IS_FULL
    never_arrived = not state and any(k.__name__ == "OperationalError" for k in type(error).mro())
    if never_arrived or state.startswith(_POSTGRES_OUTAGES):
        return "The database server is not available. Check it, and SYNCBOT_DATABASE_URL."
    return None


def reason(error: BaseException) -> str:
    """The driver's own first line. The lines after it may quote a row."""
    cause = getattr(error, "orig", None) or getattr(error, "strerror", None) or error
    return str(cause).partition("\n")[0].rstrip(".")
