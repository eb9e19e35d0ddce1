"""Puts a backup in the database's place, all at once or not at all."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import URL, Connection, inspect, literal, select, table, text, update
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from rag.core.errors import SyncBotError
from rag.core.settings import Settings
from rag.jobs.queue import Lane
from rag.operations import backups, drift, reclosure
from rag.store import closures, connections, folder, installation, schema, snapshots
from rag.store.closures import Closure
from rag.store.tables import Base, FactRow, JobRow, VaultRow, now

RESTORED_AT = "restored at"
"""The fact that says from when on the jobs are a full record of what was answered."""

_FILLED_BY_MERELY_RUNNING = {"directory_changes", "facts", "firings", "incidents", "jobs"}
_UNDER_WAY = "It was under way when the restored backup was made, and may have been done since."
_IN_USE = "SyncBot is using {}. Stop the bot, its workers and any notebook, then restore."
_HAS_DATA = "{} holds data. Add --replace to set that aside and put the backup in its place."
_UNKNOWN = (
    "What was revoked, erased or removed {} is not known, and is back. Check the tokens, members "
    "and links, erase people again, and ask everyone to check their shares."
)
_OTHER_CONNECTIONS = text(
    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() "
    "AND application_name = current_setting('application_name') AND pid <> pg_backend_pid()"
)


@dataclass
class Restored:
    jobs_set_aside: int = 0
    replaced_data: Path | None = None
    old_tokens: list[str] = field(default_factory=list)
    """They name the indexes of the data that was replaced."""
    reclosed: reclosure.Outcome = field(default_factory=reclosure.Outcome)
    witnesses: list[str] = field(default_factory=list)
    """Where it learnt what has been closed since the backup."""
    doubt: str | None = None
    """What it could not learn."""


class _Witnesses:
    """Gathers the closures of the backup's own database, from wherever they have survived."""

    def __init__(self, backup: Path, backup_folder: Path, result: Restored) -> None:
        self._backup, self._folder, self._result = backup, backup_folder, result
        self.closures: list[Closure] = []
        with snapshots.opened(backup) as connection:
            self._marks = installation.marks(connection)
            self.id = installation.id_of(connection)
            self._predates_the_record = closures.stored(connection) is None
        self._is_current = False

    def hear_replaced(self, old: Connection) -> None:
        if self._hear(old):
            self._is_current = True
            self._result.witnesses.append("the replaced database")

    def hear_files(self) -> None:
        with suppress(OSError):
            for _, file in folder.backups_in(self._folder):
                with suppress(DBAPIError), snapshots.opened(file) as other:
                    self._hear(other)
        for within in {self._folder, self._backup.parent.absolute()} if self.id else ():
            with suppress(OSError):
                folder.exists(within)
                self._hear_record(closures.file_of(within, str(self.id)))
        if not self._result.witnesses:
            self._result.doubt = _UNKNOWN.format("since the backup")
        elif not self._is_current:
            self._result.doubt = _UNKNOWN.format("in the damaged lines of that record")
        elif self._predates_the_record and not self._backup.match("before-upgrade-*"):
            self._result.doubt = _UNKNOWN.format("between the backup and the upgrade after it")

    def _hear_record(self, file: Path) -> None:
        lines, written = closures.read(file), datetime.fromtimestamp(file.stat().st_mtime, UTC)
        self.closures += filter(None, lines)
        self._is_current |= all(lines)
        self._result.witnesses.append(f"{file} (last written {written:%Y-%m-%d %H:%M} UTC)")

    def _hear(self, other: Connection) -> bool:
        if (found := closures.stored(other)) is None or not self._marks & installation.marks(other):
            return False
        self.closures += found
        self.id = self.id or installation.id_of(other)
        return True


def restore(
    settings: Settings, backup: Path, *, replace: bool = False, keep_removals: bool = False
) -> Restored:
    """The backup may be of any older release, and of either kind of database."""
    home, result = folder.home_of(settings), Restored()
    address = connections.address_of(folder.database_url(settings), home)
    file = connections.file_of(address)
    if not backup.is_file():
        raise SyncBotError(f"There is no file {backup}. `syncbot backup --list` shows the backups.")
    if file and file.exists() and backup.samefile(file):
        raise SyncBotError(f"{backup} is the database itself. Name a backup.")
    snapshots.check(backup)
    beside = file.parent if file else home
    keep_in = backups.new_name(folder.backups_of(settings), "before-restore") if replace else None
    try:
        folder.make_private(home, None)
        # The lock keeps processes on this machine from opening the data meanwhile.
        with folder.locked(home / "migration.lock"), snapshots.draft_in(beside) as draft:
            result.jobs_set_aside = _prepare(backup, draft)
            witnesses = _Witnesses(backup, folder.backups_of(settings), result)
            replacement = _Replacement(draft, keep_in, keep_removals, witnesses, result)
            replacement.into_file(file) if file else replacement.into_server(address)
    except (OSError, sqlite3.Error, DBAPIError) as error:
        raise SyncBotError(
            f"Nothing was restored: {connections.reason(error)}. Check the free space and the "
            "permissions, and try again."
        ) from None
    return result


def _prepare(backup: Path, draft: Path) -> int:
    """Makes the draft what the database shall be. Gives the number of jobs set aside."""
    source = connections.connect_to_copy(backup)
    try:
        snapshots.copy_file(source, draft)
    finally:
        source.dispose()
    with snapshots.opened(draft, writable=True) as connection, Session(connection) as session:
        schema.upgrade(connection)
        for vault in session.scalars(select(VaultRow)).all():
            drift.disown_indexes(session, vault)
        session.merge(FactRow(name=RESTORED_AT, value=str(now().timestamp())))
        session.flush()
        # These speak to people, who would get a second reply. The others only bring up to date.
        speaking = JobRow.lane.in_([Lane.QUICK.value, Lane.ANSWER.value, Lane.READ.value])
        under_way = update(JobRow).where(JobRow.state == "open", speaking)
        return connection.execute(
            under_way.values(state="failed", holder=None, error=_UNDER_WAY)
        ).rowcount


@dataclass
class _Replacement:
    draft: Path
    keep_in: Path | None
    keep_removals: bool
    witnesses: _Witnesses
    result: Restored

    def into_file(self, file: Path) -> None:
        has_data = file.exists()
        if has_data:
            with suppress(DBAPIError), snapshots.opened(file) as old:  # a damaged one is data
                has_data = _has_data(old)
                self._inherit(old)
            if has_data and not self.keep_in:
                raise SyncBotError(_HAS_DATA.format(file))
            _fold_in_log(file)
        self._close_again()
        if has_data and self.keep_in:
            folder.exists(self.keep_in.parent)
            self.keep_in.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            kept = self.result.replaced_data = folder.unused_name(self.keep_in)
            for ending in ("", "-wal"):
                _keep(Path(f"{file}{ending}"), Path(f"{kept}{ending}"))
        for ending in ("-wal", "-shm", "-journal"):  # SQLite would apply them to the new file
            Path(f"{file}{ending}").unlink(missing_ok=True)
        snapshots.put_in_place(self.draft, file)

    def into_server(self, address: URL) -> None:
        with _sole_writer(address) as server:
            schema.version_of(server)
            if _has_data(server):
                if not self.keep_in:
                    raise SyncBotError(_HAS_DATA.format(f"The database {address.database}"))
                reader = server.engine.execution_options(writes=False)
                self.result.replaced_data = snapshots.write(reader, self.keep_in)
                self._inherit(server)
            self._close_again()
            for name in [*_our_tables(server), "alembic_version"]:
                server.exec_driver_sql(f'DROP TABLE IF EXISTS "{name}" CASCADE')
            schema.upgrade(server)
            with snapshots.opened(self.draft) as source:
                snapshots.copy_rows(source, server)
            server.exec_driver_sql("ANALYZE")

    def _close_again(self) -> None:
        self.witnesses.hear_files()
        known, keep = self.witnesses.closures, self.keep_removals
        with snapshots.opened(self.draft, writable=True) as new, Session(new) as session:
            installation.establish(new, self.witnesses.id)
            self.result.reclosed = reclosure.apply(session, known, keep_removals=keep)

    def _inherit(self, old: Connection) -> None:
        """People and programs may still hold ids that were given out after the backup."""
        if VaultRow.__tablename__ in _our_tables(old):
            self.witnesses.hear_replaced(old)
            self.result.old_tokens = list(old.scalars(select(VaultRow.token)))
            with snapshots.opened(self.draft, writable=True) as new:
                snapshots.skip_used_ids(old, new)


def _fold_in_log(file: Path) -> None:
    """SQLite allows this only to a file's sole user, so it also shows that there is no other."""
    try:
        with closing(sqlite3.connect(file, timeout=1)) as connection:
            connection.execute("PRAGMA journal_mode=DELETE")
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
            raise SyncBotError(_IN_USE.format(file)) from None


def _keep(file: Path, copy: Path) -> None:
    if file.exists():
        try:
            os.link(file, copy)
        except OSError:  # another disk
            shutil.copy(file, copy)
        copy.chmod(0o600)
        copy.touch()  # rotation goes by this time


@contextmanager
def _sole_writer(address: URL) -> Iterator[Connection]:
    database = connections.connect(address)
    try:
        with database.execution_options(writes=True).begin() as connection:
            schema.allow_pauses(connection)
            if connection.scalar(_OTHER_CONNECTIONS):
                raise SyncBotError(_IN_USE.format(f"the database {address.database}"))
            yield connection
    finally:
        database.dispose()


def _our_tables(connection: Connection) -> list[str]:
    return [name for name in inspect(connection).get_table_names() if name in Base.metadata.tables]


def _has_data(connection: Connection) -> bool:
    names = set(_our_tables(connection)) - _FILLED_BY_MERELY_RUNNING
    return any(connection.scalar(select(literal(1)).select_from(table(n)).limit(1)) for n in names)
