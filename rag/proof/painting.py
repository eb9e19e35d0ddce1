"""Goes over a quote on its page with a marker pen. It runs in a child process: see `pages`."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any

import pypdfium2 as pdfium
from PIL import Image, ImageChops, ImageDraw

from rag.proof.finding import Finder, letters
from rag.proof.glyphs import Box, Glyph, look_at
from rag.proof.pages import Marks

QUOTE = (255, 240, 110)
ANSWER = (255, 195, 70)
TABLE_HEADER = (200, 228, 255)

_WIDEST_GAP = 1.5
"""In line heights. The pen is lifted over a wider one, which may be another column."""


def paint(request: dict[str, Any], pdf: bytes) -> tuple[dict[str, Any], bytes]:
    try:
        with closing(pdfium.PdfDocument(pdf)) as document:
            image, glyphs = look_at(document[request["page"] - 1], recognise=request["recognise"])
    except pdfium.PdfiumError as error:
        is_locked = error.err_code == pdfium.raw.FPDF_ERR_PASSWORD
        return {
            "problem": "the PDF has a password" if is_locked else "the PDF lacks it or is damaged"
        }, b""
    marks, finder = Marks(*request["marks"]), Finder(glyphs)
    quote = finder.find(marks.quote, marks.before, marks.after)
    header = finder.find(marks.table_header) if quote else []
    start, end = (len(letters(marks.quote[:at])) for at in marks.highlight or (0, 0))
    if end - start == len(quote):  # nothing stands out where all does
        start = end = 0
    ink = Image.new("RGB", image.size, "white")
    pen = ImageDraw.Draw(ink)
    for colour, found in ((TABLE_HEADER, header), (QUOTE, quote), (ANSWER, quote[start:end])):
        for box in _strokes(glyphs, _with_punctuation(glyphs, found)):
            pen.rectangle((box.left - 1, box.top, box.right + 1, box.bottom), fill=colour)
            _keep_visible(image, box)
    png = io.BytesIO()
    ImageChops.multiply(image, ink).save(png, "PNG", compress_level=3)
    return {"highlighted": bool(quote)}, png.getvalue()


def _keep_visible(image: Image.Image, box: Box) -> None:
    """Ink doesn't show on a dark ground, so light print on one is turned into dark on light."""
    area = (round(box.left) - 1, round(box.top), round(box.right) + 2, round(box.bottom) + 1)
    grey = image.crop(area).convert("L")
    if sum(grey.histogram()[:110]) > 0.6 * grey.width * grey.height:
        image.paste(ImageChops.invert(grey), area)


def _with_punctuation(glyphs: Sequence[Glyph], found: Iterable[int | None]) -> list[int]:
    chosen = {index for index in found if index is not None}
    for index in list(chosen):
        for step in (-1, 1):
            at = index + step
            while 0 <= at < len(glyphs) and glyphs[at].char != " " and not letters(glyphs[at].char):
                chosen.add(at)
                at += step
    return sorted(chosen)


def _strokes(glyphs: Sequence[Glyph], chosen: Sequence[int]) -> Iterator[Box]:
    """One box for each stretch of a line. It takes in lone signs, such as "$" and dashes."""
    stroke: Box | None = None
    previous = 0
    for index in chosen:
        box = glyphs[index].box
        if box.right < box.left or box.height <= 0:
            continue
        skips_words = any(letters(glyph.char) for glyph in glyphs[previous + 1 : index])
        if stroke and not skips_words and _continues(glyphs[previous].box, box):
            stroke = stroke.around(box)
        else:
            yield from [stroke] if stroke else []
            stroke = box
        previous = index
    yield from [stroke] if stroke else []


def _continues(last: Box, box: Box) -> bool:
    overlap = min(last.bottom, box.bottom) - max(last.top, box.top)
    gap = max(box.left - last.right, last.left - box.right)
    return overlap > min(last.height, box.height) / 2 and gap < _WIDEST_GAP * box.height
