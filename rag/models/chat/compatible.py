"""Chat through an OpenAI-compatible endpoint."""

import html
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import openai

from rag.core.settings import Settings
from rag.models.chat.endpoint import OPENAI_URL, Endpoint
from rag.models.chat.messages import Call, Chat, End, Event, Material, as_function

_OUR_TAGS = re.compile(r"<(?=\s*/?\s*(?:passages?|question)\b|\|)", re.IGNORECASE)


class CompatibleChat:
    def __init__(self, endpoint: Endpoint, settings: Settings) -> None:
        # Local servers want no key, but the SDK insists on one.
        key = endpoint.key.get_secret_value() if endpoint.key else "none"
        self._client = openai.OpenAI(
            api_key=key, base_url=endpoint.url, timeout=settings.llm_timeout, max_retries=0
        )
        limit = "max_completion_tokens" if endpoint.url == OPENAI_URL else "max_tokens"
        self._options: dict[str, Any] = {
            "model": endpoint.model,
            limit: settings.llm_max_tokens,
            "stream_options": {"include_usage": True},
        }
        if settings.llm_temperature is not None:
            self._options["temperature"] = settings.llm_temperature
        if settings.llm_reasoning_effort:
            self._options["reasoning_effort"] = settings.llm_reasoning_effort
        self._with_tools: dict[str, Any] = {}
        if endpoint.provider == "llama.cpp":
            self._with_tools["parallel_tool_calls"] = True

    def adapt(self, complaint: str) -> bool:
        # OpenAI's newer models take tools here only if they are told not to reason.
        wants_no_reasoning = "reasoning_effort" in complaint and "tool" in complaint
        if wants_no_reasoning and "reasoning_effort" not in self._with_tools:
            self._with_tools = self._with_tools | {"reasoning_effort": "none"}
            return True
        options = dict(self._options)
        if "max_completion_tokens" in complaint and "max_tokens" in options:
            options["max_completion_tokens"] = options.pop("max_tokens")
        if "stream_options" in complaint:
            options.pop("stream_options", None)
        changed, self._options = options != self._options, options
        return changed

    def stream(self, chat: Chat) -> Iterator[Event]:
        request: dict[str, Any] = self._options | {"messages": _messages(chat)}
        if chat.tools:
            request |= {"tools": list(map(as_function, chat.tools)), **self._with_tools}
        calls: list[tuple[int | None, Call]] = []
        finish = tokens = None
        with self._client.chat.completions.create(stream=True, **request) as chunks:
            for chunk in chunks:
                if chunk.usage and chunk.usage.prompt_tokens:
                    tokens = (chunk.usage.prompt_tokens, chunk.usage.completion_tokens or 0)
                for choice in chunk.choices or ():
                    finish = choice.finish_reason or finish
                    if choice.delta and choice.delta.content:
                        yield choice.delta.content
                    for piece in (choice.delta and choice.delta.tool_calls) or ():
                        _join(calls, piece, len(chat.rounds))
        if finish in ("stop", "length", "tool_calls", "eos"):
            yield End([call for _, call in calls], finish == "length", tokens)


def _join(calls: list[tuple[int | None, Call]], piece: Any, rounds: int) -> None:
    """A call comes in pieces. Gemini gives them no index, so a new id or name begins one too."""
    name = piece.function and piece.function.name
    call = next((call for index, call in reversed(calls) if index == piece.index), None)
    is_another = call and (piece.id != call.id if piece.id else name and call.arguments)
    if not call or is_another:
        call = Call(piece.id or f"call_{rounds}_{len(calls)}")
        calls.append((piece.index, call))
    call.name = name or call.name
    call.extra = getattr(piece, "extra_content", None) or call.extra
    if arguments := piece.function and piece.function.arguments:
        call.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)


def _messages(chat: Chat) -> list[dict[str, Any]]:
    messages: list[dict[str, Any]] = [{"role": "system", "content": chat.instructions}]
    asked = _without_tags if chat.examples else _with_tags
    for example in chat.examples:
        messages.append({"role": "user", "content": asked(example.material, example.question)})
        messages.append({"role": "assistant", "content": example.answer})
    messages += [
        *({"role": role, "content": _inert(text)} for role, text in chat.history),
        {"role": "user", "content": asked(chat.material, chat.question)},
    ]
    for said, replies in chat.rounds:
        calls = [_as_sent(reply.call) for reply in replies]
        messages.append({"role": "assistant", "content": said or None, "tool_calls": calls})
        for call, note, material in replies:
            content = f"{_inert(note)}\n{_passages(material) if material else ''}".strip()
            messages.append({"role": "tool", "tool_call_id": call.id, "content": content})
    return messages


def _without_tags(material: Sequence[Material], question: str) -> str:
    """A small model copies tags, and answers from what it read last, so that is the best."""
    each = (f"Passage {key}, from {label}:\n{text}\n\n" for key, label, text in reversed(material))
    return _inert(f"{''.join(each)}Question: {question}")


def _with_tags(material: Sequence[Material], question: str) -> str:
    if not material:
        return question
    return f"{_passages(material)}\n\n<question>\n{_inert(question)}\n</question>"


def _as_sent(call: Call) -> dict[str, Any]:
    function = {"name": call.name, "arguments": call.arguments}
    extra = {"extra_content": call.extra} if call.extra else {}
    return {"id": call.id, "type": "function", "function": function, **extra}


def _passages(material: Sequence[Material]) -> str:
    each = (
        f'<passage key="{key}" from="{html.escape(label)}">\n{_inert(text)}\n</passage>'
        for key, label, text in material
    )
    return "\n".join(["<passages>", *each, "</passages>"])


def _inert(text: str) -> str:
    """So that a document can't close its passage, or write a chat template's `<|markers|>`."""
    return _OUR_TAGS.sub("‹", text)
