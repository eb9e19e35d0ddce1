"""Keeps model scores by content, and counts the calls that a provider would bill."""

import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evals.files import cache_folder
from evals.fingerprints import digest, source_digest
from rag import Library
from rag.models import hub
from rag.models.reader import Finding, Reader
from rag.models.registry import Models
from rag.models.reranker import Reranker

if TYPE_CHECKING:
    from rag.core.settings import Settings


@dataclass
class Usage:
    cached: bool = False
    rerank_calls: int = 0


class ScoreCache:
    def __init__(self) -> None:
        self._db = sqlite3.connect(
            cache_folder() / "scores.sqlite", timeout=60, check_same_thread=False
        )
        self._db.executescript(
            "pragma journal_mode = wal; pragma synchronous = off;"
            "create table if not exists scores (key text primary key, value text) without rowid"
        )
        self._unsaved: dict[str, str] = {}
        self._reading = False
        self.usage = Usage()

    @contextmanager
    def call(self, *, reading: bool) -> Iterator[Usage]:
        """One question. Scores are saved after it, so that saving is not in its time."""
        self._reading, self.usage = reading, Usage()
        yield self.usage
        with self._db:
            self._db.executemany("replace into scores values (?, ?)", self._unsaved.items())
        self._unsaved.clear()

    def through(
        self,
        model: str,
        query: str,
        texts: Sequence[str],
        compute: Callable[[str, Sequence[str]], Sequence[Any]],
    ) -> list[Any]:
        keys = [digest(model, query, text) for text in texts]
        known = {}
        for key in keys if self._reading else ():
            if row := self._db.execute("select value from scores where key = ?", [key]).fetchone():
                known[key], self.usage.cached = row[0], True
        if new := [at for at, key in enumerate(keys) if key not in known]:
            for at, value in zip(new, compute(query, [texts[at] for at in new]), strict=True):
                known[keys[at]] = self._unsaved[keys[at]] = json.dumps(value)
        return [json.loads(known[key]) for key in keys]

    def close(self) -> None:
        self._db.close()


def weights_key(name: str) -> str:
    """A model's name, and the state of its file, which a user's own folder may change."""
    folder = hub.find_local(name)
    stat = (folder / "model.safetensors").stat() if folder else None
    return digest(name, stat and (stat.st_size, stat.st_mtime_ns))


@dataclass
class CachedReranker:
    model: Reranker
    key: str
    cache: ScoreCache
    billed: bool = False

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        scores = self.cache.through(self.key, query, texts, self.model.score)
        # Counted even when cached: the figure is what the bot would spend.
        self.cache.usage.rerank_calls += self.billed and bool(texts)
        return scores


@dataclass
class _CachedReader:
    model: Reader
    key: str
    cache: ScoreCache

    def read(self, question: str, texts: Sequence[str]) -> list[Finding]:
        rows = self.cache.through(self.key, question, texts, self.model.read)
        return [Finding(*row) for row in rows]

    def is_a_name(self, word: str) -> bool:
        return self.model.is_a_name(word)


class _CachedModels(Models):
    def __init__(self, settings: "Settings", cache: ScoreCache) -> None:
        super().__init__(settings)
        self._cache = cache
        code = source_digest("rag.models.registry", following="rag.models")
        self._rerank_key = digest(code, weights_key(settings.rerank_model))
        self._multilingual_key = digest(code, weights_key(settings.multilingual_rerank_model))
        self._judge_key = digest(code, weights_key(settings.judge_model))
        self._reader_key = digest(code, weights_key(settings.reader_model))
        self._cohere_key = digest(code, settings.co_api_url, settings.co_rerank_model)

    def cross_encoder(self) -> Reranker:
        return CachedReranker(super().cross_encoder(), self._rerank_key, self._cache)

    def multilingual_cross_encoder(self) -> Reranker | None:
        model = super().multilingual_cross_encoder()
        return CachedReranker(model, self._multilingual_key, self._cache) if model else None

    def judge(self) -> Reranker | None:
        model = super().judge()
        return CachedReranker(model, self._judge_key, self._cache) if model else None

    def reader(self) -> Reader:
        return _CachedReader(super().reader(), self._reader_key, self._cache)

    def cohere(self) -> Reranker:
        return CachedReranker(super().cohere(), self._cohere_key, self._cache, billed=True)


class MeteredLibrary(Library):
    """The product as it is, with its models behind the cache."""

    def __init__(self, home: str | Path | None = None, **settings: Any) -> None:
        self.scores = ScoreCache()
        super().__init__(home, **settings)

    def _models(self, settings: "Settings") -> Models:
        self.settings = settings
        return _CachedModels(settings, self.scores)

    def close(self) -> None:
        super().close()
        self.scores.close()
