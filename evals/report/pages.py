"""Draws a PDF's page with a quote highlighted, as a reader who checks the citation sees it."""

import io

from PIL import Image

from rag.proof import pages

_LONGEST_SIDE = 1100


def draw_page(pdf: bytes, page: int, quote: str) -> Image.Image:
    image = Image.open(io.BytesIO(pages.draw(pdf, page, pages.Marks(quote)).png))
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    return image
