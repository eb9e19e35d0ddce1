"""Jobs that were set aside or are overdue: seeing them, and trying them again."""

from collections.abc import Collection
from datetime import timedelta

from sqlalchemy import and_, or_, select
from sqlalchemy.orm import Session

from rag.core.errors import NotFoundError, SyncBotError
from rag.jobs.queue import Lane
from rag.store.tables import JobRow, now

_USUAL_PATIENCE = timedelta(days=1)
_PATIENCE = {
    Lane.QUICK: timedelta(minutes=15),
    Lane.ANSWER: timedelta(minutes=15),
    Lane.READ: timedelta(hours=1),
}


def set_aside(session: Session) -> list[JobRow]:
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


def retry(session: Session, ids: Collection[int] | None) -> int:
    """None stands for all that can be. Their notes stay, so nothing is posted a second time."""
    chosen = _chosen(session, ids)
    if ids is not None and (erased := [job.id for job in chosen if not can_be_retried(job)]):
        raise SyncBotError(f"A purge has erased what job {erased[0]} was about. Dismiss it.")
    retried = list(filter(can_be_retried, chosen))
    for job in retried:
        job.state, job.attempts, job.error = "open", 0, None
        job.run_at = job.created_at = now()
    return len(retried)


def dismiss(session: Session, ids: Collection[int] | None) -> int:
    """They count as done, so that a redelivery doesn't start them again."""
    chosen = _chosen(session, ids)
    for job in chosen:
        job.state, job.payload, job.notes, job.error = "done", {}, {}, None
    return len(chosen)


def _chosen(session: Session, ids: Collection[int] | None) -> list[JobRow]:
    failed = {job.id: job for job in set_aside(session)}
    if unknown := set(ids or ()) - failed.keys():
        raise NotFoundError(f"No job {min(unknown)} is set aside. `syncbot jobs` lists them.")
    return [job for job in failed.values() if ids is None or job.id in ids]
