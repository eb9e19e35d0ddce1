from contextlib import ExitStack

import httpx
import pytest

from bot.http.probes import Readiness
from bot.http.server import serving
from bot.slack.app.server import api_application
from rag.store import tokens
from tests.standins.website import FakeWeb


@pytest.fixture(autouse=True)
def web(fast_models, monkeypatch):
    """Whatever address a test or the fuzzer adds, no connection goes anywhere but here."""
    with FakeWeb(monkeypatch) as fake:
        yield fake


class Api:
    """The running bot's API on a port of its own. Calling it gives a client with a new token."""

    def __init__(self, server, stack):
        self._engine, self._stack = server.engine, stack
        self.app = api_application(server.bot, Readiness(server.engine))
        host, port = stack.enter_context(serving(self.app, ("127.0.0.1", 0), "the API"))
        self.url = f"http://{host}:{port}"

    def __call__(self, person, read_only=False):
        with self._engine.db.write() as session:
            issued = tokens.issue(session, person.id, "test", read_only=read_only)
        return self.with_token(issued.secret)

    def with_token(self, secret):
        headers = {"Authorization": f"Bearer {secret}"} if secret else {}
        client = httpx.Client(base_url=self.url, headers=headers, timeout=60, verify=False)
        return self._stack.enter_context(client)


@pytest.fixture
def api(server):
    with ExitStack() as stack:
        yield Api(server, stack)
