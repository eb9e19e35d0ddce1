"""Settings, from the environment or a `.env` file in the current folder.

`make docs` writes docs/settings.md from the docstring under each field.
"""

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
    """How one vault is split, searched and answered from."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    chunk_size: int = Field(default=500, ge=32, le=4000)
    """Tokens in a chunk, 32 to 4,000. A change splits the vault's documents again."""
    chunk_overlap: int = Field(default=100, ge=0)
    """Tokens that the next chunk repeats. With another size, the default is a fifth of it."""
    top_k: int = Field(default=8, ge=1, le=1000)
    """Passages that a search returns."""
    similarity_threshold: float = Field(default=0.0, ge=-1, le=1)
    """The least cosine for a vector hit. Keyword hits are not affected."""
    keyword_weight: float = Field(default=1.0, ge=0)
    """The keyword ranking's share when the two rankings are fused."""
    vector_weight: float = Field(default=1.0, ge=0)
    """The vector ranking's share."""
    rerank_provider: RerankProvider = "auto"
    """`auto` is `cohere` if its key is set, else `local`. `none` keeps the fused order."""
    rerank_depth: int = Field(default=12, ge=1, le=1000)
    """Candidates that the reranker reads."""
    answer_threshold: float = Field(default=0.45, ge=0, le=1)
    """The least confidence for a quoted answer. Higher declines more."""
    unsupported: Unsupported = "remove"
    """Whether to `remove` or `mark` a written sentence that its sources don't support."""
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
    """Holds the database and indexes. On Linux the default is `~/.local/share/syncbot`."""
    syncbot_database_url: SecretStr | None = None
    """`postgresql://USER:PASSWORD@HOST/NAME`. The default is SQLite in the data folder."""
    syncbot_chroma_url: str | None = None
    """A Chroma server instead of the embedded one. It has no login, so keep it private."""
    syncbot_questions_per_minute: int = Field(default=20, ge=1)
    """For each person, in Slack and the API together."""
    syncbot_allowed_hosts: str = ""
    """Private hosts that members may add pages from, with commas between."""
    syncbot_site_logins: Annotated[dict[str, SiteLogin], NoDecode] = {}
    """JSON: `{"HOST": {"headers": {"Authorization": "..."}, "vaults": ["NAME"]}}`."""
    syncbot_site_pages: int = Field(default=2000, ge=1)
    """The most addresses that are read from one site."""
    syncbot_connections: Annotated[tuple[str, ...], NoDecode] = ()
    """Repositories, drives and wikis that may be added from Slack, with commas between."""
    syncbot_git_tokens: Annotated[dict[str, SecretStr], NoDecode] = {}
    """`HOST=TOKEN` for each Git host that needs one, with commas between."""
    syncbot_source_links: Annotated[dict[str, str], NoDecode] = {}
    """`SOURCE=URL`, with `{path}` in the URL: where that source's citations link to."""
    syncbot_refresh_hours: float = Field(default=24, gt=0, le=100_000)
    """How often the running bot refreshes each source."""
    syncbot_review_days: float = Field(default=180, gt=0, le=36_500)
    """Days until a verified answer is due for review."""
    syncbot_save_emoji: str = "floppy_disk"
    """The reaction that saves a thread to a vault."""
    syncbot_notes_to_hosted_models: bool = False
    """Lets a language model write answers from the asker's own notes and shares."""
    syncbot_operator: str | None = None
    """The Slack member ID that is told of incidents."""
    syncbot_backup_folder: Path | None = None
    """For the nightly backup. The default is `backups` in the data folder."""
    syncbot_backups_kept: int = Field(default=7, ge=0)
    """How many nightly backups to keep. 0 turns them off."""
    syncbot_api_url: str | None = None
    """Where people reach the API. `/syncbot token` shows it with a new token."""
    syncbot_log_format: Literal["text", "json"] = "text"
    """How the log is written: `text` or `json`."""

    slack_bot_token: SecretStr | None = None
    """The app's Bot User OAuth Token (`xoxb-...`)."""
    slack_app_token: SecretStr | None = None
    """An app-level token (`xapp-...`), for Socket Mode."""
    slack_signing_secret: SecretStr | None = None
    """Verifies Slack's requests under `serve --http`."""
    slack_api_url: str = "https://slack.com/api/"
    """Where Slack's Web API is."""

    notion_token: SecretStr | None = None
    """A Notion integration's secret. It reads the pages that are shared with it."""
    notion_api_url: str = "https://api.notion.com"
    """Where Notion's API is."""
    confluence_url: str | None = None
    """The Confluence site's address."""
    confluence_email: str | None = None
    """The token's owner, on Confluence Cloud. Leave it unset for Data Center."""
    confluence_token: SecretStr | None = None
    """An API token (Cloud) or a personal access token (Data Center)."""

    co_api_key: SecretStr | None = None
    """With a key, questions and candidate passages go to Cohere for reranking."""
    co_api_url: str = "https://api.cohere.com"
    """Where Cohere's API is."""
    co_rerank_model: str = "rerank-v3.5"
    """Cohere's reranker. A trial key allows 10 calls a minute."""
    co_timeout: float = Field(default=5.0, gt=0)
    """Seconds to wait for Cohere before the local reranker takes over."""

    openai_api_key: SecretStr | None = None
    """For OpenAI's models. A key alone switches nothing on."""
    openai_base_url: str | None = None
    """An address to use instead of OpenAI's."""

    llm_provider: LlmProvider | None = None
    """Setting this or `LLM_MODEL` switches written answers on."""
    llm_model: str | None = None
    """The language model's name at its provider."""
    llm_base_url: str | None = None
    """Overrides the provider's address, as for any OpenAI-compatible server."""
    llm_api_key: SecretStr | None = None
    """Overrides the provider's key."""
    llm_max_tokens: int = Field(default=2000, ge=1)
    """The longest reply. A sentence that it cuts off is dropped, with a notice."""
    llm_temperature: float | None = Field(default=None, ge=0, le=2)
    """Sent only if set, since some models refuse it."""
    llm_timeout: float = Field(default=30, gt=0, le=3600)
    """Seconds of silence to wait. One reply may take eight times this in all."""
    llm_passage_tokens: int = Field(
        default_factory=lambda given: _PASSAGE_TOKENS.get(given.get("llm_provider", ""), 6000),
        ge=100,
    )
    """Tokens of passages in the prompt: 6,000, or 3,500 for Groq and 2,000 for Ollama."""
    llm_history_messages: int = Field(default=6, ge=0)
    """Earlier messages of the thread that the model sees."""
    llm_input_price: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    """Your price for a million tokens sent. With both prices, each answer has a cost."""
    llm_output_price: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    """Your price for a million tokens received."""
    llm_checker: Literal["local", "llm"] = "local"
    """Who checks a sentence's meaning: `local`, or `llm` for one more call a sentence."""
    llm_reasoning_effort: Literal["none", "minimal", "low", "medium", "high"] | None = None
    """Sent only if set."""

    embedding_base_url: str | None = None
    """An OpenAI-compatible server for embeddings, such as Ollama's."""
    embedding_api_key: SecretStr | None = None
    """That server's key. The default is `OPENAI_API_KEY`."""
    embedding_dimensions: int | None = Field(default=None, ge=1)
    """Shortens a hosted model's vectors."""
    embedding_model: str = "intfloat/e5-small-v2"
    """For new vaults: a name on Hugging Face, a folder, or a hosted model's name."""
    rerank_model: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    """The local reranker for English: a name on Hugging Face, or a folder."""
    multilingual_rerank_model: str = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
    """The local reranker for other languages. It is downloaded when first needed."""
    judge_model: str = "cross-encoder/qnli-electra-base"
    """Checks whether an English quote answers the question."""
    reader_model: str = "deepset/tinyroberta-squad2"
    """Finds the answering words in English text."""

    whisper_model: str = "openai/whisper-base"
    """Hears clips and recordings: a name on Hugging Face, or a folder. Needs the extra `voice`."""
    transcription_base_url: str | None = None
    """An OpenAI-compatible service that hears them instead, unless they are private."""
    transcription_model: str = "whisper-1"
    """That service's model."""
    transcription_api_key: SecretStr | None = None
    """That service's key. At OpenAI's own address, `OPENAI_API_KEY` serves too."""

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
        data = env_file.read_bytes() if env_file.is_file() else b""
        encoding = None if data.isascii() else detect_encoding(data)  # which slows the start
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
