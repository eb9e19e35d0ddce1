"""Threads that run the queue's jobs."""

import logging
import threading
import time
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import timedelta

from rag.core import health
from rag.core.errors import StorageUnavailable, SyncBotError, Unavailable
from rag.core.health import Fault
from rag.core.progress import RUSH
from rag.jobs.queue import LEASE, Job, JobQueue, Lane, LeaseLost
from rag.jobs.queue import RetryLater as RetryLater
from rag.store.tables import now

log = logging.getLogger(__name__)

MAX_ATTEMPTS = 8
PATIENCE_SECONDS = 20
_THREADS = {Lane.QUICK: 4, Lane.ANSWER: 3, Lane.READ: 2, Lane.MESSAGES: 1, Lane.BULK: 1}
# Long work gives its lane back every so often, so one turn that takes this long has hung.
_STUCK_SECONDS = dict.fromkeys(Lane, 900.0) | {Lane.READ: 3600.0}
_MOST_RELIEFS = 20
_AWAITED = (Lane.QUICK, Lane.ANSWER, Lane.READ)
_POLL_SECONDS = 0.5
_SPACING_SECONDS = 0.5
_STORAGE_WAIT_SECONDS = 2
# From this attempt on, a job that meets an outage is tried at a steady pace, for a day.
_STEADY_ATTEMPT, _STEADY_SECONDS = 5, 30
_LONGEST_OUTAGE = timedelta(days=1)


def describe(error: BaseException) -> str:
    """The error's type and where it arose. Its message may hold users' text, so is left out."""
    frames = reversed(traceback.extract_tb(error.__traceback__)[-6:])
    places = ", ".join(f"{'/'.join(f.filename.split('/')[-2:])}:{f.lineno}" for f in frames)
    return f"{type(error).__name__} at {places}"


def explain(error: BaseException) -> str:
    """For the log of work that involves nobody's words: our own errors say what to do."""
    return str(error) if isinstance(error, SyncBotError) else describe(error)


class Workers:
    def __init__(self, queue: JobQueue, handlers: Mapping[str, Callable[[Job], None]]) -> None:
        self._queue, self._handlers = queue, handlers
        self._running: dict[str, Job] = {}
        self._began: dict[str, float] = {}
        self._stuck: set[str] = set()
        self._relieved: set[str] = set()
        self._sorting = threading.Lock()
        self._looking = {lane: threading.Lock() for lane in Lane}
        self._returning: dict[str, list[float]] = {}
        self._fault = Fault(log, "The job queue")
        self._draining, self._stopping, self._stopped = (threading.Event() for _ in range(3))
        self._threads = [
            threading.Thread(target=self._work, args=[lane], name=f"{lane}-{n}", daemon=True)
            for lane, count in _THREADS.items()
            for n in range(count)
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()
        threading.Thread(target=self._keep_leases, name="leases", daemon=True).start()

    def stop(self) -> None:
        """Spends half its patience on what people are waiting for, then lets running jobs end.

        What is cut short runs again once its lease is over.
        """
        deadline = time.monotonic() + PATIENCE_SECONDS
        self._draining.set()
        with suppress(Exception):  # a queue that is out of order can't be drained
            self._drain(deadline - PATIENCE_SECONDS / 2)
        self._stopping.set()
        for arrived in self._queue.arrived.values():
            arrived.release()
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))
        self._stopped.set()

    def _drain(self, deadline: float) -> None:
        idle = 0
        while time.monotonic() < deadline:
            busy = any(job.lane in _AWAITED for job in self._running.copy().values())
            idle = 0 if busy or self._queue.has_due(_AWAITED, list(self._handlers)) else idle + 1
            if idle > 1:  # a job that is just being claimed is neither due nor running
                return
            time.sleep(0.02)

    def _work(self, lane: Lane) -> None:
        while job := self._next_job(lane):
            try:
                self._run(job)
            except Exception as error:  # its lease will end, and it will be run again
                log.error("The outcome of job %s can't be recorded: %s", job.id, explain(error))
            if self._has_been_relieved(job):
                return

    def _next_job(self, lane: Lane) -> Job | None:
        """None once it is time to stop."""
        ending = self._stopping if lane in _AWAITED else self._draining
        with self._looking[lane]:  # one idle thread looks for the whole lane
            while not ending.is_set():
                RUSH.sit_out()
                try:
                    running = [job.id for job in self._running.copy().values()]
                    job = self._queue.claim(lane, list(self._handlers), running)
                except Exception as error:
                    self._fault.begin(explain(error))
                    ending.wait(_STORAGE_WAIT_SECONDS)
                    continue
                self._fault.end()
                if job:
                    return job
                self._queue.arrived[lane].acquire(timeout=_POLL_SECONDS)
        return None

    def _run(self, job: Job) -> None:
        self._began[job.holder] = time.monotonic()
        self._running[job.holder] = job
        try:
            record = self._attempt(job)
            while not self._stopped.is_set():
                try:
                    return record()
                except StorageUnavailable as error:  # else finished work would be done again
                    self._fault.begin(str(error))
                    self._stopped.wait(_STORAGE_WAIT_SECONDS)
        finally:
            del self._running[job.holder]

    def _attempt(self, job: Job) -> Callable[[], None]:
        """Gives the call that records the outcome."""
        try:
            if job.attempts > MAX_ATTEMPTS:
                raise RuntimeError("every attempt ended with the process")
            self._handlers[job.kind](job)
        except LeaseLost:
            log.warning("Job %s (%s) was stopped, or stalled and was taken over.", job.id, job.kind)
            return lambda: None
        except Exception as error:
            return self._after_failure(job, error)
        return lambda: self._queue.finish(job)

    def _after_failure(self, job: Job, failure: Exception) -> Callable[[], None]:
        cause, seconds = describe(failure), 3 ** (job.attempts - 2)
        outage = isinstance(failure, Unavailable) and now() - job.created_at < _LONGEST_OUTAGE
        if isinstance(failure, RetryLater):
            cause, seconds = "waiting", self._spread_out(job.kind, failure.seconds)
            job.attempts -= 1
        elif outage and isinstance(failure, StorageUnavailable):
            seconds = _STORAGE_WAIT_SECONDS
            job.attempts -= 1
        elif outage and job.attempts >= _STEADY_ATTEMPT:
            log.warning("Job %s (%s) waits for an outage to end: %s", job.id, job.kind, cause)
            job.attempts, seconds = _STEADY_ATTEMPT, _STEADY_SECONDS
        elif job.attempts < MAX_ATTEMPTS:
            log.warning("Job %s (%s) will be tried again: %s", job.id, job.kind, cause)
        else:
            log.error("Job %s (%s) is set aside: %s", job.id, job.kind, cause)
            return lambda: self._queue.set_aside(job, cause)
        return lambda: self._queue.retry(job, seconds, cause)

    def _spread_out(self, kind: str, seconds: float) -> float:
        """Else all who have met one rate limit come back together, and crowd out new work."""
        moment = time.monotonic()
        others = [due for due in self._returning.get(kind, ()) if due > moment]
        seconds += len(others) * min(seconds, _SPACING_SECONDS)
        self._returning[kind] = [*others, moment + seconds]
        return seconds

    def _keep_leases(self) -> None:
        while not self._stopped.wait(LEASE.total_seconds() / 4):
            self._relieve_stuck_jobs()
            try:
                if running := self._running.copy():
                    self._queue.renew(running.values())
            except Exception as error:
                self._fault.begin(explain(error))

    def _relieve_stuck_jobs(self) -> None:
        """A thread can't be stopped. It keeps its job, and a new one takes its place."""
        with self._sorting:
            for holder, job in self._running.copy().items():
                limit = _STUCK_SECONDS[Lane(job.lane)]
                if holder in self._stuck or time.monotonic() < self._began[holder] + limit:
                    continue
                self._stuck.add(holder)
                message = (
                    f"Job {job.id} ({job.kind}) has been running for over {limit / 60:.0f} "
                    "minutes. Check the disks and mounts, and restart the bot if it doesn't end."
                )
                log.error("%s", message)
                health.failed(f"job {job.id}", message, lasting=True)
                if len(self._relieved) < _MOST_RELIEFS:
                    self._relieved.add(holder)
                    threading.Thread(target=self._work, args=[Lane(job.lane)], daemon=True).start()

    def _has_been_relieved(self, job: Job) -> bool:
        with self._sorting:
            del self._began[job.holder]
            if job.holder in self._stuck:
                health.worked(f"job {job.id}")
            relieved = job.holder in self._relieved
            self._stuck.discard(job.holder)
            self._relieved.discard(job.holder)
        return relieved
