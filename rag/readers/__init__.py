"""Turns a file's bytes into sections of text."""

import re
from pathlib import PurePath
from typing import NamedTuple

from rag.core.errors import UnreadableError
from rag.readers import isolation, ocr, recordings
from rag.readers.base import MAX_FILE_BYTES, NoTextError, Reading, Upload

# Raise this when a reader's output changes, so that stored files are read again.
READER_VERSION = 2


class Format(NamedTuple):
    module: str
    """Has `read(upload: Upload) -> Reading`, and is imported on first use."""
    isolated_from: int = 0
    """Files of this many bytes are read in a child process, where a hang or a crash is contained.

    Small text files are read in less time than a process takes to start.
    """


_SMALL = 256 * 2**10
_PDF = Format("rag.readers.pdf")
_IMAGE = Format("rag.readers.image")
_WORKBOOK = Format("rag.readers.office.workbook")
_HTML = Format("rag.readers.html", _SMALL)
_DELIMITED = Format("rag.readers.sheets", _SMALL)
_MARKDOWN = Format("rag.readers.markdown", _SMALL)
_PLAIN = Format("rag.readers.plain", _SMALL)
MAIL = Format("rag.readers.mail")
FORMATS: dict[str, Format | None] = {
    ".pdf": _PDF,
    ".docx": Format("rag.readers.office.word"),
    ".pptx": Format("rag.readers.office.slides"),
    **dict.fromkeys([".xlsx", ".xlsm"], _WORKBOOK),
    **dict.fromkeys([".odt", ".ods", ".odp"], Format("rag.readers.office.opendocument")),
    **dict.fromkeys([".eml", ".mbox", ".msg"], MAIL),
    **dict.fromkeys([".csv", ".tsv"], _DELIMITED),
    **dict.fromkeys([".html", ".htm", ".xhtml"], _HTML),
    **dict.fromkeys([".md", ".markdown"], _MARKDOWN),
    **dict.fromkeys([".txt", ".text", ".rst", ".log", ""], _PLAIN),
    **dict.fromkeys([".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp", ".gif"], _IMAGE),
    **dict.fromkeys([".vtt", ".srt"], Format("rag.readers.recordings", _SMALL)),
    ".zip": None,  # not one document: see `archive.members`
}
NEWER_FORMATS = {
    **dict.fromkeys([".doc", ".rtf", ".pages"], ".docx"),
    **dict.fromkeys([".xls", ".xlsb", ".numbers"], ".xlsx"),
    ".ppt": ".pptx",
}
_OFFICE_TYPE = "application/vnd.openxmlformats-officedocument"
_OPEN_TYPE = "application/vnd.oasis.opendocument"
_MEDIA_TYPES = {
    "application/pdf": ".pdf",
    f"{_OFFICE_TYPE}.wordprocessingml.document": ".docx",
    f"{_OFFICE_TYPE}.presentationml.presentation": ".pptx",
    f"{_OFFICE_TYPE}.spreadsheetml.sheet": ".xlsx",
    f"{_OPEN_TYPE}.text": ".odt",
    f"{_OPEN_TYPE}.spreadsheet": ".ods",
    f"{_OPEN_TYPE}.presentation": ".odp",
    "message/rfc822": ".eml",
    "application/mbox": ".mbox",
    "application/vnd.ms-outlook": ".msg",
    "text/csv": ".csv",
    "text/tab-separated-values": ".tsv",
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "text/markdown": ".md",
    "text/plain": ".txt",
    **{f"image/{kind}": f".{kind}" for kind in ("png", "jpeg", "tiff", "webp", "bmp", "gif")},
}
_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)", re.IGNORECASE)


def suffix(name: str) -> str:
    return PurePath(name).suffix.lower()


def suffix_for(content_type: str) -> str | None:
    """The suffix that gives a download the reader for its Content-Type."""
    return _MEDIA_TYPES.get(content_type.partition(";")[0].strip().lower())


def is_image(name: str) -> bool:
    return FORMATS.get(suffix(name)) is _IMAGE


def is_recording(name: str) -> bool:
    """It is not among the `FORMATS`, so that no crawl, ZIP or channel sets off hours of work."""
    return suffix(name) in recordings.SUFFIXES


def is_web_page(data: bytes) -> bool:
    return bool(_WEB_PAGE.match(data))


def takes_a_process(name: str, size: int) -> bool:
    return (kind := FORMATS.get(suffix(name))) is not None and size >= kind.isolated_from


def should_read_again(warning: str) -> bool:
    """Whether a file that was read with this warning would give more text now."""
    return ocr.HOW_TO_INSTALL in warning and ocr.is_installed()


def check_readable(name: str, size: int) -> None:
    """Refuses what can be refused before the bytes are fetched."""
    if newer := NEWER_FORMATS.get(suffix(name)):
        raise UnreadableError(f"{suffix(name)} files can't be read. Save it as {newer} or as .pdf.")
    if suffix(name) not in FORMATS and not is_recording(name):
        known = ", ".join(filter(None, [*FORMATS, *recordings.SUFFIXES]))
        raise UnreadableError(f"{suffix(name)} files can't be read. Save it as one of: {known}.")
    if size > MAX_FILE_BYTES:
        raise UnreadableError(
            f"it has {size / 2**20:,.0f} MB, over the limit of {MAX_FILE_BYTES // 2**20} MB. "
            "Split it into smaller files."
        )


def read(
    upload: Upload, *, is_isolated: bool = False, listen: recordings.Listener | None = None
) -> Reading:
    """`is_isolated` says that this is a child process already."""
    check_readable(upload.name, len(upload.data))
    if is_recording(upload.name):
        return recordings.read_speech(upload, listen)
    kind = _format(upload)
    if is_isolated or len(upload.data) < kind.isolated_from:
        reading = isolation.read_here(kind.module, upload)
    else:
        may_use_ocr = kind in (_PDF, _IMAGE) and ocr.is_installed()
        extra_seconds = upload.ocr_seconds if may_use_ocr else 0
        reading = isolation.read_in_child(kind.module, upload, extra_seconds)
    if not any(char.isalnum() for section in reading.sections for char in section.text):
        advice = reading.warnings or ["Check that it is the right file."]
        raise NoTextError(" ".join(["it holds no text.", *advice]))
    return reading


def _format(upload: Upload) -> Format:
    if not upload.data:
        raise UnreadableError("the file is empty. Check that it was saved or copied completely.")
    kind = _PDF if upload.data.startswith(b"%PDF-") else FORMATS[suffix(upload.name)]
    if kind is None:
        raise UnreadableError("it is a ZIP of several documents. Download it, and add the file.")
    if not kind.isolated_from and is_web_page(upload.data):
        raise UnreadableError(
            f"it is a web page, perhaps a login page, and not a {suffix(upload.name)} file. "
            "Download it again."
        )
    if kind is _IMAGE and not ocr.is_installed():
        raise NoTextError(f"it is an image. {ocr.HOW_TO_INSTALL}")
    return kind
