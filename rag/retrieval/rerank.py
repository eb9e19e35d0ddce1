"""Reranks the best candidates by a short window of each."""

import logging
import math
from collections.abc import Callable, Sequence

from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.schema import NodeWithScore, QueryBundle

from rag.engine import Engine
from rag.errors import ModelError
from rag.retrieval.nodes import node_of
from rag.retrieval.windows import best_windows, context_of
from rag.settings import RerankProvider
from rag.text.terms import ENGLISH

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
