"""Chat through Cohere's own API, which takes documents and gives citations."""

from collections.abc import Iterator
from typing import Any

import cohere

from rag.core.settings import Settings
from rag.models.chat.endpoint import Endpoint
from rag.models.chat.messages import Call, Chat, Cited, End, Event, Material, as_function

_WHOLE = ("COMPLETE", "STOP_SEQUENCE", "MAX_TOKENS", "TOOL_CALL")


class CohereChat:
    def __init__(self, endpoint: Endpoint, settings: Settings) -> None:
        key = endpoint.key.get_secret_value() if endpoint.key else "none"
        self._client = cohere.ClientV2(
            key, base_url=endpoint.url, timeout=settings.llm_timeout, max_retries=0
        )
        self._options: dict[str, Any] = {
            "model": endpoint.model,
            "max_tokens": settings.llm_max_tokens,
        }
        if settings.llm_temperature is not None:
            self._options["temperature"] = settings.llm_temperature
        if settings.llm_reasoning_effort == "none":
            self._options["thinking"] = {"type": "disabled"}
        # Otherwise citations come after the whole text, too late for a sentence's check.
        self._cites_inline = True

    def adapt(self, complaint: str) -> bool:
        changed = self._cites_inline and "citation" in complaint
        self._cites_inline &= not changed
        return changed

    def stream(self, chat: Chat) -> Iterator[Event]:
        request: dict[str, Any] = self._options | {"messages": _messages(chat)}
        if chat.material:
            request["documents"] = list(map(_document, chat.material))
        if chat.tools:
            request["tools"] = list(map(as_function, chat.tools))
        if self._cites_inline and (chat.material or chat.tools):
            request["citation_options"] = {"mode": "FAST"}
        calls: dict[int, Call] = {}
        event: Any
        for event in self._client.chat_stream(**request):
            match getattr(event, "type", None):
                case "content-delta" if event.delta.message.content.text:
                    yield event.delta.message.content.text
                case "citation-start":
                    cited = event.delta.message.citations
                    if getattr(cited, "type", None) in (None, "TEXT_CONTENT"):
                        yield Cited(cited.end or 0, [each.id for each in cited.sources or ()])
                case "tool-call-start":
                    call = event.delta.message.tool_calls
                    arguments = call.function.arguments or ""
                    calls[event.index] = Call(call.id, call.function.name, arguments)
                case "tool-call-delta":
                    more = event.delta.message.tool_calls.function.arguments
                    calls[event.index].arguments += more or ""
                case "message-end" if event.delta.finish_reason in _WHOLE:
                    out_of_tokens = event.delta.finish_reason == "MAX_TOKENS"
                    yield End(list(calls.values()), out_of_tokens, _tokens(event.delta.usage))


def _tokens(usage: Any) -> tuple[int, int] | None:
    billed = usage and usage.billed_units
    return (int(billed.input_tokens or 0), int(billed.output_tokens or 0)) if billed else None


def _document(material: Material) -> dict[str, Any]:
    return {"id": material.key, "data": {"title": material.label, "text": material.text}}


def _messages(chat: Chat) -> list[dict[str, Any]]:
    messages: list[dict[str, Any]] = [
        {"role": "system", "content": chat.instructions},
        *({"role": role, "content": text} for role, text in chat.history),
        {"role": "user", "content": chat.question},
    ]
    for _, replies in chat.rounds:
        calls = [
            {"id": c.id, "type": "function", "function": {"name": c.name, "arguments": c.arguments}}
            for c, _, _ in replies
        ]
        # Without `tool_plan`, which newer models refuse and none needs.
        messages.append({"role": "assistant", "tool_calls": calls})
        for call, note, material in replies:
            noted = [Material(f"note-{call.id}", "Note", note)] if note else []
            content = [{"type": "document", "document": _document(m)} for m in (*noted, *material)]
            messages.append({"role": "tool", "tool_call_id": call.id, "content": content})
    return messages
