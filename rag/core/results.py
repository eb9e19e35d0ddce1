"""What the library gives back."""

import re
from datetime import datetime
from typing import Literal
from urllib.parse import quote

from pydantic import BaseModel, ConfigDict

from rag.core import phrases
from rag.core.text.units import LINK_ADDRESS


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Place(_Frozen):
    """A stretch of one version of a document."""

    vault: str
    document: str
    document_id: int
    kind: str
    version: int
    title: str | None
    page: int | None
    """The page's or slide's position in the file, from 1."""
    page_label: str | None
    """The number printed on the page."""
    unit: str
    """What `page` counts: "page" or "slide"."""
    heading: str | None
    """The heading above it, or the sheet's name."""
    first_row: int | None
    """In a sheet, the row that the text begins in."""
    link: str | None
    """The address of the web page or message that it is from."""
    section: int
    start: int
    end: int
    """`start` and `end` are offsets into the section's text."""
    author: str | None = None
    """The name of whoever wrote or added the document."""
    is_by_author: bool = False
    """Its source names `author` as the writer."""
    date: datetime | None = None
    """When it was written; or, where that is unknown, added or last changed."""
    superseded: bool = False
    official: bool = False
    rows: dict[int, str] | None = None
    """For a computed figure, all the rows that went in: by section, a bit for each line, in hex."""

    @property
    def source(self) -> str:
        """As a citation shows it, such as "handbook.pdf, p. 12"."""
        where = [self.heading]
        # The working says which rows went into a computed figure.
        if self.first_row is not None and not self.rows:
            last = self.first_row + self._words().count("\n")
            rows = phrases.ROW if last == self.first_row else phrases.ROWS
            where.append(rows.filled(row=last, first=self.first_row, last=last))
        elif self.page is not None and len(self.rows or ()) < 2:
            page = (phrases.SLIDE if self.unit == "slide" else phrases.PAGE).filled(page=self.page)
            differs = self.page_label not in (None, str(self.page))
            where = [phrases.PRINTED.filled(place=page, label=self.page_label) if differs else page]
        standing = phrases.SUPERSEDED if self.superseded else phrases.OFFICIAL
        mark = f" ({standing.filled()})" if self.superseded or self.official else ""
        return ", ".join(filter(None, [self.document + mark, *where]))

    @property
    def url(self) -> str | None:
        """`link`, made to open at this place."""
        if not self.link or self.kind not in ("source", "file"):
            return self.link
        address, _, anchor = self.link.partition("#")
        if anchor:
            return (
                f"{address}#L{self.first_row}" if anchor == "L1" and self.first_row else self.link
            )
        if self.page is not None:
            return f"{address}#page={self.page}"
        if self.kind == "file":  # a viewer shows it, in which a browser finds no text
            return address
        # A text fragment has to lie within one paragraph or cell.
        words = (
            max(re.split(rf"[\n\t]|{LINK_ADDRESS.pattern}", self._words()), key=len)
            .lstrip("• ")
            .split()
        )
        ends = [words] if len(words) <= 10 else [words[:5], words[-5:]]
        fragment = ",".join(quote(" ".join(end), safe="").replace("-", "%2D") for end in ends)
        return f"{address}#:~:text={fragment}"

    def _words(self) -> str:
        raise NotImplementedError


class Passage(Place):
    text: str
    score: float

    def _words(self) -> str:
        return self.text


class Citation(Place):
    n: int
    quote: str
    """A verbatim slice of the stored text. A tab ends a table's cell."""
    highlight: tuple[int, int] | None = None
    """Where the answering words are in `quote`."""
    table_header: str | None = None
    """The row that names the columns, if `quote` is rows from further down a table."""

    path: str | None = None
    """The title and heading that it stands under, to be shown above it."""
    before: str = ""
    after: str = ""
    """The rest of its paragraph, which is shown with it."""

    def _words(self) -> str:
        return self.quote

    def pieces(self) -> list[tuple[str, bool]]:
        """The quote for display, in pieces that each say whether they are the answering words.

        A link shows as its label, unless its address is the answer.
        """
        start, end = self.highlight or (len(self.quote),) * 2
        header = f"{self.table_header}\n" if self.table_header else ""
        pieces = [(LINK_ADDRESS.sub("", header + self.before + self.quote[:start]), False)]
        words = LINK_ADDRESS.sub("", self.quote[start:end])
        # Bold can't span lines, or begin or end with a space.
        answering = re.split(r"(^\s+|\s*\n\s*|\s+$)", words)
        pieces += [(piece, not piece.isspace()) for piece in answering]
        pieces.append((LINK_ADDRESS.sub("", self.quote[end:] + self.after), False))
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
    """Markdown with the citations' numbers, or why there is no answer."""
    citations: list[Citation]
    closest: list[Citation]
    """What is not the answer but may help: up to two passages when nothing was found, or the
    verified answer to a similar question."""
    confidence: float
    """From 0 to 1. An answer is given when this reaches the vault's `answer_threshold`."""
    style: Literal["quoted", "listed", "written"] = "quoted"
    """Whether `text` is only the quotes, a list of extracts, or a language model's words."""
    usage: dict[str, float] = {}
    """For a language model's work: "input_tokens", "output_tokens" and, if known, "cost"."""


class Document(_Frozen):
    id: int
    name: str
    title: str | None
    kind: str
    origin: str
    author: str | None
    """A Slack user's id."""
    author_name: str | None = None
    parent_id: int | None = None
    """For an annotation: the document that it is on."""
    parent_page: int | None = None
    pages: int | None
    chunks: int
    superseded: bool = False
    """It is searched only when it is asked for by name."""
    official: bool = False
    """Where sources disagree, it comes first."""
    added_at: datetime
    updated_at: datetime


class Source(_Frozen):
    """Something that a vault is kept in step with."""

    kind: Literal["page", "site", "folder", "git", "rclone", "notion", "confluence"]
    location: str
    title: str
    description: str
    refreshed_at: datetime | None
    failure: str | None
    """What went wrong in the last refresh."""


class Addition(_Frozen):
    """What became of one file, page or thread."""

    name: str
    status: Literal["added", "replaced", "unchanged", "removed", "skipped", "failed"]
    document_id: int | None = None
    message: str = ""
    """Why it failed or was skipped, or a warning about what went in."""
