"""Backups by hand and by night. Each is one SQLite file, whatever the database is."""

import time
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from sqlalchemy import delete
from sqlalchemy.exc import DBAPIError

from rag.core.errors import SyncBotError
from rag.core.settings import Settings
from rag.engine import Engine
from rag.store import connections, folder, schema, snapshots
from rag.store.database import refuse_newer_file
from rag.store.tables import FactRow, now

HOUR_UTC = 4
"""After the purge, so that a backup holds nothing that was removed the day before."""

_NIGHTLY = "nightly-????-??-??.db"
_SAFETY_COPIES = ("before-upgrade-from-*.db", "before-restore-*.db*")
_BY_HAND = "manual-*.db"
_LAST_NIGHT, _FAILURE = "last nightly backup", "failure of the nightly backup"


def new_name(within: Path, kind: str) -> Path:
    while (path := within / f"{kind}-{now():%Y-%m-%d-%H%M%S}.db").exists():
        time.sleep(0.1)
    return path


def back_up(settings: Settings, target: Path | None = None, *, is_folder: bool = False) -> Path:
    """It upgrades nothing, so a new release can back up the data of an old one that is running."""
    if target is None or is_folder or target.is_dir():
        target = new_name(target or folder.backups_of(settings), "manual")
    elif target.exists():
        raise SyncBotError(f"{target} exists already. Choose another name.")
    address = connections.address_of(folder.database_url(settings), folder.home_of(settings))
    nothing = SyncBotError(
        f"There is no data in {address.database}. Check SYNCBOT_HOME and SYNCBOT_DATABASE_URL."
    )
    if (file := connections.file_of(address)) and not file.is_file():
        raise nothing
    refuse_newer_file(address)
    database = connections.connect(address)
    try:
        with database.connect() as connection:
            if not schema.version_of(connection):
                raise nothing
        snapshots.write(database, target)
    except DBAPIError as error:
        raise connections.unopenable(address, error) from None
    finally:
        database.dispose()
    return target


def listing(settings: Settings) -> list[tuple[datetime, Path]]:
    """The backups in the backup folder, newest first."""
    patterns = (_NIGHTLY, _BY_HAND, *_SAFETY_COPIES)
    found = (path for each in patterns for path in folder.backups_of(settings).glob(each))
    return sorted(((_written(path), path) for path in found if path.suffix == ".db"), reverse=True)


def night_due(engine: Engine) -> date | None:
    """The night whose backup is still to be made. One that the bot slept through is made late."""
    night = (now() - timedelta(hours=HOUR_UTC)).date()
    is_due = engine.settings.syncbot_backups_kept and _fact(engine, _LAST_NIGHT) != str(night)
    return night if is_due else None


def back_up_nightly(engine: Engine, night: date) -> Path:
    """Older backups go only after this one is whole. A failure is recorded, and raised."""
    target = folder.backups_of(engine.settings) / f"nightly-{night}.db"
    try:
        snapshots.write(engine.db.engine, target)
        _rotate(target.parent, engine.settings.syncbot_backups_kept)
    except SyncBotError as error:
        with engine.db.write() as session:
            session.merge(FactRow(name=_FAILURE, value=str(error)))
        raise
    with engine.db.write() as session:
        session.merge(FactRow(name=_LAST_NIGHT, value=str(night)))
        session.execute(delete(FactRow).filter_by(name=_FAILURE))
    return target


def failure(engine: Engine) -> str | None:
    """Why the last nightly backup failed, if it did."""
    return _fact(engine, _FAILURE) if engine.settings.syncbot_backups_kept else None


def _rotate(backups: Path, kept: int) -> None:
    """Safety copies hold erased text too, so they go once every nightly backup is newer."""
    nightly = sorted(backups.glob(_NIGHTLY), reverse=True)
    if not 0 < kept <= len(nightly):
        return
    copies = (path for pattern in _SAFETY_COPIES for path in backups.glob(pattern))
    try:
        oldest = _written(nightly[kept - 1])
        for path in [*nightly[kept:], *(path for path in copies if _written(path) < oldest)]:
            path.unlink(missing_ok=True)
    except OSError as error:
        raise SyncBotError(
            f"Old backups in {backups} can't be deleted: {error.strerror}. Check its permissions."
        ) from None


def _written(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC)


def _fact(engine: Engine, name: str) -> str | None:
    with engine.db.read() as session:
        fact = session.get(FactRow, name)
    return fact.value if fact else None
