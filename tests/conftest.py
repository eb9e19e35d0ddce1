import json
import os
import subprocess
import sys
from typing import NamedTuple

import pytest
from hypothesis import settings as hypothesis_settings

from bot.cli import main
from rag import Library
from rag.settings import Settings
from tests.standins import fast_syncbot, models

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test gets an empty data folder, and none of the developer's settings or keys."""
    for name in list(os.environ):
        if name.lower() in Settings.model_fields:
            monkeypatch.delenv(name)
    monkeypatch.setenv("SYNCBOT_HOME", str(tmp_path / "home"))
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
