"""The stock pipeline: BM25 and vectors, reciprocal-rank fusion, 20 whole chunks reranked."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache as remembered
from functools import partial

from llama_index.core.llms import MockLLM
from llama_index.core.retrievers import BaseRetriever, QueryFusionRetriever
from llama_index.core.retrievers.fusion_retriever import FUSION_MODES
from llama_index.core.schema import MetadataMode, NodeWithScore, QueryBundle
from llama_index.core.vector_stores import MetadataFilter, MetadataFilters
from llama_index.retrievers.bm25 import BM25Retriever

from evals.data.corpus import Corpus
from evals.fingerprints import digest, source_digest
from evals.records import DEPTH, WARM_UP, Cited, Hit, Outcome, System
from evals.systems import stock_index
from evals.systems.scores import CachedReranker, ScoreCache, weights_key
from evals.systems.stock_index import StockIndex
from rag.core.errors import NotFoundError
from rag.core.progress import Progress, silent
from rag.labels.questions import Question
from rag.models.reranker import CrossEncoder

RERANK_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
CANDIDATES = 20


@contextmanager
def baseline(
    corpus: Corpus,
    *,
    search_only: bool = False,
    cache: bool = True,
    rebuild: bool = False,
    progress: Progress = silent,
) -> Iterator[System]:
    index = StockIndex(corpus, rebuild, progress)
    model = CrossEncoder(RERANK_MODEL, precision="float32")
    model.score(WARM_UP, [WARM_UP])
    index.vectors.as_retriever().retrieve(WARM_UP)
    code = source_digest("rag.models.reranker", following="rag.models")
    key = digest(code, weights_key(RERANK_MODEL), "float32")
    with closing(ScoreCache()) as scores:
        reranker = CachedReranker(model, key, scores)
        retrievers = remembered(partial(_retrievers, index))

        def respond(question: Question) -> Outcome:
            with scores.call(reading=cache) as usage:
                outcome = _search(question, retrievers(question.document), reranker)
            if usage.cached:
                outcome.timings_ms = {}
            if not search_only:
                first = outcome.stages["reranked"][:1]
                outcome.citations = [Cited(**hit.model_dump()) for hit in first]
                outcome.status = "answered" if first else "not_found"
                outcome.confidence = first[0].score if first else 0
            return outcome

        yield System(
            name="baseline",
            settings={
                "chunk_size": stock_index.CHUNK_SIZE,
                "chunk_overlap": stock_index.CHUNK_OVERLAP,
                "embedding_model": stock_index.EMBEDDING_MODEL,
                "embedded_tokens": stock_index.EMBEDDED_TOKENS,
                "rerank_model": RERANK_MODEL,
                "rerank_depth": CANDIDATES,
                "precision": "float32",
            },
            fingerprint=digest(index.fingerprint, key, search_only, cache),
            build=index.build,
            respond=respond,
            original=corpus.originals,
        )


class _Observed(BaseRetriever):
    """Notes one stage's ranking and time before the fusion overwrites its scores."""

    def __init__(self, retriever: BaseRetriever, document: str | None) -> None:
        super().__init__()
        self._retriever, self._document = retriever, document
        self.hits: list[Hit] = []
        self.milliseconds = 0.0

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        started = time.perf_counter()
        found = self._retriever.retrieve(query_bundle)
        self.milliseconds = _since(started)
        # The BM25 retriever pads a short list with chunks that its filter left out.
        found = [hit for hit in found if self._document in (None, hit.metadata["file_name"])]
        self.hits = _hits(found)
        return found


def _retrievers(index: StockIndex, document: str | None) -> dict[str, _Observed]:
    only = [MetadataFilter(key="file_name", value=document)]
    filters = MetadataFilters(filters=[*only]) if document else None
    depth = min(CANDIDATES, len(index.bm25.corpus))
    try:
        keyword = BM25Retriever(existing_bm25=index.bm25, similarity_top_k=depth, filters=filters)
    except ValueError:
        raise NotFoundError(f"The baseline has no text of {document}.") from None
    vector = index.vectors.as_retriever(similarity_top_k=depth, filters=filters)
    return {"keyword": _Observed(keyword, document), "vector": _Observed(vector, document)}


def _search(question: Question, stages: dict[str, _Observed], reranker: CachedReranker) -> Outcome:
    fusion = QueryFusionRetriever(
        list(stages.values()),
        llm=MockLLM(),  # never called: one query is not rewritten
        mode=FUSION_MODES.RECIPROCAL_RANK,
        similarity_top_k=CANDIDATES,
        num_queries=1,
        use_async=False,
    )
    started = time.perf_counter()
    fused = fusion.retrieve(question.question)
    reranking = time.perf_counter()
    texts = [hit.node.get_content(MetadataMode.EMBED) for hit in fused]
    scores = reranker.score(question.question, texts)
    reranked = [NodeWithScore(node=h.node, score=s) for h, s in zip(fused, scores, strict=True)]
    reranked.sort(key=NodeWithScore.get_score, reverse=True)
    timings = {name: stage.milliseconds for name, stage in stages.items()}
    timings |= {"rerank": _since(reranking), "total": _since(started)}
    rankings = {name: stage.hits for name, stage in stages.items()}
    rankings |= {"fused": _hits(fused), "reranked": _hits(reranked)}
    return Outcome(question=question, status="searched", stages=rankings, timings_ms=timings)


def _hits(nodes: Sequence[NodeWithScore]) -> list[Hit]:
    return [
        Hit(
            document=hit.metadata["file_name"],
            page=hit.metadata.get("page"),
            text=hit.text,
            score=hit.get_score(),
        )
        for hit in nodes[:DEPTH]
    ]


def _since(started: float) -> float:
    return round((time.perf_counter() - started) * 1000, 1)
