"""What has been revoked, erased or removed, as ids, so that a restore can do it again.

Triggers in the database write each closure, whatever code causes it. It is then copied to a file
beside the backups, which outlives the database.
"""

import logging
import os
import threading
import time
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError
from sqlalchemy import Connection, Engine, func, select, update
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from rag.core import health
from rag.core.errors import SyncBotError
from rag.store import connections, folder
from rag.store.tables.vaults import ClosureRow

log = logging.getLogger(__name__)

_SUBJECT = "record of closures"
_WAIT_SECONDS = 2.0
_REST_SECONDS = 60.0
_UNCOPIED = ClosureRow.is_copied.is_(False)


class Closure(BaseModel):
    model_config = ConfigDict(frozen=True, from_attributes=True)

    at: datetime
    kind: str
    subject: str
    born: datetime | None
    state: str


def stored(connection: Connection) -> list[Closure] | None:
    """Oldest first. None for a release that kept none."""
    if not connection.dialect.has_table(connection, ClosureRow.__tablename__):
        return None
    rows = connection.execute(select(ClosureRow).order_by(ClosureRow.id))
    return [Closure.model_validate(row) for row in rows]


def uncopied(session: Session) -> int:
    return session.scalar(select(func.count()).where(_UNCOPIED)) or 0


def file_of(backups: Path, installation: str) -> Path:
    return backups / f"closures-{installation}.jsonl"


def read(file: Path) -> list[Closure | None]:
    """None for a line that is damaged."""
    return [_parsed(line) for line in file.read_bytes().splitlines() if line]


def _parsed(line: bytes) -> Closure | None:
    try:
        return Closure.model_validate_json(line)
    except ValidationError:
        return None


def copy_to(file: Path, database: Engine) -> int:
    """Adds those that are new, or all to a new file. Gives the last id, or 0."""
    is_new = not (folder.exists(file.parent) and file.exists())
    query = select(ClosureRow).order_by(ClosureRow.id)
    with database.connect() as connection:
        rows = connection.execute(query if is_new else query.where(_UNCOPIED)).all()
    # Each begins its own line, so one that a crash cuts short spoils no other.
    lines = (f"\n{Closure.model_validate(row).model_dump_json()}" for row in rows)
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    file.touch(mode=0o600)
    with file.open("ab") as opened:
        opened.write("".join(lines).encode())
        opened.flush()
        os.fsync(opened.fileno())
    return rows[-1].id if rows else 0


class Copier:
    """Works in a thread, so that a backup folder that hangs holds up no revocation."""

    def __init__(self, database: Engine, file: Path) -> None:
        self._database, self._file = database, file
        self._turn = threading.Lock()
        self._resting_until = 0.0

    def copy_soon(self) -> None:
        if time.monotonic() < self._resting_until:
            return
        thread = threading.Thread(target=self.copy, name="closures", daemon=True)
        thread.start()
        thread.join(_WAIT_SECONDS)
        if thread.is_alive():
            self._resting_until = time.monotonic() + _REST_SECONDS

    def copy(self) -> None:
        if not self._turn.acquire(timeout=_REST_SECONDS):
            return
        try:
            self._copy()
        except (OSError, DBAPIError, SyncBotError) as error:
            self._resting_until = time.monotonic() + _REST_SECONDS
            message = (
                f"Revocations can't be recorded in {self._file}: {connections.reason(error)}. They "
                "hold, but would not outlive the database. Check SYNCBOT_BACKUP_FOLDER."
            )
            log.warning("%s", message)
            health.failed(_SUBJECT, message)
        else:
            self._resting_until = 0.0
            health.worked(_SUBJECT)
        finally:
            self._turn.release()

    def _copy(self) -> None:
        if last := copy_to(self._file, self._database):
            # Writers take turns, so no smaller id can still be on its way.
            copied = update(ClosureRow).where(_UNCOPIED, ClosureRow.id <= last)
            with self._database.execution_options(writes=True).begin() as connection:
                connection.execute(copied.values(is_copied=True))
