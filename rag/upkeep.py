"""What a running bot does in the background: follow other processes' changes, and tidy up."""

import logging
import threading
import time
from collections.abc import Iterator
from datetime import timedelta

from apscheduler.schedulers.background import BackgroundScheduler
from sqlalchemy import delete, exists, select

from rag import purging
from rag.engine import Engine
from rag.errors import SyncBotError
from rag.index import indexer
from rag.store import vaults
from rag.store.tables import (
    DocumentRow,
    JobRow,
    OfferRow,
    UsageRow,
    VaultRow,
    VersionRow,
    now,
)
from rag.workers import describe

log = logging.getLogger(__name__)

KEEP_THREAD_FILES = timedelta(days=30)
_KEEP_JOBS = timedelta(days=30)
_PURGE_HOUR_UTC = 3
_POLL_SECONDS = 1.0
_TURN_SECONDS = 1.0
_REST_AFTER_FAILURE_SECONDS = 60.0


class Upkeep:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._follow, name="indexing", daemon=True)
        self.scheduler = BackgroundScheduler(
            timezone="UTC", job_defaults={"coalesce": True, "misfire_grace_time": None}
        )
        self._erasures = 0
        self._indexed: dict[int, int] = {}
        self._working: dict[int, tuple[int, Iterator[object]]] = {}
        self._resting_until: dict[int, float] = {}

    def start(self) -> None:
        self._thread.start()
        first = now() + timedelta(minutes=1)
        self.scheduler.add_job(tidy, "interval", [self._engine], hours=6, next_run_time=first)
        self.scheduler.add_job(purge_if_due, "cron", [self._engine], hour=_PURGE_HOUR_UTC)
        self.scheduler.start()

    def stop(self) -> None:
        self._stopping.set()
        self.scheduler.shutdown()
        self._thread.join()

    def _follow(self) -> None:
        while not self._stopping.wait(0 if self._working else _POLL_SECONDS):
            try:
                self._notice_erasure()
                with self._engine.db.read() as session:
                    revisions = session.execute(select(VaultRow.id, VaultRow.revision)).all()
            except Exception as error:
                log.error("The vaults can't be listed: %s", describe(error))
                self._stopping.wait(_POLL_SECONDS)
                continue
            for vault_id, revision in revisions:
                resting = time.monotonic() < self._resting_until.get(vault_id, 0)
                if self._indexed.get(vault_id) != revision and not resting:
                    work = indexer.steps(self._engine, vault_id)
                    self._working.setdefault(vault_id, (revision, work))
            # Vaults take turns, so one big import doesn't hold up another vault's upload.
            for vault_id in list(self._working):
                self._take_turn(vault_id)

    def _notice_erasure(self) -> None:
        """Once Chroma's folder is gone, for a purge or for damage, every vault needs indexing."""
        vectors = self._engine.vectors
        vectors.erase_if_asked()
        if vectors.erasures != self._erasures:
            self._erasures = vectors.erasures
            self._indexed.clear()

    def _take_turn(self, vault_id: int) -> None:
        revision, work = self._working[vault_id]
        turn_ends = time.monotonic() + _TURN_SECONDS
        try:
            while not self._stopping.is_set() and time.monotonic() < turn_ends:
                next(work)
            return
        except StopIteration:
            self._indexed[vault_id] = revision
        except Exception as error:
            cause = str(error) if isinstance(error, SyncBotError) else describe(error)
            log.error("Indexing vault %s will be tried again in a minute: %s", vault_id, cause)
            self._resting_until[vault_id] = time.monotonic() + _REST_AFTER_FAILURE_SECONDS
        del self._working[vault_id]


def purge_if_due(engine: Engine) -> None:
    try:
        purging.purge(engine, only_if_due=True)
    except Exception as error:
        cause = str(error) if isinstance(error, SyncBotError) else describe(error)
        log.error("The purge will be tried again tomorrow: %s", cause)


def tidy(engine: Engine) -> None:
    """Deletes what has expired, and what an interrupted import left behind."""
    yesterday = now() - timedelta(days=1)
    expired = now() - KEEP_THREAD_FILES
    in_use = exists().where(DocumentRow.version_id == VersionRow.id)
    recent = exists().where(DocumentRow.vault_id == VaultRow.id, DocumentRow.updated_at > expired)
    with engine.db.write() as session:
        old_threads = select(VaultRow.id).where(VaultRow.hidden, VaultRow.created_at < expired)
        for vault_id in session.scalars(old_threads.where(~recent)).all():
            vaults.remove(session, vault_id)
        session.execute(delete(VersionRow).where(~in_use, VersionRow.created_at < yesterday))
        session.execute(delete(UsageRow).where(UsageRow.at < yesterday))
        session.execute(delete(OfferRow).where(OfferRow.created_at < expired))
        session.execute(
            delete(JobRow).where(JobRow.state != "open", JobRow.created_at < now() - _KEEP_JOBS)
        )
    purging.remove_unused_keywords(engine)
    engine.vectors.drop_unused()
