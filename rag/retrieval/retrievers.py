"""The two first-stage retrievers. Each searches one vault and loads text through the scope."""

from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeWithScore, QueryBundle

from rag.access import Scope
from rag.engine import Engine
from rag.retrieval.nodes import PassageNode
from rag.store import passages
from rag.store.tables import VaultRow
from rag.text.terms import terms
from rag.text.units import Span

_SEGMENTS_PER_CHUNK = 3


class _VaultRetriever(BaseRetriever):
    def __init__(self, engine: Engine, scope: Scope, vault: VaultRow, limit: int) -> None:
        super().__init__()
        self._engine, self._scope, self._vault, self._limit = engine, scope, vault, limit

    def _load(self, scores: dict[int, float], matches: dict[int, Span]) -> list[NodeWithScore]:
        with self._engine.db.read() as session:
            stored = passages.load(session, self._scope, scores)
        return [
            NodeWithScore(
                node=PassageNode.of(str(id_), stored[id_], (matches[id_],) if matches else ()),
                score=score,
            )
            for id_, score in scores.items()
            if id_ in stored
        ]


class KeywordRetriever(_VaultRetriever):
    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        vault = self._vault
        weights = {
            term: 1.0
            for language in self._engine.catalog(vault).languages
            for term in terms(query_bundle.query_str, language)
        }
        index = self._engine.keywords(vault)
        hits = index.search(vault.revision, weights, self._scope.document_ids, self._limit)
        return self._load(dict(hits), {})


class VectorRetriever(_VaultRetriever):
    """A chunk scores the cosine of its best segment."""

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        engine, vault = self._engine, self._vault
        query = engine.embedder(vault.embedding_model).embed_query(query_bundle.query_str)
        floor = engine.retrieval_settings(vault).similarity_threshold
        limit = self._limit * _SEGMENTS_PER_CHUNK
        scores: dict[int, float] = {}
        matches: dict[int, Span] = {}
        for key, cosine in engine.vectors.search(vault, query, self._scope.document_ids, limit):
            if cosine >= floor and key.chunk_id not in scores and len(scores) < self._limit:
                scores[key.chunk_id], matches[key.chunk_id] = cosine, Span(key.start, key.end)
        return self._load(scores, matches)
