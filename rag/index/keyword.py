"""A vault's BM25 index. It holds terms and ids.

Any process may bring it up to date, under a file lock, and any number may read it.
"""

import errno
import json
import logging
import re
import shutil
import struct
import threading
import time
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import tantivy
from sqlalchemy import select
from sqlalchemy.orm import Session
from tantivy import Query, Searcher

from rag.core.errors import StorageUnavailable
from rag.core.memory import give_back_memory
from rag.core.progress import RUSH
from rag.core.text.terms import terms
from rag.core.text.units import is_heading
from rag.index import queries
from rag.index.queries import SCHEMA, KeywordQuery
from rag.store import documents, vaults
from rag.store.database import Database
from rag.store.folder import locked
from rag.store.tables import ChunkRow, DocumentRow, VaultRow, VersionRow

log = logging.getLogger(__name__)

T = TypeVar("T")

# Raise this when the schema or the analysis changes. Each index then rebuilds itself.
_FORMAT = 1
_DOCUMENTS_PER_QUERY = 500
_CHUNKS_OF_A_SMALL_INDEX = 1000
_SECONDS_OF_A_SHORT_UPDATE = 3.0
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_SEGMENT_PARTS = ("term", "idx", "pos", "fast", "fieldnorm", "store")
_FOOTER_END = struct.Struct("<II")  # the length of the footer's JSON, and a magic number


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


def _segments(folder: Path) -> Any:
    return json.loads((folder / "meta.json").read_bytes())["segments"]


def _segment_files(folder: Path) -> Iterator[Path]:
    for segment in _segments(folder):
        name = segment["segment_id"].replace("-", "")
        yield from (folder / f"{name}.{part}" for part in _SEGMENT_PARTS)
        if deletes := segment["deletes"]:
            yield folder / f"{name}.{deletes['opstamp']}.del"


def _matches_checksum(file: Path) -> bool:
    """tantivy ends each file with its checksum, but never looks at it."""
    data = memoryview(file.read_bytes())
    end = len(data) - _FOOTER_END.size
    start = end - _FOOTER_END.unpack(data[end:])[0]
    return bool(json.loads(bytes(data[start:end]))["crc"] == zlib.crc32(data[:start]))


class _Lexicon:
    """How many chunks hold each term, in twelve bytes a term."""

    def __init__(self, searcher: Searcher) -> None:
        listed = sorted((hash(term), n) for term, n in searcher.terms_with_prefix("terms", ""))
        self._hashes = np.array([hashed for hashed, _ in listed], dtype=np.int64)
        self._counts = np.array([n for _, n in listed], dtype=np.int32)

    def frequencies(self, wanted: Collection[str]) -> dict[str, int]:
        if not len(self._hashes):
            return {}
        hashes = np.array([hash(term) for term in wanted], dtype=np.int64)
        at = self._hashes.searchsorted(hashes) % len(self._hashes)
        counts = (self._counts[at] * (self._hashes[at] == hashes)).tolist()
        return {term: n for term, n in zip(wanted, counts, strict=True) if n}


class KeywordIndex:
    """While it is open it has a thread and mapped files, so `on_use` may have others `rest`."""

    def __init__(
        self, db: Database, root: Path, vault: VaultRow, on_use: Callable[[], None] = lambda: None
    ) -> None:
        self._db, self._vault_id, self._on_use = db, vault.id, on_use
        self._lexicon: _Lexicon | None = None
        self._folder = root / vault.token
        self._marker = self._folder / f"revision.v{_FORMAT}"
        self._lock_file = root / f"{vault.token}.lock"
        self._threads = threading.Lock()
        self._searcher: tantivy.Searcher | None = None
        self._revision = -1
        self._removed = 0
        """How many chunks that are gone still count in its terms' frequencies."""
        self._updating_since: float | None = None
        self._checked: set[Path] = set()

    def search(
        self, query: KeywordQuery, document_ids: Collection[int] | None, limit: int
    ) -> list[tuple[int, float]]:
        """Chunk ids and scores, as of the last `catch_up`."""
        return self._read(
            lambda searcher: queries.best(
                searcher, queries.scored(searcher, query, document_ids), limit
            )
        )

    def count(self, run: Sequence[str], document_ids: Collection[int] | None) -> int:
        """How many chunks hold these terms in a row."""
        if not run or self._is_known_to_lack(run):
            return 0
        return self._read(
            lambda searcher: queries.count(searcher, queries.phrase(run), document_ids)
        )

    def has(self, run: Sequence[str]) -> bool:
        """Whether any chunk holds these terms in a row. Counting a common one takes long."""
        is_common = len(run) == 1 and self.frequencies(run).get(run[0], 0) > self._removed
        return is_common or self.count(run, None) > 0

    def held(self, wanted: Collection[str]) -> set[str]:
        return set(self.frequencies(wanted))

    def frequencies(self, wanted: Collection[str]) -> dict[str, int]:
        """How many chunks hold each term that any does. Removed ones may count for a while."""
        if lexicon := self._lexicon:
            return lexicon.frequencies(wanted)
        return self._read(lambda held: {t: n for t in wanted if (n := held.doc_freq("terms", t))})

    def _is_known_to_lack(self, run: Sequence[str]) -> bool:
        return bool(self._lexicon) and self.held(run) != set(run)

    def matching(self, patterns: Sequence[str], limit: int) -> list[int]:
        """Chunks with terms in a row that match these regular expressions."""
        if self._is_known_to_lack([pattern for pattern in patterns if pattern.isalnum()]):
            return []
        if patterns[1:]:
            query = Query.regex_phrase_query(SCHEMA, "terms", list(patterns))
        else:
            query = Query.regex_query(SCHEMA, "terms", patterns[0])
        return self._read(lambda searcher: [id_ for id_, _ in queries.best(searcher, query, limit)])

    def rarities(self, wanted: Collection[str]) -> dict[str, float]:
        return self._read(
            lambda searcher: {t: queries.rarity_in_vault(searcher, t) for t in wanted}
        )

    def is_whole(self) -> bool:
        """Reads every file. An index that has not been made yet counts as whole."""
        with self._threads, locked(self._lock_file):
            self._checked = set()
            return not self._marker.exists() or self._new_files_are_whole()

    def rest(self) -> None:
        """Closes it until it is next searched. A small one still knows which terms it holds."""
        if self._threads.acquire(blocking=False):  # else it is in use
            try:
                searcher, self._searcher = self._searcher, None
                if searcher and not self._lexicon and searcher.num_docs <= _CHUNKS_OF_A_SMALL_INDEX:
                    with suppress(ValueError):  # damage is mended when it is next opened
                        self._lexicon = _Lexicon(searcher)
            finally:
                self._threads.release()

    def keep_up(self, revision: int) -> None:
        """For a question: opens nothing needlessly, and does not wait for a large file."""
        if self._revision >= revision:
            return
        if (since := self._updating_since) and self._searcher:
            left = since + _SECONDS_OF_A_SHORT_UPDATE - time.monotonic()
            if not self._threads.acquire(timeout=max(left, 0)):
                return
            self._threads.release()
        self.catch_up(revision)

    def catch_up(self, revision: int) -> tantivy.Searcher:
        with self._threads:
            if self._searcher is None or self._revision < revision:
                with _needing_room(), locked(self._lock_file), self._db.read() as session:
                    self._updating_since = time.monotonic()
                    try:
                        with _needing_room():
                            self._searcher = self._update(session)
                    except (ValueError, OSError):  # damaged files; SQL has all that they held
                        self._marker.unlink(missing_ok=True)
                        self._searcher = self._update(session)
                    finally:
                        self._updating_since = None
            searcher = self._searcher
        self._on_use()
        return searcher

    def _read(self, reading: Callable[[Searcher], T]) -> T:
        searcher = self._searcher or self.catch_up(0)
        self._on_use()
        try:
            return reading(searcher)
        except BaseException as error:
            # tantivy panics on some damaged files, and a panic is no `Exception`.
            if not isinstance(error, ValueError) and type(error).__name__ != "PanicException":
                raise
        with self._threads:
            self._searcher, self._checked = None, set()
        return reading(self.catch_up(0))

    def _new_files_are_whole(self) -> bool:
        try:
            files = set(_segment_files(self._folder))
            if not all(map(_matches_checksum, files - self._checked)):
                return False
        except (OSError, ValueError, LookupError, TypeError, struct.error):
            return False
        self._checked = files
        return True

    def _update(self, session: Session) -> tantivy.Searcher:
        target = vaults.get(session, self._vault_id).revision
        reached = marked = int(self._marker.read_text()) if self._marker.is_file() else None
        if reached is not None and not self._new_files_are_whole():
            log.warning("Vault %s has a damaged keyword index. It is made again.", self._vault_id)
            reached = marked = None
        # An index that is ahead belongs to a database that has since been restored.
        if reached is None or reached > target:
            shutil.rmtree(self._folder, ignore_errors=True)
            self._folder.mkdir(parents=True)
            reached = 0
        index = tantivy.Index(SCHEMA, str(self._folder))
        index.config_reader("manual")
        if changed := vaults.changed_documents(
            session, self._vault_id, reached, with_vectors=False
        ):
            self._write(session, index, changed)
            index.reload()
            give_back_memory()  # each writer has threads of its own
        if marked != target:  # so that searching needs no room on the disk
            draft = self._folder / "revision.new"
            draft.write_text(str(target))
            draft.replace(self._marker)
        deletes = (segment["deletes"] for segment in _segments(self._folder))
        self._removed = sum(each["num_deleted_docs"] for each in deletes if each)
        self._searcher = index.searcher()  # first, as readers take no lock
        if self._revision != target:
            self._lexicon, self._revision = None, target
        return self._searcher

    def _write(self, session: Session, index: tantivy.Index, document_ids: list[int]) -> None:
        writer, searcher = index.writer(heap_size=50_000_000, num_threads=1), index.searcher()
        try:
            for at in range(0, len(document_ids), _DOCUMENTS_PER_QUERY):
                batch = document_ids[at : at + _DOCUMENTS_PER_QUERY]
                kept: set[int] = set()
                for document_id in batch:
                    held = queries.chunks_of(searcher, document_id)
                    if held and not held <= documents.chunk_ids(session, document_id):
                        writer.delete_documents_by_term("document", document_id)
                    else:  # it is new, or has only grown, as a thread does
                        kept |= held
                for row in session.execute(_CHUNKS.where(DocumentRow.id.in_(batch))):
                    chunk_id, document_id, language, name, title, is_first, context, text = row
                    if chunk_id in kept:
                        continue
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
