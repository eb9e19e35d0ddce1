"""A PDF's page as an image, with a quote highlighted."""

from typing import NamedTuple

from rag.errors import UnreadableError
from rag.readers.isolation import call_in_child

_TIME_LIMIT_SECONDS = 90


class Marks(NamedTuple):
    quote: str
    before: str = ""
    after: str = ""
    """The page's text around the quote, which tells it from the same words elsewhere."""
    highlight: tuple[int, int] | None = None
    """Where the answering words are in `quote`."""
    table_header: str = ""


class PageImage(NamedTuple):
    png: bytes
    highlighted: bool
    """False if the quote can't be placed, as on a scan without text recognition."""


def draw(pdf: bytes, page: int, marks: Marks) -> PageImage:
    """In a child process, as PDFium is not thread-safe and a page may hang or crash it."""
    request = {"page": page, "marks": marks}
    try:
        reply, png = call_in_child("rag.proof.painting:paint", request, pdf, _TIME_LIMIT_SECONDS)
    except UnreadableError:
        reply = {"problem": "drawing it failed or took too long"}
    if problem := reply.get("problem"):
        raise UnreadableError(f"Page {page} can't be drawn, as {problem}. Open the file itself.")
    return PageImage(png, reply["highlighted"])
