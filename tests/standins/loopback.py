"""A small threaded HTTP server on a free loopback port."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

HOST = "127.0.0.1"
"""A check that has made network namespaces sets its own address there."""


@dataclass
class Request:
    verb: str
    path: str
    query: dict
    headers: Message
    body: bytes

    @property
    def bearer(self):
        scheme, _, token = self.headers.get("Authorization", "").partition(" ")
        return token if scheme == "Bearer" else None


@dataclass
class Response:
    """A dict or list body is sent as JSON, a string as HTML, and bytes as they are."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)

    def encode(self):
        if isinstance(self.body, dict | list):
            return json.dumps(self.body).encode(), "application/json; charset=utf-8"
        if isinstance(self.body, str):
            return self.body.encode(), "text/html; charset=utf-8"
        return self.body, "application/octet-stream"


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
        response = self.server.route(request)
        if response is None:
            return
        data, content_type = response.encode()
        headers = {"Content-Type": content_type, "Content-Length": len(data)}
        headers |= response.headers
        with suppress(ConnectionError):  # The client may have timed out meanwhile.
            self.send_response(response.status)
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    do_GET = do_POST = answer

    def log_message(self, *args):
        pass


class LoopbackServer(ThreadingHTTPServer):
    """Calls `route(request)` for a Response; None closes the connection without one."""

    request_queue_size = 128

    def __init__(self, route):
        super().__init__((HOST, 0), _Handler)
        self.route = route
        self.url = f"http://{HOST}:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()
