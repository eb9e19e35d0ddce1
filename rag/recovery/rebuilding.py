"""Builds a vault's indexes anew from SQL, in every process that has them."""

import secrets
from collections.abc import Iterable

from sqlalchemy import select
from sqlalchemy.orm import Session

from rag import purging
from rag.engine import Engine
from rag.errors import NotFoundError
from rag.index import indexer
from rag.store import vaults
from rag.store.tables import DocumentRow, VaultRow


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
    purging.remove_unused_keywords(engine)


def all_vaults(engine: Engine) -> list[VaultRow]:
    """With the hidden ones, which hold the files attached to questions."""
    with engine.db.read() as session:
        return list(session.scalars(select(VaultRow).order_by(VaultRow.hidden, VaultRow.key)))
