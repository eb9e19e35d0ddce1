"""What the library gives back."""

import re
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Place(_Frozen):
    """A stretch of one version of a document."""

    vault: str
    document: str
    document_id: int
    version: int
    title: str | None
    page: int | None
    """The page's position in the file, from 1."""
    page_label: str | None
    """The number printed on the page."""
    heading: str | None
    section: int
    start: int
    end: int
    """`start` and `end` are offsets into the section's text."""

    @property
    def source(self) -> str:
        """As a citation shows it, such as "handbook.pdf, p. 12"."""
        if self.page is None:
            return f"{self.document}, {self.heading}" if self.heading else self.document
        printed = f" (printed {self.page_label})"
        differs = self.page_label not in (None, str(self.page))
        return f"{self.document}, p. {self.page}{printed if differs else ''}"


class Passage(Place):
    text: str
    score: float


class Citation(Place):
    n: int
    quote: str
    """A verbatim slice of the stored text. A tab ends a table's cell."""
    highlight: tuple[int, int] | None = None
    """Where the answering words are in `quote`."""
    table_header: str | None = None
    """The row that names the columns, if `quote` is rows from further down a table."""

    def pieces(self) -> list[tuple[str, bool]]:
        """The quote for display, in pieces that each say whether they are the answering words."""
        start, end = self.highlight or (0, 0)
        pieces = [(f"{self.table_header}\n" if self.table_header else "", False)]
        pieces.append((self.quote[:start], False))
        # Bold can't span lines, or begin or end with a space.
        answering = re.split(r"(^\s+|\s*\n\s*|\s+$)", self.quote[start:end])
        pieces += [(piece, not piece.isspace()) for piece in answering]
        pieces.append((self.quote[end:], False))
        return [(text.replace("\t", " | "), bold) for text, bold in pieces if text]


class SearchResult(_Frozen):
    passages: list[Passage]
    """Best first."""
    stages: dict[str, list[Passage]]
    """The rankings that led there: "keyword", "vector" and "fused"."""
    notices: list[str]
    """What the reader should know, such as that a document is still being indexed."""
    timings_ms: dict[str, float]


class Answer(SearchResult):
    status: Literal["answered", "not_found"]
    text: str
    """Markdown: the quotes with their numbers, or why there are none."""
    citations: list[Citation]
    closest: list[Citation]
    """When nothing was found: the nearest passages, which do not answer the question."""
    confidence: float
    """From 0 to 1. An answer is given when this reaches the vault's `answer_threshold`."""


class Document(_Frozen):
    id: int
    name: str
    title: str | None
    kind: str
    origin: str
    author: str | None
    pages: int | None
    chunks: int
    added_at: datetime
    updated_at: datetime


class Addition(_Frozen):
    """What became of one file."""

    name: str
    status: Literal["added", "replaced", "unchanged", "skipped", "failed"]
    document_id: int | None = None
    message: str = ""
    """Why it failed or was skipped, or a warning about what went in."""
