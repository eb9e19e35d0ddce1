"""Cohere's rerank and embed endpoints, for `cohere.ClientV2(base_url=fake.url)`."""

import json
import math
import re
import threading
import uuid
import zlib
from collections import deque
from typing import NamedTuple

from tests.standins.loopback import LoopbackServer, Response

RERANK_MODELS = (
    "rerank-v4.0-pro",
    "rerank-v4.0-fast",
    "rerank-v3.5",
    "rerank-english-v3.0",
    "rerank-multilingual-v3.0",
)
# The first size is the model's default.
EMBED_SIZES = {
    "embed-v4.0": (1536, 1024, 512, 256),
    "embed-english-v3.0": (1024,),
    "embed-multilingual-v3.0": (1024,),
}
INPUT_TYPES = ("search_document", "search_query", "classification", "clustering")


class Received(NamedTuple):
    path: str
    body: dict


class RefusalError(Exception):
    def __init__(self, message, status=400):
        super().__init__(message)
        self.status = status


def word_overlap(query, document):
    """The share of the query's words that the document holds."""
    wanted = set(_words(query))
    return len(wanted & set(_words(document))) / len(wanted) if wanted else 0.0


class FakeCohere:
    """Assign `score = lambda query, document: ...` to decide the ranking."""

    api_key = "cohere-test-key"

    def __init__(self):
        self.score = word_overlap
        self.requests = []
        self._failures = deque()
        self._hangs = deque()
        self._lock = threading.Lock()
        self._stopped = threading.Event()

    def __enter__(self):
        self._server = LoopbackServer(self._route)
        self.url = self._server.url
        return self

    def __exit__(self, *exc_info):
        self._stopped.set()
        self._server.stop()

    def fail_next(self, status=429, times=1):
        self._failures.extend([status] * times)

    def hang_next(self, seconds, times=1):
        self._hangs.extend([seconds] * times)

    def _route(self, request):
        body = json.loads(request.body or "{}")
        with self._lock:
            self.requests.append(Received(request.path, body))
            hang = self._hangs.popleft() if self._hangs else 0
            failure = self._failures.popleft() if self._failures else None
        self._stopped.wait(hang)
        endpoint = {
            ("POST", "/v2/rerank"): self._rerank,
            ("POST", "/v2/embed"): _embed,
            ("POST", "/v1/check-api-key"): lambda _: {"valid": True},
            ("GET", "/v1/models"): lambda _: _models(request.query.get("endpoint")),
        }.get((request.verb, request.path))
        try:
            _require(request.bearer == self.api_key, "invalid api token", 401)
            _require(failure is None, "injected failure", failure)
            _require(endpoint, "not found", 404)
            return Response(endpoint(body))
        except RefusalError as refusal:
            return Response({"id": str(uuid.uuid4()), "message": str(refusal)}, refusal.status)

    def _rerank(self, body):
        _require_model(body, RERANK_MODELS)
        query, top_n = body.get("query"), body.get("top_n")
        _require(isinstance(query, str) and query.strip(), "query must not be empty")
        documents = _strings(body, "documents", 10_000)
        _require(any(map(str.strip, documents)), "documents must not all be empty")
        _require(top_n is None or (isinstance(top_n, int) and top_n > 0), "top_n must be positive")
        results = [
            {"index": index, "relevance_score": self.score(query, document)}
            for index, document in enumerate(documents)
        ]
        results.sort(key=lambda result: -result["relevance_score"])
        return {"id": str(uuid.uuid4()), "results": results[:top_n]}


def _embed(body):
    sizes = EMBED_SIZES[_require_model(body, EMBED_SIZES)]
    texts = _strings(body, "texts", 96)
    size = body.get("output_dimension") or sizes[0]
    _require(body.get("input_type") in INPUT_TYPES, "a valid input_type is required")
    _require(size in sizes, f"output_dimension must be one of {sizes}")
    _require(body.get("embedding_types") in (None, ["float"]), "the stand-in has floats only", 501)
    vectors = [bag_of_words(text, size) for text in texts]
    return {"id": str(uuid.uuid4()), "embeddings": {"float": vectors}, "texts": texts}


def bag_of_words(text, size):
    """A hashed bag of words, so that texts which share words lie close together."""
    vector = [0.0] * size
    for word in _words(text) or [""]:
        vector[zlib.crc32(word.encode()) % size] += 1
    length = math.hypot(*vector)
    return [value / length for value in vector]


def _models(wanted):
    return {
        "models": [
            {"name": name, "endpoints": [endpoint]}
            for endpoint, names in (("rerank", RERANK_MODELS), ("embed", EMBED_SIZES))
            if wanted in (None, endpoint)
            for name in names
        ]
    }


def _words(text):
    return re.findall(r"\w+", text.lower())


def _strings(body, name, most):
    values = body.get(name)
    _require(isinstance(values, list) and values, f"list of {name} must not be empty")
    _require(len(values) <= most, f"at most {most} {name} are allowed")
    _require(all(isinstance(value, str) for value in values), f"{name} must be strings", 422)
    return values


def _require_model(body, known):
    model = body.get("model")
    _require(model, "model is required")
    _require(model in known, f"model '{model}' not found", 404)
    return model


def _require(condition, message, status=400):
    if not condition:
        raise RefusalError(message, status)
