"""Adds files, folders and BEIR corpora from this machine."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from rag import readers
from rag.engine import Engine
from rag.errors import UnreadableError
from rag.ingest import add_content, add_file, failure
from rag.progress import Progress
from rag.readers.base import Upload
from rag.readers.beir import read_record
from rag.results import Addition
from rag.store.documents import Identity
from rag.text.decoding import clean, detect_encoding

_CORPUS_SUFFIX = ".jsonl"
_NOT_DOCUMENTS = (".", "~$", "__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")


def add_paths(
    engine: Engine, vault_id: int, paths: Iterable[Path], password: str | None, progress: Progress
) -> list[Addition]:
    files: list[Path] = []
    results: list[Addition] = []
    for path in paths:
        if path.is_dir():
            results += _collect(path, files, skip=engine.home)
        else:
            files.append(path)
    for done, path in enumerate(files):
        progress("Reading", done, len(files))
        try:
            if path.suffix.lower() == _CORPUS_SUFFIX:
                results += _add_corpus(engine, vault_id, path, progress)
            else:
                results += _add_path(engine, vault_id, path, password)
        except UnreadableError as error:
            results.append(failure(_text(path.name), error))
        except OSError as error:
            results.append(_inaccessible(error, path))
    progress("Reading", len(files), len(files))
    return results


def _collect(folder: Path, files: list[Path], skip: Path) -> list[Addition]:
    """Puts the folder's readable files into `files`, and reports on the rest."""
    left_out: list[Addition] = []
    before = len(files)
    walk = os.walk(folder, onerror=lambda e: left_out.append(_inaccessible(e, Path(e.filename))))
    for parent, folders, names in walk:
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith(_NOT_DOCUMENTS) and Path(parent, name).absolute() != skip
        )
        for name in sorted(name for name in names if not name.startswith(_NOT_DOCUMENTS)):
            if name == "corpus.jsonl" or readers.suffix(name) in readers.FORMATS.keys() - {""}:
                files.append(Path(parent, name))
            else:
                cause = "files of this type can't be read."
                left_out.append(Addition(name=_text(name), status="skipped", message=cause))
    if len(files) == before:
        known = ", ".join(filter(None, readers.FORMATS))
        left_out.append(failure(_text(str(folder)), f"the folder has no file of type {known}."))
    return left_out


def _add_path(engine: Engine, vault_id: int, path: Path, password: str | None) -> list[Addition]:
    readers.check_readable(path.name, path.stat().st_size)
    if not path.is_file():
        raise UnreadableError("it is not an ordinary file. Save its content to a file first.")
    identity = Identity(origin=_origin(path), name=_text(path.name))
    return add_file(engine, vault_id, identity, Upload(identity.name, path.read_bytes(), password))


def _add_corpus(engine: Engine, vault_id: int, path: Path, progress: Progress) -> list[Addition]:
    results = []
    total = sum(1 for _ in _numbered_lines(path))
    for done, (number, line) in enumerate(_numbered_lines(path), 1):
        try:
            record_id, reading = read_record(line)
        except UnreadableError as error:
            results.append(failure(f"{_text(path.name)}, line {number}", error))
        else:
            identity = Identity(origin=f"{_origin(path)}#{record_id}", name=record_id)
            already_read = partial(lambda value: value, reading)
            results.append(add_content(engine, vault_id, identity, line.encode(), already_read))
        progress(f"Reading {_text(path.name)}", done, total)
    return results or [failure(_text(path.name), "the file is empty.")]


def _numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    with path.open("rb") as file:
        encoding = detect_encoding(file.read(2**20))
    with path.open(encoding=encoding, errors="replace") as lines:
        yield from ((n, line.strip()) for n, line in enumerate(lines, 1) if line.strip())


def _inaccessible(error: OSError, path: Path) -> Addition:
    remedy = "Check the path." if isinstance(error, FileNotFoundError) else "Check its permissions."
    return failure(_text(str(path)), f"{str(error.strerror).lower()}. {remedy}")


def _origin(path: Path) -> str:
    return os.fsencode(path.resolve()).decode(errors="backslashreplace")


def _text(name: str) -> str:
    """A file's name may hold bytes that are not text, and macOS takes its accents apart."""
    return clean(os.fsencode(name).decode(errors="replace"))
