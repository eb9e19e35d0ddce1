"""Scores how well texts answer a query, from 0 to 1."""

import math
import time
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from rag.core import health
from rag.core.errors import ModelError
from rag.core.settings import Settings
from rag.models.encoder import Array, Encoder


class Reranker(Protocol):
    def score(self, query: str, texts: Sequence[str]) -> list[float]: ...


def logit(score: float) -> float:
    score = min(max(score, 1e-5), 1 - 1e-5)
    return math.log(score / (1 - score))


def _gelu(values: Array) -> Array:
    activated: Array = values * (1 + np.vectorize(math.erf)(values / math.sqrt(2))) / 2
    return activated


class CrossEncoder:
    def __init__(self, name: str, *, precision: str = "int8") -> None:
        self._encoder = Encoder(name, precision=precision)

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        if not texts:
            return []
        encoder = self._encoder
        states = encoder.run([encoder.tokenizer.encode(query, text) for text in texts])
        roberta = encoder.has_layer("classifier.dense")
        pooler, classifier = (
            ("classifier.dense", "classifier.out_proj")
            if roberta
            else ("pooler.dense", "classifier")
        )
        activation = _gelu if encoder.family == "electra" else np.tanh
        pooled = activation(encoder.linear(pooler, np.stack([state[0] for state in states])))
        logits = encoder.linear(classifier, pooled)[:, -1].astype(np.float64)
        return [float(score) for score in 1 / (1 + np.exp(-logits))]


class CohereReranker:
    """Fails fast, and rests after a failure so that not every question waits for it."""

    REST_SECONDS = 30.0

    def __init__(self, settings: Settings) -> None:
        import cohere

        if not settings.co_api_key:
            raise ModelError("Cohere can't rerank without a key. Set CO_API_KEY.")
        self._model = settings.co_rerank_model
        self._client = cohere.ClientV2(
            api_key=settings.co_api_key.get_secret_value(),
            base_url=settings.co_api_url,
            timeout=settings.co_timeout,
        )
        self._resting_until = 0.0
        self._failure = ""

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        if not texts:
            return []
        if time.monotonic() < self._resting_until:
            raise ModelError(self._failure)
        try:
            response = self._client.rerank(
                model=self._model,
                query=query,
                documents=list(texts),
                request_options={"max_retries": 0},
            )
            scores = {result.index: result.relevance_score for result in response.results}
            ordered = [float(scores[index]) for index in range(len(texts))]
        except Exception as error:  # the SDK lets httpx's and pydantic's errors through
            self._failure = _explain(error)
            self._resting_until = time.monotonic() + self.REST_SECONDS
            health.failed("reranker", self._failure, error)
            raise ModelError(self._failure) from error
        health.worked("reranker")
        return ordered


def _explain(error: Exception) -> str:
    match getattr(error, "status_code", None):
        case 401 | 403 | 498:
            return "Cohere refused the key. Check CO_API_KEY."
        case 402 | 429:
            return "Cohere's rate limit or quota is reached. A trial key allows 10 calls a minute."
        case 400 | 404:
            return "Cohere refused the request. Check CO_RERANK_MODEL."
    return f"Cohere did not answer ({type(error).__name__}). Check the connection and CO_API_URL."
