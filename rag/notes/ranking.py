"""Holds a question against a set of pieces: BM25 and vectors, then the reranker and the reader."""

import logging
import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from rag.asking.followups import telling_terms
from rag.engine import Engine
from rag.errors import ModelError
from rag.models.reranking import logit
from rag.notes import indexing
from rag.retrieval.question import understand
from rag.retrieval.windows import bm25
from rag.store.tables.notes import PieceRow, ShareRow
from rag.text.terms import ENGLISH, terms
from rag.text.units import Span

log = logging.getLogger(__name__)

K = TypeVar("K")

_RANK_OFFSET = 10
_RERANKED = 8
_READ = 3
_QUERY_WORDS = 50
_HOPELESS = -6.0
_LEAST_MARGIN = -3.0
_UNREAD = -12.0

# Chosen on the tuning parts of `syncbot-eval matching`. The reader knows only English.
WEIGHTS = {"bias": -2.8, "relevance": 0.25, "margin": 0.12, "words": 2.3, "cosine": 3.0}
FOREIGN_WEIGHTS = {"bias": -4.0, "relevance": 0.29, "margin": 0.0, "words": 6.4, "cosine": 5.1}
UNAIDED_WEIGHTS = {
    "bias": -4.7,
    "relevance": 0.0,
    "margin": 0.0,
    "words": 7.7,
    "cosine": 4.3,
}


class Candidate(NamedTuple, Generic[K]):
    """A piece or a share. Its text is loaded only if it comes near the top."""

    key: K
    language: str
    terms: str
    model: str | None
    vector: bytes | None


class Text(NamedTuple):
    context: str
    text: str


class Signs(NamedTuple):
    relevance: float
    """The reranker's logit."""
    margin: float
    """The reader's, over "the text doesn't say"."""
    words: float
    """The share of the question's words that the piece has, the rare ones counting more."""
    cosine: float


class Hit(NamedTuple, Generic[K]):
    key: K
    confidence: float
    answering_words: Span | None
    signs: Signs


class Shortlisted(NamedTuple, Generic[K]):
    key: K
    language: str
    words: float
    cosine: float


def columns(table: type[PieceRow] | type[ShareRow]) -> tuple[Any, ...]:
    """What to select for a `Candidate`, after its key."""
    return table.language, table.terms, table.model, table.vector


def shortlist(
    engine: Engine, question: str, candidates: Sequence[Candidate[K]]
) -> list[Shortlisted[K]]:
    if not candidates:
        return []
    question = understand(question).text
    held = [candidate.terms.split() for candidate in candidates]
    asked = {language: _asked(question, language) for language in {c.language for c in candidates}}
    by_words = np.array(bm25([term for each in asked.values() for term in each], held))
    cosines = _cosines(engine, question, candidates)
    fused = sum(
        (scores > 0) / (_RANK_OFFSET + np.argsort(np.argsort(-scores, kind="stable")))
        for scores in (by_words, cosines)
    )
    wanted = set().union(*asked.values())
    holding = Counter(term for each in held for term in wanted.intersection(each))

    def share(at: int) -> float:
        # Counted as among a hundred pieces at least, so that a second note changes little.
        total = max(len(held), 100) + 1
        weights = {
            t: math.log(total / (holding[t] + 1)) + 0.1 for t in asked[candidates[at].language]
        }
        return sum(weights.get(term, 0) for term in set(held[at])) / (sum(weights.values()) or 1)

    best = [int(at) for at in np.argsort(-np.asarray(fused), kind="stable")[:_RERANKED]]
    return [
        Shortlisted(candidates[at].key, candidates[at].language, share(at), float(cosines[at]))
        for at in best
        if by_words[at] > 0 or cosines[at] > 0
    ]


def _asked(question: str, language: str) -> set[str]:
    return telling_terms(question) if language == ENGLISH else set(terms(question, language))


def _cosines(engine: Engine, question: str, candidates: Sequence[Candidate[K]]) -> Any:
    cosines, name = np.zeros(len(candidates)), indexing.model_name(engine)
    embedded = [at for at, each in enumerate(candidates) if each.model == name]
    if embedded and (embedder := indexing.embedder(engine)):
        stored = b"".join(candidates[at].vector or b"" for at in embedded)
        vectors = np.frombuffer(stored, np.float16).reshape(len(embedded), -1)
        cosines[embedded] = vectors.astype(np.float32) @ embedder.embed_query(question)
    return cosines


def judge(
    engine: Engine, question: str, options: Sequence[tuple[Shortlisted[K], Text]]
) -> list[Hit[K]]:
    """Surest first."""
    question = " ".join(understand(question).text.split()[:_QUERY_WORDS])
    english = [option for option in options if option[0].language == ENGLISH]
    foreign = [option for option in options if option[0].language != ENGLISH]
    try:
        hits = _in_english(engine, question, english)
    except ModelError as error:
        log.warning("%s", error)
        hits = _without_models(english)
    hits += _in_other_languages(engine, question, foreign)
    return sorted(hits, key=lambda hit: hit.confidence, reverse=True)


def _without_models(options: Sequence[tuple[Shortlisted[K], Text]]) -> list[Hit[K]]:
    return [_unread(each, 0, UNAIDED_WEIGHTS) for each, _ in options]


def _in_other_languages(
    engine: Engine, question: str, options: Sequence[tuple[Shortlisted[K], Text]]
) -> list[Hit[K]]:
    # One stray note that has no word of the question is not worth loading a model for.
    is_near = any(each.words for each, _ in options)
    if not is_near or not (model := engine.models.multilingual_cross_encoder()):
        return _without_models(options)
    scores = model.score(question, [indexing.with_context(*text) for _, text in options])
    return [
        _unread(each, logit(score), FOREIGN_WEIGHTS)
        for (each, _), score in zip(options, scores, strict=True)
    ]


def _unread(each: Shortlisted[K], relevance: float, weights: dict[str, float]) -> Hit[K]:
    signs = Signs(relevance, 0, each.words, each.cosine)
    return Hit(each.key, confidence(signs, weights), None, signs)


def _in_english(
    engine: Engine, question: str, options: Sequence[tuple[Shortlisted[K], Text]]
) -> list[Hit[K]]:
    if not options:
        return []
    texts = [indexing.with_context(*text) for _, text in options]
    relevance = [logit(score) for score in engine.models.cross_encoder().score(question, texts)]
    best = sorted(range(len(options)), key=relevance.__getitem__, reverse=True)[:_READ]
    read = [at for at in best if relevance[at] > _HOPELESS]
    findings = engine.models.reader().read(question, [texts[at] for at in read]) if read else []
    found, hits = dict(zip(read, findings, strict=True)), []
    for at, (each, text) in enumerate(options):
        finding, lead, words = found.get(at), len(texts[at]) - len(text.text), None
        if finding and finding.margin > _LEAST_MARGIN and finding.start >= lead:
            words = Span(finding.start, finding.end).shifted(-lead)
        margin = min(max(finding.margin, _UNREAD), -_UNREAD) if finding else _UNREAD
        if finding and each.words > 0.99:  # the reader makes nothing of keywords, or of yes or no
            margin = max(margin, 0)
        signs = Signs(relevance[at], margin, each.words, each.cosine)
        hits.append(Hit(each.key, confidence(signs, WEIGHTS), words, signs))
    return hits


def confidence(signs: Signs, weights: dict[str, float]) -> float:
    total = weights["bias"] + sum(weights[name] * value for name, value in signs._asdict().items())
    return 1 / (1 + math.exp(-total))
