"""Ranks pieces against a question, and loads a person's own through their scope.

No answer gets such text another way. As a passage, each has `NOTE` or `SHARE` in place of a
document's version, and its id as `section`.
"""

import logging
import math
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from rag.access.scopes import Private, Scope
from rag.core import phrases
from rag.core.errors import ModelError
from rag.core.results import Passage
from rag.core.text.terms import ENGLISH, terms
from rag.core.text.units import Span
from rag.engine import Engine
from rag.models.reranker import logit
from rag.notes import pieces
from rag.query.followups import telling_terms
from rag.query.question import question_in
from rag.retrieval.reranking import bm25
from rag.store.tables.notes import KeeperRow, NoteRow, PieceRow, ShareRow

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
    question = question_in(question).text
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
    cosines, name = np.zeros(len(candidates)), pieces.model_name(engine)
    embedded = [at for at, each in enumerate(candidates) if each.model == name]
    if embedded and (embedder := pieces.embedder(engine)):
        stored = b"".join(candidates[at].vector or b"" for at in embedded)
        vectors = np.frombuffer(stored, np.float16).reshape(len(embedded), -1)
        cosines[embedded] = vectors.astype(np.float32) @ embedder.embed_query(question)
    return cosines


def judge(
    engine: Engine, question: str, options: Sequence[tuple[Shortlisted[K], Text]]
) -> list[Hit[K]]:
    """Surest first."""
    question = " ".join(question_in(question).text.split()[:_QUERY_WORDS])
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
    scores = model.score(question, [pieces.with_context(*text) for _, text in options])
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
    texts = [pieces.with_context(*text) for _, text in options]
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


NOTE, SHARE = -1, -2
_NO_PLACE = dict.fromkeys(["title", "page", "page_label", "heading", "first_row", "link"])

Key = tuple[int, int]


class Loaded(NamedTuple):
    passage: Passage
    context: str


def _own(private: Private) -> ColumnElement[bool]:
    workspace, user_id = private.person
    return (NoteRow.workspace == workspace) & (NoteRow.owner == user_id)


def _granted(private: Private) -> ColumnElement[bool]:
    return ShareRow.id.in_(private.share_ids)


def candidates(session: Session, scope: Scope) -> list[Candidate[Key]]:
    """Newest first, so that the newer of two like notes is preferred."""
    if not scope.private or scope.private.is_empty:
        return []
    shares = select(ShareRow.id, *columns(ShareRow)).where(_granted(scope.private))
    pieces = select(PieceRow.id, *columns(PieceRow)).join(NoteRow)
    queries = {
        SHARE: shares.order_by(ShareRow.id.desc()),
        NOTE: pieces.where(_own(scope.private)).order_by(PieceRow.id.desc()),
    }
    return [
        Candidate((kind, id_), *rest)
        for kind, query in queries.items()
        for id_, *rest in session.execute(query)
    ]


def pieces_of(session: Session, note_id: int) -> list[Key]:
    """In reading order. `passages` gives their text."""
    ids = select(PieceRow.id).filter_by(note_id=note_id).order_by(PieceRow.id)
    return [(NOTE, id_) for id_ in session.scalars(ids)]


def passages(session: Session, scope: Scope, keys: Collection[Key]) -> dict[Key, Loaded]:
    """Those that still exist, and that the scope may read."""
    if not scope.private or not keys:
        return {}
    found: list[Loaded] = []
    pieces = select(PieceRow, NoteRow.file_name, NoteRow.created_at).join(NoteRow)
    pieces = pieces.where(PieceRow.id.in_([id_ for kind, id_ in keys if kind == NOTE]))
    for piece, file_name, at in session.execute(pieces.where(_own(scope.private))):
        name = file_name or phrases.YOUR_NOTE.filled()
        found.append(
            _loaded(piece, kind="note", version=NOTE, document=name, date=at, **piece.place)
        )
    shares = select(ShareRow).where(ShareRow.id.in_([id_ for kind, id_ in keys if kind == SHARE]))
    for share in session.scalars(shares.where(_granted(scope.private))).all():
        owner = session.get(KeeperRow, (share.workspace, share.owner))
        name = phrases.SHARED_BY.filled(name=owner.name if owner else share.owner)
        found.append(
            _loaded(share, kind="share", version=SHARE, document=name, date=share.created_at)
        )
    return {(each.passage.version, each.passage.section): each for each in found}


def _loaded(row: PieceRow | ShareRow, **place: Any) -> Loaded:
    place = {**_NO_PLACE, "unit": "page", **place}
    passage = Passage(
        **place,
        vault=phrases.PRIVATE.filled(),
        document_id=0,
        section=row.id,
        start=0,
        end=len(row.text),
        text=row.text,
        score=1,
    )
    return Loaded(passage, row.context)
