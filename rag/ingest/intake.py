"""Puts one document's content into a vault, or takes it out."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from operator import eq

from sqlalchemy import delete, select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from rag import readers
from rag.core.errors import ModelError, NotFoundError, UnreadableError
from rag.core.results import Addition
from rag.core.text.terms import detect_language
from rag.engine import Engine
from rag.index.chunks import chunk_sections
from rag.readers import archive
from rag.readers.base import NoTextError, Reading, Upload
from rag.readers.recordings import Spoken
from rag.store import documents, sources, vaults
from rag.store.documents import Identity
from rag.store.tables import (
    DocumentRow,
    MirrorRow,
    SourceItemRow,
    SourceRow,
    VaultRow,
    VersionRow,
    now,
)

_FROM_THE_NEWER = ("version_id", "origin", "name", "written_at")
_AUTHOR = ("author_workspace", "author_id", "author_name")
_SAMPLE_OF_A_SECTION = 2**16
REMOVED_BY_HAND = "someone removed it. Add it on its own to bring it back."


def add_upload(
    engine: Engine, vault_id: int, identity: Identity, upload: Upload, *, among_many: bool = False
) -> Iterator[Addition]:
    """One outcome for a file, and one for each member of a ZIP."""
    if archive.is_archive(upload.name):
        yield from _add_archive(engine, vault_id, identity, upload)
    else:
        read = partial(read_upload, engine, upload)
        yield add_content(engine, vault_id, identity, upload.data, read, among_many=among_many)


def read_upload(engine: Engine, upload: Upload, *, private: bool = False) -> Reading:
    """As `readers.read`, with the model that a recording needs."""

    def listen(samples: bytes) -> Iterator[Spoken]:
        from rag.models import speech

        try:
            for part in speech.listen(engine.settings, samples, private=private):
                yield part
                engine.yield_to_questions()
        except ModelError as error:  # the files beside it can still be added
            raise UnreadableError(str(error)) from None

    return readers.read(upload, listen=listen)


def _add_archive(
    engine: Engine, vault_id: int, identity: Identity, upload: Upload
) -> Iterator[Addition]:
    try:
        members = archive.members(upload)
    except UnreadableError as error:
        yield failure(identity.name, error)
        return
    present, statuses = set(), set()
    for member in members:
        origin = f"{identity.origin}{documents.MEMBER_MARK}{member.name}"
        where = f"{identity.name}/{member.name}"
        present.add(origin)
        if isinstance(member, Upload):
            inner = replace(identity, origin=origin, name=member.name.rpartition("/")[2])
            read = partial(readers.read, member)
            result = add_content(engine, vault_id, inner, member.data, read, among_many=True)
        elif isinstance(member, archive.Skipped):
            result = Addition(name=where, status="skipped", message=member.reason)
        else:
            result = failure(where, member.reason)
        statuses.add(result.status)
        yield result if result.document_id else result.model_copy(update={"name": where})
    if statuses <= {"skipped"}:
        yield failure(identity.name, "it holds no file that can be read. Check what is in it.")
    elif "failed" not in statuses:  # else what seems to be gone may be inside a damaged member
        yield from _remove_others(engine, vault_id, identity.origin, present)


def _remove_others(engine: Engine, vault_id: int, origin: str, present: set[str]) -> list[Addition]:
    with engine.db.write() as session:
        held = documents.from_origin(session, vault_id, origin)
        gone = {document.id: document.name for document in held if document.origin not in present}
        for document_id in gone:
            documents.remove(session, vault_id, document_id)
    return [Addition(name=name, status="removed") for name in gone.values()]


def add_content(
    engine: Engine,
    vault_id: int,
    identity: Identity,
    original: bytes,
    read: Callable[[], Reading],
    content_hash: str | None = None,
    *,
    among_many: bool = False,
) -> Addition:
    """Calls `read` only if the content is new. A failure leaves what was stored as it is.

    `among_many` makes a picture without text something to skip rather than a failure.
    """
    content_hash = content_hash or hashlib.sha256(original).hexdigest()
    with engine.db.read() as session:
        existing = documents.current(session, vault_id, identity.origin)
        if identity.automatic and documents.is_excluded(session, vault_id, identity.origin):
            return Addition(name=identity.name, status="skipped", message=REMOVED_BY_HAND)
    earlier = None
    if existing and (existing[1].content_hash, existing[0].name) == (content_hash, identity.name):
        document, earlier = existing
        is_outdated = earlier.reader_version != readers.READER_VERSION
        if not is_outdated and not readers.should_read_again(earlier.warning):
            return Addition(name=identity.name, status="unchanged", document_id=document.id)
    try:
        reading = read()
    except UnreadableError as error:
        is_media = readers.is_image(identity.name) or readers.is_recording(identity.name)
        if among_many and isinstance(error, NoTextError) and is_media:
            return Addition(name=identity.name, status="skipped", message=str(error))
        return failure(identity.name, error)
    try:
        added = store(engine, vault_id, identity, original, reading, content_hash, earlier)
    except NotFoundError:
        if not earlier:
            raise
        # Someone else has just read it again, replaced it or removed it.
        return add_content(engine, vault_id, identity, original, lambda: reading, content_hash)
    return added.model_copy(update={"status": "replaced"}) if existing else added


def store(
    engine: Engine,
    vault_id: int,
    identity: Identity,
    original: bytes,
    reading: Reading,
    content_hash: str,
    earlier: VersionRow | None,
) -> Addition:
    """`earlier` is the stored reading of the same bytes. Its citations keep their proofs."""
    warning = " ".join(reading.warnings)
    result = partial(Addition, name=identity.name, message=warning)
    with engine.db.read() as session:
        settings = engine.retrieval_settings(vaults.get(session, vault_id))
        holder = select(DocumentRow.id).filter_by(version_id=earlier.id if earlier else None)
        held = session.scalar(holder) if earlier else None
        rows = documents.sections(session, vault_id, held) if held else []
    sections = reading.sections
    is_same = len(rows) == len(sections) and all(map(eq, map(documents.as_section, rows), sections))
    if earlier and is_same and earlier.title == reading.title:
        change = update(VersionRow).filter_by(id=earlier.id)
        with engine.db.write() as session:
            session.execute(change.values(reader_version=readers.READER_VERSION, warning=warning))
        return result(status="unchanged", document_id=held)
    version = partial(
        VersionRow,
        vault_id=vault_id,
        content_hash=content_hash,
        reader_version=readers.READER_VERSION,
        title=reading.title,
        language=detect_language("\n".join(each.text[:_SAMPLE_OF_A_SECTION] for each in sections)),
        # Until its rows are counted, each question would read it for tables.
        table_row_count=None if any("\t" in each.text for each in sections) else 0,
        page_count=reading.page_count,
        warning=warning,
        chunk_size=settings.chunk_size,
        chunk_overlap=settings.chunk_overlap,
    )
    size, overlap = settings.chunk_size, settings.chunk_overlap
    if identity.kind == "thread" and not earlier:  # it grows by a reply at a time
        with engine.db.read() as session:
            kept = documents.kept_of(session, identity, version(), reading)
        if kept:
            rest = [(each.text, each.heading) for each in sections[kept.sections :]]
            chunks = chunk_sections(rest, size, overlap)
            chunks = [chunk._replace(section=kept.sections + chunk.section) for chunk in chunks]
            with suppress(NotFoundError, IntegrityError):  # else it is stored whole
                saved = documents.save(
                    engine.db, identity, version(), original, reading, chunks, kept=kept
                )
                return result(status="added", document_id=saved)
    texts = ((each.text, each.heading) for each in sections)
    chunks = chunk_sections(texts, size, overlap, engine.yield_to_questions)
    content = (original, reading, chunks, earlier.id if earlier else None)
    try:
        document_id = documents.save(engine.db, identity, version(), *content)
    except IntegrityError:  # a purge took the half-written version for a leftover
        document_id = documents.save(engine.db, identity, version(), *content)
    return result(status="replaced" if earlier else "added", document_id=document_id)


def failure(name: str, cause: Exception | str) -> Addition:
    return Addition(name=name, status="failed", message=str(cause))


def remove_document(session: Session, vault_id: int, document_id: int) -> None:
    document = session.get(DocumentRow, document_id)
    if not document or document.vault_id != vault_id:
        return
    origin = document.origin
    if document.kind != "annotation":
        documents.exclude(session, vault_id, origin)
    if (source := sources.find(session, vault_id, origin)) and source.kind == "page":
        session.delete(source)
    in_vault = SourceItemRow.source_id.in_(select(SourceRow.id).filter_by(vault_id=vault_id))
    session.execute(delete(SourceItemRow).where(in_vault, SourceItemRow.origin == origin))
    documents.remove(session, vault_id, document_id)
    # A file that was added from a thread would live on as that thread's attachment.
    attached = select(DocumentRow).join(VaultRow).where(VaultRow.hidden)
    for copy in session.scalars(attached.where(DocumentRow.origin == origin)).all():
        documents.remove(session, copy.vault_id, copy.id)


def older_namesakes(session: Session, document_id: int) -> list[int]:
    """Without those that a source keeps current, as it would bring them back."""
    if not (new := session.get(DocumentRow, document_id)):
        return []
    query = select(DocumentRow).filter_by(vault_id=new.vault_id, kind="file", name=new.name)
    older = session.scalars(query.where(DocumentRow.version_id < new.version_id))
    followed = select(SourceItemRow.id).join(SourceRow).where(SourceRow.vault_id == new.vault_id)

    def is_followed(origin: str) -> bool:
        parts = origin.split(documents.MEMBER_MARK)
        holders = [documents.MEMBER_MARK.join(parts[: n + 1]) for n in range(len(parts))]
        return bool(session.scalar(followed.where(SourceItemRow.origin.in_(holders)).limit(1)))

    return sorted(each.id for each in older if not is_followed(each.origin))


def replace_edition(session: Session, old_id: int, new_id: int) -> None:
    """The older keeps its id and annotations, and becomes the newer in all else."""
    if old_id not in older_namesakes(session, new_id):
        raise NotFoundError("One of the two has changed since. Add the file again to choose anew.")
    old, new = session.get_one(DocumentRow, old_id), session.get_one(DocumentRow, new_id)
    values = {name: getattr(new, name) for name in (*_FROM_THE_NEWER, *_AUTHOR)}
    vault_id, old_version, notes = (
        old.vault_id,
        old.version_id,
        documents.annotation_ids(session, [new_id]),
    )
    documents.exclude(session, vault_id, old.origin)  # or a followed channel would bring it back
    session.execute(delete(MirrorRow).filter_by(document_id=old_id))
    session.execute(update(MirrorRow).filter_by(document_id=new_id).values(document_id=old_id))
    session.execute(update(DocumentRow).filter_by(parent_id=new_id).values(parent_id=old_id))
    session.execute(delete(DocumentRow).filter_by(id=new_id))
    renewed = update(DocumentRow).filter_by(id=old_id)
    session.execute(renewed.values(superseded=False, updated_at=now(), **values))
    session.execute(delete(VersionRow).filter_by(id=old_version))
    vaults.log_change(session, vault_id, [old_id, new_id, *notes])
    vaults.mark_unpurged(session, vault_id)
