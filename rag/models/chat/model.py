"""The configured model, with bounded retries, plain errors and a count of its tokens."""

import logging
import time
from collections.abc import Iterator
from dataclasses import replace

from cachetools import LRUCache, cached

from rag.core import health
from rag.core.errors import ModelError
from rag.core.settings import Settings
from rag.models.chat.endpoint import Endpoint, endpoint_of, refuses_key
from rag.models.chat.messages import Chat, End, Event, Provider, estimate_tokens

log = logging.getLogger(__name__)

NO_TOOLS = (
    "The language model {} refuses tools, so it answers without the calculator, further searches "
    "and plug-ins. Choose an LLM_MODEL that takes them (for llama.cpp, start it with --jinja)."
)
_SERVICE = "language model"
_RETRIES = 2
_FIRST_WAIT_SECONDS = 0.25
_LONGEST_WAIT_SECONDS = 5.0
_PASSING_FAULTS = (408, 409, 429, 500, 502, 503, 504)
_TIMEOUTS_A_REPLY = 8
"""A whole reply may take this many times LLM_TIMEOUT, however steadily it drips."""


@cached(LRUCache(8), key=lambda endpoint, settings: (endpoint, settings.model_dump_json()))
def _provider(endpoint: Endpoint, settings: Settings) -> Provider:
    """Kept for its open connections, and for what it has learnt from refusals."""
    if endpoint.provider == "cohere":
        from rag.models.chat.cohere import CohereChat

        return CohereChat(endpoint, settings)
    from rag.models.chat.compatible import CompatibleChat

    return CompatibleChat(endpoint, settings)


class LanguageModel:
    """Make one for each answer: it adds up the tokens of its calls."""

    def __init__(self, settings: Settings) -> None:
        self.endpoint = endpoint_of(settings)
        self.input_tokens = self.output_tokens = 0
        self._settings = settings
        self._provider = _provider(self.endpoint, settings)
        self.takes_tools = True

    @property
    def cost(self) -> float | None:
        price_in, price_out = self._settings.llm_input_price, self._settings.llm_output_price
        if price_in is None or price_out is None:
            return None
        return (self.input_tokens * price_in + self.output_tokens * price_out) / 1e6

    def complete(self, chat: Chat) -> str:
        return "".join(event for event in self.stream(chat) if isinstance(event, str))

    def stream(self, chat: Chat) -> Iterator[Event]:
        """Ends with an `End`, or raises `ModelError`. Once it has begun, it is not tried again."""
        retries = 0
        while True:
            begun = False
            try:
                for event in self._once(chat if self.takes_tools else replace(chat, tools=())):
                    begun = True
                    yield event
                health.worked(_SERVICE)
                return
            except ModelError:
                raise
            except Exception as error:  # the SDKs let httpx's and pydantic's errors through
                status = getattr(error, "status_code", None)
                log.warning("The language model failed: %s %s", type(error).__name__, status or "")
                if not begun and status in (400, 422, 500) and self._adapts(chat, error):
                    continue
                wait = _wait_after(error, retries)
                if begun or wait is None:
                    message = self._explain(error, begun)
                    health.failed(_SERVICE, message, error, lasting=refuses_key(error))
                    raise ModelError(message) from None
                retries += 1
                time.sleep(wait)

    def _once(self, chat: Chat) -> Iterator[Event]:
        deadline = time.monotonic() + _TIMEOUTS_A_REPLY * self._settings.llm_timeout
        said, end = "", None
        for event in self._provider.stream(chat):
            if time.monotonic() > deadline:
                raise TimeoutError
            if isinstance(event, End):
                end = event
                continue
            said += event if isinstance(event, str) else ""
            yield event
        if not end:
            what = "broke off its reply" if said else "sent no whole reply"
            raise ModelError(f"The language model {what}. Ask again, or run `syncbot doctor`.")
        guess = (estimate_tokens(repr(chat)), estimate_tokens(said + repr(end.calls)))
        tokens_in, tokens_out = end.tokens or guess
        self.input_tokens += tokens_in
        self.output_tokens += tokens_out
        yield end

    def _adapts(self, chat: Chat, error: Exception) -> bool:
        complaint = _complaint(error)
        if self._provider.adapt(complaint):
            return True
        # The second is from a model that takes tools neither with reasoning nor without.
        about_tools = "tool" in complaint or "'none'" in complaint
        if refuses_tools := self.takes_tools and bool(chat.tools) and about_tools:
            log.warning(NO_TOOLS.format(self.endpoint.model))
            self.takes_tools = False
        return refuses_tools

    def _explain(self, error: Exception, begun: bool) -> str:
        """A provider's own message may repeat the text or the key, so it is left out."""
        who = f"The language model {self.endpoint.model}"
        complaint = _complaint(error)
        if refuses_key(error):
            return f"{who} refused the key. Check {self.endpoint.key_name}."
        match getattr(error, "status_code", None):
            case 402 | 429:
                return f"{who} has reached its rate limit or quota. Try again later."
            case 400 | 413 | 422 if "context" in complaint or "too large" in complaint:
                return f"{who} can't read so much at once. Lower LLM_PASSAGE_TOKENS."
            case 400 | 422 if "temperature" in complaint:
                return f"{who} takes no such temperature. Unset LLM_TEMPERATURE."
            case 400 | 422 if self._settings.llm_reasoning_effort and (
                "reasoning" in complaint or "think" in complaint
            ):
                return f"{who} takes no such reasoning effort. Unset LLM_REASONING_EFFORT."
            case 400 | 404 | 405 | 413 | 422:
                return f"{who} refused the request. Check LLM_MODEL and LLM_BASE_URL."
            case int(status):
                return f"{who} has a fault (HTTP {status}). Try again later."
        if _is_timeout(error):
            return f"{who} did not answer in time. Try again later, or raise LLM_TIMEOUT."
        if begun:
            return f"{who} broke off its reply. Ask again."
        return f"{who} did not answer ({type(error).__name__}). Check LLM_BASE_URL."


def _complaint(error: Exception) -> str:
    return str(getattr(error, "body", "")).lower()


def _is_timeout(error: Exception) -> bool:
    """By name, since each SDK has its own classes and its own copy of httpx."""
    return "Timeout" in type(error).__name__


def _wait_after(error: Exception, retries: int) -> float | None:
    """Seconds until the next try, or None to give up: a quoted answer beats a long wait."""
    status = getattr(error, "status_code", None)
    if retries >= _RETRIES or _is_timeout(error) or status not in (None, *_PASSING_FAULTS):
        return None
    headers = getattr(getattr(error, "response", error), "headers", None) or {}
    try:
        wait = float(headers.get("retry-after", ""))
    except ValueError:
        wait = _FIRST_WAIT_SECONDS * 2**retries
    return wait if 0 <= wait <= _LONGEST_WAIT_SECONDS else None
