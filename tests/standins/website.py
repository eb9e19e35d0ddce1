"""A web on one loopback server.

Names resolve from a table, and every connection goes to that server whatever address was asked
for, so no test can reach anything else even if the address guard were broken.
"""

import hashlib
import socket
from ipaddress import ip_address

import httpcore

from rag.connectors.web import client
from tests.standins.loopback import LoopbackServer, Response

PUBLIC = "93.184.216.34"


def page(title, text, *links):
    anchors = "".join(f'<a href="{link}">more</a> ' for link in links)
    return f"<html><title>{title}</title><nav>{anchors}</nav><main><p>{text}</p></main></html>"


class FakeWeb:
    """`pages` maps "host/path" to a body, a Response, or a function of the request."""

    def __init__(self, monkeypatch):
        self.pages, self.requests, self.connected_to = {}, [], []
        self.addresses = {"docs.test": [PUBLIC], "other.test": [PUBLIC]}
        self._server = LoopbackServer(self._route)
        monkeypatch.setattr(client, "resolve", self._resolve)
        monkeypatch.setattr(client, "connect", self._connect)

    def __enter__(self):
        return self

    def __exit__(self, *exc_info):
        self._server.stop()

    def requests_for(self, place):
        return [request for request in self.requests if _place(request) == place]

    def _resolve(self, host, port):
        try:
            found = self.addresses.get(host) or [str(ip_address(host))]
        except ValueError:
            raise socket.gaierror from None
        return found() if callable(found) else found

    def _connect(self, address, port, timeout):
        self.connected_to.append(address)
        return httpcore.SyncBackend().connect_tcp("127.0.0.1", self._server.server_port, timeout)

    def _route(self, request):
        self.requests.append(request)
        found = self.pages.get(_place(request), Response("Not found", 404))
        found = found(request) if callable(found) else found
        if isinstance(found, Response):
            return found
        etag = f'"{hashlib.sha256(repr(found).encode()).hexdigest()[:12]}"'
        if request.headers.get("If-None-Match") == etag:
            return Response(b"", 304)
        return Response(found, headers={"ETag": etag})


def _place(request):
    return request.headers["Host"] + request.path
