"""The LlamaIndex node that carries a passage through retrieval, and the joining of overlaps."""

from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.schema import NodeWithScore, QueryBundle, TextNode
from pydantic import Field

from rag.access.passages import StoredChunk
from rag.core.results import Passage
from rag.core.text.units import Span

_METADATA = {"vault", "document", "document_id", "title", "page", "page_label", "heading"}


class PassageNode(TextNode):
    stored: StoredChunk = Field(exclude=True)
    matches: tuple[Span, ...] = Field(default=(), exclude=True)
    """The stretches whose vectors matched the query, as offsets into the section."""
    window: Span | None = Field(default=None, exclude=True)
    """The stretch that the reranker read, as offsets into the section."""

    @classmethod
    def of(cls, id_: str, stored: StoredChunk, matches: tuple[Span, ...] = ()) -> "PassageNode":
        metadata = stored.passage.model_dump(include=_METADATA, exclude_none=True)
        text = stored.passage.text
        return cls(id_=id_, text=text, extra_info=metadata, stored=stored, matches=matches)

    @property
    def span(self) -> Span:
        return Span(self.stored.passage.start, self.stored.passage.end)


def node_of(hit: NodeWithScore) -> PassageNode:
    assert isinstance(hit.node, PassageNode)
    return hit.node


def passage_of(hit: NodeWithScore) -> Passage:
    return node_of(hit).stored.passage.model_copy(update={"score": hit.get_score()})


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
