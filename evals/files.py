"""Writes the user's files, and knows where the kit keeps its own."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from rag.core.errors import SyncBotError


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
