"""Loads each model on first use, once."""

import logging
import threading
import time
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import TypeVar

from rag.core.errors import ModelError
from rag.core.settings import Settings
from rag.models.embedder import Embedder, LocalEmbedder
from rag.models.hosted import HostedEmbedder, HostedName
from rag.models.reader import Reader, SpanReader
from rag.models.reranker import CohereReranker, CrossEncoder, Reranker

log = logging.getLogger(__name__)

M = TypeVar("M")

LIKENESS_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
"""Says how alike two short texts are. E5 ranks passages better, but finds all texts alike."""

_DEFAULT_EMBEDDER: str = Settings.model_fields["embedding_model"].default
_REST_AFTER_FAILURE_SECONDS = 600.0

# One for each model, so that a download holds up only those who need that model.
_loading: dict[str, threading.Lock] = {}
_embedders, _cross_encoders, _readers = cache(LocalEmbedder), cache(CrossEncoder), cache(SpanReader)


def _shared(load: Callable[[str], M], name: str) -> M:
    with _loading.setdefault(name, threading.Lock()):
        return load(name)


def recorded_name(model: str) -> str:
    """A folder by its whole path, so that it is found from anywhere."""
    folder = Path(model).expanduser()
    return str(folder.resolve()) if folder.is_dir() else model


class Models:
    """Local models are shared by the whole process."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._hosted: dict[HostedName, Embedder] = {}
        self._resting_until: dict[str, float] = {}

    def default_embedding_model(self) -> str:
        """The name to record with a new vault."""
        settings = self._settings
        name = settings.embedding_model
        named_for_endpoint = (
            settings.embedding_base_url and "embedding_model" in settings.model_fields_set
        )
        if named_for_endpoint and not HostedName.parse(name):
            name = f"openai:{name}"
        return self.name_to_record(name)

    def likeness_model(self, embedding_model: str | None = None) -> str:
        """The model that stands in for this embedder. By default, always a local one."""
        name = embedding_model or self.default_embedding_model()
        is_default = name == _DEFAULT_EMBEDDER
        stays_here = embedding_model or not HostedName.parse(name)
        return name if stays_here and not is_default else LIKENESS_MODEL

    def local_embedder(self) -> Embedder:
        """For words that must not leave the machine."""
        name = self.default_embedding_model()
        return self.embedder(_DEFAULT_EMBEDDER if HostedName.parse(name) else name)

    def name_to_record(self, model: str) -> str:
        if Path(model).expanduser().is_dir() or not (hosted := HostedName.parse(model)):
            return recorded_name(model)
        dimensions = hosted.dimensions or self._settings.embedding_dimensions
        return str(hosted._replace(dimensions=dimensions))

    def embedder(self, name: str) -> Embedder:
        if not (hosted := HostedName.parse(name)):
            return _shared(_embedders, name)
        if hosted not in self._hosted:
            self._hosted[hosted] = HostedEmbedder(hosted, self._settings)
        return self._hosted[hosted]

    def cross_encoder(self) -> Reranker:
        return _shared(_cross_encoders, self._settings.rerank_model)

    def multilingual_cross_encoder(self) -> Reranker | None:
        loss = "Text that is not English is not reranked for now."
        return self._if_it_can_be_had(self._settings.multilingual_rerank_model, loss)

    def judge(self) -> Reranker | None:
        """Scores whether a sentence answers a question, and not just whether it is on the topic."""
        loss = "Quotes are not double-checked for now, so more of them will be wrong."
        return self._if_it_can_be_had(self._settings.judge_model, loss)

    def _if_it_can_be_had(self, name: str, loss: str) -> Reranker | None:
        if name and time.monotonic() >= self._resting_until.get(name, 0):
            try:
                return _shared(_cross_encoders, name)
            except ModelError as error:
                log.warning("%s %s", loss, error)
                self._resting_until[name] = time.monotonic() + _REST_AFTER_FAILURE_SECONDS
        return None

    def reader(self) -> Reader:
        return _shared(_readers, self._settings.reader_model)

    def cohere(self) -> Reranker:
        return self._cohere

    @cached_property
    def _cohere(self) -> Reranker:
        return CohereReranker(self._settings)
