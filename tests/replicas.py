"""`syncbot serve` or `syncbot worker` as a process with a data folder of its own."""

import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil

from rag.core.settings import Settings
from tests.standins import fast_syncbot

REAL_MODELS = [sys.executable, "-m", "bot"]


def use_only(settings):
    """For a script: nothing that it does may reach the developer's own data or services."""
    for name in list(os.environ):
        if name.lower() in Settings.model_fields:
            del os.environ[name]
    os.environ.update(settings)


class Replica:
    def __init__(self, folder, *arguments, program=fast_syncbot.COMMAND):
        folder.mkdir(parents=True, exist_ok=True)
        self.home, self._log = folder / "home", folder / "log"
        environment = os.environ | {"SYNCBOT_HOME": str(self.home)}
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*program, *arguments], stderr=log, env=environment, cwd=folder
            )

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.kill()

    @property
    def log(self):
        return self._log.read_text()

    @property
    def megabytes(self):
        """Resident memory, with that of the processes that read files for it."""
        process, total = psutil.Process(self.process.pid), 0
        for each in (process, *process.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += each.memory_info().rss
        return total / 2**20

    def wait_ready(self, timeout=600):
        deadline = time.monotonic() + timeout
        while "Ready." not in self.log:
            assert self.process.poll() is None and time.monotonic() < deadline, self.log
            time.sleep(0.1)

    def kill(self):
        self.process.kill()
        self.process.wait()
