"""Reads and writes the user's files, and knows where the kit keeps its own."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path
from pydantic import ValidationError

from rag.core.errors import SyncBotError
from rag.core.text.encoding import detect_encoding


class LineError(SyncBotError):
    def __init__(self, path: Path, line: int, cause: str | ValidationError) -> None:
        if isinstance(cause, ValidationError):
            problem = cause.errors()[0]
            field = ".".join(map(str, problem["loc"]))
            message = problem["msg"].removeprefix("Value error, ").replace("Input ", "it ")
            if problem["type"] == "missing":
                cause = f'"{field}" is missing. Add it.'
            else:
                cause = f'"{field}": {message}.' if field else f"{message}."
        super().__init__(f"{path.name}, line {line}: {cause}")


def cache_folder(*parts: str) -> Path:
    """It holds copies of documents, so only its owner may open it."""
    given = os.environ.get("SYNCBOT_EVAL_CACHE")
    root = Path(given or user_cache_path("syncbot", appauthor=False) / "evals").expanduser()
    try:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        root.joinpath(*parts).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SyncBotError(
            f"The cache folder {root} can't be used: {error.strerror}. "
            "Set SYNCBOT_EVAL_CACHE to a folder that you may write to."
        ) from None
    return root.absolute().joinpath(*parts)


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise SyncBotError(f"{path} can't be read: {error.strerror}. Check the path.") from None
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF-", b"\x1f\x8b")):
        raise SyncBotError(f"{path.name} is not a text file. Save it as CSV or as JSON lines.")
    text = data.decode(detect_encoding(data), errors="replace").replace("\ufeff", "")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x00\x1a")


def json_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line.strip(), strict=False)
        except json.JSONDecodeError as error:
            cause = f"it is not JSON ({error.msg}, column {error.colno})."
            raise LineError(path, number, f"{cause} Write one object on each line.") from None
        if not isinstance(fields, dict):
            raise LineError(path, number, "it is not a JSON object. Write one {...} on each line.")
        yield number, fields


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    """Whole or not at all."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.{os.getpid()}")
        try:
            partial.write_text(text, encoding=encoding, errors="replace", newline="")
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise SyncBotError(
            f"{path} can't be written: {error.strerror}. Choose another place."
        ) from None


def check_writable(folder: Path) -> None:
    """Before a long run and not after it."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise SyncBotError(f"{folder} is no folder that you may write to. Choose another place.")
