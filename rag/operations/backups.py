"""Backups by hand and by night. Each is one SQLite file, whatever the database is."""

from contextlib import suppress
from datetime import date, datetime, timedelta
from pathlib import Path

from sqlalchemy import delete
from sqlalchemy.exc import DBAPIError

from rag.core.errors import SyncBotError
from rag.core.settings import Settings
from rag.engine import Engine
from rag.store import closures, connections, folder, installation, schema, snapshots
from rag.store.database import refuse_newer_file
from rag.store.tables import FactRow, now

HOUR_UTC = 4
"""After the purge, so that a backup holds nothing that was removed the day before."""

_LAST_NIGHT, _FAILURE = "last nightly backup", "failure of the nightly backup"


def new_name(within: Path, kind: str) -> Path:
    return within / f"{kind}-{now():%Y-%m-%d-%H%M%S}.db"


def back_up(settings: Settings, target: Path | None = None, *, is_folder: bool = False) -> Path:
    """It upgrades nothing, so a new release can back up the data of an old one that is running."""
    try:
        folder.exists(target.parent if target else folder.backups_of(settings))
    except OSError as error:
        raise snapshots.unwritable(target or folder.backups_of(settings), error) from None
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
            id_ = installation.id_of(connection) or ""
        target = snapshots.write(database, target)
        # An empty record tells a restore that nothing was closed. A missing one tells it nothing.
        with suppress(OSError, DBAPIError):  # an older release's data has no closures
            closures.copy_to(closures.file_of(folder.backups_of(settings), id_), database)
    except DBAPIError as error:
        raise connections.unopenable(address, error) from None
    finally:
        database.dispose()
    return target


def listing(settings: Settings) -> list[tuple[datetime, Path]]:
    """The backups in the backup folder, newest first."""
    try:
        return folder.backups_in(folder.backups_of(settings))
    except OSError as error:
        raise folder.unreachable(folder.backups_of(settings), error) from None


def own(engine: Engine) -> list[tuple[datetime, Path]]:
    """Those of them that can be read, and are of this database."""
    with engine.db.read() as session:
        marks = installation.marks(session.connection())
    found = listing(engine.settings)
    return [(at, path) for at, path in found if marks & (installation.marks_in(path) or set())]


def night_due(engine: Engine) -> date | None:
    """The night whose backup is still to be made. One that the bot slept through is made late."""
    night = (now() - timedelta(hours=HOUR_UTC)).date()
    is_due = engine.settings.syncbot_backups_kept and _fact(engine, _LAST_NIGHT) != str(night)
    return night if is_due else None


def back_up_nightly(engine: Engine, night: date) -> Path:
    """Older backups go only after this one is whole. A failure is recorded, and raised."""
    target = folder.backups_of(engine.settings) / f"nightly-{night}.db"
    try:
        target = snapshots.write(engine.db.engine, target)
        engine.db.closures.copy()
        _rotate(engine)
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


def _rotate(engine: Engine) -> None:
    """Safety copies hold erased text too, so they go once every nightly backup is newer."""
    kept, written = engine.settings.syncbot_backups_kept, {path: at for at, path in own(engine)}
    night_of = {p: p.name[: len("nightly-2030-01-31")] for p in written if p.match(folder.NIGHTLY)}
    nights = sorted(set(night_of.values()), reverse=True)
    if not 0 < kept <= len(nights):
        return
    old = [path for path, night in night_of.items() if night in nights[kept:]]
    oldest = min(written[path] for path in night_of if path not in old)
    copies = (path for path in written if any(map(path.match, folder.SAFETY_COPIES)))
    try:
        for path in [*old, *(path for path in copies if written[path] < oldest)]:
            for ending in ("", "-wal", "-shm"):
                Path(f"{path}{ending}").unlink(missing_ok=True)
    except OSError as error:
        raise SyncBotError(
            f"Old backups in {path.parent} can't be deleted: {error.strerror}. Check its "
            "permissions."
        ) from None


def _fact(engine: Engine, name: str) -> str | None:
    with engine.db.read() as session:
        fact = session.get(FactRow, name)
    return fact.value if fact else None
