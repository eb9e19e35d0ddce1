"""Installs SyncBot as a user would, and runs the demo, the bot and the API outside the checkout.

    python scripts/check_install.py python3.11 python3.14

For each Python it makes a new environment, installs the last commit by `git+file://` with the
newest dependencies, and checks it; then it puts a wheel built here in its place, and checks again.
The bot talks to the tests' Slack stand-in, with the real models. It needs about 2 GB of disk.
"""

import argparse
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

CHECKOUT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(CHECKOUT))

from bot.slack.client.manifest import app_manifest  # noqa: E402
from rag.core.settings import Settings  # noqa: E402
from tests.standins.slack import FakeSlack  # noqa: E402

QUESTION = "How many days of paid holiday do employees get?"
SOURCE = "handbook.pdf, p."
_PATIENCE_SECONDS = 600


class Installation:
    """An environment, used from a folder of its own and with none of this shell's settings."""

    def __init__(self, environment: Path, folder: Path) -> None:
        folder.mkdir()
        self._bin, self._folder = environment / "bin", folder
        ours = {"pythonpath", "virtual_env", *Settings.model_fields}
        self.variables = {k: v for k, v in os.environ.items() if k.lower() not in ours}
        self.variables["SYNCBOT_HOME"] = str(folder / "home")

    def start(self, program: str, *arguments: object, **streams: object) -> subprocess.Popen[str]:
        command = [str(self._bin / program), *map(str, arguments)]
        where = {"cwd": self._folder, "env": self.variables, "stdin": subprocess.DEVNULL}
        return subprocess.Popen(command, text=True, **where, **streams)

    def run(self, program: str, *arguments: object) -> str:
        process = self.start(program, *arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        out, err = process.communicate()
        require(not process.returncode, f"{program} {arguments[0]} failed:\n{out}{err}")
        return out.strip()

    @contextmanager
    def serving(self, slack: FakeSlack) -> Iterator[str]:
        """Gives the API's address."""
        log = self._folder / "serve.log"
        with log.open("w") as stream:
            process = self.start("syncbot", "serve", "--api", "0", stderr=stream)
        try:
            slack.wait_for(
                lambda: "Ready." in log.read_text() or process.poll() is not None, _PATIENCE_SECONDS
            )
            require(process.poll() is None, f"serve ended:\n{log.read_text()}")
            yield re.findall(r"the API at (http://127.0.0.1:\d+)", log.read_text())[0]
            process.send_signal(signal.SIGTERM)
            require(process.wait(120) == 0, f"serve did not stop cleanly:\n{log.read_text()}")
            require(" ERROR " not in log.read_text(), f"serve logged errors:\n{log.read_text()}")
        finally:
            process.kill()


def require(condition: object, failure: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {failure}")


def check(installed: Installation) -> None:
    installed.run("pip", "check")
    installed.run("syncbot-eval", "--help")
    sample = installed.run("python", "-c", "import rag.sample as s; print(s.SAMPLE_DOCS)")
    require("site-packages" in sample, f"it runs from {sample}, not from the installation")
    require(SOURCE in installed.run("syncbot", "demo"), "the demo cites nothing")

    with FakeSlack(app_manifest(), ack_timeout=60) as slack:
        person = slack.user("al")
        channel = slack.channel("team", members=[person])
        installed.variables |= slack.env
        installed.run("syncbot", "add", "docs", Path(sample) / "handbook.pdf")
        installed.run("syncbot", "link", "docs", channel.id)
        bearer = {
            "Authorization": "Bearer " + installed.run("syncbot", "token", "create", person.id)
        }
        with installed.serving(slack) as url, httpx.Client(base_url=url, timeout=120) as client:
            person.mention(channel, QUESTION)
            person.wait_for_text(SOURCE, _PATIENCE_SECONDS)
            chat = client.post("/v1/chat", json={"question": QUESTION}, headers=bearer)
            require("event: done" in chat.text and SOURCE in chat.text, f"chat gave {chat.text}")
            for path in ("/readyz", "/metrics", "/openapi.json"):
                require(client.get(path).is_success, f"{path} fails")
            slack.settle()
        require(not slack.violations, f"Slack would object: {slack.violations}")


def build_wheel(folder: Path) -> Path:
    """By way of a source distribution, as a release is made."""
    build = [sys.executable, "-m", "uv", "build", "--quiet", "--out-dir", str(folder)]
    subprocess.run([*build, str(CHECKOUT)], check=True)
    return next(folder.glob("*.whl"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("pythons", nargs="*", default=[sys.executable], metavar="PYTHON")
    for python in parser.parse_args().pythons:
        with tempfile.TemporaryDirectory() as temporary:
            root = Path(temporary)
            subprocess.run([python, "-m", "venv", root / "venv"], check=True)
            ways = {"git": f"git+{CHECKOUT.as_uri()}", "wheel": build_wheel(root / "dist")}
            for way, requirement in ways.items():
                started, installed = time.monotonic(), Installation(root / "venv", root / way)
                installed.run("pip", "install", "--quiet", requirement)
                check(installed)
                installed.run("pip", "uninstall", "--yes", "syncbot")
                version, seconds = installed.run("python", "-V"), time.monotonic() - started
                print(f"{version}, {way}: demo, bot and API work ({seconds:.0f} s).", flush=True)


if __name__ == "__main__":
    main()
