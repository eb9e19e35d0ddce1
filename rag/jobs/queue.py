"""A queue in SQL. Work is recorded before it is promised, and outlives a crash.

Any number of processes may take jobs from it. Each holds its job by a lease that it keeps renewing.
"""

import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, fields
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

from cachetools import TTLCache
from sqlalchemy import JSON, Select, and_, bindparam, func, or_, select, text, update
from sqlalchemy.orm import Session

from rag.core.errors import NotFoundError, SyncBotError
from rag.core.progress import RUSH
from rag.store.database import Database
from rag.store.tables import JobRow, now
from rag.store.tables.base import UtcDateTime

# As text, because SQLAlchemy compiles a statement with ON CONFLICT anew each time.
_INSERT = (
    "INSERT INTO jobs (key, kind, lane, payload, state, notes, attempts, created_at, run_at) "
    "VALUES (:key, :kind, :lane, :payload, 'open', '{{}}', 0, :now, {clock}) "
    "ON CONFLICT (key) DO NOTHING RETURNING id"
)
_CLOCKS = {"sqlite": ":now", "postgresql": "timezone('UTC', statement_timestamp())"}


@dataclass(eq=False)
class _Arrival:
    row: dict[str, Any]
    is_new: bool | None = None
    """None until it has been stored."""


class Intake:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._insert = text(_INSERT.format(clock=_CLOCKS[db.engine.dialect.name])).bindparams(
            bindparam("payload", type_=JSON), bindparam("now", type_=UtcDateTime)
        )
        self._waiting: deque[_Arrival] = deque()
        self._storing = threading.Lock()
        self._just_stored: TTLCache[str, None] = TTLCache(10_000, 600)  # most things come twice

    def store(self, **row: Any) -> bool:
        """Returns once it is on disk. False if its key was there before."""
        mine = _Arrival(row)
        self._waiting.append(mine)
        with self._storing:
            if mine.is_new is None:
                # All who have waited meanwhile share one transaction, and so one flush. If it
                # fails, each of them comes here in turn, no longer among those waiting.
                waiting = [self._waiting.popleft() for _ in range(len(self._waiting))]
                self._store_all(list(dict.fromkeys([*waiting, mine])))
        return bool(mine.is_new)

    def _store_all(self, arrivals: list[_Arrival]) -> None:
        unknown = [each for each in arrivals if each.row["key"] not in self._just_stored]
        new = set()
        if unknown:
            with self._db.write(in_turn=False) as session:
                # In the order of their keys, or two processes could each wait for the other.
                for each in sorted(unknown, key=lambda each: each.row["key"]):
                    if session.scalar(self._insert, each.row | {"now": now()}):
                        new.add(each)
        for each in arrivals:
            each.is_new = each in new
            self._just_stored[each.row["key"]] = None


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


class RetryLater(Exception):
    """Raised by a job that was told to wait. It doesn't count as an attempt."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class LeaseLost(RetryLater):
    """This process stalled, and another has taken the job over. It must do no more of it."""

    def __init__(self) -> None:
        super().__init__(0)


def give_way(db: Database) -> None:
    """Pauses an import, in any process, while the bot answers a question or reads an upload."""
    running = select(JobRow.id).where(
        JobRow.state == "open",
        JobRow.lane.in_([Lane.ANSWER.value, Lane.READ.value]),
        JobRow.holder.is_not(None),
    )
    deadline = time.monotonic() + _LONGEST_WAY_SECONDS
    while time.monotonic() < deadline:
        with db.read() as session:
            if not session.scalar(running.where(JobRow.run_at > _clock(db)).limit(1)):
                return
        time.sleep(0.1)


def _clock(db: Database, ahead: timedelta = timedelta()) -> Any:
    """The database server's time if there is one, as the machines' own clocks may disagree."""
    if db.engine.dialect.name == "sqlite":
        return now() + ahead
    return func.timezone("UTC", func.statement_timestamp()) + ahead


@dataclass
class Job:
    id: int
    key: str
    kind: str
    payload: dict[str, Any]
    notes: dict[str, Any]
    attempts: int
    lane: str = Lane.QUICK
    holder: str = ""
    created_at: datetime = field(default_factory=now)


class JobQueue:
    def __init__(self, db: Database) -> None:
        self._db, self._intake = db, Intake(db)
        self.arrived = {lane: threading.Semaphore(0) for lane in Lane}

    def add(self, key: str, kind: str, lane: Lane, payload: dict[str, Any]) -> bool:
        """False if a job with this key was added before, whether it is finished or not."""
        if lane is Lane.QUICK:
            RUSH.note_arrival()
        if added := self._intake.store(key=key, kind=kind, lane=lane.value, payload=payload):
            self.arrived[lane].release()
        return added

    def claim(self, lane: Lane, kinds: Collection[str], running: Collection[int]) -> Job | None:
        """Leases the oldest job that is due. One whose worker died falls due again by itself."""
        due = self._oldest_due([lane], kinds).where(JobRow.id.not_in(running))
        with self._db.read() as session:  # an idle worker takes no write lock
            if not session.scalar(due):
                return None
        with self._db.write(in_turn=False) as session:
            if not (job_id := session.scalar(due.with_for_update(skip_locked=True))):
                return None
            lease = {"holder": secrets.token_hex(8), "run_at": _clock(self._db, LEASE)}
            taking = (
                update(JobRow).filter_by(id=job_id).values(attempts=JobRow.attempts + 1, **lease)
            )
            columns = [getattr(JobRow, each.name) for each in fields(Job)]
            return Job(*session.execute(taking.returning(*columns)).one())

    def has_due(self, lanes: Collection[Lane], kinds: Collection[str]) -> bool:
        with self._db.read() as session:
            return session.scalar(self._oldest_due(lanes, kinds)) is not None

    def renew(self, jobs: Collection[Job]) -> None:
        held = update(JobRow).where(
            JobRow.id.in_([job.id for job in jobs]), JobRow.holder.in_([job.holder for job in jobs])
        )
        with self._db.write(in_turn=False) as session:
            session.execute(held.values(run_at=_clock(self._db, LEASE)))

    def note(self, job: Job, **notes: Any) -> None:
        """Records progress for the next attempt. Call it before what must not be done twice."""
        if not self._update(job, LEASE, notes=job.notes | notes):
            raise LeaseLost
        job.notes = job.notes | notes

    def finish(self, job: Job) -> None:
        # The key stays, to recognise a redelivery. People's words need not.
        self._update(job, holder=None, state="done", payload={}, notes={}, error=None)

    def retry(self, job: Job, seconds: float, error: str) -> None:
        wait = timedelta(seconds=seconds)
        self._update(job, wait, holder=None, attempts=job.attempts, error=error)

    def set_aside(self, job: Job, error: str) -> None:
        self._update(job, holder=None, state="failed", error=error)

    def cancel(self, key_prefix: str, is_meant: Callable[[dict[str, Any]], bool]) -> bool:
        """One that is running ends at its next `note`. Says whether there was any."""
        found = select(JobRow).filter_by(state="open").where(JobRow.key.startswith(key_prefix))
        with self._db.write() as session:
            rows = [row for row in session.scalars(found) if is_meant(row.payload)]
            for row in rows:
                row.state, row.holder, row.payload, row.notes = "done", None, {}, {}
        return bool(rows)

    def waiting_before(self, key: str) -> int | None:
        """How many older jobs wait in that job's lane. None if it is no longer waiting itself."""
        with self._db.read() as session:
            job = session.scalar(select(JobRow).filter_by(key=key, state="open", holder=None))
            if not job:
                return None
            waiting = select(func.count()).select_from(JobRow).where(JobRow.id < job.id)
            return session.scalar(waiting.filter_by(state="open", lane=job.lane, holder=None)) or 0

    def _oldest_due(self, lanes: Collection[Lane], kinds: Collection[str]) -> Select[int]:
        return (
            select(JobRow.id)
            .where(JobRow.state == "open", JobRow.lane.in_([lane.value for lane in lanes]))
            .where(JobRow.run_at <= _clock(self._db), JobRow.kind.in_(kinds))
            .order_by(JobRow.id)
            .limit(1)
        )

    def _update(self, job: Job, due_in: timedelta = timedelta(), **values: Any) -> bool:
        """Changes nothing if the job has passed to someone else."""
        held = update(JobRow).filter_by(id=job.id, holder=job.holder).returning(JobRow.id)
        with self._db.write() as session:
            changing = held.values(run_at=_clock(self._db, due_in), **values)
            return session.scalar(changing) is not None


_USUAL_PATIENCE = timedelta(days=1)
_PATIENCE = {
    Lane.QUICK: timedelta(minutes=15),
    Lane.ANSWER: timedelta(minutes=15),
    Lane.READ: timedelta(hours=1),
}


def failed(session: Session) -> list[JobRow]:
    """Those that were set aside."""
    return list(session.scalars(select(JobRow).filter_by(state="failed").order_by(JobRow.id)))


def overdue(session: Session) -> list[JobRow]:
    """Still waiting, running or being tried again, long after someone would have expected it."""
    late = (
        and_(
            JobRow.lane == lane.value,
            JobRow.created_at < now() - _PATIENCE.get(lane, _USUAL_PATIENCE),
        )
        for lane in Lane
    )
    query = select(JobRow).where(JobRow.state == "open", or_(*late))
    return list(session.scalars(query.order_by(JobRow.id)))


def can_be_retried(job: JobRow) -> bool:
    """A purge erases what a failed job was about, as that may quote something removed."""
    return bool(job.payload)


def retry_failed(session: Session, ids: Collection[int] | None) -> int:
    """None stands for all that can be. Their notes stay, so nothing is posted a second time."""
    chosen = _chosen(session, ids)
    if ids is not None and (erased := [job.id for job in chosen if not can_be_retried(job)]):
        raise SyncBotError(f"A purge has erased what job {erased[0]} was about. Dismiss it.")
    retried = list(filter(can_be_retried, chosen))
    for job in retried:
        job.state, job.attempts, job.error = "open", 0, None
        job.run_at = job.created_at = now()
    return len(retried)


def dismiss_failed(session: Session, ids: Collection[int] | None) -> int:
    """They count as done, so that a redelivery doesn't start them again."""
    chosen = _chosen(session, ids)
    for job in chosen:
        job.state, job.payload, job.notes, job.error = "done", {}, {}, None
    return len(chosen)


def _chosen(session: Session, ids: Collection[int] | None) -> list[JobRow]:
    by_id = {job.id: job for job in failed(session)}
    if unknown := set(ids or ()) - by_id.keys():
        raise NotFoundError(f"No job {min(unknown)} is set aside. `syncbot jobs` lists them.")
    return [job for job in by_id.values() if ids is None or job.id in ids]
