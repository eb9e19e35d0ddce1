"""Brings a vault's chunks, keywords and vectors up to date. It can be stopped at any point."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import func, insert, select

from rag.engine import Engine
from rag.index.chunking import chunk_sections
from rag.index.segments import Segment, segments_of
from rag.models.embedding import Embedder
from rag.progress import Progress, silent
from rag.store import documents, vaults, vectors
from rag.store.tables import ChunkRow, DocumentRow, SegmentRow, VaultRow, VersionRow

_SEGMENTS_PER_STEP = 32
_CHUNKS_PER_GROUP = 64


@dataclass(frozen=True)
class _Planned:
    document_id: int
    version_id: int
    segments: list[Segment]


def index_keywords(engine: Engine, vault_id: int) -> None:
    vault = _fresh(engine, vault_id)
    engine.keywords(vault).catch_up(vault.revision)


def index_fully(engine: Engine, vault_id: int, progress: Progress = silent) -> None:
    for done, total in steps(engine, vault_id):
        progress("Embedding", done, total)


def steps(engine: Engine, vault_id: int) -> Iterator[tuple[int, int]]:
    """Does the work a moment at a time, giving the chunks done and in all after each."""
    _rechunk(engine, _fresh(engine, vault_id))
    index_keywords(engine, vault_id)
    vault = _fresh(engine, vault_id)
    yield from _embed(engine, vault_id, vault.embedding_model)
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
                documents.replace_chunks(session, document, chunks)


def _embed(engine: Engine, vault_id: int, model: str) -> Iterator[tuple[int, int]]:
    with engine.db.read() as session:
        waiting = vectors.waiting_chunk_counts(session, vault_id, model)
    done, total = 0, sum(waiting.values())
    for group in _groups(waiting):
        yield done, total
        embedder = engine.embedder(model)
        plans = [plan for document_id in group for plan in _plan(engine, document_id, embedder)]
        texts = list({s.text_hash: s.text for plan in plans for s in plan.segments}.items())
        chunks = sum(waiting[document_id] for document_id in group)
        for at in range(0, len(texts), _SEGMENTS_PER_STEP):
            _embed_new(engine, model, dict(texts[at : at + _SEGMENTS_PER_STEP]))
            yield done + chunks * at // len(texts), total
        _publish(engine, vault_id, model, plans)
        done += chunks
    if total:
        yield total, total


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


def _plan(engine: Engine, document_id: int, embedder: Embedder) -> Iterator[_Planned]:
    with engine.db.read() as session:
        chunks = session.scalars(
            select(ChunkRow)
            .join(DocumentRow, DocumentRow.version_id == ChunkRow.version_id)
            .where(DocumentRow.id == document_id)
            .order_by(ChunkRow.section, ChunkRow.start)
        ).all()
    if chunks:  # else it was removed meanwhile
        yield _Planned(document_id, chunks[0].version_id, list(segments_of(chunks, embedder)))


def _embed_new(engine: Engine, model: str, texts: dict[str, str]) -> None:
    with engine.db.read() as session:
        known = vectors.known_hashes(session, model, texts)
    if new := [text_hash for text_hash in texts if text_hash not in known]:
        engine.yield_to_questions()
        matrix = engine.embedder(model).embed([texts[text_hash] for text_hash in new])
        with engine.db.write() as session:
            vectors.save(session, model, new, matrix)


def _publish(engine: Engine, vault_id: int, model: str, plans: list[_Planned]) -> None:
    """Makes each document's vectors searchable at once, unless it changed meanwhile."""
    with engine.db.write() as session:
        waiting = vectors.waiting(vault_id, model)
        published = []
        for plan in plans:
            unchanged = select(func.count()).where(ChunkRow.id == plan.segments[0].key.chunk_id)
            still_waiting = waiting.where(DocumentRow.id == plan.document_id)
            if session.scalar(unchanged) and session.scalar(still_waiting):
                shared = {"model": model, "version_id": plan.version_id}
                rows = [
                    s.key._asdict() | shared | {"text_hash": s.text_hash} for s in plan.segments
                ]
                session.execute(insert(SegmentRow), rows)
                published.append(plan.document_id)
        if published:
            vaults.log_change(session, vault_id, published, vectors_only=True)


def _switch_model(engine: Engine, vault_id: int, model: str) -> None:
    with engine.db.write() as session:
        vault = vaults.get(session, vault_id)
        if vault.next_embedding_model == model:
            vault.embedding_model, vault.next_embedding_model = model, None
            vaults.log_change(session, vault_id, [])
