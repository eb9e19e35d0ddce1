"""Reranks the best candidates by their best paragraphs, since the models are slow."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.schema import NodeWithScore, QueryBundle
from rank_bm25 import BM25Plus

from rag.core.errors import ModelError
from rag.core.settings import RerankProvider
from rag.core.text.layout import Layout, heading_path, paragraphs, without_headings
from rag.core.text.terms import ENGLISH, related_terms, terms
from rag.core.text.units import LINK_ADDRESS, Span, is_row, size, units
from rag.engine import Engine
from rag.retrieval.nodes import PassageNode, Window, node_of

log = logging.getLogger(__name__)

_WORDS_OF_A_TABLE = 70
_UNMATCHED = -1.5
_WORTH_OF_THE_WORDS = 0.6
_RUNNERS_UP = 3
_FIRST_STAGE_SHARE = 0.25
_FAVOURITE_SCORE, _FAVOURITE_CLOSENESS, _ON_THE_TOPIC = 0.5, -0.55, 0.5
_QUERY_WORDS = 50
_UNTITLED = ("annotation", "thread")
# The reranker's scores crowd at 0 and 1. This spreads them out before they are blended.
_TEMPERATURE = 2.5

Scorer = Callable[[str, Sequence[str]], list[float]]


def choose_scorer(
    engine: Engine, providers: set[RerankProvider], languages: set[str]
) -> Scorer | None:
    models = engine.models

    def locally(query: str, texts: Sequence[str]) -> list[float]:
        english = languages <= {ENGLISH}
        model = models.cross_encoder() if english else models.multilingual_cross_encoder()
        return model.score(query, texts) if model else []

    def by_cohere(query: str, texts: Sequence[str]) -> list[float]:
        try:
            return models.cohere().score(query, texts)
        except ModelError as error:
            log.warning("%s The local reranker steps in.", error)
            return locally(query, texts)

    if providers == {"none"}:
        return None
    return by_cohere if uses_cohere(engine, providers) else locally


def uses_cohere(engine: Engine, providers: set[RerankProvider]) -> bool:
    """Text goes to Cohere only if every vault in the search allows it."""
    is_wanted = engine.settings.co_api_key or "cohere" in providers
    return bool(is_wanted) and providers <= {"auto", "cohere"}


class Rerank(BaseNodePostprocessor):
    """Blends the reranker's score with the first stage's, which has seen the whole passage."""

    scorer: Scorer | None
    depth: int
    until_sure: bool = False
    """The long shots are left unread if one of the favourites is clearly on the topic."""

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        if not nodes or not query_bundle:
            return nodes
        head = [node_of(hit) for hit in nodes[: self.depth]]
        chosen = _best_windows(query_bundle.query_str, head)
        later = [(at, w) for at, w in chosen if self.until_sure and _is_a_long_shot(nodes[at], w)]
        score = partial(self._scored, shortened(query_bundle.query_str), head)
        scored = score([each for each in chosen if each not in later])
        if not any(_settles_it(head[owner], window) for owner, window in scored):
            scored += score(later)
        chosen, share = scored or chosen, _FIRST_STAGE_SHARE if scored else 1
        blended = [NodeWithScore(node=hit.node, score=share * hit.get_score()) for hit in nodes]
        for at, (hit, node) in enumerate(zip(blended, head, strict=False)):
            windows = tuple(window for owner, window in chosen if owner == at)
            best = max((window.relevance or 0 for window in windows), default=0)
            hit.node = node.model_copy(update={"windows": windows})
            hit.score = hit.get_score() + (1 - share) * _spread(best)
        return sorted(blended, key=NodeWithScore.get_score, reverse=True)

    def _scored(
        self, query: str, nodes: Sequence[PassageNode], windows: list[tuple[int, Window]]
    ) -> list[tuple[int, Window]]:
        """Empty where there is no model."""
        texts = [as_read(nodes[owner], window.span) for owner, window in windows]
        scores = self.scorer(query, texts) if self.scorer and texts else []
        return [
            (owner, window._replace(relevance=score))
            for (owner, window), score in zip(windows, scores, strict=False)
        ]


def _is_a_long_shot(hit: NodeWithScore, window: Window) -> bool:
    """Both retrievers slight a table, so their word on one is not taken."""
    is_behind = hit.get_score() < _FAVOURITE_SCORE and window.closeness < _FAVOURITE_CLOSENESS
    node = node_of(hit)
    return is_behind and not node.stored.passage.official and not is_a_table(node, window.span)


def _settles_it(node: PassageNode, window: Window) -> bool:
    """A note or a chat never does, since a document may say otherwise."""
    return (window.relevance or 0) >= _ON_THE_TOPIC and node.stored.passage.kind not in _UNTITLED


def shortened(query: str) -> str:
    return " ".join(query.split()[:_QUERY_WORDS])


def _spread(score: float) -> float:
    score = min(max(score, 0), 1)
    yes, no = math.pow(score, 1 / _TEMPERATURE), math.pow(1 - score, 1 / _TEMPERATURE)
    return yes / (yes + no)


def bm25(query: Sequence[str], texts: Sequence[Sequence[str]]) -> list[float]:
    """BM25 within a small set. Unlike Okapi's, these scores stay positive in a set of two."""
    if not any(texts):
        return [0.0] * len(texts)
    return [float(score) for score in BM25Plus(texts, delta=0).get_scores(list(set(query)))]


def _best_windows(query: str, nodes: Sequence[PassageNode]) -> list[tuple[int, Window]]:
    """Each node's best, and the few best of the rest. Each comes with its node's position."""
    spans = [(owner, span) for owner, node in enumerate(nodes) for span in _spans(node)]
    languages = {node.stored.language for node in nodes}
    wanted = [term for language in languages for term in terms(query, language)]
    wanted += [term for run in related_terms(query) for term in run]
    held = [terms(nodes[at].text_at(span), nodes[at].stored.language) for at, span in spans]
    scores = np.array(bm25(wanted, held))
    scores /= max(scores.max(initial=0), 1e-9)
    windows = [
        (owner, Window(span, _closeness(nodes[owner], span), float(score)))
        for (owner, span), score in zip(spans, scores, strict=True)
    ]
    windows.sort(key=lambda each: _promise(nodes[each[0]], each[1]), reverse=True)
    firsts: dict[int, Window] = {}
    others: list[tuple[int, Window]] = []
    for owner, window in windows:
        first = firsts.setdefault(owner, window)
        if not window.span.overlap(first.span) and not is_a_table(nodes[owner], window.span):
            others.append((owner, window))
    return [*firsts.items(), *others[:_RUNNERS_UP]]


def _promise(node: PassageNode, window: Window) -> float:
    """A table's vector has no amounts in it, and is shared by many rows."""
    if any(is_a_table(node, match.span) for match in node.matches) or not node.matches:
        return _UNMATCHED + window.words + max(window.closeness - _UNMATCHED, 0) / 6
    return window.closeness + _WORTH_OF_THE_WORDS * window.words


def _closeness(node: PassageNode, span: Span) -> float:
    inside = (
        match.closeness
        for match in node.matches
        if 2 * span.overlap(match.span) >= min(span.length, match.span.length)
    )
    return max([_UNMATCHED, *inside])


def is_a_table(node: PassageNode, span: Span) -> bool:
    lines = node.text_at(span).split("\n")
    return 2 * sum(map(is_row, lines)) > len(lines)


def _spans(node: PassageNode) -> Iterator[Span]:
    for paragraph in paragraphs(node.text):
        span = paragraph.shifted(node.span.start)
        yield from _row_windows(node, span) if is_a_table(node, span) else [span]


def _row_windows(node: PassageNode, table: Span) -> Iterator[Span]:
    rows = [span.shifted(table.start) for span in units(node.text_at(table))]
    # A figure costs the models several tokens.
    sizes = [size(text) + 2 * text.count("\t") for text in map(node.text_at, rows)]
    end = 0
    for first in range(len(rows)):
        if end == len(rows):
            break
        end = max(end, first + 1)
        while end < len(rows) and sum(sizes[first : end + 1]) <= _WORDS_OF_A_TABLE:
            end += 1
        yield Span(rows[first].start, rows[end - 1].end)


def path_of(node: PassageNode, span: Span) -> str:
    """The title and headings that it stands under."""
    passage, above = node.stored.passage, Layout(node.text).at(span.start - node.span.start)
    heading = passage.heading or (None if above.heading else node.stored.context.split("\n")[0])
    # These have their own first words for a title.
    title = passage.title if passage.page is None and passage.kind not in _UNTITLED else None
    return heading_path(title, None if is_row(heading or "") else heading, above.heading)


def body_of(node: PassageNode, span: Span) -> Span:
    inside = without_headings(node.text, span.shifted(-node.span.start), path_of(node, span))
    return inside.shifted(node.span.start)


def context_of(node: PassageNode, span: Span) -> str:
    """Its path, and the header of the table that it is in."""
    header = Layout(node.text).at(span.start - node.span.start).table_header
    if not header and is_row(node.text_at(span).split("\n")[0]):
        header = "\n".join(filter(is_row, node.stored.context.split("\n")))
    lines = [path_of(node, span)[-160:], *(line[:160] for line in header.split("\n"))]
    return "\n".join(
        line for line in lines if line and line not in node.text_at(body_of(node, span))
    )


def as_read(node: PassageNode, span: Span) -> str:
    body = LINK_ADDRESS.sub("", node.text_at(body_of(node, span)))
    return f"{context_of(node, span)}\n{body}".strip()
