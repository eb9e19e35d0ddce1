import time
from contextlib import ExitStack
from types import SimpleNamespace
from typing import Literal

import pytest
from pydantic import BaseModel, Field
from sqlalchemy import func, select

from bot.slack.app.server import running
from bot.slack.client.manifest import app_manifest
from rag.core.settings import Settings
from rag.engine import Engine
from rag.store.tables import JobRow
from rag.tools import registry
from rag.tools.base import Tool, ToolResult
from tests.standins.llm import FakeLLM
from tests.standins.slack import FakeSlack


@pytest.fixture
def slack(monkeypatch):
    with FakeSlack(app_manifest()) as fake:
        for name, value in fake.env.items():
            monkeypatch.setenv(name, value)
        yield fake
        assert not fake.violations


class Server:
    """The real bot, in this process, connected to the stand-in by Socket Mode."""

    def __init__(self, slack):
        self._slack, self._stack = slack, ExitStack()

    def start(self):
        self.engine = Engine(Settings.load())
        self._stack.callback(self.engine.close)
        self.bot = self._stack.enter_context(running(self.engine))
        self._slack.wait_connected()

    def stop(self):
        self._slack.settle()
        self._stack.close()

    def restart(self):
        self.stop()
        self.start()

    def wait_until_idle(self):
        """Until all that was delivered has been dealt with, so that silence means something."""
        self._slack.settle()
        deadline = time.monotonic() + 90
        while self._open_jobs():
            assert time.monotonic() < deadline, "jobs are still open"
            time.sleep(0.02)

    def reply_to(self, message):
        """The one post that the message led to."""
        self.wait_until_idle()
        [post] = [
            post for post in self._slack.posts if post.order > getattr(message, "order", message)
        ]
        return post

    def _open_jobs(self):
        with self.engine.db.read() as session:
            # A second look after an uncertain post waits for minutes.
            awaited = (JobRow.state == "open") & ~JobRow.kind.startswith("look-again")
            return session.scalar(select(func.count()).where(awaited))


@pytest.fixture
def server(slack):
    started = Server(slack)
    started.start()
    yield started
    started.stop()


@pytest.fixture
def al(slack):
    return slack.user("al")


@pytest.fixture
def bo(slack):
    return slack.user("bo")


@pytest.fixture
def channel(slack, al, bo):
    return slack.channel("team", members=[al, bo])


@pytest.fixture
def linked(vault, write, channel, al):
    """Al's vault, linked to the channel. It knows that the boiler is serviced by Warmhaus."""
    vault.add(write("building.txt", "The boiler is serviced by Warmhaus every October."))
    vault.link(channel.id)
    vault.set_member(al.id, "owner")
    return vault


@pytest.fixture
def llm(monkeypatch):
    """Name it before `server`, which reads the settings."""
    with FakeLLM() as fake:
        fake.configure(monkeypatch)
        yield fake


class Crates(BaseModel):
    size: Literal["small", "large"] = Field(title="Size")
    count: int = Field(title="Count", ge=1)
    spare: int = Field(default=0, title="Spare")


@pytest.fixture
def crates(vault, monkeypatch):
    """A plug-in tool that the vault has enabled."""

    def weigh(context, given):
        each = 10 if given.size == "large" else 2
        return ToolResult(f"They weigh {each * (given.count + given.spare)} kg.")

    tool = Tool("crates", "Weighs crates.", Crates, weigh)
    monkeypatch.setattr(
        registry, "installed", lambda: {"crates": SimpleNamespace(load=lambda: tool)}
    )
    vault.configure(tools="crates")
