"""What a running bot does in the background: follow the database's changes, refresh and purge."""

import logging
import threading
import time
from collections.abc import Iterator
from datetime import timedelta

from sqlalchemy import delete, exists, select

from rag.core.errors import NotFoundError, StorageUnavailable
from rag.core.health import Fault
from rag.engine import Engine
from rag.ingest import indexer
from rag.jobs.scheduler import scheduler_for
from rag.jobs.workers import explain
from rag.operations import purge, rereading
from rag.store import locks, vaults
from rag.store.tables import (
    READING_IN_USE,
    DirectoryChangeRow,
    DocumentRow,
    JobRow,
    OfferRow,
    UsageRow,
    VaultRow,
    VersionRow,
    now,
)

log = logging.getLogger(__name__)

_POLL_SECONDS = 1.0
_TURN_SECONDS = 1.0
_REST_AFTER_FAILURE_SECONDS = 60.0
_LOCKS = 256


class Follower:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._follow, name="indexing", daemon=True)
        self._fault = Fault(log, "Indexing")
        self._erasures = 0
        self._tokens: set[str] | None = None
        self._indexed: dict[int, int] = {}
        self._working: dict[int, tuple[int, Iterator[object]]] = {}
        self._resting_until: dict[int, float] = {}

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _follow(self) -> None:
        busy = False
        while not self._stopping.wait(0 if busy else _POLL_SECONDS):
            try:
                self._find_work()
                # Vaults take turns, so one big import doesn't hold up another vault's upload.
                turns = [self._take_turn(vault_id) for vault_id in list(self._working)]
                busy = any(turns)
                self._fault.end()
            except Exception as error:
                self._fault.begin(explain(error))
                busy = False

    def _find_work(self) -> None:
        self._notice_lost_vectors()
        with self._engine.db.read() as session:
            listed = session.execute(select(VaultRow.id, VaultRow.revision, VaultRow.token)).all()
        self._drop_old_indexes({token for _, _, token in listed})
        for vault_id, revision, _ in listed:
            resting = time.monotonic() < self._resting_until.get(vault_id, 0)
            if self._indexed.get(vault_id) != revision and not resting:
                work = indexer.steps(self._engine, vault_id)
                self._working.setdefault(vault_id, (revision, work))

    def _notice_lost_vectors(self) -> None:
        """Once Chroma's folder is gone, for a purge or for damage, every vault needs indexing."""
        vectors = self._engine.vectors
        vectors.erase_if_asked()
        if vectors.erasures != self._erasures:
            self._erasures = vectors.erasures
            self._indexed.clear()
        for vault_id in vectors.take_lagging():
            self._indexed.pop(vault_id, None)

    def _drop_old_indexes(self, tokens: set[str]) -> None:
        """A vault that is deleted or purged on another machine must leave this one's disk too."""
        if self._tokens is None or self._tokens - tokens:
            self._engine.close_keywords_except(tokens)
            purge.remove_unused_keywords(self._engine)
        if self._tokens and self._tokens - tokens:
            self._engine.vectors.drop_unused()
        self._tokens = tokens

    def _take_turn(self, vault_id: int) -> bool:
        """Says whether there is more to do at once."""
        if self._stopping.is_set():
            return False
        revision, work = self._working[vault_id]
        try:
            indexer.index_keywords(self._engine, vault_id)  # every machine has its own
            # The vectors are shared, and would be computed twice by two who work at once.
            with locks.attempt(self._engine.db, f"indexing-{vault_id % _LOCKS}") as mine:
                turn_ends = time.monotonic() + _TURN_SECONDS
                while mine and not self._stopping.is_set() and time.monotonic() < turn_ends:
                    next(work)
                if mine:
                    self._engine.stalled.discard(vault_id)
                return mine
        except (StopIteration, NotFoundError):
            self._indexed[vault_id] = revision
            self._engine.stalled.discard(vault_id)
        except StorageUnavailable:
            del self._working[vault_id]
            raise
        except Exception as error:
            log.error(
                "Indexing vault %s will be tried again in a minute: %s", vault_id, explain(error)
            )
            self._engine.stalled.add(vault_id)
            self._resting_until[vault_id] = time.monotonic() + _REST_AFTER_FAILURE_SECONDS
        del self._working[vault_id]
        return False


KEEP_THREAD_FILES = timedelta(days=30)
_KEEP_JOBS = timedelta(days=30)
_PURGE_HOUR_UTC = 3


class Upkeep:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._follower = Follower(engine)
        self._stopping = threading.Event()
        # Hardly waited for at the end: a file may take minutes, and the next start resumes.
        self._rereader = threading.Thread(
            target=rereading.in_background, args=(engine, self._stopping), daemon=True
        )
        self.scheduler = scheduler_for(engine.db)

    def start(self) -> None:
        self._follower.start()
        self._rereader.start()
        first = now() + timedelta(minutes=1)
        self.scheduler.add_job(tidy, "interval", [self._engine], hours=6, next_run_time=first)
        self.scheduler.add_job(purge_if_due, "cron", [self._engine], hour=_PURGE_HOUR_UTC)
        self.scheduler.start()

    def stop(self) -> None:
        self._stopping.set()
        self._follower.stop()
        self._rereader.join(_TURN_SECONDS)
        self.scheduler.shutdown()


def purge_if_due(engine: Engine) -> None:
    try:
        purge.purge(engine, only_if_due=True)
    except Exception as error:
        log.error("The purge will be tried again tomorrow: %s", explain(error))


def tidy(engine: Engine) -> None:
    """Deletes what has expired, and what an interrupted import left behind."""
    yesterday = now() - timedelta(days=1)
    expired = now() - KEEP_THREAD_FILES
    in_use = exists().where(READING_IN_USE)
    recent = exists().where(DocumentRow.vault_id == VaultRow.id, DocumentRow.updated_at > expired)
    with engine.db.write() as session:
        old_threads = select(VaultRow.id).where(VaultRow.hidden, VaultRow.created_at < expired)
        for vault_id in session.scalars(old_threads.where(~recent)).all():
            vaults.remove(session, vault_id)
        session.execute(delete(VersionRow).where(~in_use, VersionRow.created_at < yesterday))
        session.execute(delete(UsageRow).where(UsageRow.at < yesterday))
        session.execute(delete(DirectoryChangeRow).where(DirectoryChangeRow.created_at < yesterday))
        lasting = OfferRow.payload["answer_id"].as_string().is_not(None)  # an answer's own buttons
        session.execute(delete(OfferRow).where(OfferRow.created_at < expired, ~lasting))
        session.execute(
            delete(JobRow).where(JobRow.state != "open", JobRow.created_at < now() - _KEEP_JOBS)
        )
    purge.remove_unused_keywords(engine)
    engine.vectors.drop_unused()
