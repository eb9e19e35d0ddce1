"""The two first-stage retrievers, which load text through the scope, and their fusion."""

import math
from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import NamedTuple

from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeWithScore, QueryBundle

from rag.access import inventory
from rag.access.scopes import Scope
from rag.core.errors import ModelError
from rag.core.text.terms import related_terms, terms
from rag.core.text.units import Span
from rag.engine import Engine
from rag.index.queries import KeywordQuery
from rag.retrieval.nodes import Match, PassageNode, node_of
from rag.retrieval.plan import Plan, place_names
from rag.store import summaries
from rag.store.tables import VaultRow

_SEGMENTS_PER_CHUNK = 3
_SEGMENTS_THAT_SET_THE_SCALE = 30
_MOST_HITS = 2000
_BONUS_FOR_A_LIKELY_SUBJECT = 1.1
_DISCOUNT = 0.55
_DISCOUNT_IF_IT_NAMES_THE_SUBJECT = 0.9


class _Hit(NamedTuple):
    chunk_id: int
    score: float
    matches: tuple[Match, ...] = ()


class _VaultRetriever(BaseRetriever):
    """Prefers the documents that the question is about, and never shuts the others out."""

    def __init__(
        self, engine: Engine, scope: Scope, vault: VaultRow, plan: Plan, limit: int
    ) -> None:
        super().__init__()
        self._engine, self._scope, self._vault = engine, scope, vault
        self._plan, self._limit = plan, limit

    @abstractmethod
    def _search(
        self, query: str, document_ids: frozenset[int] | None, limit: int
    ) -> list[_Hit]: ...

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        subject, everywhere = self._plan.subject, self._scope.document_ids
        if subject and subject.certain:
            hits = self._load(self._plan.query, subject.document_ids)
            if subject.document_ids != everywhere and self._looks_further(hits):
                hits += self._from_other_documents(query_bundle.query_str, hits)
        else:
            hits = self._load(self._plan.query, everywhere)
            for hit in hits:
                if subject and node_of(hit).stored.passage.document_id in subject.document_ids:
                    hit.score = hit.get_score() * _BONUS_FOR_A_LIKELY_SUBJECT
        return sorted(hits, key=NodeWithScore.get_score, reverse=True)[: self._limit]

    def _looks_further(self, inside: list[NodeWithScore]) -> bool:
        return True

    def _from_other_documents(self, query: str, inside: list[NodeWithScore]) -> list[NodeWithScore]:
        """Scaled to the subject's own hits, and discounted."""
        subject = self._plan.subject
        assert subject
        hits = self._load(query, self._scope.document_ids)
        if not hits or not inside:
            return hits
        scale = inside[0].get_score() / max(hits[0].get_score(), 1e-9)
        others = []
        for hit in hits:
            passage = node_of(hit).stored.passage
            if passage.document_id not in subject.document_ids:
                about_it = passage.document_id not in subject.other_years and any(
                    word in passage.text for word in subject.words
                )
                discount = _DISCOUNT_IF_IT_NAMES_THE_SUBJECT if about_it else _DISCOUNT
                others.append(
                    NodeWithScore(node=hit.node, score=hit.get_score() * scale * discount)
                )
        return others

    def _load(self, query: str, document_ids: frozenset[int] | None) -> list[NodeWithScore]:
        """Superseded documents make way for the next hits, unless the scope names them."""
        limit = self._limit
        while True:
            hits = self._search(query, document_ids, limit)
            with self._engine.db.read() as session:
                loaded = inventory.load_passages(
                    session, self._scope, [hit.chunk_id for hit in hits]
                )
            stored = {
                id_: chunk
                for id_, chunk in loaded.items()
                if self._scope.document_ids is not None or not chunk.passage.superseded
            }
            is_enough = len(stored) >= min(len(loaded), self._limit)
            if is_enough or len(hits) < limit or limit >= _MOST_HITS:
                break
            limit = min(4 * limit, _MOST_HITS)
        return [
            NodeWithScore(node=PassageNode.of(str(id_), stored[id_], matches), score=score)
            for id_, score, matches in hits
            if id_ in stored
        ][: self._limit]


class KeywordRetriever(_VaultRetriever):
    def _search(self, query: str, document_ids: frozenset[int] | None, limit: int) -> list[_Hit]:
        vault = self._vault
        runs = [terms(query, language) for language in self._engine.catalog(vault).languages]
        wanted = KeywordQuery(
            runs,
            related_terms(query),
            place_names(self._plan.question),
        )
        found = self._engine.keywords(vault).search(wanted, document_ids, limit)
        return [_Hit(*hit) for hit in found]


class VectorRetriever(_VaultRetriever):
    """A chunk scores the cosine of its best segment."""

    def _looks_further(self, inside: list[NodeWithScore]) -> bool:
        """What other documents say about a name is left to the keywords, which are good at it."""
        return not (inside and self._plan.subject and self._plan.subject.words)

    def _search(self, query: str, document_ids: frozenset[int] | None, limit: int) -> list[_Hit]:
        engine, vault = self._engine, self._vault
        query = self._plan.question.under_its_places(query)
        vector = engine.query_vector(vault.embedding_model, query)
        floor = engine.retrieval_settings(vault).similarity_threshold
        segments = limit * _SEGMENTS_PER_CHUNK
        found = engine.vectors.search(vault, vector, document_ids, segments)
        cosines = [cosine for _, cosine in found[:_SEGMENTS_THAT_SET_THE_SCALE]]
        best: dict[int, _Hit] = {}
        for key, cosine in found:
            if cosine >= floor:
                closeness = (cosine - cosines[0]) / max(cosines[0] - cosines[-1], 1e-3)
                hit = best.get(key.chunk_id, _Hit(key.chunk_id, cosine))
                match = Match(Span(key.start, key.end), closeness, cosine)
                best[key.chunk_id] = hit._replace(matches=(*hit.matches, match))
        return list(best.values())[:limit]


_MOST_VAULTS = 12


def promising(
    engine: Engine, scope: Scope, vaults: list[VaultRow], query: str, top_k: int
) -> list[VaultRow]:
    """Of many vaults, those worth searching in full. The best by words and by meaning alternate."""
    most = max(_MOST_VAULTS, top_k)
    if len(vaults) > most and scope.document_ids is not None:
        with engine.db.read() as session:
            holding = summaries.vaults_holding(session, list(scope.document_ids))
        vaults = [vault for vault in vaults if vault.id in holding] or vaults[:1]
    if len(vaults) <= most:
        return vaults
    scores = [_by_words(engine, vaults, query), *_by_meaning(engine, scope, vaults, query)]
    turns = zip_longest(*(sorted(each, key=each.__getitem__, reverse=True) for each in scores))
    attached = [vault.id for vault in vaults if vault.hidden]
    chosen = list(dict.fromkeys([*attached, *(id_ for turn in turns for id_ in turn if id_)]))
    return [vault for vault in vaults if vault.id in chosen[:most]]


def _by_words(engine: Engine, vaults: list[VaultRow], query: str) -> dict[int, float]:
    """BM25 with each vault as one document, since scores from different indexes don't compare."""
    related = {term for run in related_terms(query) for term in run}
    held = {}
    for vault in vaults:
        asked = {term for each in engine.catalog(vault).languages for term in terms(query, each)}
        held[vault.id] = engine.keywords(vault).frequencies(asked | related)
    holders = Counter(term for counts in held.values() for term in counts)
    return {
        id_: sum(math.log(len(held) / holders[term]) * n / (n + 1) for term, n in counts.items())
        for id_, counts in held.items()
    }


def _by_meaning(
    engine: Engine, scope: Scope, vaults: list[VaultRow], query: str
) -> list[dict[int, float]]:
    """Each vault's best cosine. Those of different models don't compare, and are kept apart."""
    by_model = defaultdict(list)
    for vault in vaults:
        if engine.retrieval_settings(vault).vector_weight:
            by_model[vault.embedding_model].append(vault)
    scores = []
    for model, users in by_model.items():
        with suppress(ModelError):  # the search itself reports it
            vector, within = engine.query_vector(model, query), scope.document_ids
            best = {
                vault.id: cosine
                for vault in users
                for _, cosine in engine.vectors.search(vault, vector, within, 1, among_many=True)
            }
            scores.append(best)
    return scores


_RANK_OFFSET = 4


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
