"""A vault's BM25 index. It holds terms and ids, and no text.

Any process may bring it up to date, under a file lock, and any number may read it.
"""

import errno
import re
import shutil
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import tantivy
from filelock import FileLock
from sqlalchemy import select
from sqlalchemy.orm import Session

from rag.errors import StorageUnavailable
from rag.index.bm25 import SCHEMA, KeywordQuery, count, phrase, rarity_in_vault, scored
from rag.rush import RUSH
from rag.store import vaults
from rag.store.database import Database
from rag.store.tables import ChunkRow, DocumentRow, VaultRow, VersionRow
from rag.text.terms import terms
from rag.text.units import is_heading

# Raise this when the schema or the analysis changes. Each index then rebuilds itself.
_FORMAT = 1
_DOCUMENTS_PER_QUERY = 500
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def _needing_room() -> Iterator[None]:
    """A full disk is no damage, and no reason to delete the index."""
    try:
        yield
    except (ValueError, OSError) as error:  # tantivy gives a ValueError with the number in it
        named = re.search(r"os error (\d+)", str(error))
        if (int(named[1]) if named else getattr(error, "errno", None)) in _NO_ROOM:
            raise StorageUnavailable(
                "The data folder's disk is full. Make room on it; nothing is lost."
            ) from None
        raise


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
        self, query: KeywordQuery, document_ids: Collection[int] | None, limit: int
    ) -> list[tuple[int, float]]:
        """Chunk ids and scores, as of the last `catch_up`."""
        searcher = self.catch_up(0)
        hits = searcher.search(scored(searcher, query, document_ids), limit, count=False).hits
        ids = searcher.fast_field_values("chunk", [address for _, address in hits])
        return [(int(id_ or 0), score) for id_, (score, _) in zip(ids, hits, strict=True)]

    def count(self, run: Sequence[str], document_ids: Collection[int] | None) -> int:
        """How many chunks hold these terms in a row."""
        return count(self.catch_up(0), phrase(run), document_ids) if run else 0

    def rarities(self, wanted: Collection[str]) -> dict[str, float]:
        searcher = self.catch_up(0)
        return {term: rarity_in_vault(searcher, term) for term in wanted}

    def catch_up(self, revision: int) -> tantivy.Searcher:
        with self._threads:
            if self._searcher is None or self._revision < revision:
                with _needing_room(), FileLock(self._lock_file), self._db.read() as session:
                    try:
                        with _needing_room():
                            self._searcher = self._update(session)
                    except (ValueError, OSError):  # damaged files; SQL has all that they held
                        self._marker.unlink(missing_ok=True)
                        self._searcher = self._update(session)
            return self._searcher

    def _update(self, session: Session) -> tantivy.Searcher:
        target = vaults.get(session, self._vault_id).revision
        reached = marked = int(self._marker.read_text()) if self._marker.is_file() else None
        # An index that is ahead belongs to a database that has since been restored.
        if reached is None or reached > target:
            shutil.rmtree(self._folder, ignore_errors=True)
            self._folder.mkdir(parents=True)
            reached = 0
        elif not tantivy.Index.exists(str(self._folder)):
            reached = 0
        index = tantivy.Index(SCHEMA, str(self._folder))
        index.config_reader("manual")
        if changed := vaults.changed_documents(
            session, self._vault_id, reached, with_vectors=False
        ):
            self._write(session, index, changed)
            index.reload()
        if marked != target:  # so that searching needs no room on the disk
            draft = self._folder / "revision.new"
            draft.write_text(str(target))
            draft.replace(self._marker)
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
                    RUSH.sit_out()
                    searchable = _searchable(name, title, is_first, context, text)
                    entry = tantivy.Document()
                    entry.add_integer("chunk", chunk_id)
                    entry.add_integer("document", document_id)
                    entry.add_text("terms", " ".join(terms(searchable, language)))
                    entry.add_text("headings", " ".join(terms(_headings(context, text), language)))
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


def _headings(context: str, text: str) -> str:
    return "\n".join(filter(is_heading, [context.split("\n")[0], *text.split("\n")]))
