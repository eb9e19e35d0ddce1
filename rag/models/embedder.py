"""Text to vectors of length 1."""

import hashlib
import json
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from rag.models.encoder import Array, Encoder

_E5_FOR_UNRELATED_TEXTS, _E5_FOR_AN_ANSWER = 0.72, 0.85


class Embedder(Hashable, Protocol):
    @property
    def max_tokens(self) -> int:
        """How much of a text the model was trained to read."""

    @property
    def fingerprint(self) -> str:
        """Changes if other weights come to stand behind the same name."""

    def count_tokens(self, texts: Sequence[str]) -> list[int]: ...

    def embed(self, texts: Sequence[str]) -> Array: ...

    def embed_query(self, query: str) -> Array: ...


class LocalEmbedder:
    """A sentence-transformers model."""

    def __init__(self, name: str, *, precision: str = "int8") -> None:
        self._encoder = Encoder(name, precision=precision)
        folder = self._encoder.folder
        self.max_tokens: int = _json(folder / "sentence_bert_config.json").get(
            "max_seq_length", 256
        )
        self._first_token = _json(folder / "1_Pooling/config.json").get("pooling_mode_cls_token")
        prompts = _json(folder / "config_sentence_transformers.json").get("prompts") or {}
        if not prompts and _is_e5(name):  # E5 needs these, and its files don't say so
            prompts = {"query": "query: ", "document": "passage: "}
        self._query_prefix: str = prompts.get("query", "")
        self._text_prefix: str = prompts.get("document", prompts.get("passage", ""))
        with (folder / "model.safetensors").open("rb") as weights:
            weights.seek(weights.seek(0, 2) * 9 // 10)
            self.fingerprint = hashlib.sha256(weights.read(2**20)).hexdigest()

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        encode = self._encoder.tokenizer.encode
        return [len(encode(text, add_special_tokens=False)) for text in texts]

    def embed(self, texts: Sequence[str]) -> Array:
        return self._vectors([self._text_prefix + text for text in texts])

    def embed_query(self, query: str) -> Array:
        vector: Array = self._vectors([self._query_prefix + query])[0]
        return vector

    def _vectors(self, texts: Sequence[str]) -> Array:
        states = self._encoder.run([self._encoder.tokenizer.encode(text) for text in texts])
        return normalized(np.stack([s[0] if self._first_token else s.mean(axis=0) for s in states]))


def likeness(model: str, cosine: float) -> float:
    """About 0 for unrelated texts, whatever the model."""
    unrelated = _E5_FOR_UNRELATED_TEXTS if _is_e5(model) else 0
    return (cosine - unrelated) / (1 - unrelated)


def above_the_usual(model: str, cosine: float) -> float:
    """Against that of a question and a paragraph that may answer it. 0 where that is unknown."""
    return cosine - _E5_FOR_AN_ANSWER if "e5-small-v2" in model.lower() else 0


def _is_e5(model: str) -> bool:
    return "e5-" in model.lower()


def normalized(vectors: Array) -> Array:
    result: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return result


def _json(path: Path) -> dict[str, Any]:
    return json.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}
