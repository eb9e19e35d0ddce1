"""A scripted chat model on loopback, in OpenAI's and in Cohere's streaming protocol.

    with FakeLLM() as llm:
        llm.configure(monkeypatch)          # before the library is opened
        llm.say("Leave is 30 days [[30 days]].")

`[[words]]` cites the first passage or tool result in the request that has those words: by its
key for OpenAI, by a citation event for Cohere. Each request plays the next step of the script.
"""

import json
import re
import threading
from collections import deque

from tests.standins.loopback import LoopbackServer, Response

_CITE = re.compile(r" ?\[\[(.+?)\]\]")
_PASSAGE = re.compile(r'<passage key="(\w+)"[^>]*>(.*?)</passage>', re.DOTALL)
_PIECE = 7
"""Characters in a delta: small, so that words, keys and addresses are split across deltas."""


class FakeLLM:
    api_key = "llm-test-key"

    def __init__(self):
        self.requests = []
        self.keys_seen = []
        self.like_gemini = False
        """Tool calls have no index, are signed and finish with "stop". A bad key gets a 400."""
        self.like_gpt_5_6 = False
        """It takes tools only if it is told not to reason."""
        self.tokens_at_most = None
        """For the prompt and max_tokens together, as on Groq's free tier."""
        self.reports_usage = True
        self._script = deque()
        self._stopped = threading.Event()

    def __enter__(self):
        self._server = LoopbackServer(self._route)
        self.url = self._server.url
        return self

    def __exit__(self, *exc_info):
        self._stopped.set()
        self._server.stop()

    def environment(self, provider="openai"):
        url = self.url if provider == "cohere" else f"{self.url}/v1"
        names = ("LLM_PROVIDER", "LLM_MODEL", "LLM_BASE_URL", "LLM_API_KEY")
        return dict(zip(names, (provider, "scripted", url, self.api_key), strict=True))

    def configure(self, monkeypatch, provider="openai"):
        for name, value in self.environment(provider).items():
            monkeypatch.setenv(name, value)

    def say(self, text, *, ending="stop"):
        """`ending` is "stop", "length", "cut" (the connection drops) or "silent" (it closes)."""
        self._script.append({"text": text, "ending": ending})

    def call(self, *calls, text=""):
        """Calls tools at once. Each is (name, arguments); a string is sent as it is."""
        self._script.append({"text": text, "calls": calls, "ending": "tools"})

    def fail(self, status=429, *, times=1, message="refused", retry_after=0):
        failure = {"status": status, "message": message, "retry_after": retry_after}
        self._script.extend([failure] * times)

    def hang(self):
        self._script.append({"hang": True})

    @property
    def sent(self):
        """All that the model was ever given, as one string."""
        return json.dumps(self.requests, ensure_ascii=False)

    @property
    def tool_replies(self):
        """The tools' messages in the last request."""
        messages = self.requests[-1]["messages"]
        return [_as_text(each["content"]) for each in messages if each["role"] == "tool"]

    def _route(self, request):
        speak = {"/v1/chat/completions": self._as_openai, "/v2/chat": self._as_cohere}
        if request.path not in speak:
            return _error(404, "no such path")
        body = json.loads(request.body)
        self.requests.append(body)
        self.keys_seen.append(request.bearer)
        if _unanswered_calls(body["messages"]) or not body.get("stream"):
            return _error(400, "a tool call has no reply, or the request is not for a stream")
        if refusal := self._refusal(request, body):
            return refusal
        step = self._script.popleft() if self._script else {"text": "NOT_FOUND", "ending": "stop"}
        if "hang" in step:
            self._stopped.wait(60)
            return None
        if "status" in step:
            return _error(step["status"], step["message"], step["retry_after"])
        data = "".join(speak[request.path](step, body)).encode()
        promised = len(data) + (step["ending"] == "cut")
        return Response(
            data, 200, {"Content-Type": "text/event-stream", "Content-Length": promised}
        )

    def _refusal(self, request, body):
        if self.like_gemini and request.bearer != self.api_key:
            error = {"code": 400, "message": "API key not valid. Please pass a valid API key."}
            return Response([{"error": error}], 400)
        if self.like_gpt_5_6 and "tools" in body and body.get("reasoning_effort") != "none":
            return _error(400, "Function tools with reasoning_effort are not supported here.")
        if any("tool_plan" in each for each in body["messages"]):  # as Cohere's newest models do
            return _error(400, "tool plan cannot be used with this model")
        size = len(request.body) // 4 + body.get("max_tokens", 0)
        if self.tokens_at_most and size > self.tokens_at_most:
            return _error(413, "Request too large on tokens per minute (TPM)")
        return None

    def _as_openai(self, step, body):
        def chunk(delta=None, finish=None, **more):
            choices = [] if more else [{"index": 0, "delta": delta, "finish_reason": finish}]
            head = {"id": "c", "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
            return f"data: {json.dumps(head | {'choices': choices} | more)}\n\n"

        yield chunk({"role": "assistant", "content": None})
        for piece in _pieces(_CITE.sub(lambda m: f" [{_key_of(m[1], body)}]", step["text"])):
            yield chunk({"content": piece})
        for index, (name, arguments) in enumerate(_calls(step)):
            call = {"id": f"call_{len(self.requests)}_{index}", "type": "function"}
            if self.like_gemini:
                call["extra_content"] = {"google": {"thought_signature": f"signed-{index}"}}
                call["function"] = {"name": name, "arguments": arguments}
                yield chunk({"tool_calls": [call]})
                continue
            yield chunk({"tool_calls": [call | {"index": index, "function": {"name": name}}]})
            for piece in _pieces(arguments):
                yield chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
        if step["ending"] not in ("cut", "silent"):
            for_tools = "stop" if self.like_gemini else "tool_calls"
            yield chunk({}, for_tools if step["ending"] == "tools" else step["ending"])
            if self.reports_usage and body.get("stream_options", {}).get("include_usage"):
                yield chunk(usage={"prompt_tokens": 1000, "completion_tokens": 50})
            yield "data: [DONE]\n\n"

    def _as_cohere(self, step, body):
        def event(kind, index=0, **delta):
            data = {"type": kind, "index": index, "delta": delta}
            return f"event: {kind}\ndata: {json.dumps(data)}\n\n"

        yield event("message-start", message={"role": "assistant"})
        said = ""
        for at, part in enumerate(_CITE.split(step["text"])):
            if at % 2:
                word = said.split()[-1]
                cited = {"start": len(said) - len(word), "end": len(said), "text": word}
                cited["sources"] = [{"type": "document", "id": _key_of(part, body)}]
                yield event("citation-start", message={"citations": cited})
                continue
            said += part
            for piece in _pieces(part):
                if "calls" in step:
                    yield event("tool-plan-delta", message={"tool_plan": piece})
                else:
                    yield event("content-delta", message={"content": {"text": piece}})
        for index, (name, arguments) in enumerate(_calls(step)):
            call = {"id": f"call_{len(self.requests)}_{index}", "type": "function"}
            call["function"] = {"name": name, "arguments": ""}
            yield event("tool-call-start", index, message={"tool_calls": call})
            for piece in _pieces(arguments):
                more = {"function": {"arguments": piece}}
                yield event("tool-call-delta", index, message={"tool_calls": more})
        reasons = {"stop": "COMPLETE", "length": "MAX_TOKENS", "tools": "TOOL_CALL"}
        if step["ending"] in reasons:
            usage = {"billed_units": {"input_tokens": 1000, "output_tokens": 50}}
            yield event("message-end", finish_reason=reasons[step["ending"]], usage=usage)


def _pieces(text):
    return [text[at : at + _PIECE] for at in range(0, len(text), _PIECE)]


def _calls(step):
    return [(n, a if isinstance(a, str) else json.dumps(a)) for n, a in step.get("calls", ())]


def _as_text(content):
    return content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)


def _key_of(words, body):
    shown = [(each["id"], each["data"]["text"]) for each in body.get("documents", [])]
    for message in body["messages"]:
        content = message.get("content") or ""
        if isinstance(content, str):
            shown += _PASSAGE.findall(content)
        else:
            documents = [part["document"] for part in content if part["type"] == "document"]
            shown += [(each["id"], each["data"]["text"]) for each in documents]
    return next((key for key, text in shown if words in text), "k999")


def _unanswered_calls(messages):
    called = {call["id"] for each in messages for call in each.get("tool_calls") or ()}
    return called ^ {each["tool_call_id"] for each in messages if each["role"] == "tool"}


def _error(status, message, retry_after=0):
    body = {"message": message, "error": {"message": message}}
    return Response(body, status, {"Retry-After": retry_after})
