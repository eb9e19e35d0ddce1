"""Several processes' worth of connections do the same thing at the same moment."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import func, select

from rag import Library
from rag.core.people import Person
from rag.jobs.queue import JobQueue, Lane
from rag.jobs.scheduler import IN_EVERY_PROCESS, scheduler_for, take_firing
from rag.store import conversations, locks
from rag.store.tables import Base, FactRow, VersionRow

pytestmark = pytest.mark.usefixtures("fast_models")
MANY = 6


def at_once(work, among):
    start = threading.Barrier(len(among))

    def run(each):
        start.wait()
        return work(each)

    with ThreadPoolExecutor(len(among)) as pool:
        return list(pool.map(run, among))


@pytest.fixture
def libraries():
    with ExitStack() as stack:
        yield [stack.enter_context(Library()) for _ in range(MANY)]


@pytest.fixture
def databases(libraries):
    return [library._engine.db for library in libraries]


def test_a_job_is_added_once_and_claimed_once(databases):
    def add_and_claim(db):
        queue = JobQueue(db)
        added = [key for key in "abcdefghij" if queue.add(key, "work", Lane.QUICK, {})]
        return added, [job.key for job in iter(lambda: queue.claim(Lane.QUICK, ["work"], []), None)]

    for keys in zip(*at_once(add_and_claim, databases), strict=True):
        assert sorted(key for some in keys for key in some) == list("abcdefghij")


def test_the_rate_limit_holds_among_all(databases):
    def ask(db):
        admitted = 0
        for n in range(5):
            with db.write() as session:
                admitted += conversations.admit(session, Person("T", "U"), f"{id(db)} {n}", 7)
        return admitted

    assert sum(at_once(ask, databases)) == 7


def test_one_new_vault_and_file_added_by_all_is_one_document(libraries, write):
    path = write("boiler.txt", "The boiler is serviced by Warmhaus.")
    added = at_once(lambda library: library.vault("new", create=True).add(path), libraries)
    assert len({result.document_id for [result] in added}) == 1
    [vault] = libraries[0].vaults()
    assert len(vault.search("boiler").stages["vector"]) == 1
    with libraries[0]._engine.db.read() as session:
        assert session.scalar(select(func.count()).select_from(VersionRow)) == 1


def test_a_reader_sees_one_moment(library):
    db, count = library._engine.db, select(func.count()).select_from(FactRow)
    with db.read() as reader:
        before = reader.scalar(count)
        with db.write() as writer:
            writer.add(FactRow(name="new", value=""))
        assert reader.scalar(count) == before


def test_a_lock_has_one_holder_and_stops_no_writer(databases):
    one, other, *_ = databases
    with locks.hold(one, "a"), locks.attempt(other, "a") as a, locks.attempt(other, "b") as b:
        assert (a, b) == (False, True)
        with other.write() as session:
            session.add(FactRow(name="new", value=""))
    with locks.attempt(other, "a") as a:
        assert a


def test_a_schedule_fires_once_for_each_time_or_round(databases):
    def fires(trigger, moments):
        """Each process comes at its own moment."""
        job = scheduler_for(databases[0]).add_job(print, **trigger)
        pairs = list(zip(databases, moments, strict=False))
        return sum(at_once(lambda pair: take_firing(pair[0], job, pair[1]), pairs))

    three, hour = datetime(2030, 1, 1, 3, tzinfo=UTC), timedelta(hours=1)
    nightly, hourly = {"trigger": "cron", "hour": 3}, {"trigger": "interval", "hours": 1}
    assert [fires(nightly, [three + days * 24 * hour] * MANY) for days in (0, 0, 1)] == [1, 0, 1]
    assert fires(hourly, [three]) == 1
    assert fires(hourly, [three + hour * 0.1, three + hour * 0.9]) == 0
    assert fires(hourly, [three + hour, three + hour * 1.1]) == 1


def test_running_schedulers_share_a_job_unless_it_is_for_every_process(databases):
    shared, own = [], threading.Semaphore(0)
    schedulers = [scheduler_for(db) for db in databases]
    for scheduler in schedulers:
        first = {"trigger": "interval", "hours": 1, "next_run_time": datetime.now(UTC)}
        scheduler.add_job(shared.append, args=[1], id="1", **first)
        scheduler.add_job(own.release, executor=IN_EVERY_PROCESS, id="2", **first)
        scheduler.start()
    assert all(own.acquire(timeout=60) for _ in schedulers)
    for scheduler in schedulers:
        scheduler.shutdown()
    assert shared == [1]


def test_machines_that_start_at_once_make_one_schema_that_matches_the_tables(
    postgres_url, tmp_path
):
    def is_portable(item, name, *more):
        """Long addresses are indexed by their hash."""
        return not (name or "").endswith(("_address", "_id_origin", "_id_location"))

    def start(n):
        with (
            Library(tmp_path / str(n), syncbot_database_url=postgres_url) as library,
            library._engine.db.engine.connect() as connection,
        ):
            context = MigrationContext.configure(connection, opts={"include_object": is_portable})
            return compare_metadata(context, Base.metadata)

    assert at_once(start, range(3)) == [[], [], []]
