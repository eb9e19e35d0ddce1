"""The pipeline: scope -> BM25 and vectors -> fuse -> rerank -> merge what overlaps."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from statistics import multimode

from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeWithScore, QueryBundle

from rag.access.scopes import Scope
from rag.core import phrases
from rag.core.errors import ModelError, SyncBotError
from rag.core.progress import Stopwatch
from rag.core.results import SearchResult
from rag.core.text.terms import ENGLISH
from rag.engine import Engine
from rag.index.catalog import Label
from rag.query.message import checked_query
from rag.query.question import Question, question_in
from rag.retrieval.nodes import MergeOverlapping, node_of, passage_of
from rag.retrieval.plan import FavourPointedPlaces, Plan, plan_for, with_pointed_page
from rag.retrieval.reranking import Rerank, choose_scorer, uses_cohere
from rag.retrieval.retrievers import KeywordRetriever, VectorRetriever, fuse, promising
from rag.retrieval.spelling import mended, word_never_used
from rag.store import documents
from rag.store.tables import VaultRow

log = logging.getLogger(__name__)

_FIRST_STAGE_HITS = 30


@dataclass
class Ranking:
    hits: list[NodeWithScore] = field(default_factory=list)
    stages: dict[str, list[NodeWithScore]] = field(
        default_factory=lambda: {"keyword": [], "vector": [], "fused": []}
    )
    read: list[NodeWithScore] = field(default_factory=list)
    """The chunks that have windows, best first and not yet merged."""
    query: str = ""
    """What they were reranked for."""
    is_reranked_here: bool = False
    unknown_word: str | None = None
    """The one word of a short question that no document has."""
    plans: dict[int, tuple[VaultRow, Plan]] = field(default_factory=dict)
    """By vault id."""
    languages: set[str] = field(default_factory=set)
    """Of the first hit, and of most hits: a stray foreign one decides nothing."""
    notices: list[str] = field(default_factory=list)
    stopwatch: Stopwatch = field(default_factory=Stopwatch)

    def result(self) -> SearchResult:
        return SearchResult(
            passages=[passage_of(hit) for hit in self.hits],
            stages={name: [passage_of(hit) for hit in hits] for name, hits in self.stages.items()},
            notices=list(dict.fromkeys(self.notices)),
            timings_ms=self.stopwatch.milliseconds(),
        )


def rank(
    engine: Engine, scope: Scope, query: str, top_k: int | None = None, *, to_quote: bool = False
) -> Ranking:
    """A quote needs only the first places, so `to_quote` takes less care over the others.

    So does any search in another language than English, whose reranker is twice as slow.
    """
    ranking = Ranking()
    query = checked_query(query)
    if top_k is not None and top_k < 1:
        raise SyncBotError("top_k must be at least 1.")
    vaults = [vault for vault in scope.vaults if engine.catalog(vault).document_count]
    if not vaults:
        return ranking
    settings = [engine.retrieval_settings(vault) for vault in vaults]
    top_k = top_k or max(each.top_k for each in settings)
    with engine.answering():
        with ranking.stopwatch.stage("keyword"):
            query, changes = mended(engine, scope, query)
            ranking.unknown_word = word_never_used(engine, scope, query)
        ranking.notices += [phrases.READ_AS.filled(typed=a, meant=b) for a, b in changes.items()]
        question = question_in(query)
        for vault in vaults:
            ranking.notices += _still_indexing(engine.catalog(vault).without_vectors, scope)
        vaults = promising(engine, scope, vaults, query, top_k)
        # Each further vault's best two get a hearing as well.
        depth = max(each.rerank_depth for each in settings) + 2 * (len(vaults) - 1)
        for vault in vaults:
            _first_stage(
                engine, scope, vault, question, max(_FIRST_STAGE_HITS, 2 * top_k, depth), ranking
            )
        for hits in ranking.stages.values():
            hits.sort(key=NodeWithScore.get_score, reverse=True)
        with ranking.stopwatch.stage("rerank"):
            hits = ranking.stages["fused"]
            spoken = [node_of(hit).stored.language for hit in hits[:depth]]
            ranking.languages = {*spoken[:1], *multimode(spoken)}
            providers = {each.rerank_provider for each in settings}
            if hits:
                scorer = choose_scorer(engine, providers, ranking.languages)
                # Scores can be compared only if they are for one query.
                _, plan = ranking.plans[node_of(hits[0]).stored.vault_id]
                ranking.query = question.under_its_places(plan.wording)
                ranking.is_reranked_here = bool(scorer) and not uses_cohere(engine, providers)
                is_foreign = ranking.languages != {ENGLISH}
                # Cohere charges by the call, however few texts it has.
                until_sure = (to_quote or is_foreign) and ranking.is_reranked_here
                rerank = Rerank(scorer=scorer, depth=depth, until_sure=until_sure)
                hits = rerank.postprocess_nodes(hits, QueryBundle(ranking.query))
            ranking.read = [hit for hit in hits if node_of(hit).windows]
            ranking.hits = MergeOverlapping(limit=top_k).postprocess_nodes(hits)
    return ranking


def _first_stage(
    engine: Engine, scope: Scope, vault: VaultRow, question: Question, limit: int, ranking: Ranking
) -> None:
    settings, catalog = engine.retrieval_settings(vault), engine.catalog(vault)
    with ranking.stopwatch.stage("keyword"):
        index = engine.keywords(vault)
        plan = plan_for(question, _labels(engine, scope, vault), scope.document_ids, index.count)
        by_keyword = KeywordRetriever(engine, scope, vault, plan, limit).retrieve(question.text)
    by_vector: list[NodeWithScore] = []
    if settings.vector_weight and len(catalog.without_vectors) < catalog.document_count:
        try:
            with ranking.stopwatch.stage("vector"):
                by_vector = VectorRetriever(engine, scope, vault, plan, limit).retrieve(
                    question.text
                )
        except ModelError as error:
            log.warning("%s", error)
            ranking.notices.append(phrases.NO_EMBEDDER.filled())
    keyword_weight = settings.keyword_weight if by_vector else 1
    fused = fuse([(keyword_weight, by_keyword), (settings.vector_weight, by_vector)])
    fused = with_pointed_page(engine, scope, plan, fused)
    ranking.plans[vault.id] = (vault, plan)
    ranking.stages["keyword"] += by_keyword
    ranking.stages["vector"] += by_vector
    ranking.stages["fused"] += FavourPointedPlaces(plan=plan).postprocess_nodes(fused)


def _labels(engine: Engine, scope: Scope, vault: VaultRow) -> Sequence[Label]:
    """A superseded document is never taken for what a question is about."""
    labels = engine.catalog(vault).labels
    if scope.document_ids is not None or not labels:
        return labels
    with engine.db.read() as session:
        superseded = documents.superseded_ids(session, vault.id)
    return [each for each in labels if each.document_id not in superseded] if superseded else labels


def _still_indexing(waiting: frozenset[int], scope: Scope) -> list[str]:
    count = len(waiting if scope.document_ids is None else waiting & scope.document_ids)
    notice = phrases.STILL_INDEXING.filled(documents=phrases.DOCUMENTS.counted(count))
    return [notice] if count else []


class HybridRetriever(BaseRetriever):
    """The whole pipeline as a LlamaIndex retriever. The scope is worked out anew for each query."""

    def __init__(self, engine: Engine, scope: Callable[[], Scope], top_k: int | None) -> None:
        super().__init__()
        self._engine, self._scope, self._top_k = engine, scope, top_k

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return rank(self._engine, self._scope(), query_bundle.query_str, self._top_k).hits
