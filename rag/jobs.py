"""A queue in SQL. Work is recorded before it is promised, and outlives a crash."""

import threading
import time
from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from typing import Any

from sqlalchemy import select, update

from rag.store.database import Database
from rag.store.tables import JobRow, now

LEASE = timedelta(seconds=10)
DRAFT_NOTE = "payloads"
"""The note for a reply that is ready to post. It quotes documents, so a purge drops it."""
_LONGEST_WAY_SECONDS = 10.0


class Lane(StrEnum):
    """Each lane has its own workers, so slow work never stands in the way of quick work."""

    QUICK = "quick"
    ANSWER = "answer"
    READ = "read"
    MESSAGES = "messages"
    BULK = "bulk"


def give_way(db: Database) -> None:
    """Pauses an import, in any process, while the bot answers a question or reads an upload."""
    running = select(JobRow.id).where(
        JobRow.state == "open",
        JobRow.lane.in_([Lane.ANSWER.value, Lane.READ.value]),
        JobRow.error.is_(None),
    )
    deadline = time.monotonic() + _LONGEST_WAY_SECONDS
    while time.monotonic() < deadline:
        with db.read() as session:
            if not session.scalar(running.where(JobRow.run_at > now()).limit(1)):
                return
        time.sleep(0.1)


@dataclass
class Job:
    id: int
    key: str
    kind: str
    payload: dict[str, Any]
    notes: dict[str, Any]
    attempts: int


class JobQueue:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.arrived = {lane: threading.Semaphore(0) for lane in Lane}

    def add(self, key: str, kind: str, lane: Lane, payload: dict[str, Any]) -> bool:
        """False if a job with this key was added before, whether it is finished or not."""
        with self._db.write() as session:
            if session.scalar(select(JobRow.id).where(JobRow.key == key)):
                return False
            session.add(JobRow(key=key, kind=kind, lane=lane.value, payload=payload))
        self.arrived[lane].release()
        return True

    def claim(self, lane: Lane, kinds: Collection[str], running: Collection[int]) -> Job | None:
        """Leases the oldest job that is due. One whose worker died falls due again by itself."""
        due = (
            select(JobRow)
            .where(JobRow.state == "open", JobRow.lane == lane.value, JobRow.run_at <= now())
            .where(JobRow.kind.in_(kinds), JobRow.id.not_in(running))
            .order_by(JobRow.id)
            .limit(1)
        )
        with self._db.read() as session:  # an idle worker takes no write lock
            if not session.scalar(due):
                return None
        with self._db.write() as session:
            if not (row := session.scalar(due.with_for_update(skip_locked=True))):
                return None
            row.attempts += 1
            row.run_at = now() + LEASE
        return Job(row.id, row.key, row.kind, row.payload, row.notes, row.attempts)

    def renew(self, job_ids: Collection[int]) -> None:
        self._update(job_ids, run_at=now() + LEASE)

    def note(self, job: Job, **notes: Any) -> None:
        """Records progress for the next attempt."""
        job.notes = job.notes | notes
        self._update([job.id], notes=job.notes)

    def finish(self, job: Job) -> None:
        # The key stays, to recognise a redelivery. People's words need not.
        self._update([job.id], state="done", payload={}, notes={}, error=None)

    def retry(self, job: Job, seconds: float, error: str) -> None:
        run_at = now() + timedelta(seconds=seconds)
        self._update([job.id], run_at=run_at, attempts=job.attempts, error=error)

    def set_aside(self, job: Job, error: str) -> None:
        self._update([job.id], state="failed", error=error)

    def _update(self, job_ids: Collection[int], **values: Any) -> None:
        with self._db.write() as session:
            session.execute(update(JobRow).where(JobRow.id.in_(job_ids)).values(**values))
