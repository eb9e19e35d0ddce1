"""A vault's BM25 index. It holds terms and ids, and no text.

Any process may bring it up to date, under a file lock, and any number may read it.
"""

import shutil
import threading
from collections.abc import Collection, Mapping
from pathlib import Path

import tantivy
from filelock import FileLock
from sqlalchemy import select
from sqlalchemy.orm import Session
from tantivy import Occur, Query

from rag.store import vaults
from rag.store.database import Database
from rag.store.tables import ChunkRow, DocumentRow, VaultRow, VersionRow
from rag.text.terms import terms

# Raise this when the schema or the analysis changes. Each index then rebuilds itself.
_FORMAT = 1
_DOCUMENTS_PER_QUERY = 500


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("chunk", fast=True)
    builder.add_integer_field("document", indexed=True)
    builder.add_text_field("terms", tokenizer_name="whitespace")
    return builder.build()


_SCHEMA = _schema()


class KeywordIndex:
    def __init__(self, db: Database, root: Path, vault: VaultRow) -> None:
        self._db, self._vault_id = db, vault.id
        self._folder = root / vault.token
        self._marker = self._folder / f"revision.v{_FORMAT}"
        self._lock_file = root / f"{vault.token}.lock"
        self._threads = threading.Lock()
        self._searcher: tantivy.Searcher | None = None
        self._revision = -1

    def search(
        self,
        revision: int,
        weights: Mapping[str, float],
        document_ids: Collection[int] | None,
        limit: int,
    ) -> list[tuple[int, float]]:
        """Chunk ids and scores for weighted terms, as of at least that revision of the vault."""
        searcher = self.catch_up(revision)
        any_term = [
            (Occur.Should, Query.boost_query(_term(term), weight))
            for term, weight in weights.items()
        ]
        query = Query.boolean_query(any_term)
        if document_ids is not None:
            within = Query.term_set_query(_SCHEMA, "document", list(document_ids))
            unscored = Query.const_score_query(within, 0)
            query = Query.boolean_query([(Occur.Must, query), (Occur.Must, unscored)])
        hits = searcher.search(query, limit, count=False).hits
        ids = searcher.fast_field_values("chunk", [address for _, address in hits])
        return [(int(id_ or 0), score) for id_, (score, _) in zip(ids, hits, strict=True)]

    def catch_up(self, revision: int) -> tantivy.Searcher:
        with self._threads:
            if self._searcher is None or self._revision < revision:
                with FileLock(self._lock_file), self._db.read() as session:
                    try:
                        self._searcher = self._update(session)
                    except (ValueError, OSError):  # damaged files; SQL has all that they held
                        self._marker.unlink(missing_ok=True)
                        self._searcher = self._update(session)
            return self._searcher

    def _update(self, session: Session) -> tantivy.Searcher:
        target = vaults.get(session, self._vault_id).revision
        reached = int(self._marker.read_text()) if self._marker.is_file() else None
        # An index that is ahead belongs to a database that has since been restored.
        if reached is None or reached > target:
            shutil.rmtree(self._folder, ignore_errors=True)
            self._folder.mkdir(parents=True)
            reached = 0
        elif not tantivy.Index.exists(str(self._folder)):
            reached = 0
        index = tantivy.Index(_SCHEMA, str(self._folder))
        index.config_reader("manual")
        if changed := vaults.changed_documents(
            session, self._vault_id, reached, with_vectors=False
        ):
            self._write(session, index, changed)
            index.reload()
        self._marker.write_text(str(target))
        self._revision = target
        return index.searcher()

    def _write(self, session: Session, index: tantivy.Index, document_ids: list[int]) -> None:
        writer = index.writer(heap_size=50_000_000, num_threads=1)
        try:
            for at in range(0, len(document_ids), _DOCUMENTS_PER_QUERY):
                batch = document_ids[at : at + _DOCUMENTS_PER_QUERY]
                for document_id in batch:
                    writer.delete_documents_by_term("document", document_id)
                for row in session.execute(_CHUNKS.where(DocumentRow.id.in_(batch))):
                    chunk_id, document_id, language, name, title, is_first, context, text = row
                    searchable = _searchable(name, title, is_first, context, text)
                    entry = tantivy.Document()
                    entry.add_integer("chunk", chunk_id)
                    entry.add_integer("document", document_id)
                    entry.add_text("terms", " ".join(terms(searchable, language)))
                    writer.add_document(entry)
            writer.commit()
        finally:
            writer.wait_merging_threads()


_CHUNKS = (
    select(
        ChunkRow.id,
        DocumentRow.id,
        VersionRow.language,
        DocumentRow.name,
        VersionRow.title,
        ChunkRow.section + ChunkRow.start == 0,
        ChunkRow.context,
        ChunkRow.text,
    )
    .join(VersionRow, VersionRow.id == ChunkRow.version_id)
    .join(DocumentRow, DocumentRow.version_id == ChunkRow.version_id)
    .execution_options(yield_per=500)
)


def _searchable(name: str, title: str | None, is_first: bool, context: str, text: str) -> str:
    """A document's first chunk also answers to its name and title."""
    about = f"{name.rsplit('.', 1)[0]}\n{title or ''}" if is_first else ""
    return f"{about}\n{context}\n{text}"


def _term(term: str) -> Query:
    return Query.term_query(_SCHEMA, "terms", term, index_option="freq")
