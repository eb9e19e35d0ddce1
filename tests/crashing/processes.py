"""`syncbot` commands that start at once, say which phase they are in, and can be killed."""

import multiprocessing
import os
import sys
import time
from functools import wraps
from pathlib import Path

from bot.cli import main
from rag.operations import restoration, tuning
from rag.store import schema, snapshots
from rag.vault import Vault
from tests import guards
from tests.standins import models

# Each process is forked from one that has imported these, and has opened and started nothing.
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        __name__,
        "bot.doctor",
        "bot.slack.app.server",
        "rag.index.chroma",
        "rag.library",
        "chromadb.api.rust",
    ]
)

_MIGRATION = """
from alembic import op

revision, down_revision = "{version}", "{previous}"


def upgrade():
    op.execute("CREATE TABLE copy_{version} AS SELECT * FROM chunks")
    op.execute("UPDATE chunks SET text = ''")
    op.execute("ALTER TABLE documents ADD COLUMN since_{version} INTEGER")
    op.execute("CREATE UNIQUE INDEX by_id_{version} ON copy_{version} (id)")
    op.execute("UPDATE chunks SET text = (SELECT text FROM copy_{version} WHERE id = chunks.id)")
    op.execute("DROP TABLE copy_{version}")
"""


class Releases:
    """Made-up later releases. Each one's migration ruins the data if it is left half done."""

    def __init__(self, folder):
        self.folder, self.upgraded_from = folder, []
        self._newest = schema.versions()[-1]
        folder.mkdir()

    def publish(self):
        previous, self._newest = self._newest, f"later{len(self.upgraded_from)}"
        text = _MIGRATION.format(version=self._newest, previous=previous)
        (self.folder / f"{self._newest}.py").write_text(text)
        self.upgraded_from.append(previous)


def install_releases(folder, usual=schema._config):
    def config():
        made = usual()
        ours = Path(schema.__file__).with_name("migrations") / "versions"
        made.set_main_option("path_separator", "os")
        made.set_main_option("version_locations", f"{ours}{os.pathsep}{folder}")
        return made

    schema._config = config
    schema.versions.cache_clear()


class Command:
    def __init__(self, releases, log, *arguments):
        self._phases, sender = _FORKS.Pipe(duplex=False)
        self._process = _FORKS.Process(
            target=_run, args=[releases.folder, log, sender, *map(str, arguments)], daemon=True
        )
        self._process.start()
        self.started, self._entered = time.monotonic(), {}
        self._sender = sender  # kept open, so that the child's end is no end of file

    @property
    def phases(self):
        """When it entered each, in order."""
        while self._phases.poll():
            phase, at = self._phases.recv()
            self._entered.setdefault(phase, at)
        return self._entered

    @property
    def status(self):
        return self._process.exitcode

    def kill(self):
        """Says whether it was still running."""
        self._process.kill()
        self._process.join()
        return self.status == -9

    def wait(self, seconds, *, stop=False):
        if stop:
            self._process.terminate()
        self._process.join(seconds)
        return self.status


def _run(releases, log, phases, *arguments):
    def announced(function, phase):
        @wraps(function)
        def call(*given, **named):
            phases.send((phase, time.monotonic()))
            result = function(*given, **named)
            phases.send((f"after {phase}", time.monotonic()))
            return result

        return call

    with log.open("a") as output:
        for descriptor in (1, 2):
            os.dup2(output.fileno(), descriptor)
    models.install()
    guards.as_the_check_says()
    install_releases(releases)
    snapshots.write = announced(snapshots.write, "backing up")
    schema.upgrade = announced(schema.upgrade, "migrating")
    restoration.restore = announced(restoration.restore, "restoring")
    tuning.tune = announced(tuning.tune, "tuning")
    Vault.refresh = announced(Vault.refresh, "refreshing")
    sys.argv = ["syncbot", *arguments]
    main()
