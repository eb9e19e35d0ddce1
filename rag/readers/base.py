"""What every reader gives back, and the limits that every reader keeps."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rag.core.errors import UnreadableError

MAX_FILE_BYTES = 200 * 2**20
MAX_PAGES = 5_000
MAX_UNPACKED_BYTES = 2**30
MAX_MEMBERS = 20_000
MAX_PIXELS = 100_000_000
MAX_DEPTH = 400
MAX_TABLE_CHARACTERS = 30_000_000
"""A larger table is searched, but not computed with."""
OCR_SECONDS = 300.0

SAVE_AGAIN = "Open it in its own program, save a new copy, and add that."
TOO_DEEP = (
    f"its elements are nested deeper than the limit of {MAX_DEPTH} levels. "
    "Print it to a PDF, and add that."
)


class NoTextError(UnreadableError):
    """The file is sound but gave no text, as a logo does. Among many, it can be skipped."""


def check_page_count(count: int, unit: str = "page") -> None:
    if count > MAX_PAGES:
        raise UnreadableError(
            f"it has {count:,} {unit}s, over the limit of {MAX_PAGES:,}. "
            "Split it into smaller files."
        )


@dataclass(frozen=True)
class Upload:
    """A file's bytes, with what is needed to open them."""

    name: str
    data: bytes
    password: str | None = None
    encoding: str | None = None
    """The charset that a server declared for a text format."""
    ocr_seconds: float = OCR_SECONDS
    """No further page goes through OCR after this long. With 0, none does."""


@dataclass(frozen=True)
class Section:
    """Text that has one place: a page, or what stands under one heading.

    `rag.core.text.units` describes the layout of `text`.
    """

    text: str
    page: int | None = None
    page_label: str | None = None
    heading: str | None = None
    """The headings above it, outermost first and joined by " > ", without the title."""
    unit: str = "page"
    """What `page` counts: "page" or "slide". With "time", `heading` is a time instead."""
    first_row: int | None = None
    """For a sheet: the number of the first line's row. Each further line is the next row."""
    link: str | None = None
    """Where the text can be seen, if it has an address."""


@dataclass(frozen=True)
class Reading:
    sections: Sequence[Section]
    title: str | None = None
    page_count: int | None = None
    warnings: list[str] = field(default_factory=list)
