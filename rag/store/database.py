"""Transactions, and opening the database at the current schema."""

import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Self

from sqlalchemy import URL
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from rag.core.errors import StorageUnavailable, SyncBotError
from rag.core.settings import Settings
from rag.store import closures, connections, folder, installation, schema, snapshots

log = logging.getLogger(__name__)

_CHECKPOINT_ATTEMPTS = 5
_FAILING_SECONDS = 60


class Failure(NamedTuple):
    at: float
    """As `time.time` gives it."""
    message: str


class Database:
    def __init__(
        self, url: str | None, home: Path, backups: Path | None = None, *, afresh: bool = False
    ) -> None:
        """It is made anew only where there has been none before, unless `afresh` is given."""
        address, backups = connections.address_of(url, home), backups or home / folder.BACKUPS
        file = connections.file_of(address)
        refuse_newer_file(address)
        folder.make_private(home, None)
        self.engine = connections.connect(address)
        self._writer = self.engine.execution_options(writes=True)
        self._lone_writer = self._writer.execution_options(in_turn=False)
        self.failure: Failure | None = None
        """The last time that this process found the disk full or the database out of reach."""
        try:
            with folder.locked(home / "migration.lock"):
                if afresh and not self._is_empty(file):
                    raise SyncBotError(
                        f"SyncBot has a database, {address.database}, and it was left as it is. "
                        "For an empty one, set another SYNCBOT_HOME or SYNCBOT_DATABASE_URL."
                    )
                if not afresh and self._is_empty(file):
                    installation.refuse_if_lost(str(address.database), home, backups)
                folder.make_private(home, file)
                self.installation = self._migrate(backups)
                installation.note_use(home)
        except (DBAPIError, sqlite3.Error) as error:
            self.close()
            raise connections.unopenable(address, error) from None
        except SyncBotError:
            self.close()
            raise
        self.closures = closures.Copier(self.engine, closures.file_of(backups, self.installation))

    @classmethod
    def of(cls, settings: Settings, *, afresh: bool = False) -> Self:
        url, home = folder.database_url(settings), folder.home_of(settings)
        try:
            return cls(url, home, folder.backups_of(settings), afresh=afresh)
        except OSError as error:
            raise folder.unusable(home, error) from None

    @property
    def is_failing(self) -> bool:
        """Small writes may succeed while large ones don't, so only time ends this."""
        return self.failure is not None and time.time() - self.failure.at < _FAILING_SECONDS

    @contextmanager
    def read(self) -> Iterator[Session]:
        with self._noticing_outages(), Session(self.engine, expire_on_commit=False) as session:
            yield session

    @contextmanager
    def write(self, *, in_turn: bool = True) -> Iterator[Session]:
        """Writers take turns. On PostgreSQL, one statement that is safe by itself may skip that."""
        writer = self._writer if in_turn else self._lone_writer
        with self._noticing_outages(), Session(writer, expire_on_commit=False) as session:
            yield session
            session.flush()
            has_closures = in_turn and closures.uncopied(session)
            session.commit()
        if has_closures:
            self.closures.copy_soon()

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

    @contextmanager
    def _noticing_outages(self) -> Iterator[None]:
        try:
            yield
        except StorageUnavailable as error:
            self.failure = Failure(time.time(), str(error))
            raise
        except DBAPIError as error:
            if not (message := connections.outage(error.orig or error)):
                raise
            self.failure = Failure(time.time(), message)
            raise StorageUnavailable(message) from None

    def _is_empty(self, file: Path | None) -> bool:
        # SQLite would create a missing file, and delete the log that is left of it.
        if file and not (file.exists() and file.stat().st_size):
            return True
        with self.engine.connect() as connection:
            return not schema.version_of(connection)

    def _migrate(self, backups: Path) -> str:
        """Gives the installation's id."""
        newest = schema.versions()[-1]
        with self.engine.connect() as connection:
            if schema.version_of(connection) == newest and (id_ := installation.id_of(connection)):
                return id_
        with self._writer.begin() as connection:
            schema.allow_pauses(connection)
            version = schema.version_of(connection)  # another machine may have been quicker
            if version and version != newest:
                marks = installation.marks(connection)
                try:
                    backup = snapshots.write(
                        self.engine,
                        backups / f"before-upgrade-from-{version}.db",
                        replaceable=lambda earlier: installation.marks_in(earlier) == marks,
                    )
                except SyncBotError as error:
                    raise SyncBotError(f"The data was not upgraded. {error}") from None
                log.warning("Upgrading the data to schema %s. It is saved in %s.", newest, backup)
            schema.upgrade(connection)
            return installation.establish(connection)


def refuse_newer_file(address: URL) -> None:
    """Looks without writing, which an ordinary connection does even to close."""
    if (file := connections.file_of(address)) and file.is_file():
        # What keeps it from being read is reported when it is opened in earnest.
        with suppress(DBAPIError), snapshots.opened(file) as connection:
            schema.version_of(connection)
