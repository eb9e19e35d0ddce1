"""A ZIP of documents, as wikis export them."""

import re
import struct
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from zipfile import ZipFile, ZipInfo

from rag import readers
from rag.core.errors import UnreadableError
from rag.core.text.encoding import detect_encoding
from rag.readers import ocr
from rag.readers.base import Upload
from rag.readers.tables import one_line
from rag.readers.zipped import Allowance, blocks

_NOT_DOCUMENTS = re.compile(r"(?:^|/)(?:\.|~\$|__MACOSX/|Thumbs\.db$|desktop\.ini$)")
_UTF8_NAME = 0x800
_UNICODE_PATH_FIELD = 0x7075


@dataclass(frozen=True)
class Skipped:
    """A member that is not a document, such as a style sheet."""

    name: str
    reason: str


@dataclass(frozen=True)
class Failed:
    """A member that should have been readable."""

    name: str
    reason: str


Member = Upload | Skipped | Failed


def is_archive(name: str) -> bool:
    return readers.suffix(name) == ".zip"


def members(upload: Upload) -> Iterator[Member]:
    """Each member in turn, named by its path inside the archive. No two names are equal.

    Raises `UnreadableError` at once if the archive is damaged or over a limit.
    """
    readers.check_readable(upload.name, len(upload.data))
    allowance = Allowance()
    archive = allowance.open(upload.data)
    if all(info.filename.endswith("/") for info in archive.filelist):
        raise UnreadableError("it holds no files. Export it again.")
    return _members(archive, upload, allowance, inside="")


def _members(
    archive: ZipFile, upload: Upload, allowance: Allowance, inside: str
) -> Iterator[Member]:
    with archive:
        for path, info in _named(archive.filelist):
            name = inside + path
            if reason := _reason_to_skip(name, nested=bool(inside)):
                yield Skipped(name, reason)
                continue
            try:
                readers.check_readable(name, info.file_size)
                data = b"".join(blocks(archive, info, upload.password))
                if is_archive(name):
                    yield from _members(allowance.open(data), upload, allowance, f"{name}/")
                elif data:
                    yield replace(upload, name=name, data=data, encoding=None)
                else:
                    yield Skipped(name, "the file is empty.")
            except UnreadableError as error:
                yield Failed(name, str(error))


def _reason_to_skip(name: str, nested: bool) -> str | None:
    suffix = readers.suffix(name)
    if suffix in readers.NEWER_FORMATS:
        return None  # a document, so its refusal is a failure
    if not suffix or suffix not in readers.FORMATS:
        return "files of this type can't be read."
    if nested and is_archive(name):
        return "it is a ZIP inside a ZIP inside a ZIP. Unpack it, and add it on its own."
    if readers.is_image(name) and not ocr.is_installed():
        return f"it is an image. {ocr.HOW_TO_INSTALL}"
    return None


def _named(entries: list[ZipInfo]) -> Iterator[tuple[str, ZipInfo]]:
    # One name is too short to tell its encoding from, so all are judged together.
    legacy = [info.orig_filename for info in entries if not info.flag_bits & _UTF8_NAME]
    encoding = detect_encoding("\n".join(legacy).encode("cp437"), western="cp850")  # DOS
    seen: Counter[str] = Counter()
    for info in entries:
        parts = re.split(r"[/\\]", _name(info, encoding))
        path = "/".join(one_line(part) for part in parts if part not in ("", ".", ".."))
        if parts[-1] and path and not _NOT_DOCUMENTS.search(path):
            seen[path] += 1
            numbered = re.sub(r"(\.[^./]*)?$", rf" ({seen[path]})\1", path, count=1)
            yield numbered if seen[path] > 1 else path, info


def _name(info: ZipInfo, legacy_encoding: str) -> str:
    if info.flag_bits & _UTF8_NAME:
        return info.filename
    stored, extra = info.orig_filename.encode("cp437"), info.extra
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        field, extra = extra[4 : 4 + size], extra[4 + size :]
        if kind == _UNICODE_PATH_FIELD and field[1:5] == struct.pack("<I", zlib.crc32(stored)):
            return field[5:].decode(errors="replace")
    return stored.decode(legacy_encoding, errors="replace")
