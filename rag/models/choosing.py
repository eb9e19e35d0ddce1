"""Gives a vault a multilingual embedder when its text calls for one and nobody chose otherwise."""

import logging

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from rag.engine import Engine
from rag.errors import ModelError
from rag.models import hub
from rag.store import vaults, vectors
from rag.store.tables import ChunkRow, DocumentRow, VaultRow, VersionRow
from rag.text.terms import ENGLISH

log = logging.getLogger(__name__)

MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Far apart, so that a mixed vault is not embedded again with every upload.
_SHARE_TO_CHOOSE, _SHARE_TO_KEEP = 0.5, 0.2


def choose_by_language(engine: Engine, vault: VaultRow) -> None:
    if "embedding_model" in engine.settings.model_fields_set or vault.model_chosen_by == "operator":
        return
    default = engine.models.default_embedding_model()
    current = vault.next_embedding_model or vault.embedding_model
    if current != default and vault.model_chosen_by != "language":
        return
    with engine.db.read() as session:
        new = vectors.waiting(vault.id, current).join(VersionRow)
        is_english = VersionRow.language == ENGLISH
        against = new.where(is_english if current == MULTILINGUAL_MODEL else ~is_english)
        if not session.scalar(against.limit(1)):
            return  # weighing reads every chunk, and nothing has come that could tip the scales
        share = _foreign_share(session, vault.id)
    least = _SHARE_TO_KEEP if current == MULTILINGUAL_MODEL else _SHARE_TO_CHOOSE
    wanted = MULTILINGUAL_MODEL if share > least else default
    # Someone is waiting for a thread's files, and a download takes minutes.
    if wanted == current or (vault.hidden and not hub.find_local(wanted)):
        return
    try:
        engine.embedder(wanted)
    except ModelError as error:
        log.warning("Vault %s keeps its embedding model. %s", vault.id, error)
        return
    if wanted == MULTILINGUAL_MODEL and not vault.hidden:
        engine.models.multilingual_cross_encoder()  # or the first question waits for its download
    with engine.db.write() as session:
        row = vaults.get(session, vault.id)
        if row.model_chosen_by != "operator":
            vaults.set_model(session, row, wanted, "language" if wanted != default else None)


def explain(vault: VaultRow) -> str:
    """What there is to say about the vault's model. Mostly nothing."""
    notes = []
    if vault.next_embedding_model:
        notes.append(f"It is changing to {vault.next_embedding_model}.")
    if vault.model_chosen_by == "language":
        notes.append("The multilingual model was chosen because much of its text is not English.")
    return " ".join(notes)


def _foreign_share(session: Session, vault_id: int) -> float:
    lengths = session.execute(
        select(VersionRow.language, func.sum(ChunkRow.end - ChunkRow.start))
        .select_from(DocumentRow)
        .join(VersionRow, VersionRow.id == DocumentRow.version_id)
        .join(ChunkRow, ChunkRow.version_id == VersionRow.id)
        .where(DocumentRow.vault_id == vault_id)
        .group_by(VersionRow.language)
    ).all()
    foreign = sum(length for language, length in lengths if language != ENGLISH)
    return float(foreign / max(1, sum(length for _, length in lengths)))
