"""Threads that run the queue's jobs."""

import logging
import threading
import time
import traceback
from collections.abc import Callable, Mapping

from rag.jobs import LEASE, Job, JobQueue, Lane

log = logging.getLogger(__name__)

MAX_ATTEMPTS = 8
_THREADS = {Lane.QUICK: 4, Lane.ANSWER: 3, Lane.READ: 2, Lane.MESSAGES: 1, Lane.BULK: 1}
_POLL_SECONDS = 0.5


class RetryLater(Exception):
    """Raised by a job that was told to wait. It doesn't count as an attempt."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


def describe(error: BaseException) -> str:
    """The error's type and where it arose. Its message may hold users' text, so is left out."""
    frames = reversed(traceback.extract_tb(error.__traceback__)[-6:])
    places = ", ".join(f"{'/'.join(f.filename.split('/')[-2:])}:{f.lineno}" for f in frames)
    return f"{type(error).__name__} at {places}"


class Workers:
    def __init__(self, queue: JobQueue, handlers: Mapping[str, Callable[[Job], None]]) -> None:
        self._queue, self._handlers = queue, handlers
        self._running: set[int] = set()
        self._lock = threading.Lock()
        self._stopping, self._stopped = threading.Event(), threading.Event()
        self._threads = [
            threading.Thread(target=self._work, args=[lane], name=f"{lane}-{n}", daemon=True)
            for lane, count in _THREADS.items()
            for n in range(count)
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()
        threading.Thread(target=self._keep_leases, name="leases", daemon=True).start()

    def stop(self, patience: float = 20) -> None:
        """Lets running jobs end. What is cut short runs again after the next start."""
        self._stopping.set()
        for lane, count in _THREADS.items():
            self._queue.arrived[lane].release(count)
        deadline = time.monotonic() + patience
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))
        self._stopped.set()

    def _work(self, lane: Lane) -> None:
        while not self._stopping.is_set():
            try:
                with self._lock:
                    if job := self._queue.claim(lane, list(self._handlers), self._running):
                        self._running.add(job.id)
                if job:
                    self._run(job)
                    continue
            except Exception as error:
                log.error("The job queue can't be used: %s", describe(error))
            self._queue.arrived[lane].acquire(timeout=_POLL_SECONDS)

    def _run(self, job: Job) -> None:
        failure = None
        try:
            if job.attempts > MAX_ATTEMPTS:
                raise RuntimeError("every attempt ended with the process")
            self._handlers[job.kind](job)
        except Exception as error:
            failure = error
        with self._lock:  # so that no renewal comes after the outcome
            self._running.discard(job.id)
            self._record(job, failure)

    def _record(self, job: Job, failure: Exception | None) -> None:
        if failure is None:
            self._queue.finish(job)
        elif isinstance(failure, RetryLater):
            job.attempts -= 1
            self._queue.retry(job, failure.seconds, "waiting")
        elif job.attempts < MAX_ATTEMPTS:
            log.warning("Job %s (%s) will be tried again: %s", job.id, job.kind, describe(failure))
            self._queue.retry(job, 3 ** (job.attempts - 2), describe(failure))
        else:
            log.error("Job %s (%s) is set aside: %s", job.id, job.kind, describe(failure))
            self._queue.set_aside(job, describe(failure))

    def _keep_leases(self) -> None:
        while not self._stopped.wait(LEASE.total_seconds() / 4):
            try:
                with self._lock:
                    if self._running:
                        self._queue.renew(self._running)
            except Exception as error:
                log.error("Leases can't be renewed: %s", describe(error))
