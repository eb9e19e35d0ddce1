"""OpenAI-compatible embeddings and transcription, for `openai.OpenAI(base_url=fake.url)`."""

import email
import json
from collections import deque

from tests.standins.cohere import bag_of_words
from tests.standins.loopback import LoopbackServer, Response

_MOST_INPUTS = 100  # Gemini's limit, the lowest known


class FakeOpenAI:
    api_key = "openai-test-key"

    def __init__(self):
        self.requests = []
        self.failures = deque()
        self.recordings = []
        self.transcript = ""

    def __enter__(self):
        self._server = LoopbackServer(self._route)
        self.url = f"{self._server.url}/v1"
        return self

    def __exit__(self, *exc_info):
        self._server.stop()

    @property
    def texts(self):
        return [text for body in self.requests for text in body["input"]]

    def _transcribe(self, request):
        head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
        form = {
            part.get_param("name", header="Content-Disposition"): part.get_payload(decode=True)
            for part in email.message_from_bytes(head + request.body).get_payload()
        }
        self.recordings.append(form)
        if request.bearer != self.api_key:
            return _error(401)
        return Response({"text": self.transcript}) if form["file"][:4] == b"RIFF" else _error(400)

    def _route(self, request):
        if (request.verb, request.path) == ("POST", "/v1/audio/transcriptions"):
            return self._transcribe(request)
        if (request.verb, request.path) != ("POST", "/v1/embeddings"):
            return _error(404)
        body = json.loads(request.body)
        self.requests.append(body)
        if request.bearer != self.api_key:
            return _error(401)
        if self.failures:
            return _error(self.failures.popleft())
        if not (0 < len(body["input"]) <= _MOST_INPUTS and all(body["input"])):
            return _error(400)
        size = body.get("dimensions", 1536)
        rows = [
            {"object": "embedding", "index": index, "embedding": bag_of_words(text, size)}
            for index, text in enumerate(body["input"])
        ]
        return Response({"object": "list", "model": body["model"], "data": rows[::-1]})


def _error(status):
    return Response({"error": {"message": "refused"}}, status, {"Retry-After-Ms": 1})
