"""Erases from the data folder what has been removed from the vaults.

SQL, tantivy and Chroma all keep deleted entries on disk, so each is written anew.
"""

import secrets
import shutil
from collections.abc import Iterable
from contextlib import suppress

from sqlalchemy import delete, exists, select, update
from sqlalchemy.orm import Session

from rag.core.errors import NotFoundError
from rag.engine import Engine
from rag.ingest import indexer
from rag.jobs.queue import DRAFT_NOTE
from rag.learning import calibration
from rag.query import glossary
from rag.store import conversations, locks, offers, vaults
from rag.store.tables import (
    READING_IN_USE,
    JobRow,
    SegmentRow,
    VaultRow,
    VectorRow,
    VersionRow,
)


def purge(engine: Engine, *, only_if_due: bool = False) -> None:
    """Safe beside a running bot. If it is cut short, the next one finishes the work."""
    with locks.hold(engine.db, "purge"):
        with engine.db.read() as session:
            marks = vaults.unpurged_marks(session)
            everything = session.scalars(select(VaultRow)).all()
        if only_if_due and not marks:
            return
        with engine.db.write() as session:
            _delete_leftovers(session)
        _rebuild_keywords(engine, (v for v in everything if v.id in marks or not only_if_due))
        remove_unused_keywords(engine)
        engine.db.compact()
        engine.vectors.erase()
        with engine.vectors.hold():
            for vault in everything:
                engine.vectors.catch_up(vault.id)
        with engine.db.write() as session:
            vaults.clear_unpurged(session, marks)


def _delete_leftovers(session: Session) -> None:
    # Work in progress looks just like these. It notices the loss, and does that part again.
    in_use = exists().where(READING_IN_USE)
    session.execute(delete(VersionRow).where(~in_use))
    embeds_something = exists().where(
        SegmentRow.model == VectorRow.model, SegmentRow.text_hash == VectorRow.text_hash
    )
    session.execute(delete(VectorRow).where(~embeds_something))
    session.execute(update(JobRow).where(JobRow.state == "failed").values(payload={}, notes={}))
    for job in session.scalars(select(JobRow).where(JobRow.state == "open")):
        job.notes = {name: note for name, note in job.notes.items() if name != DRAFT_NOTE}
    offers.withdraw_those_with_text(session)
    conversations.erase_removed_text(session)
    glossary.erase_leftovers(session)
    calibration.refit_without_the_removed(session)


def _rebuild_keywords(engine: Engine, stale: Iterable[VaultRow]) -> None:
    for vault in stale:
        try:
            # Every machine rebuilds its indexes under the new name, and deletes the old.
            with engine.db.write() as session:
                vaults.get(session, vault.id).token = secrets.token_hex(12)
                vaults.log_change(session, vault.id, [])
            indexer.index_keywords(engine, vault.id)
        except NotFoundError:  # the vault was deleted meanwhile
            continue


def remove_unused_keywords(engine: Engine) -> None:
    present = list(engine.keyword_root.iterdir())
    with engine.db.read() as session:
        tokens = set(session.scalars(select(VaultRow.token)))
    for path in present:
        if path.stem not in tokens:
            with suppress(FileNotFoundError):  # a running bot removes it too
                shutil.rmtree(path) if path.is_dir() else path.unlink()
