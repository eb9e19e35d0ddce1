"""After an upgrade, reads stored files and pages again from their original bytes."""

import logging
import threading
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import urlsplit

from sqlalchemy import exists, select

from rag import readers
from rag.connectors.web import pages
from rag.core.errors import NotFoundError, UnreadableError
from rag.core.progress import Progress, silent
from rag.core.results import Addition
from rag.core.text.encoding import detect_encoding
from rag.engine import Engine
from rag.ingest import intake
from rag.ingest.files import CORPUS_SUFFIX
from rag.jobs import queue
from rag.jobs.workers import explain
from rag.readers import ocr
from rag.readers.base import Reading, Section, Upload
from rag.store import documents, locks, vaults, vectors
from rag.store.documents import MEMBER_MARK, Identity
from rag.store.tables import DocumentRow, SectionRow, VersionRow

log = logging.getLogger(__name__)

_RETRY_SECONDS = 60.0
_MOST_WITHOUT_VECTORS = 5


def read_again(
    engine: Engine, vault_id: int | None = None, progress: Progress = silent
) -> Iterator[tuple[int, Addition]]:
    """The vault and outcome of each document. One that fails keeps the text that it had."""
    # A connector's files have links that only it can give, and its next refresh reads them.
    is_linked = exists().where(SectionRow.version_id == VersionRow.id, SectionRow.link.is_not(None))
    is_record = DocumentRow.origin.icontains(CORPUS_SUFFIX + MEMBER_MARK)
    is_file = (DocumentRow.kind == "file") & ~is_linked & ~is_record
    query = select(DocumentRow).join(VersionRow).where(is_file | (DocumentRow.kind == pages.KIND))
    query = query.where(VersionRow.reader_version < readers.READER_VERSION)
    if vault_id is not None:
        query = query.where(DocumentRow.vault_id == vault_id)
    with engine.db.read() as session:
        found = session.scalars(query.order_by(DocumentRow.id.desc())).all()
    outdated = [each for each in found if not readers.is_recording(each.name)]
    for done, document in enumerate(outdated, 1):
        queue.give_way(engine.db)
        try:
            yield document.vault_id, _read_one(engine, document)
        except UnreadableError as error:
            why = f"it keeps its earlier reading, because {error}"
            yield document.vault_id, Addition(name=document.name, status="skipped", message=why)
        except NotFoundError:  # it was removed or replaced meanwhile
            pass
        progress("Reading again", done, len(outdated))


def _read_one(engine: Engine, document: DocumentRow) -> Addition:
    with engine.db.read() as session:
        found = documents.current(session, document.vault_id, document.origin)
        if not found or found[1].id != document.version_id:
            raise NotFoundError(document.name)
        stored, data = found[1], documents.original(session, document.vault_id, document.id)
        rows = documents.sections(session, document.vault_id, document.id)
    content_hash = stored.content_hash
    if not data:  # an address that has only ever had its description
        reading = Reading(list(map(documents.as_section, rows)), stored.title)
    elif document.kind == pages.KIND:
        about = [documents.as_section(row) for row in rows if row.heading == pages.DESCRIPTION]
        reading = _web_page(document.origin, data, about, stored)
        content_hash = pages.fingerprint(reading)
    else:
        reading = readers.read(Upload(document.name, data))
    if ocr.HOW_TO_INSTALL in "".join(reading.warnings) and ocr.HOW_TO_INSTALL not in stored.warning:
        raise UnreadableError(f"it was read with text recognition. {ocr.HOW_TO_INSTALL}")
    identity = Identity(document.origin, document.name, document.kind)
    return intake.store(engine, document.vault_id, identity, data, reading, content_hash, stored)


def _web_page(url: str, body: bytes, about: list[Section], stored: VersionRow) -> Reading:
    """The server's word on its type and charset was not kept, so the bytes have to tell."""
    name = "page.html" if readers.is_web_page(body) else urlsplit(url).path
    is_text = not body.startswith((b"%PDF-", b"PK"))
    if is_text and not (readers.suffix(name) and detect_encoding(body).startswith("utf")):
        raise UnreadableError("only its server can tell its format.")
    reading = readers.read(Upload("page.pdf" if body.startswith(b"%PDF-") else name, body))
    sections = [replace(section, link=url) for section in (*about, *reading.sections)]
    return replace(reading, sections=sections, title=reading.title or stored.title)


def in_background(engine: Engine, stopping: threading.Event) -> None:
    """Tries until one pass is complete. Of several processes, one works at a time."""
    while not stopping.is_set():
        try:
            with locks.attempt(engine.db, "reading-again") as mine:
                for vault_id, result in read_again(engine) if mine else ():
                    if result.status == "skipped":
                        log.warning("A document in vault %s keeps its earlier reading.", vault_id)
                    while _is_behind(engine, vault_id) and not stopping.wait(1):
                        pass
                    if stopping.is_set():
                        return
            if mine:
                return
        except Exception as error:
            if not stopping.is_set():
                log.error("Reading files again will go on in a minute: %s", explain(error))
        stopping.wait(_RETRY_SECONDS)


def _is_behind(engine: Engine, vault_id: int) -> bool:
    """Reading is faster than embedding, and would leave the whole vault without vectors."""
    with engine.db.read() as session:
        waiting = vectors.waiting(vault_id, vaults.get(session, vault_id).embedding_model)
        count = len(session.scalars(waiting.limit(_MOST_WITHOUT_VECTORS)).all())
    return count == _MOST_WITHOUT_VECTORS and vault_id not in engine.stalled
