"""The pipeline: scope -> BM25 and vectors -> fuse -> merge -> rerank."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field

from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeWithScore, QueryBundle

from rag.access import Scope
from rag.engine import Engine
from rag.errors import ModelError, SyncBotError
from rag.results import SearchResult
from rag.retrieval.fusion import fuse
from rag.retrieval.merging import MergeOverlapping
from rag.retrieval.nodes import node_of, passage_of
from rag.retrieval.rerank import Rerank, choose_scorer
from rag.retrieval.retrievers import KeywordRetriever, VectorRetriever
from rag.stopwatch import Stopwatch
from rag.store.tables import VaultRow
from rag.text.decoding import clean

log = logging.getLogger(__name__)

MAX_QUERY_CHARACTERS = 4000
_FIRST_STAGE_HITS = 30


@dataclass
class Ranking:
    hits: list[NodeWithScore] = field(default_factory=list)
    stages: dict[str, list[NodeWithScore]] = field(
        default_factory=lambda: {"keyword": [], "vector": [], "fused": []}
    )
    notices: list[str] = field(default_factory=list)
    stopwatch: Stopwatch = field(default_factory=Stopwatch)

    def result(self) -> SearchResult:
        return SearchResult(
            passages=[passage_of(hit) for hit in self.hits],
            stages={name: [passage_of(hit) for hit in hits] for name, hits in self.stages.items()},
            notices=list(dict.fromkeys(self.notices)),
            timings_ms=self.stopwatch.milliseconds(),
        )


def checked_query(query: str) -> str:
    query = " ".join(clean(query).split())
    if not query:
        raise SyncBotError("The question is empty. Write what you want to know.")
    if len(query) > MAX_QUERY_CHARACTERS:
        raise SyncBotError(
            f"The question has {len(query):,} characters, over the limit of "
            f"{MAX_QUERY_CHARACTERS:,}. Shorten it, or add the long text as a file."
        )
    return query


def rank(engine: Engine, scope: Scope, query: str, top_k: int | None = None) -> Ranking:
    ranking = Ranking()
    bundle = QueryBundle(checked_query(query))
    if top_k is not None and top_k < 1:
        raise SyncBotError("top_k must be at least 1.")
    vaults = [vault for vault in scope.vaults if engine.catalog(vault).document_count]
    if not vaults:
        return ranking
    settings = [engine.retrieval_settings(vault) for vault in vaults]
    top_k = top_k or max(each.top_k for each in settings)
    depth = max(each.rerank_depth for each in settings)
    with engine.answering():
        for vault in vaults:
            _first_stage(
                engine, scope, vault, bundle, max(_FIRST_STAGE_HITS, 3 * top_k, depth), ranking
            )
        for hits in ranking.stages.values():
            hits.sort(key=NodeWithScore.get_score, reverse=True)
        with ranking.stopwatch.stage("rerank"):
            hits = ranking.stages["fused"]
            depth += 2 * (len(vaults) - 1)  # each vault's best get a hearing
            languages = {node_of(hit).stored.language for hit in hits[:depth]}
            providers = {each.rerank_provider for each in settings}
            if scorer := choose_scorer(engine, providers, languages):
                hits = Rerank(scorer=scorer, depth=depth).postprocess_nodes(hits, bundle)
            ranking.hits = MergeOverlapping().postprocess_nodes(hits)[:top_k]
    return ranking


def _first_stage(
    engine: Engine, scope: Scope, vault: VaultRow, query: QueryBundle, limit: int, ranking: Ranking
) -> None:
    settings, catalog = engine.retrieval_settings(vault), engine.catalog(vault)
    by_keyword: list[NodeWithScore] = []
    by_vector: list[NodeWithScore] = []
    with ranking.stopwatch.stage("keyword"):
        by_keyword = KeywordRetriever(engine, scope, vault, limit).retrieve(query)
    has_vectors = len(catalog.without_vectors) < catalog.document_count
    if settings.vector_weight and has_vectors:
        try:
            with ranking.stopwatch.stage("vector"):
                by_vector = VectorRetriever(engine, scope, vault, limit).retrieve(query)
        except ModelError as error:
            log.warning("%s", error)
            ranking.notices.append(
                "The embedding model is not available, so this search went by keywords alone. "
                "`syncbot doctor` says how to mend it."
            )
    waiting = catalog.without_vectors
    if scope.document_ids is not None:
        waiting &= scope.document_ids
    if waiting:
        ranking.notices.append(
            f"Still indexing {len(waiting)} {'documents' if len(waiting) > 1 else 'document'}: "
            "searched by keyword only for now, so asking again later may find more."
        )
    keyword_weight = settings.keyword_weight if by_vector else 1
    ranking.stages["keyword"] += by_keyword
    ranking.stages["vector"] += by_vector
    ranking.stages["fused"] += fuse(
        [(keyword_weight, by_keyword), (settings.vector_weight, by_vector)]
    )


class HybridRetriever(BaseRetriever):
    """The whole pipeline as a LlamaIndex retriever. The scope is worked out anew for each query."""

    def __init__(self, engine: Engine, scope: Callable[[], Scope], top_k: int | None) -> None:
        super().__init__()
        self._engine, self._scope, self._top_k = engine, scope, top_k

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return rank(self._engine, self._scope(), query_bundle.query_str, self._top_k).hits
