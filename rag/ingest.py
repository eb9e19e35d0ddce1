"""Puts one document's content into a vault."""

import hashlib
from collections.abc import Callable

from rag import readers
from rag.engine import Engine
from rag.errors import UnreadableError
from rag.index.chunking import chunk_sections
from rag.readers.base import Reading, Upload
from rag.results import Addition
from rag.store import documents, vaults
from rag.store.documents import Identity
from rag.store.tables import VersionRow
from rag.text.terms import detect_language


def add_file(engine: Engine, vault_id: int, identity: Identity, upload: Upload) -> list[Addition]:
    return [add_content(engine, vault_id, identity, upload.data, lambda: readers.read(upload))]


def add_content(
    engine: Engine, vault_id: int, identity: Identity, original: bytes, read: Callable[[], Reading]
) -> Addition:
    """Calls `read` only if the content is new. A failure leaves what was stored as it is."""
    content_hash = hashlib.sha256(original).hexdigest()
    with engine.db.read() as session:
        settings = engine.retrieval_settings(vaults.get(session, vault_id))
        existing = documents.current(session, vault_id, identity.origin)
    if existing:
        document, stored = existing
        if (stored.content_hash, stored.reader_version) == (content_hash, readers.READER_VERSION):
            return Addition(name=identity.name, status="unchanged", document_id=document.id)
    try:
        reading = read()
    except UnreadableError as error:
        return failure(identity.name, error)
    texts = [(section.text, section.heading) for section in reading.sections]
    version = VersionRow(
        vault_id=vault_id,
        content_hash=content_hash,
        reader_version=readers.READER_VERSION,
        title=reading.title,
        language=detect_language("\n".join(text for text, _ in texts)),
        page_count=reading.page_count,
        warning=" ".join(reading.warnings),
        chunk_size=settings.chunk_size,
        chunk_overlap=settings.chunk_overlap,
    )
    chunks = chunk_sections(texts, settings.chunk_size, settings.chunk_overlap)
    return Addition(
        name=identity.name,
        status="replaced" if existing else "added",
        document_id=documents.save(engine.db, identity, version, original, reading, chunks),
        message=version.warning,
    )


def failure(name: str, cause: Exception | str) -> Addition:
    return Addition(name=name, status="failed", message=str(cause))
