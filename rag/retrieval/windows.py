"""Picks the short stretch of each passage that the slow models get to read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rank_bm25 import BM25Plus

from rag.retrieval.nodes import PassageNode
from rag.text.layout import Layout
from rag.text.synonyms import related_terms
from rag.text.terms import terms
from rag.text.units import Span, size, units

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
