"""Draws a PDF's page with a quote highlighted, as a reader who checks the citation sees it."""

from contextlib import closing
from difflib import SequenceMatcher

import pypdfium2
from PIL import Image, ImageDraw

from evals.metrics.originals import without_layout
from rag.errors import NotFoundError, UnreadableError

_SCALE = 1.4
_MARKER = (255, 214, 0, 110)
_SHORTEST_PIECE = 12


def draw_page(pdf: bytes, page: int, quote: str) -> Image.Image:
    try:
        document = pypdfium2.PdfDocument(pdf)
    except pypdfium2.PdfiumError:
        raise UnreadableError("Only a PDF that has no password can be drawn.") from None
    with closing(document):
        if not 1 <= page <= len(document):
            raise NotFoundError(f"There is no page {page}: the PDF has {len(document)}.")
        sheet = document[page - 1]
        bitmap, text = sheet.render(scale=_SCALE), sheet.get_textpage()
        image: Image.Image = bitmap.to_pil().convert("RGB")
        pen, to_pixels = ImageDraw.Draw(image, "RGBA"), bitmap.get_posconv(sheet).to_bitmap
        for first, last in _stretches(text, without_layout(quote)):
            for n in range(text.count_rects(first, last - first + 1)):
                left, bottom, right, top = text.get_rect(n)
                corners = to_pixels(left - 1, top + 2), to_pixels(right + 1, bottom - 2)
                xs, ys = zip(*corners, strict=True)
                pen.rectangle((min(xs), min(ys), max(xs), max(ys)), fill=_MARKER)
        return image


def _stretches(text: pypdfium2.PdfTextPage, quote: str) -> list[tuple[int, int]]:
    """First and last characters. A table's cells may stand in another order, and so in pieces."""
    kept = [
        (at, char)
        for at in range(text.count_chars())
        for char in without_layout(chr(pypdfium2.raw.FPDFText_GetUnicode(text, at)))
    ]
    matcher = SequenceMatcher(None, "".join(char for _, char in kept), quote, autojunk=False)
    return [
        (kept[start][0], kept[start + size - 1][0])
        for start, _, size in matcher.get_matching_blocks()
        if size and size >= min(_SHORTEST_PIECE, len(quote))
    ]
