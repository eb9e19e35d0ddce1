"""The LlamaIndex node that carries a passage through retrieval, and the joining of overlaps."""

from typing import NamedTuple

from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.schema import NodeWithScore, QueryBundle, TextNode
from pydantic import Field

from rag.access.inventory import StoredChunk
from rag.core.results import Passage
from rag.core.text.units import Span

_METADATA = {"vault", "document", "document_id", "title", "page", "page_label", "heading"}


class Match(NamedTuple):
    """A stretch whose vector matched the query."""

    span: Span
    closeness: float
    """0 for the vault's best, and -1 for one as far off as its thirtieth, whatever the model."""
    cosine: float


class Window(NamedTuple):
    """A paragraph, or some rows, that the slow models read."""

    span: Span
    closeness: float
    words: float
    """Its BM25 score, where the best window's is 1."""
    relevance: float | None = None
    """The reranker's score."""


class PassageNode(TextNode):
    """Its matches and windows have offsets into the section."""

    stored: StoredChunk = Field(exclude=True)
    matches: tuple[Match, ...] = Field(default=(), exclude=True)
    windows: tuple[Window, ...] = Field(default=(), exclude=True)

    @classmethod
    def of(cls, id_: str, stored: StoredChunk, matches: tuple[Match, ...] = ()) -> "PassageNode":
        metadata = stored.passage.model_dump(include=_METADATA, exclude_none=True)
        text = stored.passage.text
        return cls(id_=id_, text=text, extra_info=metadata, stored=stored, matches=matches)

    @property
    def span(self) -> Span:
        return Span(self.stored.passage.start, self.stored.passage.end)

    def text_at(self, span: Span) -> str:
        """Takes offsets into the section."""
        return span.shifted(-self.stored.passage.start).of(self.text)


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
    return PassageNode.of(f"{better.node_id}+{other.node_id}", stored)
