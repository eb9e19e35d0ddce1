"""A PDF's page as an upright image, and where in that image each character is."""

from contextlib import closing
from typing import NamedTuple

import pypdfium2 as pdfium
from PIL.Image import Image
from pypdfium2 import raw

from rag.readers import ocr
from rag.readers.pdf.lines import PageText
from rag.readers.pdf.scans import is_scan

_LONGEST_SIDE = 1600


class Box(NamedTuple):
    """In pixels, from the upper left corner."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def around(self, other: "Box") -> "Box":
        near, far = map(min, self[:2], other[:2]), map(max, self[2:], other[2:])
        return Box(*near, *far)


class Glyph(NamedTuple):
    char: str
    box: Box


SPACE = Glyph(" ", Box(0, 0, 0, 0))


def look_at(page: pdfium.PdfPage, *, recognise: bool) -> tuple[Image, list[Glyph]]:
    with closing(PageText(page)) as text:  # which turns the page as it was turned to be read
        has_no_text = text.is_garbage() or is_scan(page, text.lines())
    bitmap = page.render(scale=_LONGEST_SIDE / max(page.get_size()))
    image: Image = bitmap.to_pil().convert("RGB")
    if has_no_text and recognise and ocr.is_installed():
        return _recognised(image)
    to_pixels, rect = bitmap.get_posconv(page).to_bitmap, raw.FS_RECTF()
    glyphs = []
    with closing(page.get_textpage()) as layer:
        for index in range(layer.count_chars()):
            code = raw.FPDFText_GetUnicode(layer, index)
            if code > 0x10FFFF or chr(code).isspace():
                glyphs.append(SPACE)
                continue
            raw.FPDFText_GetLooseCharBox(layer, index, rect)
            corners = to_pixels(rect.left, rect.top), to_pixels(rect.right, rect.bottom)
            xs, ys = zip(*corners, strict=True)
            glyphs.append(Glyph(chr(code), Box(min(xs), min(ys), max(xs), max(ys))))
    return image, glyphs


def _recognised(image: Image) -> tuple[Image, list[Glyph]]:
    """Recognition gives a box for each line, so its characters are spread evenly along it."""
    image, lines = ocr.turned_upright(image)
    glyphs = []
    for line in lines:
        top_left, top_right, bottom_right, bottom_left = line.corners
        for at, char in enumerate(line.text):
            start, end = at / len(line.text), (at + 1) / len(line.text)
            top = top_left + start * (top_right - top_left)
            bottom = bottom_left + end * (bottom_right - bottom_left)
            glyphs.append(Glyph(char, Box(top.real, top.imag, bottom.real, bottom.imag)))
        glyphs.append(SPACE)
    return image, glyphs
