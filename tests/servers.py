"""A real PostgreSQL and a real Chroma server, on loopback, with data that is thrown away."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psycopg

from tests.standins import loopback


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class _Server:
    """Use it as a context manager. In between it can be stopped and started again."""

    stop_signal = signal.SIGKILL

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix=f"syncbot-{type(self).__name__.lower()}-"))
        self.port = free_port()
        self.process = None
        self._as_user = {}

    def __enter__(self):
        try:
            self._prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        if self.process:
            return
        log = self.folder / "log"
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                self._command(), stdout=output, stderr=output, cwd=self.folder, **self._as_user
            )
        deadline = time.monotonic() + 120
        while not self._answers():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{type(self).__name__} did not start:\n{log.read_text()}")
            time.sleep(0.05)

    def stop(self):
        """As in a crash: nothing is finished, and no connection is closed in good order."""
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait()
            self.process = None

    def _prepare(self):
        pass


class Postgres(_Server):
    stop_signal = signal.SIGQUIT  # a killed postmaster would leave its children behind

    def __init__(self):
        on_path = [Path(found).resolve()] if (found := shutil.which("initdb")) else []
        installed = [*on_path, *Path("/usr/lib/postgresql").glob("*/bin/initdb")]
        if not installed:
            raise RuntimeError("PostgreSQL is not installed. Try: apt-get install postgresql")
        self._programs = installed[0].parent
        self._password = secrets.token_hex(12)
        super().__init__()

    def new_database(self, options=""):
        """The URL of an empty database."""
        name = f"test_{secrets.token_hex(6)}"
        self._run(f"CREATE DATABASE {name} {options}")
        return self._url(name)

    def drop_database(self, url):
        self._run(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def _url(self, name):
        return f"postgresql://syncbot:{self._password}@{loopback.HOST}:{self.port}/{name}"

    def _run(self, statement):
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _prepare(self):
        (self.folder / "password").write_text(self._password)
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            self._as_user = {"user": "postgres", "group": "postgres", "extra_groups": []}
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, "postgres", "postgres")
        options = "-D data -U syncbot --pwfile password -A password -E UTF8 --no-locale --no-sync"
        command = [self._programs / "initdb", *options.split()]
        subprocess.run(
            command, check=True, stdout=subprocess.DEVNULL, cwd=self.folder, **self._as_user
        )
        (self.folder / "data" / "pg_hba.conf").write_text("host all all samenet password\n")

    def _command(self):
        address = ["-h", loopback.HOST, "-p", str(self.port), "-k", ""]
        # Only the process is ever killed, so what it wrote survives without a flush.
        return [self._programs / "postgres", "-D", "data", *address, "-c", "fsync=off"]

    def _answers(self):
        with suppress(psycopg.OperationalError):
            self._run("SELECT 1")
            return True
        return False


class Chroma(_Server):
    @property
    def url(self):
        return f"http://{loopback.HOST}:{self.port}"

    def lose_data(self):
        self.stop()
        shutil.rmtree(self.folder / "data")

    def _command(self):
        program = Path(sys.executable).with_name("chroma")
        return [program, "run", "--path", "data", "--host", loopback.HOST, "--port", str(self.port)]

    def _answers(self):
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/api/v2/heartbeat", trust_env=False).is_success
        return False
