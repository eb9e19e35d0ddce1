"""What a running bot does in the background: follow other processes' changes, and tidy up."""

import logging
from datetime import timedelta

from sqlalchemy import delete, exists, select

from rag import purging
from rag.engine import Engine
from rag.index.follower import Follower
from rag.scheduling import scheduler_for
from rag.store import vaults
from rag.store.tables import (
    DirectoryChangeRow,
    DocumentRow,
    JobRow,
    OfferRow,
    UsageRow,
    VaultRow,
    VersionRow,
    now,
)
from rag.workers import explain

log = logging.getLogger(__name__)

KEEP_THREAD_FILES = timedelta(days=30)
_KEEP_JOBS = timedelta(days=30)
_PURGE_HOUR_UTC = 3


class Upkeep:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._follower = Follower(engine)
        self.scheduler = scheduler_for(engine.db)

    def start(self) -> None:
        self._follower.start()
        first = now() + timedelta(minutes=1)
        self.scheduler.add_job(tidy, "interval", [self._engine], hours=6, next_run_time=first)
        self.scheduler.add_job(purge_if_due, "cron", [self._engine], hour=_PURGE_HOUR_UTC)
        self.scheduler.start()

    def stop(self) -> None:
        self._follower.stop()
        self.scheduler.shutdown()


def purge_if_due(engine: Engine) -> None:
    try:
        purging.purge(engine, only_if_due=True)
    except Exception as error:
        log.error("The purge will be tried again tomorrow: %s", explain(error))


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
        session.execute(delete(DirectoryChangeRow).where(DirectoryChangeRow.created_at < yesterday))
        lasting = OfferRow.payload["answer_id"].as_string().is_not(None)  # an answer's own buttons
        session.execute(delete(OfferRow).where(OfferRow.created_at < expired, ~lasting))
        session.execute(
            delete(JobRow).where(JobRow.state != "open", JobRow.created_at < now() - _KEEP_JOBS)
        )
    purging.remove_unused_keywords(engine)
    engine.vectors.drop_unused()
