"""Weighted rank fusion. LlamaIndex's own ignores weights here, and merges nodes by their text."""

from collections.abc import Sequence

from llama_index.core.schema import NodeWithScore

from rag.retrieval.nodes import PassageNode, node_of

_RANK_OFFSET = 10


def fuse(rankings: Sequence[tuple[float, Sequence[NodeWithScore]]]) -> list[NodeWithScore]:
    """Takes each ranking with its weight. What is first in all of them scores 1."""
    total = sum(weight for weight, hits in rankings if hits)
    scores: dict[str, float] = {}
    nodes: dict[str, PassageNode] = {}
    for weight, hits in rankings:
        for rank, hit in enumerate(hits if weight else ()):
            share = weight / total * _RANK_OFFSET / (_RANK_OFFSET + rank)
            scores[hit.node_id] = scores.get(hit.node_id, 0) + share
            if hit.node_id not in nodes or node_of(hit).matches:
                nodes[hit.node_id] = node_of(hit)
    best_first = sorted(scores, key=scores.__getitem__, reverse=True)
    return [NodeWithScore(node=nodes[id_], score=scores[id_]) for id_ in best_first]
