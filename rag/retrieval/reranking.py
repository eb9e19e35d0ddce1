"""Reranks the best candidates by a short window of each."""

import logging
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.schema import NodeWithScore, QueryBundle
from rank_bm25 import BM25Plus

from rag.core.errors import ModelError
from rag.core.settings import RerankProvider
from rag.core.text.layout import Layout
from rag.core.text.synonyms import related_terms
from rag.core.text.terms import ENGLISH, terms
from rag.core.text.units import Span, size, units
from rag.engine import Engine
from rag.retrieval.nodes import PassageNode, node_of

_WINDOW_WORDS = 70
_VECTOR_MATCH_BONUS = 0.25


class _Window(NamedTuple):
    owner: int
    span: Span
    terms: list[str]


def bm25(query: Sequence[str], texts: Sequence[Sequence[str]]) -> list[float]:
    """BM25 within a small set. Unlike Okapi's, these scores stay positive in a set of two."""
    if not any(texts):
        return [0.0] * len(texts)
    return [float(score) for score in BM25Plus(texts, delta=0).get_scores(list(set(query)))]


def best_windows(query: str, nodes: Sequence[PassageNode]) -> list[Span]:
    """One for each node, as offsets into its section."""
    windows = [window for owner, node in enumerate(nodes) for window in _windows(owner, node)]
    languages = {node.stored.language for node in nodes}
    wanted = [term for language in languages for term in terms(query, language)]
    wanted += [term for run in related_terms(query) for term in run]
    scores = np.array(bm25(wanted, [window.terms for window in windows]))
    scores /= max(scores.max(initial=0), 1e-9)
    best: dict[int, tuple[float, Span]] = {}
    for (owner, span, _), score in zip(windows, scores, strict=True):
        matched = max((span.overlap(match) for match in nodes[owner].matches), default=0)
        score += _VECTOR_MATCH_BONUS * matched / (span.end - span.start)
        if owner not in best or score > best[owner][0]:
            best[owner] = (score, span)
    return [best[owner][1] for owner in range(len(nodes))]


def _windows(owner: int, node: PassageNode) -> list[_Window]:
    spans = units(node.text)
    texts = [span.of(node.text) for span in spans]
    # A figure costs the models several tokens.
    sizes = [size(text) + 2 * text.count("\t") for text in texts]
    analysed = [terms(text, node.stored.language) for text in texts]
    windows, end = [], 0
    for first in range(len(spans)):
        if end == len(spans):
            break
        end = max(end, first + 1)
        while end < len(spans) and sum(sizes[first : end + 1]) <= _WINDOW_WORDS:
            end += 1
        span = Span(spans[first].start, spans[end - 1].end).shifted(node.span.start)
        windows.append(
            _Window(owner, span, [term for unit in analysed[first:end] for term in unit])
        )
    return windows


def context_of(node: PassageNode, window: Span) -> str:
    """The title, heading and table header that the window stands under."""
    passage = node.stored.passage
    above = str(Layout(node.text).at(window.start - node.span.start)) or node.stored.context
    text = window.shifted(-node.span.start).of(node.text)
    parts = [passage.title if passage.page is None else None, *above.split("\n")]
    return "\n".join(dict.fromkeys(part[:160] for part in parts if part and part not in text))


log = logging.getLogger(__name__)

_FIRST_STAGE_SHARE = 0.4
_QUERY_WORDS = 50
# The reranker's scores crowd at 0 and 1. This spreads them out before they are blended.
_TEMPERATURE = 2.5

Scorer = Callable[[str, Sequence[str]], list[float]]


def choose_scorer(
    engine: Engine, providers: set[RerankProvider], languages: set[str]
) -> Scorer | None:
    """Text goes to Cohere only if every vault in the search allows it."""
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
    hosted = providers <= {"auto", "cohere"} and (
        engine.settings.co_api_key or "cohere" in providers
    )
    return by_cohere if hosted else locally


class Rerank(BaseNodePostprocessor):
    """Blends the reranker's score with the first stage's, which has seen the whole passage."""

    scorer: Scorer
    depth: int

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        if not nodes or not query_bundle:
            return nodes
        head = [node_of(hit) for hit in nodes[: self.depth]]
        windows = best_windows(query_bundle.query_str, head)
        texts = [
            f"{context_of(node, window)}\n{window.shifted(-node.span.start).of(node.text)}".strip()
            for node, window in zip(head, windows, strict=True)
        ]
        shortened = " ".join(query_bundle.query_str.split()[:_QUERY_WORDS])
        if not (scores := self.scorer(shortened, texts)):
            return nodes
        blended = [
            NodeWithScore(node=hit.node, score=_FIRST_STAGE_SHARE * hit.get_score())
            for hit in nodes
        ]
        for hit, node, window, score in zip(blended, head, windows, scores, strict=False):
            hit.node = node.model_copy(update={"window": window})
            hit.score = hit.get_score() + (1 - _FIRST_STAGE_SHARE) * _spread(score)
        return sorted(blended, key=NodeWithScore.get_score, reverse=True)


def _spread(score: float) -> float:
    score = min(max(score, 0), 1)
    yes, no = math.pow(score, 1 / _TEMPERATURE), math.pow(1 - score, 1 / _TEMPERATURE)
    return yes / (yes + no)
