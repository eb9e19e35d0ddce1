"""Compares each index with SQL, and mends what differs or builds it anew.

An index that is merely behind has not drifted, so each is brought up to date first.
"""

import logging
import secrets
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import tantivy
from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from rag.core.errors import NotFoundError
from rag.engine import Engine
from rag.ingest import indexer
from rag.operations import purge
from rag.store import vaults
from rag.store.tables import ChunkRow, DocumentRow, SegmentRow, VaultRow, VectorRow


def disown_indexes(session: Session, vault: VaultRow) -> None:
    """Indexes go by the vault's token, so under a new one each process starts from nothing."""
    vault.token = secrets.token_hex(12)
    session.flush()
    everything = session.scalars(select(DocumentRow.id).filter_by(vault_id=vault.id)).all()
    vaults.log_change(session, vault.id, everything)


def rebuild(engine: Engine, vault_id: int) -> None:
    """Safe beside a running bot. Nothing is read or embedded again."""
    with engine.db.write() as session:
        vault = vaults.get(session, vault_id)
        old_token = vault.token
        disown_indexes(session, vault)
    catch_up(engine, [vault_id], [old_token])


def catch_up(engine: Engine, vault_ids: Iterable[int], old_tokens: Iterable[str]) -> None:
    with engine.vectors.hold():
        for vault_id in vault_ids:
            try:
                indexer.index_keywords(engine, vault_id)
                engine.vectors.catch_up(vault_id)
            except NotFoundError:  # the vault was deleted meanwhile
                continue
        for token in old_tokens:
            engine.vectors.drop(token)
    purge.remove_unused_keywords(engine)


def all_vaults(engine: Engine) -> list[VaultRow]:
    """With the hidden ones, which hold the files attached to questions."""
    with engine.db.read() as session:
        return list(session.scalars(select(VaultRow).order_by(VaultRow.hidden, VaultRow.key)))


log = logging.getLogger(__name__)

_ATTEMPTS = 3


@dataclass
class Comparison:
    vault: VaultRow
    differences: list[str] = field(default_factory=list)
    keywords_compared: bool = False
    """False if the vault kept changing."""
    vectors_compared: bool = False
    """False also if Chroma is down, or another process has it open."""


def compare_and_mend(engine: Engine) -> Iterator[Comparison]:
    with engine.vectors.hold():
        for vault in all_vaults(engine):
            try:
                found = compare(engine, vault.id)
                if found.differences:
                    _embed_again_what_lost_its_vectors(engine, found.vault)
                    rebuild(engine, vault.id)
            except NotFoundError:  # the vault was deleted meanwhile
                continue
            yield found


def mend_quietly(engine: Engine) -> None:
    for found in compare_and_mend(engine):
        if found.differences:
            log.warning("Vault %s was reindexed: %s.", found.vault.id, "; ".join(found.differences))


def compare(engine: Engine, vault_id: int) -> Comparison:
    for _ in range(_ATTEMPTS):
        engine.vectors.catch_up(vault_id)
        with engine.db.read() as session:
            vault = vaults.get(session, vault_id)
            in_vault = select(ChunkRow.id).join(
                DocumentRow, DocumentRow.version_id == ChunkRow.version_id
            )
            chunks = Counter(session.scalars(in_vault.where(DocumentRow.vault_id == vault_id)))
            bare = len(_without_vectors(session, vault))
        indexed, in_chroma = _in_keyword_index(engine, vault), engine.vectors.compare(vault)
        with engine.db.read() as session:
            if vaults.get(session, vault_id).revision != vault.revision:
                continue
        counts = {"documents that have lost vectors": bare}
        if indexed is None:
            counts["damaged keyword indexes"] = 1
        else:
            counts["chunks missing from the keyword index"] = (chunks - indexed).total()
            counts["stray chunks in the keyword index"] = (indexed - chunks).total()
        counts |= in_chroma or {}
        differences = [f"{what}: {count:,}" for what, count in counts.items() if count]
        return Comparison(vault, differences, True, in_chroma is not None)
    return Comparison(vault)


def _in_keyword_index(engine: Engine, vault: VaultRow) -> Counter[int] | None:
    """None if it can't be read."""
    if not engine.keywords(vault).is_whole():
        return None
    searcher = engine.keywords(vault).catch_up(vault.revision)
    try:
        hits = searcher.search(tantivy.Query.all_query(), searcher.num_docs + 1).hits
        ids = searcher.fast_field_values("chunk", [address for _, address in hits])
    except ValueError:
        return None
    return Counter(int(id_ or 0) for id_ in ids)


def _without_vectors(session: Session, vault: VaultRow) -> list[int]:
    """The versions that count as embedded, though SQL lacks some of their vectors."""
    has_vector = exists().where(
        VectorRow.model == SegmentRow.model, VectorRow.text_hash == SegmentRow.text_hash
    )
    query = select(SegmentRow.version_id).filter_by(model=vault.embedding_model)
    query = query.join(DocumentRow, DocumentRow.version_id == SegmentRow.version_id)
    return list(
        session.scalars(query.where(DocumentRow.vault_id == vault.id, ~has_vector).distinct())
    )


def _embed_again_what_lost_its_vectors(engine: Engine, vault: VaultRow) -> None:
    """A document without segments is waiting for the indexer, like a new one."""
    with engine.db.write() as session:
        for version_id in _without_vectors(session, vault):
            segments = delete(SegmentRow).filter_by(version_id=version_id)
            session.execute(segments.filter_by(model=vault.embedding_model))
