"""Models that go by shared words: instant, deterministic, and with nothing to download.

They suit tests of storage, jobs and delivery, and say nothing of the quality of answers.
"""

import re
import tomllib
import zlib
from collections.abc import Sequence
from functools import cache

import numpy as np

from rag.core.text.terms import terms
from rag.models import registry
from rag.models.embedder import normalized
from rag.models.encoder import Array
from rag.models.reader import Finding
from rag.query import intent

_DIMENSIONS = 384
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s|$)|$)", re.MULTILINE)


def _share(question: str, text: str) -> float:
    """How many of the question's words the text has, from 0 to 1."""
    asked = set(terms(question))
    return len(asked & set(terms(text))) / max(1, len(asked))


class WordEmbedder:
    max_tokens = 256

    def __init__(self, name: str) -> None:
        self.fingerprint = f"hashed words, as {name}"
        self._always_alike = 0.72 if "e5-" in name else 0.0  # as the real one finds any two texts

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        return [len(re.findall(r"\w+|[^\w\s]", text)) for text in texts]

    def embed(self, texts: Sequence[str]) -> Array:
        vectors = np.zeros((len(texts), _DIMENSIONS), dtype=np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            for term in terms(text) or [text]:
                vector[zlib.crc32(term.encode()) % (_DIMENSIONS - 1)] += 1
        vectors = normalized(vectors) * (1 - self._always_alike) ** 0.5
        vectors[:, -1] = self._always_alike**0.5
        return vectors

    def embed_query(self, query: str) -> Array:
        return self.embed([query])[0]


class WordReranker:
    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        return [_share(query, text) ** 2 for text in texts]


class WordReader:
    """Picks the sentence with most of the question's words, and is sure from about two thirds."""

    def read(self, question: str, texts: Sequence[str]) -> list[Finding]:
        return [self._best(question, text) for text in texts]

    def is_a_name(self, word: str) -> bool:
        return False

    def _best(self, question: str, text: str) -> Finding:
        found = [
            Finding(*sentence.span(), 40 * _share(question, sentence[0]) - 20)
            for sentence in _SENTENCE.finditer(text)
        ]
        return max(found, key=lambda finding: finding.margin, default=Finding(0, 0, -20))


class WordClassifier:
    """Knows the examples by heart, and how the questions among them begin."""

    def __init__(self) -> None:
        examples = tomllib.loads(intent._EXAMPLES.read_text(encoding="utf-8"))
        self._known = {_words(text): name for name, texts in examples.items() for text in texts}
        self._openings = {_words(text)[:2] for text in examples["question"]}
        self._openings -= {_words(text)[:2] for text in examples["note"]}

    def scores(self, text: str) -> Array:
        words = _words(text)
        name = self._known.get(words) or (words[:2] in self._openings and "question")
        return np.array([each == name for each in intent.Intent], dtype=np.float32)


_classifier = cache(WordClassifier)


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", text.lower()) or [text])


def install(replace=setattr) -> None:
    """Puts them in the place of every local embedder, cross-encoder and reader."""
    replace(registry, "_embedders", WordEmbedder)
    replace(registry, "_cross_encoders", lambda _name: WordReranker())
    replace(registry, "_readers", lambda _name: WordReader())
    replace(intent, "_classifier", lambda _embedder: _classifier())
