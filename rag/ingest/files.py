"""Adds files, folders and BEIR corpora from this machine."""

import json
import os
import re
from collections import deque
from collections.abc import Container, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from rag import readers
from rag.core.errors import UnreadableError
from rag.core.progress import Progress, silent
from rag.core.results import Addition
from rag.core.text.encoding import clean, detect_encoding
from rag.engine import Engine
from rag.ingest.intake import add_content, add_upload, failure
from rag.models.encoder import CORES
from rag.readers import recordings
from rag.readers.base import Reading, Section, Upload
from rag.store import documents
from rag.store.documents import MEMBER_MARK, Identity

NOT_DOCUMENTS = (".", "~$", "__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")
CORPUS_SUFFIX = ".jsonl"
_LARGEST_READ_AHEAD = 16 * 2**20
_FORM = 'Each line needs the form {"_id": "...", "title": "...", "text": "..."}.'


class Listing(NamedTuple):
    files: list[Path]
    left_out: list[Addition]


class _Early(NamedTuple):
    """A file that is read before its turn."""

    data: bytes
    reading: Future[Reading]


def is_url(given: str | Path) -> bool:
    return isinstance(given, str) and bool(re.match(r"\s*[A-Za-z][A-Za-z+.-]+://", given))


def without_login(url: str) -> str:
    return re.sub(r"(?<=//)[^/]*@", "", url, count=1)


def is_readable(name: str) -> bool:
    if readers.is_recording(name):
        return recordings.is_installed()
    return readers.suffix(name) in readers.FORMATS.keys() - {""}


def list_folder(folder: Path, skip: Path) -> Listing:
    """The folder's readable files, and a report on the rest."""
    files: list[Path] = []
    left_out: list[Addition] = []
    walk = os.walk(folder, onerror=lambda e: left_out.append(_inaccessible(e, Path(e.filename))))
    for parent, folders, names in walk:
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith(NOT_DOCUMENTS) and Path(parent, name).absolute() != skip
        )
        for name in sorted(name for name in names if not name.startswith(NOT_DOCUMENTS)):
            if name == "corpus.jsonl" or is_readable(name):
                files.append(Path(parent, name))
            else:
                cause = "files of this type can't be read."
                cause += f" {recordings.HOW_TO_INSTALL}" * readers.is_recording(name)
                left_out.append(Addition(name=shown(name), status="skipped", message=cause))
    if not files:
        known = ", ".join(filter(None, readers.FORMATS))
        left_out.append(failure(shown(str(folder)), f"the folder has no file of type {known}."))
    return Listing(files, left_out)


def add_paths(
    engine: Engine,
    vault_id: int,
    paths: Sequence[Path],
    in_folders: Container[Path],
    password: str | None,
    progress: Progress,
) -> Iterator[Addition]:
    """They are stored in order, while the next few are read on the other cores."""
    pool = ThreadPoolExecutor(CORES)
    begun = (_begin_reading(engine, vault_id, path, password, pool) for path in paths)
    ahead = deque(islice(begun, 2 * CORES))  # so that no core waits for one long file
    add = partial(add_path, engine, vault_id)
    try:
        for done, path in enumerate(paths):
            progress("Reading", done, len(paths))
            ahead.extend(islice(begun, 1))
            yield from add(
                path, password, progress, among_many=path in in_folders, early=ahead.popleft()
            )
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    if paths:
        progress("Reading", len(paths), len(paths))


def _begin_reading(
    engine: Engine, vault_id: int, path: Path, password: str | None, pool: Executor
) -> _Early | None:
    """Only a new file is sure to need reading. `add_path` reports any trouble in its turn."""
    with suppress(OSError), engine.db.read() as session:
        size = path.stat().st_size
        if (
            path.is_file()
            and size <= _LARGEST_READ_AHEAD
            and readers.takes_a_process(path.name, size)
            and not documents.current(session, vault_id, origin_of(path))
        ):
            upload = Upload(shown(path.name), path.read_bytes(), password)
            return _Early(upload.data, pool.submit(readers.read, upload))
    return None


def add_path(
    engine: Engine,
    vault_id: int,
    path: Path,
    password: str | None,
    progress: Progress = silent,
    *,
    automatic: bool = False,
    among_many: bool = False,
    early: _Early | None = None,
) -> Iterator[Addition]:
    """A file that can't be read is reported, not raised."""
    try:
        identity = Identity(origin_of(path), shown(path.name), automatic=automatic)
        if early:
            read = early.reading.result
            yield add_content(engine, vault_id, identity, early.data, read, among_many=among_many)
            return
        if path.suffix.lower() == CORPUS_SUFFIX:
            yield from _add_corpus(engine, vault_id, identity, path, progress)
            return
        readers.check_readable(path.name, path.stat().st_size)
        if not path.is_file():
            raise UnreadableError("it is not an ordinary file. Save its content to a file first.")
        upload = Upload(identity.name, path.read_bytes(), password)
        yield from add_upload(engine, vault_id, identity, upload, among_many=among_many)
    except UnreadableError as error:
        yield failure(shown(path.name), error)
    except OSError as error:
        yield _inaccessible(error, path)


def _add_corpus(
    engine: Engine, vault_id: int, corpus: Identity, path: Path, progress: Progress
) -> Iterator[Addition]:
    total = sum(1 for _ in _numbered_lines(path))
    if not total:
        raise UnreadableError("the file is empty.")
    for done, (number, line) in enumerate(_numbered_lines(path), 1):
        if done == 1 and line.startswith("["):
            raise UnreadableError("it is one JSON array. Save it with one object a line.")
        try:
            record_id, reading = read_record(line)
        except UnreadableError as error:
            yield failure(f"{corpus.name}, line {number}", error)
        else:
            origin = f"{corpus.origin}{MEMBER_MARK}{record_id}"
            identity = replace(corpus, origin=origin, name=record_id)
            already_read = partial(lambda value: value, reading)
            yield add_content(engine, vault_id, identity, line.encode(), already_read)
        progress(f"Reading {corpus.name}", done, total)


def _numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    with path.open("rb") as file:
        encoding = detect_encoding(file.read(2**20))
    with path.open(encoding=encoding, errors="replace") as lines:
        yield from ((n, line.strip()) for n, line in enumerate(lines, 1) if line.strip())


def _inaccessible(error: OSError, path: Path) -> Addition:
    remedy = "Check the path." if isinstance(error, FileNotFoundError) else "Check its permissions."
    return failure(shown(str(path)), f"{str(error.strerror).lower()}. {remedy}")


def origin_of(path: Path) -> str:
    return os.fsencode(path.resolve()).decode(errors="backslashreplace")


def shown(name: str) -> str:
    """A file's name may hold bytes that are not text, and macOS takes its accents apart."""
    return clean(os.fsencode(name).decode(errors="replace"))


def read_record(line: str) -> tuple[str, Reading]:
    """The record's id and its text."""
    try:
        record = json.loads(line, strict=False)
    except json.JSONDecodeError as error:
        raise UnreadableError(f"it is not JSON ({error.msg}). {_FORM}") from None
    if not isinstance(record, dict) or record.get("_id") in (None, ""):
        raise UnreadableError(f"it has no _id. {_FORM}")
    title, text = (clean(str(record.get(key) or "")).strip() for key in ("title", "text"))
    if not title and not text:
        raise UnreadableError(f"it holds no text. {_FORM}")
    body = f"{title}\n\n{text}" if title and not text.startswith(title) else text
    return clean(str(record["_id"])), Reading([Section(body.strip())], title=title or None)
