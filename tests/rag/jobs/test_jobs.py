import threading
from datetime import timedelta
from types import SimpleNamespace

import pytest
from sqlalchemy import select

from rag.core import health, progress
from rag.core.errors import StorageUnavailable, Unavailable
from rag.jobs import workers
from rag.jobs.queue import JobQueue, Lane, LeaseLost
from rag.jobs.workers import RetryLater, Workers
from rag.store.tables import JobRow


@pytest.fixture
def queue(library):
    return JobQueue(library._engine.db)


def test_a_key_is_taken_once_even_after_its_job_is_done(queue):
    assert queue.add("k", "work", Lane.QUICK, {})
    queue.finish(queue.claim(Lane.QUICK, ["work"], []))
    assert not queue.add("k", "work", Lane.QUICK, {})
    assert queue.claim(Lane.QUICK, ["work"], []) is None


def test_a_job_passes_on_with_its_notes_when_its_lease_ends_and_the_old_holder_is_shut_out(
    queue, monkeypatch
):
    queue.add("k", "work", Lane.QUICK, {"n": 1})
    stalled = queue.claim(Lane.QUICK, ["work"], [])
    assert queue.claim(Lane.QUICK, ["work"], []) is None
    monkeypatch.setattr("rag.jobs.queue.LEASE", timedelta())
    queue.note(stalled, posted=True)
    again = queue.claim(Lane.QUICK, ["work"], [])
    assert (again.payload, again.notes, again.attempts) == ({"n": 1}, {"posted": True}, 2)

    with pytest.raises(LeaseLost):
        queue.note(stalled, posted=False)
    queue.finish(stalled)
    queue.note(again, more=1)
    assert queue.claim(Lane.QUICK, ["work"], []).notes == {"posted": True, "more": 1}


def test_a_job_that_keeps_failing_is_set_aside_but_waiting_is_no_failure(
    queue, library, monkeypatch
):
    monkeypatch.setattr(workers, "MAX_ATTEMPTS", 2)
    attempts, ended = [], threading.Event()

    def work(job):
        attempts.append(job.attempts)
        if len(attempts) == 4:
            ended.set()
        raise RetryLater(0) if len(attempts) < 3 else ValueError("private words")

    running = Workers(queue, {"work": work})
    queue.add("k", "work", Lane.QUICK, {})
    running.start()
    assert ended.wait(30)
    running.stop()
    with library._engine.db.read() as session:
        row = session.scalar(select(JobRow))
    assert attempts == [1, 1, 1, 2] and row.state == "failed"
    assert "ValueError" in row.error and "private" not in row.error


def test_work_sits_out_a_rush_but_neither_a_trickle_nor_an_endless_flood(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(progress, "time", clock)

    def seconds_lost(gap, count):
        """Of work that looks up after each arrival, while they come `gap` seconds apart."""
        each, paused = progress.Rush(), 0
        for _ in range(count):
            clock.now += gap
            each.note_arrival()
            arrived, clock.sleep = clock.now, lambda s: setattr(clock, "now", clock.now + s + 1e-9)
            each.sit_out()
            paused, clock.now = paused + (clock.now > arrived), arrived
        return paused * gap

    assert seconds_lost(0.2, 100) == 0
    assert seconds_lost(0.005, 100) == pytest.approx(0.5, abs=0.05)
    assert seconds_lost(0.005, 6000) == pytest.approx(10, abs=0.5)


def test_outages_and_rate_limits_use_up_no_attempts_and_the_waiting_come_back_apart(
    queue, library, monkeypatch
):
    failures = {"slack": Unavailable(), "disk": StorageUnavailable(), "limit": RetryLater(600)}
    tried = threading.Semaphore(0)

    def work(job):
        job.attempts = workers.MAX_ATTEMPTS
        tried.release()
        raise failures[job.kind]

    monkeypatch.setattr(workers, "_STORAGE_WAIT_SECONDS", 600)
    monkeypatch.setattr(workers, "_STEADY_SECONDS", 600)
    monkeypatch.setattr(workers, "_SPACING_SECONDS", 600)
    for n, kind in enumerate([*failures, "limit"]):
        queue.add(str(n), kind, Lane.BULK, {})
    running = Workers(queue, dict.fromkeys(failures, work))
    running.start()
    assert all(tried.acquire(timeout=60) for _ in range(4))
    running.stop()
    with library._engine.db.read() as session:
        rows = session.scalars(select(JobRow).order_by(JobRow.id)).all()
    assert all(row.state == "open" and row.attempts < workers.MAX_ATTEMPTS for row in rows)
    assert rows[3].run_at - rows[2].run_at >= timedelta(seconds=600)


def test_a_stuck_job_is_reported_and_its_lane_goes_on(queue, monkeypatch):
    monkeypatch.setitem(workers._STUCK_SECONDS, Lane.BULK, 0.1)
    monkeypatch.setattr(workers, "LEASE", timedelta(seconds=0.4))
    freed, followed = threading.Event(), threading.Event()
    running = Workers(queue, {"hang": lambda job: freed.wait(), "next": lambda job: followed.set()})
    for kind in ("hang", "next"):
        queue.add(kind, kind, Lane.BULK, {})
    running.start()
    try:
        assert followed.wait(10)
        assert any("(hang) has been running" in each for each in health.current().values())
    finally:
        freed.set()
        running.stop()
    assert not any("(hang)" in each for each in health.current().values())
