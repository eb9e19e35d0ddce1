"""The real bot between stand-ins for Slack and for three hosted models, one step at a time."""

import json
import tempfile
from contextlib import ExitStack
from dataclasses import fields
from unittest import mock

from fastapi.testclient import TestClient
from sqlalchemy import func, select, update

from bot.http.probes import Readiness
from bot.slack.app import server
from bot.slack.app.server import api_application
from bot.slack.client.manifest import app_manifest
from rag.core.settings import Settings
from rag.engine import Engine
from rag.jobs.queue import Job
from rag.store.tables import JobRow
from tests.standins.cohere import FakeCohere
from tests.standins.llm import FakeLLM
from tests.standins.openai import FakeOpenAI
from tests.standins.slack import FakeSlack

_TAKE_THE_OLDEST = (
    update(JobRow.__table__)
    .where(JobRow.id == select(func.min(JobRow.id)).filter_by(state="open").scalar_subquery())
    .values(holder="test", attempts=1)
    .returning(*(JobRow.__table__.c[each.name] for each in fields(Job)))
)


class World:
    """Jobs run in the caller's thread, so that a seed gives one run and a fault is raised."""

    def __init__(self):
        self._outer, self._bot = ExitStack(), ExitStack()
        enter = self._outer.enter_context
        # Each client of a provider would load all the certificates, and none is needed here.
        enter(mock.patch("ssl.SSLContext.load_verify_locations"))
        enter(mock.patch("ssl.SSLContext.load_default_certs"))
        self.slack = enter(FakeSlack(app_manifest(), page_size=100, ack_timeout=120))
        self.slack.rate_limits.enabled = False
        self.providers = {
            "language model": (llm := enter(FakeLLM())),
            "reranker": (cohere := enter(FakeCohere())),
            "embedder": (embedder := enter(FakeOpenAI())),
        }
        llm.fail(400, times=10_000)  # it is sent everything, and the reply then shows the quotes
        given = self.slack.env | llm.environment()
        self.settings = {name.lower(): value for name, value in given.items()} | {
            "syncbot_home": enter(tempfile.TemporaryDirectory()),
            "syncbot_questions_per_minute": 10_000,
            "co_api_key": cohere.api_key,
            "co_api_url": cohere.url,
            "co_timeout": 120,
            "embedding_model": "text-embedding-3-small",
            "embedding_base_url": embedder.url,
            "embedding_api_key": embedder.api_key,
        }
        self._calls_seen = self._posts_seen = 0

    def start(self):
        def workers(queue, handlers):
            self._handlers = handlers
            return mock.Mock()

        self.engine = Engine(Settings.load(**self.settings))
        self._bot.callback(self.engine.close)
        with mock.patch.multiple(server, Workers=workers, Upkeep=mock.MagicMock()):
            self.bot = self._bot.enter_context(server.running(self.engine))
        self.slack.wait_connected()
        self._api = None

    def call_tool(self, secret, tool, **arguments):
        """By MCP, as another assistant would."""
        if not self._api:
            app = api_application(self.bot, Readiness(self.engine))
            self._api = self._bot.enter_context(TestClient(app))
        call = {"method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        headers = {"Authorization": f"Bearer {secret}", "Accept": "application/json"}
        return self._api.post("/mcp", json={"jsonrpc": "2.0", "id": 1, **call}, headers=headers)

    def stop(self):
        self._bot.close()

    def close(self):
        self.stop()
        self._outer.close()

    def run_jobs(self):
        """Gives each message or view that has changed, with its new version."""
        for delivery in self.slack.deliveries[-8:]:
            delivery.done.wait()
        while job := self._next_job():
            self._handlers[job.kind](job)
            self.bot.queue.finish(job)
        assert not self.slack.violations
        since, self._posts_seen = self._posts_seen, self.slack.mark()
        surfaces = self.slack.posts + self.slack.workspace.views
        changed = (each for each in surfaces if each.current.order > since)
        return [(each, v) for each in changed for v in each.versions if v.order > since]

    def _next_job(self):
        with self.engine.db.write() as session:
            row = session.execute(_TAKE_THE_OLDEST).first()
        return row and Job(*row)

    def sent_to_slack(self):
        """The arguments of every call since the last time."""
        calls, self._calls_seen = self.slack.calls[self._calls_seen :], len(self.slack.calls)
        return json.dumps([call.args for call in calls], default=str)

    def sent_to(self, provider):
        requests = self.providers[provider].requests
        sent = json.dumps(requests, default=str)
        requests.clear()
        return sent
