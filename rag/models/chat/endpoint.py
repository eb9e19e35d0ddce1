"""Which model the settings name, where it is, and with which key."""

from typing import NamedTuple
from urllib.parse import urlsplit

from pydantic import SecretStr

from rag.core.errors import ModelError
from rag.core.settings import LlmProvider, Settings

OPENAI_URL = "https://api.openai.com/v1"
GEMINI_URL = "https://generativelanguage.googleapis.com/v1beta/openai"


class _Preset(NamedTuple):
    url: str
    model: str | None = None
    needs_key: bool = True


_PRESETS: dict[LlmProvider, _Preset] = {
    "openai": _Preset(OPENAI_URL, "gpt-4o-mini"),
    "cohere": _Preset("https://api.cohere.com", "command-a-03-2025"),
    "gemini": _Preset(GEMINI_URL),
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


def refuses_key(error: Exception) -> bool:
    """Gemini says so with a 400."""
    status, complaint = getattr(error, "status_code", None), str(getattr(error, "body", ""))
    return status in (401, 403, 498) or (status == 400 and "api key" in complaint.lower())


def refuse_own_address(settings: Settings, host: str, port: int) -> None:
    """llama.cpp's usual port is also the one that the deployment files give SyncBot's API."""
    if not (settings.writes_answers and _is_address(url := url_of(settings))):
        return
    here, model = ("127.0.0.1", "localhost"), urlsplit(url)
    if model.hostname in here and host in (*here, "0.0.0.0") and model.port == port:
        raise ModelError(
            f"SyncBot would listen at port {port}, where it also looks for the language model. "
            "Run the model at another port and set LLM_BASE_URL, or serve at another port."
        )


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
