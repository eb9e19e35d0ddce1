"""Which model the settings name, where it is, and with which key."""

from typing import NamedTuple
from urllib.parse import urlsplit

from pydantic import SecretStr

from rag.core.errors import ModelError
from rag.core.settings import LlmProvider, Settings

OPENAI_URL = "https://api.openai.com/v1"


class _Preset(NamedTuple):
    url: str
    model: str | None = None
    needs_key: bool = True


_PRESETS: dict[LlmProvider, _Preset] = {
    "openai": _Preset(OPENAI_URL, "gpt-4o-mini"),
    "cohere": _Preset("https://api.cohere.com", "command-a-03-2025"),
    "gemini": _Preset("https://generativelanguage.googleapis.com/v1beta/openai"),
    "groq": _Preset("https://api.groq.com/openai/v1"),
    "ollama": _Preset("http://127.0.0.1:11434/v1", needs_key=False),
    # Its server has one model, and takes any name for it.
    "llama.cpp": _Preset("http://127.0.0.1:8080/v1", "llama.cpp", needs_key=False),
}


class Endpoint(NamedTuple):
    provider: LlmProvider
    model: str
    url: str
    key: SecretStr | None
    key_name: str


def provider_of(settings: Settings) -> LlmProvider:
    is_coheres = (settings.llm_model or "").startswith("command-") and not settings.llm_base_url
    return settings.llm_provider or ("cohere" if is_coheres else "openai")


def url_of(settings: Settings) -> str:
    provider = provider_of(settings)
    shared = {"openai": settings.openai_base_url, "cohere": settings.co_api_url}.get(provider)
    return (settings.llm_base_url or shared or _PRESETS[provider].url).rstrip("/")


def endpoint_of(settings: Settings) -> Endpoint:
    provider, url = provider_of(settings), url_of(settings)
    preset = _PRESETS[provider]
    if not _is_address(url):
        raise ModelError("LLM_BASE_URL is not an address. Write it as http://HOST:PORT/v1.")
    if not (model := settings.llm_model or preset.model):
        raise ModelError(f"No model is chosen for {provider}. Set LLM_MODEL.")
    # One provider's key is never sent to another.
    key_name, key = "LLM_API_KEY", settings.llm_api_key
    if not key and provider == "openai":
        key_name, key = "OPENAI_API_KEY", settings.openai_api_key
    elif not key and provider == "cohere":
        key_name, key = "CO_API_KEY", settings.co_api_key
    if not key and preset.needs_key and url == preset.url:
        raise ModelError(f"The language model {model} needs a key. Set {key_name}.")
    return Endpoint(provider, model, url, key, key_name)


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
