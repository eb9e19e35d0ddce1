"""Connections, transactions and migrations."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import ArgumentError, DatabaseError
from sqlalchemy.orm import Session

from rag.errors import SyncBotError

_CHECKPOINT_ATTEMPTS = 5
_SQLITE_PRAGMAS = ("busy_timeout=60000", "foreign_keys=ON", "secure_delete=ON", "synchronous=FULL")


class Database:
    def __init__(self, url: str | None, home: Path) -> None:
        address = url or URL.create("sqlite", database=str(home / "syncbot.db"))
        try:
            # Parameters are users' text, and must not reach a log through an error.
            self.engine = create_engine(address, hide_parameters=True, max_overflow=-1)
        except (ArgumentError, ImportError) as error:
            raise SyncBotError(f"SYNCBOT_DATABASE_URL can't be used: {error}.") from None
        if self.engine.dialect.name == "sqlite":
            _configure_sqlite(self.engine)
        self._writer = self.engine.execution_options(writes=True)
        try:
            with FileLock(home / "migration.lock"):
                self._migrate()
        except (DatabaseError, sqlite3.Error) as error:
            cause = getattr(error, "orig", error)
            raise SyncBotError(
                f"The database {self.engine.url.database} can't be opened: {cause}. "
                "Check its permissions and the free disk space, or put a backup in its place."
            ) from None

    @contextmanager
    def read(self) -> Iterator[Session]:
        with Session(self.engine, expire_on_commit=False) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        with Session(self._writer, expire_on_commit=False) as session:
            yield session
            session.commit()

    def compact(self) -> None:
        """Writes SQLite's file anew and empties its log, so no deleted byte stays in either."""
        if self.engine.dialect.name != "sqlite":
            return
        try:
            with closing(self.engine.raw_connection()) as connection:
                cursor = connection.cursor()
                cursor.execute("VACUUM")
                for _ in range(_CHECKPOINT_ATTEMPTS):  # another process's checkpoint isn't awaited
                    cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
                    if not cursor.fetchall()[0][0]:
                        return
                    time.sleep(0.5)
            cause = "another program keeps reading it"
        except sqlite3.Error as error:
            cause = str(error)
        raise SyncBotError(
            f"The database can't be purged: {cause}. It needs free space of twice its size, and "
            "no other program that holds it open. Then run `syncbot purge` again."
        )

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", "rag.store:migrations")
        scripts = ScriptDirectory.from_config(config)
        with self.engine.connect() as connection:
            current = MigrationContext.configure(connection).get_current_revision()
        if current == scripts.get_current_head():
            return
        if current and current not in {script.revision for script in scripts.walk_revisions()}:
            raise SyncBotError(
                f"This data was written by a newer SyncBot (schema {current}) and was left "
                "untouched. Upgrade SyncBot to open it."
            )
        with self._writer.begin() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


def _configure_sqlite(engine: Engine) -> None:
    @event.listens_for(engine, "connect")
    def on_connect(connection: sqlite3.Connection, _record: Any) -> None:
        connection.isolation_level = None  # `on_begin` starts transactions, not the driver
        for pragma in (*_SQLITE_PRAGMAS, "journal_mode=WAL"):
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def on_begin(connection: Connection) -> None:
        # A reader that turns writer fails at once if another wrote meanwhile; this waits instead.
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
