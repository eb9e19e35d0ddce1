"""What is wrong that only the operator can mend, as one incident however many processes see it."""

import socket
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from rag.core import health
from rag.core.errors import StorageUnavailable
from rag.engine import Engine
from rag.jobs import queue
from rag.operations import backups
from rag.store import folder
from rag.store.tables import now
from rag.store.tables.activity import IncidentRow

LOW_DISK_BYTES = 2**30
# A job that fails anew within this time belongs to the same incident.
_FAILURES_STAY_NEWS = timedelta(days=1)


class Kind(StrEnum):
    STORAGE = "storage"
    DISK = "disk"
    BACKUP = "backup"
    STUCK = "stuck"
    SET_ASIDE = "set aside"
    SERVICE = "service"


class Trouble(NamedTuple):
    kind: Kind
    subject: str
    """Tells it from others of its kind."""
    detail: str

    @property
    def key(self) -> str:
        return f"{self.kind}: {self.subject}"


def current_troubles(engine: Engine) -> list[Trouble]:
    """It works without the database too."""
    found = list(_low_disks(engine))
    found += [Trouble(Kind.SERVICE, *outage) for outage in health.current().items()]
    with suppress(StorageUnavailable):
        found += _recorded(engine)
    return found + storage_troubles(engine)


def storage_troubles(engine: Engine) -> list[Trouble]:
    failure = engine.db.failure
    return [Trouble(Kind.STORAGE, "", failure.message)] if failure and engine.db.is_failing else []


def _low_disks(engine: Engine) -> Iterator[Trouble]:
    by_device: dict[int, tuple[Path, int]] = {}
    for path in (engine.home, folder.backups_of(engine.settings)):
        with suppress(OSError):  # the backup folder may not be there yet
            free = folder.free_bytes(path)
            by_device.setdefault(path.stat().st_dev, (path, free))
    for path, free in by_device.values():
        if free < LOW_DISK_BYTES:
            where = f"{path} on {socket.gethostname()}"
            yield Trouble(Kind.DISK, where, f"{where} has only {free // 2**20} MB free. Make room.")


def _recorded(engine: Engine) -> Iterator[Trouble]:
    if failure := backups.failure(engine):
        yield Trouble(Kind.BACKUP, "", failure)
    with engine.db.read() as session:
        overdue, set_aside = queue.overdue(session), queue.failed(session)
    if overdue:
        first = overdue[0]
        since = f"{first.created_at:%Y-%m-%d %H:%M} UTC"
        yield Trouble(Kind.STUCK, "", f"Job {first.id} ({first.kind}) has been open since {since}.")
    latest = {job.kind: job for job in set_aside if job.run_at > now() - _FAILURES_STAY_NEWS}
    for kind, job in latest.items():
        yield Trouble(Kind.SET_ASIDE, kind, f"Job {job.id} ({kind}): {job.error}")


QUIET = timedelta(minutes=30)
"""An incident is over when no process has seen its trouble for this long."""
TIME_TO_TELL = timedelta(minutes=1)
_STILL_SEEN = timedelta(minutes=2)


def record(session: Session, troubles: Iterable[Trouble]) -> list[tuple[Trouble, datetime]]:
    """Gives those that this process is to tell of, each with its beginning.

    If it doesn't call `mark_told` in time, any process is given them again.
    """
    to_tell = []
    for trouble in troubles:
        if not (row := session.get(IncidentRow, trouble.key)):
            row = IncidentRow(key=trouble.key, kind=trouble.kind.value, detail=trouble.detail)
            session.add(row)
            session.flush()
        row.detail, row.seen_at = trouble.detail, now()
        if not row.told and row.tell_at <= now():
            row.tell_at = now() + TIME_TO_TELL
            to_tell.append((trouble, row.opened_at))
    session.execute(delete(IncidentRow).where(IncidentRow.seen_at < now() - QUIET))
    return to_tell


def mark_told(session: Session, trouble: Trouble) -> None:
    session.execute(update(IncidentRow).filter_by(key=trouble.key).values(told=True))


def ongoing(session: Session) -> list[IncidentRow]:
    """What a running process saw just now."""
    query = select(IncidentRow).where(IncidentRow.seen_at > now() - _STILL_SEEN)
    return list(session.scalars(query.order_by(IncidentRow.opened_at)))
