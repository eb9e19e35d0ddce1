"""Runs a reader in a child process, so that a hang or a crash costs that one file."""

import importlib
import json
import os
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

from rag.errors import UnreadableError
from rag.readers.base import SAVE_AGAIN, NoTextError, Reading, Section, Upload

TIME_LIMIT_SECONDS = 300.0


def read_here(module: str, upload: Upload) -> Reading:
    reader = importlib.import_module(module)
    try:
        reading: Reading = reader.read(upload)
    except UnreadableError:
        raise
    except Exception as error:  # libraries raise all kinds for a broken file
        cause = f"it is damaged, or not what its name says ({type(error).__name__})."
        raise UnreadableError(f"{cause} {SAVE_AGAIN}") from error
    return reading


def read_in_child(module: str, upload: Upload, extra_seconds: float = 0) -> Reading:
    request = json.dumps({**vars(upload), "data": None, "module": module})
    seconds = TIME_LIMIT_SECONDS + extra_seconds
    search_path = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH", "")]
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-c", f"import {__name__} as m; m.serve_parent()"],
            input=request.encode() + b"\n" + upload.data,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            timeout=seconds,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, search_path))},
            check=True,
        )
    except subprocess.TimeoutExpired:
        raise UnreadableError(
            f"reading it took more than {seconds:.0f} s. Split it into smaller files."
        ) from None
    except subprocess.CalledProcessError:
        raise UnreadableError(f"its reader crashed, so it may be damaged. {SAVE_AGAIN}") from None
    reply = json.loads(child.stdout)
    if "error" in reply:
        raise (NoTextError if reply["no_text"] else UnreadableError)(reply["error"])
    return Reading(**{**reply, "sections": [Section(**fields) for fields in reply["sections"]]})


def serve_parent() -> None:
    # Libraries print, and the reply must be all that the parent gets.
    replies = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(2, 1)
    request = json.loads(sys.stdin.buffer.readline())
    module = request.pop("module")
    upload = Upload(**{**request, "data": sys.stdin.buffer.read()})
    try:
        reply = asdict(read_here(module, upload))
    except UnreadableError as error:
        reply = {"error": str(error), "no_text": isinstance(error, NoTextError)}
    with replies:
        json.dump(reply, replies)
