"""Brings a vault's chunks, keywords and vectors up to date. It can be stopped at any point."""

import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session

from rag.access import rows
from rag.core.errors import ModelError
from rag.core.progress import Progress, silent
from rag.core.text.terms import ENGLISH
from rag.engine import Engine
from rag.index.chunks import Segment, chunk_sections, segments_of
from rag.jobs import queue
from rag.models import hub
from rag.models.embedder import Embedder
from rag.models.hosted import HostedEmbedder
from rag.models.registry import LIKENESS_MODEL
from rag.store import documents, vaults, vectors
from rag.store.tables import ChunkRow, DocumentRow, SegmentRow, VaultRow, VersionRow
from rag.store.vectors import SegmentKey

log = logging.getLogger(__name__)

MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Far apart, so that a mixed vault is not embedded again with every upload.
_SHARE_TO_CHOOSE, _SHARE_TO_KEEP = 0.5, 0.2


def choose_by_language(engine: Engine, vault: VaultRow) -> None:
    """It also moves a vault off `LIKENESS_MODEL`, which was the default of earlier releases."""
    if "embedding_model" in engine.settings.model_fields_set or vault.model_chosen_by == "operator":
        return
    default = engine.models.default_embedding_model()
    current = vault.next_embedding_model or vault.embedding_model
    if current not in (default, LIKENESS_MODEL) and vault.model_chosen_by != "language":
        return
    with engine.db.read() as session:
        new = vectors.waiting(vault.id, current).join(VersionRow)
        is_english = VersionRow.language == ENGLISH
        against = new.where(is_english if current == MULTILINGUAL_MODEL else ~is_english)
        # Weighing reads every chunk, so it waits for something that could tip the scales.
        if current != LIKENESS_MODEL and not session.scalar(against.limit(1)):
            return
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


def explain_choice(vault: VaultRow) -> str:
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


_SEGMENTS_PER_STEP = 32
_CHUNKS_PER_GROUP = 64
_CHUNKS_PER_READ, _SEGMENTS_PER_READ = 500, 2000
_CHUNKS_AHEAD_OF_CHROMA = 5000  # searches hold their vectors in memory
_URGENT_DOCUMENTS = 20


@dataclass(frozen=True)
class _Planned:
    document_id: int
    version_id: int
    title: str | None
    chunk_ids: list[int]
    hashes: dict[SegmentKey, str] = field(default_factory=dict)
    """Of the segments so far. Their texts are not kept, as they are as large as the document."""


def index_keywords(engine: Engine, vault_id: int) -> None:
    vault = _fresh(engine, vault_id)
    engine.keywords(vault).catch_up(vault.revision)


def index_fully(engine: Engine, vault_id: int, progress: Progress = silent) -> None:
    for done, total in steps(engine, vault_id):
        if total:
            progress("Embedding", done, total)
        queue.give_way(engine.db)


def index_document(engine: Engine, vault_id: int, document_id: int) -> None:
    """Indexes one short document, without waiting for whatever else is outstanding."""
    index_keywords(engine, vault_id)
    choose_by_language(engine, _fresh(engine, vault_id))
    for _ in _embed_group(
        engine, vault_id, _fresh(engine, vault_id).embedding_model, [document_id]
    ):
        pass
    engine.vectors.catch_up(vault_id)


def steps(engine: Engine, vault_id: int) -> Iterator[tuple[int, int]]:
    """Does the work a moment at a time, giving the chunks done and in all after each."""
    _rechunk(engine, _fresh(engine, vault_id))
    index_keywords(engine, vault_id)
    for _ in rows.store_missing(engine.db, vault_id):
        yield 0, 0
        engine.yield_to_questions()
    choose_by_language(engine, _fresh(engine, vault_id))
    vault = _fresh(engine, vault_id)
    try:
        in_chroma = 0
        for done, total in _embed(engine, vault_id, vault.embedding_model):
            yield done, total
            if done - in_chroma >= _CHUNKS_AHEAD_OF_CHROMA:
                engine.vectors.catch_up(vault_id)
                in_chroma = done
    except ModelError:
        if not vault.next_embedding_model:  # else a dead model would block the way off it
            raise
    if wanted := vault.next_embedding_model:  # the old vectors serve until the new are whole
        yield from _embed(engine, vault_id, wanted)
        _switch_model(engine, vault_id, wanted)
    engine.vectors.catch_up(vault_id)


def _fresh(engine: Engine, vault_id: int) -> VaultRow:
    with engine.db.read() as session:
        return vaults.get(session, vault_id)


def _rechunk(engine: Engine, vault: VaultRow) -> None:
    """Splits again what was split before the vault's own chunk settings changed."""
    settings = engine.retrieval_settings(vault)
    size, overlap = settings.chunk_size, settings.chunk_overlap
    stale = (
        select(DocumentRow)
        .join(VersionRow)
        .where(DocumentRow.vault_id == vault.id)
        .where((VersionRow.chunk_size != size) | (VersionRow.chunk_overlap != overlap))
    )
    with engine.db.read() as session:
        found = session.scalars(stale).all()
    for document in found:
        with engine.db.read() as session:
            sections = documents.sections(session, vault.id, document.id)
        chunks = chunk_sections([(row.text, row.heading) for row in sections], size, overlap)
        with engine.db.write() as session:
            if version := session.get(VersionRow, document.version_id):
                version.chunk_size, version.chunk_overlap = size, overlap
                documents.replace_chunks(session, document, documents.chunk_rows(chunks, sections))


def _embed(engine: Engine, vault_id: int, model: str) -> Iterator[tuple[int, int]]:
    with engine.db.read() as session:
        waiting = vectors.waiting_chunk_counts(session, vault_id, model)
        newest = session.scalar(select(func.max(DocumentRow.version_id))) or 0
    done, total = 0, sum(waiting.values())
    for group in _groups(waiting):
        yield done, total
        chunks = sum(waiting[document_id] for document_id in group)
        for share in _embed_group(engine, vault_id, model, group):
            yield done + int(chunks * share), total
        done += chunks
        # What a person has added since this began doesn't wait for the end of a long import.
        uploads = vectors.waiting(vault_id, model).where(
            DocumentRow.version_id > newest,
            DocumentRow.author_id.is_not(None),
            DocumentRow.kind.in_(["file", "annotation"]),
        )
        with engine.db.read() as session:
            urgent = list(session.scalars(uploads.limit(_URGENT_DOCUMENTS)))
        for document_id in urgent:
            for _ in _embed_group(engine, vault_id, model, [document_id]):
                yield done, total
    if total:
        yield total, total


def _embed_group(engine: Engine, vault_id: int, model: str, group: list[int]) -> Iterator[float]:
    """Gives the share that is done after each step."""
    embedder = engine.embedder(model)
    step = embedder.batch_size if isinstance(embedder, HostedEmbedder) else _SEGMENTS_PER_STEP
    while group:
        plans = [plan for document_id in group if (plan := _plan(engine, document_id))]
        done, total = 0, sum(len(plan.chunk_ids) for plan in plans)
        ahead = _segments(engine, plans, embedder)
        while by_hash := {s.text_hash: s for s in islice(ahead, _SEGMENTS_PER_READ)}:
            with engine.db.read() as session:
                known = vectors.known_hashes(session, model, by_hash)
            segments = [segment for hashed, segment in by_hash.items() if hashed not in known]
            chunks = len({segment.key.chunk_id for segment in by_hash.values()})
            for at in range(0, len(segments), step):
                _embed_new(engine, model, segments[at : at + step])
                yield min(1, (done + chunks * at / len(segments)) / total)
            done += chunks
        group = _publish(engine, vault_id, model, plans)


def _groups(chunk_counts: dict[int, int]) -> Iterator[list[int]]:
    """Small documents first and together, so that a long one holds up nothing else."""
    group: list[int] = []
    size = 0
    for document_id in sorted(chunk_counts, key=chunk_counts.__getitem__):
        if group and size + chunk_counts[document_id] > _CHUNKS_PER_GROUP:
            yield group
            group, size = [], 0
        group.append(document_id)
        size += chunk_counts[document_id]
    if group:
        yield group


def _plan(engine: Engine, document_id: int) -> _Planned | None:
    with engine.db.read() as session:
        held = session.execute(
            select(ChunkRow.id, ChunkRow.version_id)
            .join(DocumentRow, DocumentRow.version_id == ChunkRow.version_id)
            .where(DocumentRow.id == document_id)
            .order_by(ChunkRow.section, ChunkRow.start)
        ).all()
        version = session.get(VersionRow, held[0].version_id) if held else None
    if not version:  # it was removed meanwhile
        return None
    # A long report's title says nothing about any one of its pages.
    title = None if version.page_count else version.title
    return _Planned(document_id, version.id, title, [row.id for row in held])


def _segments(engine: Engine, plans: list[_Planned], embedder: Embedder) -> Iterator[Segment]:
    for plan in plans:
        for segment in segments_of(_chunks(engine, plan.chunk_ids), plan.title, embedder):
            plan.hashes[segment.key] = segment.text_hash
            yield segment


def _chunks(engine: Engine, ids: list[int]) -> Iterator[ChunkRow]:
    for at in range(0, len(ids), _CHUNKS_PER_READ):
        if at:
            engine.yield_to_questions()
        query = select(ChunkRow).where(ChunkRow.id.in_(ids[at : at + _CHUNKS_PER_READ]))
        with engine.db.read() as session:
            chunks = session.scalars(query.order_by(ChunkRow.section, ChunkRow.start)).all()
        yield from chunks


def _embed_new(engine: Engine, model: str, segments: list[Segment]) -> None:
    with engine.db.read() as session:
        known = vectors.known_hashes(session, model, [s.text_hash for s in segments])
        new = [s for s in _still_stored(session, segments) if s.text_hash not in known]
    if not new:
        return
    engine.yield_to_questions()
    started = time.monotonic()
    matrix = engine.embedder(model).embed([segment.text for segment in new])
    seconds = time.monotonic() - started
    with engine.db.write() as session:
        # A vector saved for a document that is gone could outlive the purge.
        kept = [new.index(segment) for segment in _still_stored(session, new)]
        vectors.save(session, model, [new[at].text_hash for at in kept], matrix[kept])
        if len(new) >= _SEGMENTS_PER_STEP:
            vectors.record_pace(session, model, sum(len(segment.text) for segment in new), seconds)


def _still_stored(session: Session, segments: list[Segment]) -> list[Segment]:
    stored = vectors.still_stored(session, [segment.key for segment in segments])
    return [segment for segment in segments if segment.key.chunk_id in stored]


def _publish(engine: Engine, vault_id: int, model: str, plans: list[_Planned]) -> list[int]:
    """Makes each document's vectors searchable at once, unless it changed meanwhile.

    Gives the documents to do again, because a purge took some of their vectors for leftovers.
    """
    published, incomplete = [], []
    with engine.db.write() as session:
        waiting = vectors.waiting(vault_id, model)
        for plan in plans:
            still_waiting = waiting.filter_by(id=plan.document_id, version_id=plan.version_id)
            first = list(islice(plan.hashes, 1))
            if not (vectors.still_stored(session, first) and session.scalar(still_waiting)):
                continue
            hashes = set(plan.hashes.values())
            if vectors.known_hashes(session, model, hashes) != hashes:
                incomplete.append(plan.document_id)
                continue
            shared = {"model": model, "version_id": plan.version_id}
            found = (key._asdict() | shared | {"text_hash": h} for key, h in plan.hashes.items())
            while some := list(islice(found, _SEGMENTS_PER_READ)):
                session.execute(insert(SegmentRow), some)
            published.append(plan.document_id)
        if published:
            vaults.log_change(session, vault_id, published, vectors_only=True)
    return incomplete


def _switch_model(engine: Engine, vault_id: int, model: str) -> None:
    with engine.db.write() as session:
        vault = vaults.get(session, vault_id)
        if vault.next_embedding_model == model:
            vault.embedding_model, vault.next_embedding_model = model, None
            vaults.log_change(session, vault_id, [])
