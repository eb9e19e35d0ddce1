"""The LlamaIndex node that carries a passage through retrieval."""

from llama_index.core.schema import NodeWithScore, TextNode
from pydantic import Field

from rag.results import Passage
from rag.store.passages import StoredChunk
from rag.text.units import Span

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
