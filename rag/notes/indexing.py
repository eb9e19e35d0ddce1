"""The terms and the vector that a piece or a share is found by."""

import logging
import time
from typing import Any

import numpy as np
from sqlalchemy import or_, select, update

from rag.engine import Engine
from rag.errors import ModelError
from rag.models.embedding import Embedder
from rag.models.hosted import HostedName
from rag.settings import Settings
from rag.store.tables.notes import PieceRow, ShareRow
from rag.text.terms import terms

log = logging.getLogger(__name__)

_BATCH = 16


def model_name(engine: Engine) -> str:
    """Always a local model, whatever embeds the vaults."""
    name = engine.models.default_embedding_model()
    return str(Settings.model_fields["embedding_model"].default) if HostedName.parse(name) else name


def embedder(engine: Engine) -> Embedder | None:
    """None if it can't be loaded. A note is then still kept, and found by its words."""
    try:
        return engine.embedder(model_name(engine))
    except ModelError as error:
        log.warning("%s", error)
        return None


def with_context(context: str, text: str) -> str:
    return f"{context}\n{text}" if context else text


def searchable(text: str, context: str, language: str) -> dict[str, Any]:
    """The columns of a row whose vector is still to come."""
    words = " ".join(terms(with_context(context, text), language))
    return {"text": text, "context": context, "language": language, "terms": words}


def embed_waiting(engine: Engine, seconds: float) -> None:
    """The newest first, so that a short note doesn't wait for a long file."""
    name, deadline = model_name(engine), time.monotonic() + seconds
    for table in (ShareRow, PieceRow):
        waiting = (
            select(table.id, table.context, table.text)
            .where(or_(table.model.is_(None), table.model < name, table.model > name))
            .order_by(table.id.desc())
            .limit(_BATCH)
        )
        while True:
            with engine.db.read() as session:
                rows = session.execute(waiting).all()
            if not rows or not (model := embedder(engine)):
                break
            vectors = model.embed([with_context(row.context, row.text) for row in rows])
            with engine.db.write() as session:
                for row, vector in zip(rows, vectors.astype(np.float16), strict=True):
                    values = {"model": name, "vector": vector.tobytes()}
                    session.execute(update(table).filter_by(id=row.id).values(values))
            if time.monotonic() > deadline:
                return
