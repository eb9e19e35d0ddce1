"""Puts a backup in the database's place, all at once or not at all."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL, Connection, inspect, literal, select, table, text, update
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from rag.core.errors import SyncBotError
from rag.core.settings import Settings
from rag.jobs.queue import Lane
from rag.operations import backups, drift
from rag.store import connections, folder, schema, snapshots
from rag.store.tables import Base, FactRow, JobRow, VaultRow, now

RESTORED_AT = "restored at"
"""The fact that says from when on the jobs are a full record of what was answered."""

_FILLED_BY_MERELY_RUNNING = {"directory_changes", "facts", "firings", "incidents", "jobs"}
_UNDER_WAY = "It was under way when the restored backup was made, and may have been done since."
_IN_USE = "SyncBot is using {}. Stop the bot, its workers and any notebook, then restore."
_HAS_DATA = "{} holds data. Add --replace to set that aside and put the backup in its place."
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


def restore(settings: Settings, backup: Path, *, replace: bool = False) -> Restored:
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
        with FileLock(home / "migration.lock"), snapshots.draft_in(beside) as draft:
            result.jobs_set_aside = _prepare(backup, draft)
            if file:
                _into_file(draft, file, keep_in, result)
            else:
                _into_server(draft, address, keep_in, result)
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


def _into_file(draft: Path, file: Path, keep_in: Path | None, result: Restored) -> None:
    has_data = file.exists()
    if has_data:
        with suppress(DBAPIError), snapshots.opened(file) as old:  # a damaged one counts as data
            has_data = _has_data(old)
            _inherit(old, draft, result)
        if has_data and not keep_in:
            raise SyncBotError(_HAS_DATA.format(file))
        _fold_in_log(file)
    if has_data and keep_in:
        keep_in.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        for ending in ("", "-wal"):
            _keep(Path(f"{file}{ending}"), Path(f"{keep_in}{ending}"))
        result.replaced_data = keep_in
    for ending in ("-wal", "-shm", "-journal"):  # SQLite would apply them to the new file
        Path(f"{file}{ending}").unlink(missing_ok=True)
    snapshots.put_in_place(draft, file)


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


def _into_server(draft: Path, address: URL, keep_in: Path | None, result: Restored) -> None:
    with _sole_writer(address) as server:
        schema.version_of(server)
        if _has_data(server):
            if not keep_in:
                raise SyncBotError(_HAS_DATA.format(f"The database {address.database}"))
            snapshots.write(server.engine.execution_options(writes=False), keep_in)
            result.replaced_data = keep_in
            _inherit(server, draft, result)
        for name in [*_our_tables(server), "alembic_version"]:
            server.exec_driver_sql(f'DROP TABLE IF EXISTS "{name}" CASCADE')
        schema.upgrade(server)
        with snapshots.opened(draft) as source:
            snapshots.copy_rows(source, server)
        server.exec_driver_sql("ANALYZE")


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


def _inherit(old: Connection, draft: Path, result: Restored) -> None:
    """People and programs may still hold ids that were given out after the backup."""
    if VaultRow.__tablename__ in _our_tables(old):
        result.old_tokens = list(old.scalars(select(VaultRow.token)))
        with snapshots.opened(draft, writable=True) as new:
            snapshots.skip_used_ids(old, new)
