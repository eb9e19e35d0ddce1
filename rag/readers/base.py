"""What every reader gives back, and the limits that every reader keeps."""

from dataclasses import dataclass, field

MAX_FILE_BYTES = 200 * 2**20
MAX_PAGES = 5_000


@dataclass(frozen=True)
class Upload:
    """A file's bytes, with what is needed to open them."""

    name: str
    data: bytes
    password: str | None = None


@dataclass(frozen=True)
class Section:
    """Text that has one place: a page, or what stands under one heading.

    `rag.text.units` describes the layout of `text`.
    """

    text: str
    page: int | None = None
    page_label: str | None = None
    heading: str | None = None
    unit: str = "page"
    """What `page` counts: "page" or "slide"."""
    first_row: int | None = None
    """For a sheet: the number of the first line's row. Each further line is the next row."""
    link: str | None = None
    """Where the text can be seen, if it has an address."""


@dataclass(frozen=True)
class Reading:
    sections: list[Section]
    title: str | None = None
    page_count: int | None = None
    warnings: list[str] = field(default_factory=list)
