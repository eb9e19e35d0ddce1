"""Joins hits whose text overlaps, so that no words are ranked or shown twice."""

from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.schema import NodeWithScore, QueryBundle

from rag.retrieval.nodes import PassageNode, node_of

_MOST_CHUNKS = 3


class MergeOverlapping(BaseNodePostprocessor):
    """The joined passage takes the better hit's rank and score."""

    limit: int

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        kept: list[NodeWithScore] = []
        for hit in nodes:
            for at, better in enumerate(kept):
                if _can_join(node_of(better), node_of(hit)):
                    joined = _join(node_of(better), node_of(hit))
                    kept[at] = NodeWithScore(node=joined, score=better.score)
                    break
            else:
                if len(kept) == self.limit:
                    break
                kept.append(hit)
        return kept


def _can_join(better: PassageNode, other: PassageNode) -> bool:
    a, b = better.stored.passage, other.stored.passage
    same_section = (a.version, a.section) == (b.version, b.section)
    has_room = better.node_id.count("+") + 1 < _MOST_CHUNKS
    return same_section and has_room and better.span.overlap(other.span) > 0


def _join(better: PassageNode, other: PassageNode) -> PassageNode:
    first, second = sorted((better, other), key=lambda node: node.span)
    text = first.text + second.text[first.span.end - second.span.start :]
    passage = first.stored.passage.model_copy(
        update={"text": text, "end": first.span.start + len(text)}
    )
    stored = first.stored._replace(passage=passage)
    node = PassageNode.of(
        f"{better.node_id}+{other.node_id}", stored, better.matches + other.matches
    )
    node.window = better.window
    return node
