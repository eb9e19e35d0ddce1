"""Where the database is, how SQLite and PostgreSQL are connected to, and what their errors mean.

On PostgreSQL, as in SQLite, a reader sees one moment of the database and writers take turns. So a
transaction that reads and then writes is safe on both, whichever machine runs it.
"""

import json
import re
import sqlite3
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import ArgumentError

from rag.core.errors import StorageUnavailable, SyncBotError

SCHEMES = ("postgres", "postgresql")

# Unless the URL says otherwise. Without them, a server that has vanished is awaited for hours.
_CONNECTION = {
    "application_name": "syncbot",
    "connect_timeout": "5",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "3",
    "tcp_user_timeout": "15000",
}
# The same for the server, which must let go of the locks of a machine that has vanished.
_SESSION = (
    "SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3; "
    "SET tcp_user_timeout = 15000; SET lock_timeout = '60s'"
)
# A process that freezes during its turn loses it, rather than stopping all the others.
_TAKE_TURN = (
    "SELECT set_config('idle_in_transaction_session_timeout', '30s', true), "
    "pg_advisory_xact_lock(hashtext('syncbot'), 0)"
)
# SQLSTATEs: a lost connection, a deadlock, no disk or memory, a lock's timeout, a shutdown,
# and a server that has become a standby.
_PASSING = ("08", "40", "53", "55P03", "57P", "25P03", "25006")
_UNSTORABLE = re.compile(r"(\\\\)|\\u0000|[\ud800-\udfff]")


def _connect_to_postgres(url: URL) -> Engine:
    try:
        import psycopg
    except ImportError:
        raise SyncBotError(
            "PostgreSQL needs its driver. Install SyncBot with the extra `postgres`."
        ) from None

    class TextDumper(psycopg.types.string.StrDumperUnknown):
        def dump(self, obj: str) -> Any:
            # PostgreSQL refuses NUL. One character takes its place, so offsets stay right.
            return super().dump(obj.replace("\0", "\ufffd"))

    engine = create_engine(
        url.set(drivername="postgresql+psycopg", query=_CONNECTION | dict(url.query)),
        hide_parameters=True,
        json_serializer=_as_json,
        pool_size=10,
        max_overflow=-1,
        pool_pre_ping=True,
        connect_args={"client_encoding": "utf8"},
    )

    @event.listens_for(engine, "connect")
    def on_connect(connection: psycopg.Connection[Any], _record: Any) -> None:
        if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
            connection.close()
            raise SyncBotError(
                f"The database {url.database} stores text as {encoding}. Create it anew with "
                "`createdb --encoding=UTF8 --template=template0`."
            )
        connection.adapters.register_dumper(str, TextDumper)
        connection.execute(_SESSION)
        connection.commit()

    @event.listens_for(engine, "begin")
    def on_begin(connection: Connection) -> None:
        options, levels = connection.get_execution_options(), psycopg.IsolationLevel
        driver: Any = connection.connection.driver_connection
        # A writer has to see what was committed while it waited for its turn.
        writes = options.get("writes")
        driver.isolation_level = levels.READ_COMMITTED if writes else levels.REPEATABLE_READ
        if writes and options.get("in_turn", True):
            connection.exec_driver_sql(_TAKE_TURN)

    event.listen(engine, "handle_error", _explain)
    return engine


def _as_json(value: Any) -> str:
    """PostgreSQL would store a NUL or half a surrogate pair, and fail on looking inside."""
    return _UNSTORABLE.sub(
        lambda found: found[1] or "\ufffd", json.dumps(value, ensure_ascii=False)
    )


def _explain(context: ExceptionContext) -> Exception | None:
    error = context.original_exception
    state = getattr(error, "sqlstate", None) or ""
    if context.is_pre_ping or isinstance(error, SyncBotError):
        return None
    if context.is_disconnect or context.connection is None or state.startswith(_PASSING):
        # Later lines may quote a row. The first never does.
        cause = str(error).partition("\n")[0].rpartition("failed: ")[2]
        return StorageUnavailable(
            f"PostgreSQL can't be used just now ({cause}). Check that the server is running, "
            "and that SYNCBOT_DATABASE_URL is right."
        )
    return None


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
    if address.get_backend_name() in SCHEMES:
        return _connect_to_postgres(address)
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
