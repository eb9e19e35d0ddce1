"""Embeddings from Cohere or an OpenAI-compatible endpoint."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import SecretStr

from rag.core import health
from rag.core.errors import ModelError
from rag.core.settings import Settings
from rag.models.chat.endpoint import GEMINI_URL, OPENAI_URL, provider_of, refuses_key, url_of
from rag.models.embedder import normalized
from rag.models.encoder import Array

_NAME = re.compile(r"(openai|cohere):(.+?)(?:@(\d+))?")
_KNOWN_PREFIXES = {"text-embedding-": "openai", "gemini-embedding": "openai", "embed-": "cohere"}
_OPENAIS_OWN = ("text-embedding-3", "text-embedding-ada")
_GOOGLES_OWN = ("gemini-embedding", "models/gemini-embedding", "text-embedding-00")


class _Patience(NamedTuple):
    seconds: float
    retries: int


# A question goes on by keywords rather than wait. Indexing can afford to try again.
_FOR_A_QUERY, _FOR_TEXTS = _Patience(5, 0), _Patience(30, 2)


class HostedName(NamedTuple):
    """Recorded as "openai:text-embedding-3-small@256": another size is another model."""

    provider: str
    model: str
    dimensions: int | None

    @classmethod
    def parse(cls, name: str) -> Self | None:
        provider = next((p for start, p in _KNOWN_PREFIXES.items() if name.startswith(start)), None)
        found = _NAME.fullmatch(f"{provider}:{name}" if provider else name)
        return cls(found[1], found[2], int(found[3]) if found[3] else None) if found else None

    def __str__(self) -> str:
        return f"{self.provider}:{self.model}" + (f"@{self.dimensions}" if self.dimensions else "")

    def url(self, settings: Settings) -> str:
        if self.provider == "cohere":
            return settings.co_api_url
        if configured := settings.embedding_base_url or settings.llm_base_url:
            return configured
        if settings.openai_base_url and settings.openai_base_url.rstrip("/") != OPENAI_URL:
            return settings.openai_base_url
        if self.model.startswith(_GOOGLES_OWN):
            return GEMINI_URL
        is_openais = self.model.startswith(_OPENAIS_OWN) or provider_of(settings) == "cohere"
        return OPENAI_URL if is_openais else url_of(settings)

    def key(self, settings: Settings) -> tuple[str, SecretStr | None]:
        """Its setting's name and value. One provider's key is never sent to another."""
        if self.provider == "cohere":
            return "CO_API_KEY", settings.co_api_key
        url, openais = self.url(settings), ("OPENAI_API_KEY", settings.openai_api_key)
        if settings.embedding_api_key:
            return "EMBEDDING_API_KEY", settings.embedding_api_key
        if settings.embedding_base_url:
            return openais
        is_shared = url.rstrip("/") == url_of(settings)
        prefers_openais = provider_of(settings) == "openai" and settings.openai_api_key
        if is_shared and settings.llm_api_key and not prefers_openais:
            return "LLM_API_KEY", settings.llm_api_key
        if url in (OPENAI_URL, settings.llm_base_url, settings.openai_base_url):
            return openais
        return "EMBEDDING_API_KEY", None


class HostedEmbedder:
    batch_size = 96
    """Cohere's limit, and within Gemini's and OpenAI's."""
    max_tokens = 512

    def __init__(self, name: HostedName, settings: Settings) -> None:
        self._name, self.fingerprint = name, str(name)
        url = name.url(settings)
        self._key_name, key = name.key(settings)
        if not key and (name.provider == "cohere" or url in (OPENAI_URL, GEMINI_URL)):
            raise ModelError(f"{name} needs a key. Set {self._key_name}.")
        # Local servers want no key, but the SDK insists on one.
        secret = key.get_secret_value() if key else "none"
        self._client: Any
        if name.provider == "cohere":
            import cohere

            self._url_name = "CO_API_URL"
            self._client = cohere.ClientV2(secret, base_url=url)
        else:
            import openai

            self._url_name = "EMBEDDING_BASE_URL"
            self._client = openai.OpenAI(api_key=secret, base_url=url)

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        """An estimate, which is enough: segments are far shorter than these models' limits."""
        return [len(text.encode()) // 4 + 1 for text in texts]

    def embed(self, texts: Sequence[str]) -> Array:
        batches = (texts[at : at + self.batch_size] for at in range(0, len(texts), self.batch_size))
        return np.concatenate(
            [self._vectors(each, "search_document", _FOR_TEXTS) for each in batches]
        )

    def embed_query(self, query: str) -> Array:
        vector: Array = self._vectors([query], "search_query", _FOR_A_QUERY)[0]
        return vector

    def _vectors(self, texts: Sequence[str], purpose: str, patience: _Patience) -> Array:
        call = self._from_cohere if self._name.provider == "cohere" else self._from_openai
        try:
            rows = call([text if text.strip() else "-" for text in texts], purpose, patience)
            matrix = np.array(rows, dtype=np.float32)
        except Exception as error:  # the SDKs let httpx's and pydantic's errors through
            health.failed(str(self._name), self._explain(error), error)
            raise ModelError(self._explain(error)) from None
        health.worked(str(self._name))
        if matrix.ndim != 2 or len(matrix) != len(texts) or not np.isfinite(matrix).all():
            raise ModelError(f"{self._name} sent unusable vectors. Check {self._url_name}.")
        if self._name.dimensions not in (None, matrix.shape[1]):
            raise ModelError(
                f"{self._name} sent vectors of {matrix.shape[1]} dimensions. Unset "
                "EMBEDDING_DIMENSIONS, and run `syncbot configure VAULT embedding_model=`."
            )
        return normalized(matrix)

    def _from_cohere(self, texts: list[str], purpose: str, patience: _Patience) -> Any:
        size = {"output_dimension": self._name.dimensions} if self._name.dimensions else {}
        return self._client.embed(
            model=self._name.model,
            texts=texts,
            input_type=purpose,
            embedding_types=["float"],
            request_options={
                "timeout": patience.seconds,
                "max_retries": patience.retries,
            },
            **size,
        ).embeddings.float_

    def _from_openai(self, texts: list[str], purpose: str, patience: _Patience) -> Any:
        size = {"dimensions": self._name.dimensions} if self._name.dimensions else {}
        client = self._client.with_options(timeout=patience.seconds, max_retries=patience.retries)
        # Not every compatible server knows the SDK's default, base64. Gemini leaves out index 0.
        found = client.embeddings.create(
            model=self._name.model, input=texts, encoding_format="float", **size
        )
        return [row.embedding for row in sorted(found.data, key=lambda row: row.index or 0)]

    def _explain(self, error: Exception) -> str:
        """A provider's own message may repeat the text or the key, so it is left out."""
        if refuses_key(error):
            return f"The key for {self._name} was refused. Check {self._key_name}."
        match getattr(error, "status_code", None):
            case 402 | 429:
                return f"The rate limit or quota for {self._name} is reached. Try again later."
            case 400 | 404 | 422:
                return (
                    f"The request for {self._name} was refused. Check EMBEDDING_MODEL, "
                    f"EMBEDDING_DIMENSIONS and {self._url_name}."
                )
        return f"{self._name} did not answer ({type(error).__name__}). Check {self._url_name}."
