"""Follows what a question points to: a page, a part such as the balance sheet, or figures."""

from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.schema import NodeWithScore, QueryBundle
from pydantic import SkipValidation
from sqlalchemy import select

from rag.access import passages
from rag.access.scopes import Scope
from rag.core.text.synonyms import other_words_for
from rag.core.text.terms import terms
from rag.core.text.units import is_heading
from rag.engine import Engine
from rag.query.question import Question
from rag.retrieval.nodes import PassageNode, node_of
from rag.retrieval.plan import Plan
from rag.store.tables import ChunkRow, DocumentRow, SectionRow

# Added to a fused score, which is at most 1.
_ON_THE_PAGE = 1.5
_UNDER_THE_HEADING = 0.6
_A_TABLE_FOR_A_FIGURE = 0.3

_WORDS_A_HEADING_MAY_ADD = 4
_MOST_CHUNKS_OF_A_PAGE = 20


def place_names(question: Question) -> list[list[str]]:
    """The terms of each name that the places pointed to may have."""
    names = [name for place in question.places for name in (place, *other_words_for(place))]
    return [found for name in names if (found := terms(name))]


def with_pointed_page(
    engine: Engine, scope: Scope, plan: Plan, hits: list[NodeWithScore]
) -> list[NodeWithScore]:
    """Adds the page that was asked for, by its position or by the number printed on it."""
    page = plan.question.page
    documents = plan.documents or {node_of(hit).stored.passage.document_id for hit in hits[:1]}
    if page is None or not documents:
        return hits
    same_section = (SectionRow.version_id == ChunkRow.version_id) & (
        SectionRow.position == ChunkRow.section
    )
    on_the_page = (
        select(ChunkRow.id)
        .join(DocumentRow, DocumentRow.version_id == ChunkRow.version_id)
        .join(SectionRow, same_section)
        .where(DocumentRow.id.in_(documents))
        .where((SectionRow.page == page) | (SectionRow.page_label == str(page)))
        .limit(_MOST_CHUNKS_OF_A_PAGE)
    )
    with engine.db.read() as session:
        stored = passages.load(session, scope, session.scalars(on_the_page).all())
    present = {hit.node_id for hit in hits}
    nodes = [PassageNode.of(str(id_), chunk) for id_, chunk in stored.items()]
    return hits + [NodeWithScore(node=node, score=0) for node in nodes if node.id_ not in present]


class FavourPointedPlaces(BaseNodePostprocessor):
    plan: SkipValidation[Plan]

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        names = [set(name) for name in place_names(self.plan.question)]
        scored = [
            NodeWithScore(node=hit.node, score=hit.get_score() + self._bonus(node_of(hit), names))
            for hit in nodes
        ]
        return sorted(scored, key=NodeWithScore.get_score, reverse=True)

    def _bonus(self, node: PassageNode, names: list[set[str]]) -> float:
        passage, question = node.stored.passage, self.plan.question
        if self.plan.documents is not None and passage.document_id not in self.plan.documents:
            return 0
        if question.page and (
            question.page == passage.page or str(question.page) == passage.page_label
        ):
            return _ON_THE_PAGE
        bonus = _UNDER_THE_HEADING if names and _has_a_heading_among(node, names) else 0
        if question.wants_a_figure:  # words say little about a table, so both retrievers slight it
            cells_per_word = node.text.count("\t") / len(node.text.split())
            bonus += _A_TABLE_FOR_A_FIGURE * min(1, 4 * cells_per_word)
        return bonus


def _has_a_heading_among(node: PassageNode, names: list[set[str]]) -> bool:
    lines = [node.stored.context.split("\n")[0], *node.text.split("\n")]
    headings = [set(terms(line)) for line in lines if is_heading(line)]
    return any(
        name <= heading and len(heading - name) <= _WORDS_A_HEADING_MAY_ADD
        for heading in headings
        for name in names
    )
