"""Makes PostgreSQL keep the promises that the store's code relies on.

A reader sees one moment of the database, and writers take turns, as they do in SQLite. So a
transaction that reads and then writes is safe on both, whichever machine runs it.
"""

import json
import re
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.engine import ExceptionContext

from rag.errors import StorageUnavailable, SyncBotError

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


def connect(url: URL) -> Engine:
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
