"""Turns a file's bytes into sections of text."""

from pathlib import PurePath
from typing import NamedTuple

from rag.errors import UnreadableError
from rag.readers import isolation
from rag.readers.base import MAX_FILE_BYTES, Reading, Upload

# Raise this when a reader's output changes, so that adding a file again reads it again.
READER_VERSION = 1


class Format(NamedTuple):
    module: str
    """Has `read(upload: Upload) -> Reading`, and is imported on first use."""
    isolated: bool
    """Read in a child process, because a broken file could hang or crash its library."""


_MARKDOWN = Format("rag.readers.markdown", isolated=False)
_PLAIN = Format("rag.readers.plain", isolated=False)
FORMATS = {
    ".pdf": Format("rag.readers.pdf", isolated=True),
    ".md": _MARKDOWN,
    ".markdown": _MARKDOWN,
    ".txt": _PLAIN,
    ".text": _PLAIN,
    ".rst": _PLAIN,
    ".log": _PLAIN,
    "": _PLAIN,
}


def suffix(name: str) -> str:
    return PurePath(name).suffix.lower()


def check_readable(name: str, size: int) -> None:
    """Refuses what can be refused before the bytes are fetched."""
    if suffix(name) not in FORMATS:
        known = ", ".join(filter(None, FORMATS))
        raise UnreadableError(f"{suffix(name)} files can't be read. Save it as one of: {known}.")
    if size > MAX_FILE_BYTES:
        raise UnreadableError(
            f"it has {size / 2**20:,.0f} MB, over the limit of {MAX_FILE_BYTES // 2**20} MB. "
            "Split it into smaller files."
        )


def read(upload: Upload) -> Reading:
    check_readable(upload.name, len(upload.data))
    if not upload.data:
        raise UnreadableError("the file is empty. Check that it was saved or copied completely.")
    kind = FORMATS[".pdf" if upload.data.startswith(b"%PDF-") else suffix(upload.name)]
    run = isolation.read_in_child if kind.isolated else isolation.read_here
    reading = run(kind.module, upload)
    if not any(char.isalnum() for section in reading.sections for char in section.text):
        raise UnreadableError(" ".join(["it holds no text.", *reading.warnings]))
    return reading
