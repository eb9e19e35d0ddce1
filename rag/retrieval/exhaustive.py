"""Every document that has a phrase or is about a topic, rather than the best few."""

import logging
import re
from collections import Counter
from typing import NamedTuple

from llama_index.core.schema import NodeWithScore

from rag.access import inventory
from rag.access.scopes import Scope
from rag.citations.extracts import Extract
from rag.core import phrases
from rag.core.errors import ModelError
from rag.core.results import Passage
from rag.core.text.terms import CJK, terms
from rag.core.text.units import Span, units
from rag.engine import Engine
from rag.models.embedder import likeness
from rag.query.question import Question
from rag.retrieval.nodes import node_of
from rag.retrieval.plan import plan_for
from rag.retrieval.retrievers import KeywordRetriever, VectorRetriever
from rag.store.tables import VaultRow

log = logging.getLogger(__name__)

_KEYWORD_HITS = 5000
_VECTOR_HITS = 300
_ALIKE = 0.36
_ALIKE_WITH_A_WORD_IN_COMMON = 0.3
_LETTER = rf"[^\W{CJK}]"


class Mentions(NamedTuple):
    first: Extract
    by_page: Counter[int | None]


def with_phrase(engine: Engine, scope: Scope, phrase: str) -> dict[int, Mentions]:
    """By document id. Whole words in any case, with any white space between them."""
    words = r"\s+".join(re.sub("['’]", "['’]", re.escape(word)) for word in phrase.split())
    before, after = (bool(re.match(_LETTER, phrase[at])) for at in (0, -1))
    pattern = re.compile(f"(?<!{_LETTER})" * before + words + f"(?!{_LETTER})" * after, re.I)
    letters = max(re.findall(f"[A-Za-z0-9{CJK}]+", phrase), key=len, default="")
    found: dict[int, Mentions] = {}
    with engine.db.read() as session:
        for section in inventory.sections_holding(session, scope, letters):
            for match in pattern.finditer(section.text):
                if section.document_id not in found:
                    first = _around(section, Span(*match.span()))
                    found[section.document_id] = Mentions(first, Counter())
                found[section.document_id].by_page[section.page] += 1
    return found


def _around(section: Passage, words: Span) -> Extract:
    touched = [span for span in units(section.text) if span.overlap(words)] or [words]
    return Extract(section, Span(touched[0].start, touched[-1].end), words)


class Related(NamedTuple):
    passages: list[Passage]
    """Best first."""
    notices: list[str]


def about(engine: Engine, scope: Scope, topic: str) -> Related:
    """The passages that have all of the topic's words, or are close to it in meaning."""
    related = Related([], [])
    with engine.answering():
        for vault in scope.vaults:
            if scope.document_ids != frozenset() and engine.catalog(vault).document_count:
                _search(engine, scope, vault, topic, related)
    related.passages.sort(key=lambda passage: passage.score, reverse=True)
    return related._replace(notices=list(dict.fromkeys(related.notices)))


def _search(engine: Engine, scope: Scope, vault: VaultRow, topic: str, related: Related) -> None:
    catalog, index = engine.catalog(vault), engine.keywords(vault)
    index.keep_up(vault.revision)
    plan = plan_for(Question(topic), catalog.labels, scope.document_ids, index.count)
    plan = plan._replace(subject=None, query=topic)  # no document is to be preferred
    by_keyword = KeywordRetriever(engine, scope, vault, plan, _KEYWORD_HITS).retrieve(topic)
    by_vector: list[NodeWithScore] = []
    if catalog.without_vectors:
        related.notices.append(phrases.WORDS_ONLY.filled())
    if len(catalog.without_vectors) < catalog.document_count:
        try:
            by_vector = VectorRetriever(engine, scope, vault, plan, _VECTOR_HITS).retrieve(topic)
        except ModelError as error:
            log.warning("%s", error)
            related.notices.append(phrases.WORDS_ONLY.filled())
    cosines = {hit.node_id: likeness(vault.embedding_model, hit.get_score()) for hit in by_vector}
    kept = set()
    for id_, hit in {hit.node_id: hit for hit in [*by_keyword, *by_vector]}.items():
        passage, _, context, language = node_of(hit).stored
        wanted = set(terms(topic, language))
        label = f"{passage.document} {passage.title or ''}" * (passage.section + passage.start == 0)
        held = wanted & set(terms(f"{label} {context} {passage.text}", language))
        share, cosine = len(held) / max(len(wanted), 1), cosines.get(id_, 0)
        if share == 1 or cosine >= (_ALIKE_WITH_A_WORD_IN_COMMON if held else _ALIKE):
            related.passages.append(passage.model_copy(update={"score": share + cosine}))
            kept.add(id_)
    for hits, limit in ((by_keyword, _KEYWORD_HITS), (by_vector, _VECTOR_HITS)):
        if len(hits) == limit and hits[-1].node_id in kept:
            related.notices.append(phrases.TOO_COMMON.filled())
