"""Loads each model on first use, once."""

import threading
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import TypeVar

from rag.models.embedding import Embedder, LocalEmbedder
from rag.models.reading import Reader, SpanReader
from rag.models.reranking import CohereReranker, CrossEncoder, Reranker
from rag.settings import Settings

M = TypeVar("M")

_loading = threading.Lock()
_embedders, _cross_encoders, _readers = cache(LocalEmbedder), cache(CrossEncoder), cache(SpanReader)


def _shared(load: Callable[[str], M], name: str) -> M:
    with _loading:
        return load(name)


def recorded_name(model: str) -> str:
    """A folder by its whole path, so that it is found from anywhere."""
    folder = Path(model).expanduser()
    return str(folder.resolve()) if folder.is_dir() else model


class Models:
    """Local models are shared by the whole process."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def default_embedding_model(self) -> str:
        """The name to record with a new vault."""
        return recorded_name(self._settings.embedding_model)

    def embedder(self, name: str) -> Embedder:
        return _shared(_embedders, name)

    def cross_encoder(self) -> Reranker:
        return _shared(_cross_encoders, self._settings.rerank_model)

    def reader(self) -> Reader:
        return _shared(_readers, self._settings.reader_model)

    def cohere(self) -> Reranker:
        return self._cohere

    @cached_property
    def _cohere(self) -> Reranker:
        return CohereReranker(self._settings)
