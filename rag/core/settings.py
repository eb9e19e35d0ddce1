"""Settings, from the environment or a `.env` file in the current folder."""

import json
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from platformdirs import user_data_path
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from rag.core.errors import SyncBotError
from rag.core.text.encoding import detect_encoding

RerankProvider = Literal["auto", "cohere", "local", "none"]
LlmProvider = Literal["openai", "cohere", "gemini", "groq", "ollama", "llama.cpp"]
Unsupported = Literal["remove", "mark"]

TOOL_NAME = re.compile(r"[a-z][a-z0-9_]{0,63}")
NO_TOOLS = "none"
# Ollama's default context is 4,096 tokens. Groq's free tier takes 8,000 with LLM_MAX_TOKENS.
_PASSAGE_TOKENS = {"ollama": 2000, "groq": 3500}


class RetrievalSettings(BaseModel):
    """How one vault is split, searched and answered from. docs/settings.md explains each."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    chunk_size: int = Field(default=500, ge=32, le=4000)
    chunk_overlap: int = Field(default=100, ge=0)
    top_k: int = Field(default=8, ge=1, le=1000)
    similarity_threshold: float = Field(default=0.0, ge=-1, le=1)
    keyword_weight: float = Field(default=1.0, ge=0)
    vector_weight: float = Field(default=1.0, ge=0)
    rerank_provider: RerankProvider = "auto"
    rerank_depth: int = Field(default=12, ge=1, le=1000)
    answer_threshold: float = Field(default=0.45, ge=0, le=1)
    unsupported: Unsupported = "remove"
    tools: str = ""
    """Plug-in tools by name, with commas between. "none" switches off the built-in ones too."""

    @field_validator("rerank_provider", "unsupported", mode="before")
    @classmethod
    def _any_case(cls, value: object) -> object:
        return value.strip().lower() if isinstance(value, str) else value

    @field_validator("tools", mode="before")
    @classmethod
    def _as_names(cls, value: object) -> str:
        given = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        names = list(dict.fromkeys(given.lower().replace(",", " ").split()))
        if not all(map(TOOL_NAME.fullmatch, names)) or (NO_TOOLS in names and len(names) > 1):
            raise ValueError("it should be names with commas between, such as a,b, or none")
        return ",".join(names)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.chunk_overlap >= self.chunk_size:
            raise ValueError(
                f"the chunk overlap ({self.chunk_overlap}) must be smaller than "
                f"the chunk size ({self.chunk_size})"
            )
        if not self.keyword_weight and not self.vector_weight:
            raise ValueError("the keyword weight and the vector weight can't both be 0")
        return self


class SiteLogin(BaseModel):
    """How to be let in at one host."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    headers: dict[str, SecretStr]
    vaults: tuple[str, ...] = ()
    """Where members' addresses may use it too. The operator's always do."""


class Settings(BaseSettings):
    """Each field is the environment variable of the same name in capitals."""

    model_config = SettingsConfigDict(
        frozen=True, extra="ignore", env_ignore_empty=True, str_strip_whitespace=True
    )

    syncbot_home: Path = Field(default_factory=lambda: user_data_path("syncbot", appauthor=False))
    syncbot_database_url: SecretStr | None = None
    syncbot_chroma_url: str | None = None
    syncbot_questions_per_minute: int = Field(default=20, ge=1)
    syncbot_allowed_hosts: str = ""
    syncbot_site_logins: Annotated[dict[str, SiteLogin], NoDecode] = {}
    syncbot_site_pages: int = Field(default=2000, ge=1)
    syncbot_connections: Annotated[tuple[str, ...], NoDecode] = ()
    syncbot_git_tokens: Annotated[dict[str, SecretStr], NoDecode] = {}
    syncbot_source_links: Annotated[dict[str, str], NoDecode] = {}
    syncbot_refresh_hours: float = Field(default=24, gt=0, le=100_000)
    syncbot_review_days: float = Field(default=180, gt=0, le=36_500)
    syncbot_save_emoji: str = "floppy_disk"
    syncbot_notes_to_hosted_models: bool = False
    syncbot_operator: str | None = None
    syncbot_backup_folder: Path | None = None
    syncbot_backups_kept: int = Field(default=7, ge=0)
    syncbot_api_url: str | None = None
    syncbot_log_format: Literal["text", "json"] = "text"

    slack_bot_token: SecretStr | None = None
    slack_app_token: SecretStr | None = None
    slack_signing_secret: SecretStr | None = None
    slack_api_url: str = "https://slack.com/api/"

    notion_token: SecretStr | None = None
    notion_api_url: str = "https://api.notion.com"
    confluence_url: str | None = None
    confluence_email: str | None = None
    confluence_token: SecretStr | None = None

    co_api_key: SecretStr | None = None
    co_api_url: str = "https://api.cohere.com"
    co_rerank_model: str = "rerank-v3.5"
    co_timeout: float = Field(default=5.0, gt=0)

    openai_api_key: SecretStr | None = None
    openai_base_url: str | None = None

    llm_provider: LlmProvider | None = None
    llm_model: str | None = None
    llm_base_url: str | None = None
    llm_api_key: SecretStr | None = None
    llm_max_tokens: int = Field(default=2000, ge=1)
    llm_temperature: float | None = Field(default=None, ge=0, le=2)
    llm_timeout: float = Field(default=30, gt=0, le=3600)
    llm_passage_tokens: int = Field(
        default_factory=lambda given: _PASSAGE_TOKENS.get(given.get("llm_provider", ""), 6000),
        ge=100,
    )
    llm_history_messages: int = Field(default=6, ge=0)
    llm_input_price: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    llm_output_price: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    llm_checker: Literal["local", "llm"] = "local"
    llm_reasoning_effort: Literal["none", "minimal", "low", "medium", "high"] | None = None

    embedding_base_url: str | None = None
    embedding_api_key: SecretStr | None = None
    embedding_dimensions: int | None = Field(default=None, ge=1)
    embedding_model: str = "sentence-transformers/all-MiniLM-L6-v2"
    rerank_model: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    multilingual_rerank_model: str = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
    reader_model: str = "deepset/tinyroberta-squad2"

    rerank_provider: RerankProvider | None = None
    rag_chunk_size: int | None = None
    rag_chunk_overlap: int | None = None
    rag_top_k: int | None = None
    rag_similarity_threshold: float | None = None
    rag_keyword_weight: float | None = None
    rag_vector_weight: float | None = None
    rag_rerank_depth: int | None = None
    rag_answer_threshold: float | None = None
    rag_unsupported: Unsupported | None = None
    rag_tools: str | None = None

    @field_validator("llm_provider", mode="before")
    @classmethod
    def _any_spelling(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        return re.sub(r"^llama[-_ ]?cpp$", "llama.cpp", value.strip().lower())

    @field_validator(
        "rerank_provider",
        "llm_checker",
        "llm_reasoning_effort",
        "rag_unsupported",
        "syncbot_log_format",
        mode="before",
    )
    @classmethod
    def _any_case(cls, value: object) -> object:
        return value.strip().lower() if isinstance(value, str) else value

    @field_validator("syncbot_site_logins", mode="before")
    @classmethod
    def _from_json(cls, value: object) -> object:
        try:
            return json.loads(value) if isinstance(value, str) else value
        except ValueError:
            example = '{"wiki.example.com": {"headers": {"Authorization": "Bearer ..."}}}'
            raise ValueError(f"it should be JSON, such as {example}") from None

    @field_validator(
        "syncbot_connections", "syncbot_git_tokens", "syncbot_source_links", mode="before"
    )
    @classmethod
    def _from_list(cls, value: object, info: ValidationInfo) -> object:
        """Commas stand between entries. JSON will do too, for an entry that holds one."""
        if not isinstance(value, str):
            return value
        if value.lstrip().startswith(("[", "{")):
            return json.loads(value)
        entries = [entry.strip() for entry in re.split("[,\n]", value) if entry.strip()]
        if info.field_name == "syncbot_connections":
            return entries
        if not all("=" in entry for entry in entries):
            raise ValueError("it should be NAME=VALUE, with commas between several")
        return dict(entry.split("=", 1) for entry in entries)

    @property
    def writes_answers(self) -> bool:
        """A key alone is not enough: it may be there for embeddings or reranking."""
        return bool(self.llm_model or self.llm_provider)

    @classmethod
    def load(cls, **overrides: Any) -> Self:
        """Overrides win over the environment, and the environment over `.env`."""
        env_file = Path(".env")
        encoding = detect_encoding(env_file.read_bytes()) if env_file.is_file() else None
        source: dict[str, Any] = {"_env_file": env_file, "_env_file_encoding": encoding}
        try:
            settings = cls(**overrides, **source)
        except ValidationError as error:
            raise SyncBotError(
                f"{explain(error, upper=True)}. Correct it in the environment or in .env."
            ) from None
        try:
            settings.retrieval({})
        except SyncBotError as error:
            raise SyncBotError(f"{error} Correct its RAG_ variable.") from None
        return settings

    def retrieval(self, overrides: dict[str, Any]) -> RetrievalSettings:
        """The defaults, under the RAG_ variables, under a vault's own values."""
        values = {
            name: value
            for name in RetrievalSettings.model_fields
            if (value := getattr(self, f"rag_{name}", getattr(self, name, None))) is not None
        } | overrides
        if unknown := set(values) - set(RetrievalSettings.model_fields):
            known = ", ".join(RetrievalSettings.model_fields)
            raise SyncBotError(f"There is no setting {min(unknown)}. The settings are: {known}.")
        try:
            if "chunk_size" in values and "chunk_overlap" not in values:
                size = RetrievalSettings(chunk_size=values["chunk_size"], chunk_overlap=0)
                values["chunk_overlap"] = size.chunk_size // 5
            return RetrievalSettings(**values)
        except ValidationError as error:
            raise SyncBotError(f"{explain(error)}.") from None


def explain(error: ValidationError, *, upper: bool = False) -> str:
    """A validation error in one line, without the rejected value, which may be a secret."""
    problem = error.errors()[0]
    name = ".".join(map(str, problem["loc"]))
    message = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    return f"{name.upper() if upper else name}: {message}" if name else message.capitalize()
