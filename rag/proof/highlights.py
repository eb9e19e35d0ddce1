"""Finds a quote among a PDF page's characters, and marks it. It runs in a child process.

Reading mends hyphens, drops line numbers and puts a table's cells in order. So only letters and
digits are compared, and a quote that isn't there in one piece is put together from several.
"""

import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import accumulate, takewhile
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from PIL import Image, ImageChops, ImageDraw
from pypdfium2 import raw

from rag.core.text.terms import CJK
from rag.proof.pages import Marks
from rag.readers import ocr
from rag.readers.marks import without_addresses
from rag.readers.pdf import annotations
from rag.readers.pdf.lines import PageText
from rag.readers.pdf.scans import is_scan

_LONGEST_SIDE = 1600
_FIELD_LETTER_WIDTH, _FIELD_LINE_HEIGHT = 7, 16  # points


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


def look_at(page: pdfium.PdfPage, *, recognise: bool) -> tuple[Image.Image, list[Glyph]]:
    with closing(PageText(page)) as text:  # which turns the page as it was turned to be read
        has_no_text = text.is_garbage() or is_scan(page, text.lines())
        fields = annotations.fields(page, text)
    bitmap = page.render(scale=_LONGEST_SIDE / max(page.get_size()))
    image: Image.Image = bitmap.to_pil().convert("RGB")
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
    scale = image.height / page.get_height()
    for (left, _, right, top), _, value in fields:  # their values are not in the text layer
        y, words = image.height - scale * top, value if isinstance(value, str) else ""
        step = scale * min(_FIELD_LETTER_WIDTH, (right - left) / max(1, len(words)))
        for at, char in enumerate(words):
            x = scale * left + at * step
            glyphs.append(Glyph(char, Box(x, y, x + step, y + scale * _FIELD_LINE_HEIGHT)))
        glyphs.append(SPACE)
    return image, glyphs


def _recognised(image: Image.Image) -> tuple[Image.Image, list[Glyph]]:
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


_WORD = re.compile(rf"[{CJK}]|[^\s{CJK}]+")
_LETTERS_THAT_STAND_ALONE = 16
_LINES_AWAY_OTHERWISE = 4
_LEAST_SHARE_FOUND = 0.6
_WEIGHT_OF_SIDEWAYS = 0.02


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


class _Piece(NamedTuple):
    """Letters of the quote, and where they begin among the page's."""

    start: int
    end: int
    at: int


class Finder:
    def __init__(self, glyphs: Sequence[Glyph]) -> None:
        self._glyphs = glyphs
        spelled = [letters(glyph.char) for glyph in glyphs]
        self._page = "".join(spelled)
        self._glyph_of = [index for index, each in enumerate(spelled) for _ in each]

    def find(self, quote: str, before: str = "", after: str = "") -> list[int | None]:
        """The glyph of each of the quote's letters; or nothing, if too few of them are here.

        The text `before` and `after` tells it from the same words elsewhere on the page.
        """
        wanted = letters(quote)
        placed = self._pieces(quote, letters(before), letters(after))
        found: list[int | None] = [None] * len(wanted)
        for start, end, at in placed:
            found[start:end] = range(at, at + end - start)
        for piece in placed:
            self._add_broken_words(piece, wanted, found)
        if found.count(None) > (1 - _LEAST_SHARE_FOUND) * len(found):
            return []
        return [None if at is None else self._glyph_of[at] for at in found]

    def _pieces(self, quote: str, before: str, after: str) -> list[_Piece]:
        """The longest first, as it is the surest. The others keep close to it."""
        wanted, cell_edges = letters(quote), _edges(quote.split("\t"))
        free, stretches, placed = self._page, [_edges(_WORD.findall(quote))], list[_Piece]()
        while found := _longest(wanted, stretches, free):
            stretch, start, end = found
            options = [_Piece(start, end, at) for at in _occurrences(wanted[start:end], free)]
            inside = [edge for edge in cell_edges if start < edge < end]
            if inside and end - start < len(wanted):
                options = [each for each in options if self._is_a_row(each, inside)]
            if end - start < _LETTERS_THAT_STAND_ALONE and placed:
                options = [o for o in options if self._distance(o, placed) <= _LINES_AWAY_OTHERWISE]
            if options:
                piece = self._best(options, placed, before + wanted[:start], wanted[end:] + after)
                placed.append(piece)
                free = free[: piece.at] + " " * (end - start) + free[piece.at + end - start :]
            elif inside:  # its cells get another chance, apart
                start = end = inside[0]
            stretches.remove(stretch)
            stretches += [[e for e in stretch if e <= start], [e for e in stretch if e >= end]]
        return placed

    def _add_broken_words(self, piece: _Piece, wanted: str, found: list[int | None]) -> None:
        """Half a hyphenated word adjoins the piece, when other text is drawn between the halves."""
        shift = piece.at - piece.start
        for outwards in (range(piece.end, len(wanted)), range(piece.start - 1, -1, -1)):
            agreeing = []
            for n in outwards:
                if found[n] is not None or self._page[n + shift : n + shift + 1] != wanted[n]:
                    break
                agreeing.append(n)
            for n in agreeing if len(agreeing) > 1 else ():
                found[n] = n + shift

    def _is_a_row(self, piece: _Piece, cell_edges: list[int]) -> bool:
        places = (piece.at + edge - piece.start for edge in cell_edges)
        pairs = ((self._box(at - 1), self._box(at)) for at in places)
        return all(abs(a.bottom - b.bottom) < a.height / 2 for a, b in pairs)

    def _box(self, at: int) -> Box:
        return self._glyphs[self._glyph_of[at]].box

    def _best(self, options: list[_Piece], placed: list[_Piece], before: str, after: str) -> _Piece:
        if placed:
            return min(options, key=lambda option: self._distance(option, placed))

        def letters_that_agree(option: _Piece) -> int:
            earlier = self._page[: option.at][::-1]
            later = self._page[option.at + option.end - option.start :]
            return _alike(earlier, before[::-1]) + _alike(later, after)

        return max(options, key=letters_that_agree)

    def _distance(self, piece: _Piece, placed: list[_Piece]) -> float:
        """In lines, to its nearest neighbour in the quote. A row's cells may lie far apart."""
        neighbour = min(placed, key=lambda o: max(o.start - piece.end, piece.start - o.end))
        first, second = sorted((piece, neighbour))
        a, b = self._box(first.at + first.end - first.start - 1), self._box(second.at)
        # A cell of several lines has its neighbour beside the first of them.
        down = min(abs(box.bottom - b.bottom) for box in (a, self._box(first.at)))
        return (down + _WEIGHT_OF_SIDEWAYS * abs(b.left - a.right)) / max(a.height, b.height, 1)


def _edges(parts: Sequence[str]) -> list[int]:
    """Where each begins and ends among the letters of all."""
    return sorted({0, *accumulate(len(letters(part)) for part in parts)})


def _longest(
    wanted: str, stretches: list[list[int]], page: str
) -> tuple[list[int], int, int] | None:
    """The longest run of whole words that is on the page. A stretch is its words' edges."""
    runs = []
    for edges in stretches:
        last = 0
        for first, start in enumerate(edges):
            last = max(last, first)
            while last + 1 < len(edges) and wanted[start : edges[last + 1]] in page:
                last += 1
            if last > first:
                runs.append((edges, start, edges[last]))
    return max(runs, key=lambda run: run[2] - run[1], default=None)


def _alike(a: str, b: str) -> int:
    """For how many letters they begin alike."""
    return sum(takewhile(bool, map(str.__eq__, a, b)))


def _occurrences(text: str, page: str) -> Iterator[int]:
    at = -1
    while (at := page.find(text, at + 1)) >= 0:
        yield at


QUOTE = (255, 240, 110)
ANSWER = (255, 195, 70)
TABLE_HEADER = (200, 228, 255)

_WIDEST_GAP = 1.5
"""In line heights. The pen is lifted over a wider one, which may be another column."""


def paint(request: dict[str, Any], pdf: bytes) -> tuple[dict[str, Any], bytes]:
    try:
        with closing(pdfium.PdfDocument(pdf)) as document:
            document.init_forms()
            image, glyphs = look_at(document[request["page"] - 1], recognise=request["recognise"])
    except pdfium.PdfiumError as error:
        is_locked = error.err_code == pdfium.raw.FPDF_ERR_PASSWORD
        return {
            "problem": "the PDF has a password" if is_locked else "the PDF lacks it or is damaged"
        }, b""
    marks, finder = Marks(*request["marks"]), Finder(glyphs)
    words, before, after = map(without_addresses, (marks.quote, marks.before, marks.after))
    quote = finder.find(words, before, after)
    header = finder.find(marks.table_header) if quote else []
    start, end = (len(letters(words[:at])) for at in marks.highlight or (0, 0))
    if end - start == len(quote):  # nothing stands out where all does
        start = end = 0
    ink = Image.new("RGB", image.size, "white")
    pen = ImageDraw.Draw(ink)
    rows = [(QUOTE, finder.find(without_addresses(row))) for row in marks.rows]
    for colour, found in (
        (TABLE_HEADER, header),
        *rows,
        (QUOTE, quote),
        (ANSWER, quote[start:end]),
    ):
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
