"""The tables that a scope may read. They are derived from stored text, and kept only in memory."""

import re
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from cachetools import TTLCache
from sqlalchemy.orm import Session

from rag.access import inventory, rows
from rag.access.scopes import Scope
from rag.core.results import Citation, Passage
from rag.core.text.terms import terms
from rag.engine import Engine
from rag.index.queries import KeywordQuery
from rag.readers.base import MAX_TABLE_CHARACTERS
from rag.tables.table import Table, tables_in
from rag.tables.values import spaced

# Of a document that is too large to compute with.
_SECTIONS_READ, _CHARACTERS_READ = 20, 200_000
_KEPT_SECONDS = 3600
_MOST_DOCUMENTS = 8
_HITS = 10
_SEARCHES = 6


class Source(NamedTuple):
    """A table with the document that it is in."""

    table: Table
    document: rows.Tabular
    places: dict[int, Passage]
    """The sections, without their text."""
    is_the_document: bool
    """The document is tables and little else, as a spreadsheet is."""

    @property
    def name(self) -> str:
        stem = re.sub(r"\.\w{2,5}$", "", self.document.name)
        # A workbook's title is that of its first sheet, and says nothing of the others.
        title = self.document.title if self.place.first_row is None else None
        return f"{spaced(stem)} {title or ''}".strip()

    @property
    def place(self) -> Passage:
        return self.places[self.table.lines[0].section]


class _Read(NamedTuple):
    tables: list[Table]
    places: dict[int, Passage]
    characters: int


_kept: TTLCache[tuple[str, int, str], _Read] = TTLCache(
    MAX_TABLE_CHARACTERS, _KEPT_SECONDS, getsizeof=lambda read: read.characters
)
_lock = threading.Lock()


def sources(engine: Engine, scope: Scope, words: str) -> list[Source]:
    """Those in the few documents that have most to do with these words."""
    with engine.db.read() as session:
        documents = rows.documents(session, scope)
    if len(documents) > _MOST_DOCUMENTS:
        documents = _nearest(engine, scope, documents, words)
    found = []
    for document in documents:
        read = _read(engine, scope, document)
        in_tables = sum(table.characters + len(table.header) for table in read.tables)
        is_tabular = in_tables > 0.7 * read.characters
        found += [Source(table, document, read.places, is_tabular) for table in read.tables]
    return found


def sources_in(engine: Engine, scope: Scope, document_id: int) -> list[Source]:
    ids = frozenset([document_id])
    return sources(engine, replace(scope, document_ids=ids & (scope.document_ids or ids)), "")


def source_of(engine: Engine, scope: Scope, quote: Citation) -> Source | None:
    """The table that the quote has rows of."""
    if "\t" not in quote.quote:
        return None
    for source in sources_in(engine, scope, quote.document_id):
        first, last = source.table.lines[0], source.table.lines[-1]
        is_after_its_start = (first.section, first.start) < (quote.section, quote.end)
        is_before_its_end = (quote.section, quote.start) < (
            last.section,
            last.start + len(last.text),
        )
        if source.document.version == quote.version and is_after_its_start and is_before_its_end:
            return source
    return None


def _nearest(
    engine: Engine, scope: Scope, documents: Sequence[rows.Tabular], words: str
) -> list[rows.Tabular]:
    by_id, wanted = {each.id: each for each in documents}, set(terms(spaced(words)))
    scores: dict[int, float] = {}
    holding = {each.vault_id for each in documents}
    for vault in (each for each in scope.vaults if each.id in holding):
        index = engine.keywords(vault)
        index.keep_up(vault.revision)
        runs = [terms(words, language) for language in engine.catalog(vault).languages]
        for _ in range(_SEARCHES):  # one long sheet may take all the hits
            found = index.search(KeywordQuery(runs), by_id.keys() - scores.keys(), _HITS)
            with engine.db.read() as session:
                chunks = inventory.load_passages(session, scope, [id_ for id_, _ in found])
            for id_, score in found:
                if id_ in chunks:
                    scores.setdefault(chunks[id_].passage.document_id, score)
            if len(found) < _HITS or len(scores) >= min(_MOST_DOCUMENTS, len(by_id)):
                break
    by_text = sorted(scores, key=lambda id_: -scores[id_])
    shared = {each.id: len(wanted & set(terms(spaced(each.name)))) for each in documents}
    by_name = sorted(filter(shared.get, shared), key=lambda id_: -shared[id_])
    ids = dict.fromkeys([*by_name[: _MOST_DOCUMENTS // 2], *by_text])
    return [by_id[id_] for id_ in ids if id_ in by_id][:_MOST_DOCUMENTS]


def _read(engine: Engine, scope: Scope, document: rows.Tabular) -> _Read:
    token = next(vault.token for vault in scope.vaults if vault.id == document.vault_id)
    key = (token, document.version, document.content_hash)
    with _lock:
        if known := _kept.get(key):
            return known
    with engine.db.read() as session:
        is_whole = rows.characters(session, document.version) <= MAX_TABLE_CHARACTERS
        sections = (rows.sections if is_whole else _beginnings)(session, scope, document.version)
    read = _Read(
        tables_in(sections, is_whole=is_whole),
        {each.section: _with_text(each, "") for each in sections},
        sum(len(each.text) for each in sections),
    )
    with _lock:
        _kept[key] = read
    return read


def _beginnings(session: Session, scope: Scope, version: int) -> list[Passage]:
    """Without the further parts of a long table, which begin with its header."""
    found: list[Passage] = []
    for position in range(_SECTIONS_READ):
        if section := inventory.section(session, scope, version, position):
            text = section.text[:_CHARACTERS_READ]
            earlier = (each.text for each in found if each.heading == section.heading)
            if not any(text.partition("\n")[0] in each for each in earlier):
                found.append(_with_text(section, text))
    return found


def _with_text(section: Passage, text: str) -> Passage:
    return section.model_copy(update={"text": text})
