"""Pages that are pictures of text: telling them, and reading them through OCR."""

from statistics import median
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
from pypdfium2 import raw

from rag.readers import ocr
from rag.readers.pdf.arrange import arranged
from rag.readers.pdf.lines import Line
from rag.readers.tables import one_line

if TYPE_CHECKING:
    from PIL.Image import Image

_MARGIN = 0.12
_PAGE_HEIGHT = 800  # points: recognised text is measured like a text layer's
_FEWEST_DRAWN_LETTERS = 200


def is_scan(page: pdfium.PdfPage, lines: list[Line]) -> bool:
    """Whether the page shows much more than its text, which is at most a header or a stamp."""
    width, height = page.get_size()
    if any(_MARGIN < line.baseline / height < 1 - _MARGIN and line.upright for line in lines):
        return False
    covered, segments = 0.0, 0
    for shape in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]):
        if shape.type == raw.FPDF_PAGEOBJ_PATH:
            segments += raw.FPDFPath_CountSegments(shape)
            continue
        while shape.container:  # only the outermost form is measured in the page's units
            shape = shape.container
        left, bottom, right, top = shape.get_bounds()
        covered += (right - left) * (top - bottom) / (width * height)
    # Some printer drivers draw each letter as an outline.
    return covered > 0.5 if lines else covered > 0.02 or segments > 10 * _FEWEST_DRAWN_LETTERS


def scanned_lines(page: pdfium.PdfPage) -> list[Line]:
    bitmap = page.render(scale=ocr.LONGEST_SIDE / max(page.get_size()))
    return recognised_lines(bitmap.to_pil())


def recognised_lines(image: "Image") -> list[Line]:
    pieces = ocr.recognise(image)
    usual = median(piece.height for piece in pieces) if pieces else 0
    scale = _PAGE_HEIGHT / max(image.size)
    lines = []
    for piece in pieces:
        # A box is taller where letters reach up and down, though the print is the same.
        size = scale * (usual if 0.6 < piece.height / usual < 1.4 else piece.height)
        baseline = _PAGE_HEIGHT + scale * piece.middle - size / 2
        left, right = scale * piece.left, scale * piece.right
        if text := one_line(piece.text):
            lines.append(Line(text, left, right, baseline, baseline, size, weight=0))
    return arranged(lines)
