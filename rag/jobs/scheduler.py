"""A scheduler whose jobs fire once among all the processes that share a database."""

import logging
from datetime import datetime, timedelta

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.job import Job
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.interval import IntervalTrigger
from sqlalchemy import func, select

from rag.jobs.workers import explain
from rag.store.database import Database
from rag.store.tables import FiringRow

log = logging.getLogger(__name__)

IN_EVERY_PROCESS = "every process"
"""The `executor` of a job that looks after its own process or machine."""
_ROUNDING = timedelta(milliseconds=1)


def scheduler_for(db: Database) -> BackgroundScheduler:
    return BackgroundScheduler(
        timezone="UTC",
        job_defaults={"coalesce": True, "misfire_grace_time": None},
        executors={"default": _OnceAmongAll(db), IN_EVERY_PROCESS: ThreadPoolExecutor()},
    )


class _OnceAmongAll(ThreadPoolExecutor):  # type: ignore[misc]
    def __init__(self, db: Database) -> None:
        super().__init__()
        self._db = db

    def submit_job(self, job: Job, run_times: list[datetime]) -> None:
        try:
            mine = take_firing(self._db, job, run_times[-1])
        except Exception as error:
            log.warning("The schedule %s is left out this time: %s", job.name, explain(error))
            return
        if mine:
            super().submit_job(job, run_times)


def take_firing(db: Database, job: Job, time: datetime) -> bool:
    """True for the first process to come to that time, or to that round of an interval."""
    if isinstance(job.trigger, IntervalTrigger):  # each process counts from its own start
        following = time + job.trigger.interval
    elif not (following := job.trigger.get_next_fire_time(time, time)):
        return True  # a single date is its own process's affair
    plain = [each for each in job.args if isinstance(each, str | int)]
    name = f"{job.name}{plain or ''} {job.trigger}"
    # Earlier releases stored the function's module in front of its name.
    stored = FiringRow.schedule.endswith(f".{name}", autoescape=True) | (FiringRow.schedule == name)
    with db.write() as session:
        due_at = session.scalar(select(func.max(FiringRow.due_at)).where(stored))
        if due_at and time + _ROUNDING < due_at:
            return False
        session.merge(FiringRow(schedule=name, due_at=following))
    return True
