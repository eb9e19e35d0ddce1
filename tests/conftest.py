import gc
import json
import os
import subprocess
import sys
from typing import NamedTuple

import pytest
from hypothesis import settings as hypothesis_settings

from bot.cli import main
from rag import Library
from rag.core.settings import Settings
from rag.store import connections
from tests.servers import Chroma, Postgres
from tests.standins import fast_syncbot, models

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
hypothesis_settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--servers",
        action="store_true",
        help="Start PostgreSQL and a Chroma server, and keep each test's data there.",
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "embedded: keeps to SQLite and embedded Chroma")
    config.addinivalue_line("markers", "slow: left to `make test-slow`")
    # Tests kill processes, never the machine, so SQLite need not wait for the disk.
    connections._SQLITE_PRAGMAS += ("synchronous=OFF",)
    gc.set_threshold(50_000)  # with these libraries loaded, a full collection takes a second


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--servers"):
        needing = [item for item in items if {"postgres", "chroma"} & set(item.fixturenames)]
        config.hook.pytest_deselected(items=needing)
        items[:] = [item for item in items if item not in needing]


@pytest.fixture(scope="session")
def postgres():
    """A test that uses it, or `chroma`, runs with --servers only."""
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def chroma():
    with Chroma() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    """An empty database."""
    url = postgres.new_database()
    yield url
    postgres.start()  # the test may have stopped it
    postgres.drop_database(url)


@pytest.fixture
def chroma_url(chroma):
    chroma.start()
    return chroma.url


@pytest.fixture(autouse=True)
def home(request, tmp_path, monkeypatch):
    """Every test gets an empty data folder, and none of the developer's settings or keys."""
    for name in list(os.environ):
        if name.lower() in Settings.model_fields:
            monkeypatch.delenv(name)
    monkeypatch.setenv("SYNCBOT_HOME", str(tmp_path / "home"))
    if request.config.getoption("--servers") and not request.node.get_closest_marker("embedded"):
        monkeypatch.setenv("SYNCBOT_DATABASE_URL", request.getfixturevalue("postgres_url"))
        monkeypatch.setenv("SYNCBOT_CHROMA_URL", request.getfixturevalue("chroma_url"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture
def fast_models(monkeypatch):
    """Name it first, or in `usefixtures`. It also holds for the processes that `cli` starts."""
    models.install(monkeypatch.setattr)


@pytest.fixture
def library():
    with Library() as opened:
        yield opened


@pytest.fixture
def vault(library):
    return library.vault("docs", create=True)


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes to a file, and gives its path."""

    def write_file(name, content):
        path = tmp_path / "files" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def ok(self):
        return self.status == 0

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(request):
    """Runs `syncbot` as a process of its own."""
    fast = "fast_models" in request.fixturenames
    program = fast_syncbot.COMMAND if fast else [sys.executable, "-m", "bot"]

    def run(*arguments):
        command = [*program, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        return Outcome(done.returncode, done.stdout, done.stderr)

    return run


@pytest.fixture
def syncbot(monkeypatch, capsys):
    """Runs `syncbot` in this process, which spares the imports and the loading of models."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["syncbot", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Outcome(stopped.value.code, *capsys.readouterr())

    return run
