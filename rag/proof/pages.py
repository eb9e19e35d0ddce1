"""A PDF's page as an image, with a quote highlighted."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from rag.core.errors import UnreadableError
from rag.readers.isolation import call_in_child

_PAINTER = "rag.proof.highlights:paint"
_TIME_LIMIT_SECONDS = 90


class Marks(NamedTuple):
    quote: str
    before: str = ""
    after: str = ""
    """The page's text around the quote, which tells it from the same words elsewhere."""
    highlight: tuple[int, int] | None = None
    """Where the answering words are in `quote`."""
    table_header: str = ""
    rows: Sequence[str] = ()
    """Further rows to mark, in the page's order."""


class PageImage(NamedTuple):
    png: bytes
    highlighted: bool
    """False if the quote can't be placed, as on a scan without text recognition."""


def draw(pdf: bytes, page: int, marks: Marks) -> PageImage:
    """In a child process, as PDFium is not thread-safe and a page may hang or crash it."""
    problem = "drawing it failed or took too long"
    for recognise in (True, False):  # a scan that takes too long is better unmarked than missing
        request = {"page": page, "marks": marks, "recognise": recognise}
        with suppress(UnreadableError):
            reply, png = call_in_child(_PAINTER, request, pdf, _TIME_LIMIT_SECONDS)
            if png:
                return PageImage(png, reply["highlighted"])
            problem = reply["problem"]
            break
    raise UnreadableError(f"Page {page} can't be drawn, as {problem}. Open the file itself.")
