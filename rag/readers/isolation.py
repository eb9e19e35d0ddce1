"""Runs a reader in a child process, so that a hang or a crash costs that one file."""

import importlib
import json
import os
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

from rag.errors import UnreadableError
from rag.readers.base import Reading, Section, Upload

TIME_LIMIT_SECONDS = 300.0

_DAMAGED = "Open it in its own program, save a new copy, and add that."


def read_here(module: str, upload: Upload) -> Reading:
    reading: Reading = importlib.import_module(module).read(upload)
    return reading


def read_in_child(module: str, upload: Upload) -> Reading:
    request = json.dumps({"module": module, "name": upload.name, "password": upload.password})
    search_path = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH", "")]
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-c", f"import {__name__} as m; m.serve_parent()"],
            input=request.encode() + b"\n" + upload.data,
            capture_output=True,
            timeout=TIME_LIMIT_SECONDS,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, search_path))},
            check=True,
        )
    except subprocess.TimeoutExpired:
        raise UnreadableError(
            f"reading it took more than {TIME_LIMIT_SECONDS:.0f} s. Split it into smaller files."
        ) from None
    except subprocess.CalledProcessError:
        raise UnreadableError(f"its reader crashed, so it may be damaged. {_DAMAGED}") from None
    reply = json.loads(child.stdout)
    if "error" in reply:
        raise UnreadableError(reply["error"])
    return Reading(**{**reply, "sections": [Section(**fields) for fields in reply["sections"]]})


def serve_parent() -> None:
    # Libraries print, and the reply must be all that the parent gets.
    replies = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(2, 1)
    request = json.loads(sys.stdin.buffer.readline())
    upload = Upload(request["name"], sys.stdin.buffer.read(), request["password"])
    try:
        reply = asdict(read_here(request["module"], upload))
    except UnreadableError as error:
        reply = {"error": str(error)}
    with replies:
        json.dump(reply, replies)
