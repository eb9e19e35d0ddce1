"""What `syncbot doctor` looks at in the stored data."""

import shutil
from collections.abc import Iterator
from datetime import timedelta
from enum import Enum

from sqlalchemy.exc import DBAPIError

from rag.core.errors import SyncBotError
from rag.engine import Engine
from rag.jobs import queue
from rag.operations import backups, drift, incidents
from rag.operations.incidents import LOW_DISK_BYTES, Kind
from rag.store import closures, connections, folder, snapshots, vaults
from rag.store.tables import now

_OLD_BACKUP = timedelta(days=2)


class Health(Enum):
    OK = "ok"
    NOTE = "note"
    PROBLEM = "problem"


Lines = Iterator[tuple[Health, str]]


def data_folder(engine: Engine) -> Lines:
    free = shutil.disk_usage(engine.home).free
    try:
        probe = engine.home / "doctor.tmp"
        probe.write_text("")
        probe.unlink()
    except OSError as error:
        raise SyncBotError(f"{engine.home}: {error.strerror}. Check its permissions.") from None
    if free < LOW_DISK_BYTES:
        yield Health.PROBLEM, f"{engine.home} has only {free // 2**20} MB free. Make room."
    else:
        yield Health.OK, f"{engine.home}, with {free // 2**30} GB free."
    if engine.home.stat().st_mode & 0o077:
        remedy = "Set SYNCBOT_HOME to a folder of its own that belongs to this user."
        yield Health.PROBLEM, f"Other users may be able to read it. {remedy}"
    with engine.db.read() as session:
        if vaults.unpurged_marks(session):
            remedy = "The running bot erases them tonight, or run `syncbot purge`."
            yield Health.NOTE, f"It holds traces of removed or replaced documents. {remedy}"


def database(engine: Engine) -> Lines:
    if engine.db.engine.dialect.name != "sqlite":
        yield Health.OK, "PostgreSQL answers."
        return
    try:
        with engine.db.engine.connect() as connection:
            damage = snapshots.damage(connection)
    except DBAPIError as error:
        damage = connections.reason(error)
    if damage:
        remedy = "Stop the bot, and run `syncbot restore FILE --replace`."
        yield Health.PROBLEM, f"It is damaged: {damage}. {remedy}"
    else:
        yield Health.OK, "SQLite finds its file whole."


def indexes(engine: Engine) -> Lines:
    """Mends as it goes: an index holds nothing that SQL doesn't."""
    found = list(drift.compare_and_mend(engine))
    for each in found:
        if each.differences:
            what = "; ".join(each.differences)
            yield Health.NOTE, f"Drift in {each.vault.name} ({what}). It has been reindexed."
        elif not each.keywords_compared:
            yield (
                Health.NOTE,
                f"{each.vault.name} kept changing, so it was not compared. Try again.",
            )
    compared = [each for each in found if each.keywords_compared]
    if all(each.vectors_compared for each in compared):
        what = "The keyword and vector indexes"
    else:
        what = "The keyword indexes"
        why = (
            "its server did not answer"
            if engine.settings.syncbot_chroma_url
            else "another process has it open. A running bot compares and mends it every night"
        )
        yield Health.NOTE, f"Chroma was not compared, as {why}."
    if not any(each.differences for each in found):
        yield Health.OK, f"No drift. {what} agree with the database."


def jobs(engine: Engine) -> Lines:
    with engine.db.read() as session:
        set_aside, overdue = queue.failed(session), queue.overdue(session)
    if set_aside:
        yield Health.NOTE, f"{len(set_aside):,} set aside. `syncbot jobs` shows and retries them."
    if overdue:
        yield Health.NOTE, f"{len(overdue):,} overdue. Is the bot running? See `syncbot jobs`."
    if not (set_aside or overdue):
        yield Health.OK, "None is set aside or overdue."


def backup(engine: Engine) -> Lines:
    settings = engine.settings
    if failure := backups.failure(engine):
        yield Health.PROBLEM, f"The last nightly one failed. {failure}"
    if not settings.syncbot_backups_kept:
        yield Health.NOTE, "Nightly ones are off, as SYNCBOT_BACKUPS_KEPT is 0."
    engine.db.closures.copy()
    with engine.db.read() as session:
        if count := closures.uncopied(session):
            what = f"{count:,} revocations and removals are not in the backup folder"
            yield Health.PROBLEM, f"{what}, so they would be lost with the database. Check it."
    found = backups.own(engine)
    if others := len(backups.listing(settings)) - len(found):
        remedy = "They are never rotated out: delete them when you no longer need them."
        yield Health.NOTE, f"{others:,} are damaged or of another database. {remedy}"
    if not found:
        yield Health.NOTE, f"None in {folder.backups_of(settings)} yet. `syncbot backup` makes one."
        return
    written, path = found[0]
    health = Health.NOTE if now() - written > _OLD_BACKUP else Health.OK
    yield health, f"The latest is {path}, of {written:%Y-%m-%d %H:%M} UTC."
    if not settings.syncbot_database_url and path.stat().st_dev == engine.home.stat().st_dev:
        remedy = "Set SYNCBOT_BACKUP_FOLDER to another, or copy them away."
        yield Health.NOTE, f"They are on the same disk as the data. {remedy}"


def running_bot(engine: Engine) -> Lines:
    """What only another process can see. The other checks find the rest for themselves."""
    with engine.db.read() as session:
        for incident in incidents.ongoing(session):
            if incident.kind in (Kind.SERVICE, Kind.STORAGE, Kind.DISK):
                since = f"{incident.opened_at:%Y-%m-%d %H:%M} UTC"
                yield Health.PROBLEM, f"Since {since}: {incident.detail}"
