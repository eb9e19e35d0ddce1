"""Runs a reader in a child process, so that a hang or a crash costs that one file."""

import importlib
import json
import os
import pkgutil
import subprocess
import sys
import threading
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from rag.core.errors import UnreadableError
from rag.readers.base import SAVE_AGAIN, TOO_DEEP, NoTextError, Reading, Section, Upload

TIME_LIMIT_SECONDS = 300.0
_LARGE_FILE = 16 * 2**20


class _PackedSections(Sequence[Section]):
    """Each is compressed until it is asked for, as a large file's bytes are in memory too."""

    def __init__(self, packed: list[bytes]) -> None:
        self._packed = packed

    def __len__(self) -> int:
        return len(self._packed)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return _PackedSections(self._packed[at])
        return Section(**json.loads(zlib.decompress(self._packed[at])))


def read_here(module: str, upload: Upload) -> Reading:
    reader = importlib.import_module(module)
    try:
        reading: Reading = reader.read(upload)
    except UnreadableError:
        raise
    except RecursionError:
        raise UnreadableError(TOO_DEEP) from None
    except Exception as error:  # libraries raise all kinds for a broken file
        cause = f"it is damaged, or not what its name says ({type(error).__name__})."
        raise UnreadableError(f"{cause} {SAVE_AGAIN}") from error
    return reading


def read_in_child(module: str, upload: Upload, extra_seconds: float = 0) -> Reading:
    request = {**vars(upload), "data": None, "module": module}
    seconds = TIME_LIMIT_SECONDS + extra_seconds
    pack = partial(zlib.compress, level=1)
    reply, lines = _converse(f"{__name__}:_read", request, upload.data, seconds, pack)
    sections = _PackedSections(lines)
    return Reading(sections if len(upload.data) > _LARGE_FILE else list(sections), **reply)


def _read(request: dict[str, Any], data: bytes) -> tuple[dict[str, Any], bytes]:
    module = request.pop("module")
    reading = asdict(read_here(module, Upload(**{**request, "data": data})))
    lines = b"\n".join(json.dumps(section).encode() for section in reading.pop("sections"))
    return reading, lines


def call_in_child(
    function: str, request: dict[str, Any], data: bytes, seconds: float
) -> tuple[dict[str, Any], bytes]:
    """`function`, as "module:name", takes and returns a JSON object and some bytes."""
    reply, lines = _converse(function, request, data, seconds)
    return reply, b"".join(lines)


def _converse(
    function: str,
    request: dict[str, Any],
    data: bytes,
    seconds: float,
    keep: Callable[[bytes], bytes] = bytes,
) -> tuple[dict[str, Any], list[bytes]]:
    """The reply, and what is kept of each line that follows it."""
    search_path = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH", "")]
    deadline = time.monotonic() + seconds
    with subprocess.Popen(
        [sys.executable, "-P", "-c", f"import {__name__} as m; m.serve_parent({function!r})"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, search_path))},
    ) as child:
        assert child.stdin and child.stdout
        limit = threading.Timer(seconds, child.kill)
        limit.daemon = True
        limit.start()
        try:
            with suppress(BrokenPipeError), child.stdin:
                child.stdin.writelines([json.dumps(request).encode(), b"\n", data])
            first, lines = child.stdout.readline(), list(map(keep, child.stdout))
            child.wait()
        finally:
            limit.cancel()
            child.kill()
    if child.returncode and time.monotonic() >= deadline:
        raise UnreadableError(
            f"reading it took more than {seconds:.0f} s. Split it into smaller files."
        )
    if child.returncode:
        raise UnreadableError(f"its reader crashed, so it may be damaged. {SAVE_AGAIN}")
    reply = json.loads(first)
    if "error" in reply:
        raise (NoTextError if reply["no_text"] else UnreadableError)(reply["error"])
    return reply, lines


def serve_parent(function: str) -> None:
    # Libraries print, and the reply must be all that the parent gets.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    request = json.loads(sys.stdin.buffer.readline())
    try:
        reply, result = pkgutil.resolve_name(function)(request, sys.stdin.buffer.read())
    except UnreadableError as error:
        reply, result = {"error": str(error), "no_text": isinstance(error, NoTextError)}, b""
    with replies:
        replies.writelines([json.dumps(reply).encode(), b"\n", result])
