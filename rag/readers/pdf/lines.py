"""A page's lines of text with their places, in the order that the PDF draws them."""

import ctypes
import math
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import mode
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from rag.core.text.encoding import clean
from rag.core.text.units import is_row
from rag.readers.marks import spaced

# PDFium joins a word that is hyphenated at a line end, and leaves one of these in the gap.
_PDFIUM_HYPHEN = re.compile("[\ufffe\x02]")
_SPACE_OR_HYPHEN = re.compile("[\ufffe\x02] *| +")
_LINE = re.compile(r"[^\s\x00](?:[^\r\n]*[^\s\x00])?")
# Some spreadsheets' PDFs draw neighbouring one-digit cells as one widely spaced number.
_POSSIBLE_GAP = re.compile(r"\s+|(?<=[^\S\n]\d)(?=\d+(?!\S))")
_UNKNOWN = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
LINE_END_HYPHEN = "\U0010fffd"
_SYMBOL_FONT_BULLET = re.compile("[\uf0a7\uf0b7\uf076\uf0d8\uf0fc\uf06c\uf06e]")
_AMOUNT = re.compile(r"[$€£]\s?\(?\d")
_ENDS_IN_FIGURE = re.compile(r"[\d%)—–-]")
_MARKER_THEN_TAB = re.compile(r"^([^\w\s]|\(?(?:\d{1,2}|[a-z])[.)]|\d+(?:\.\d+)+\.?)\t(?=[^\t]*$)")
_TAB_INSIDE_FIGURE = re.compile(r"(?<=[$€£])\t|\t(?=[%)](?:\s|$))")


def bare(function: Any, result: Any = ctypes.c_int) -> Any:
    """The same function without checks of its arguments, which take longer than it does.

    Give it only integers, `byref` values and what `address` makes.
    """
    unchecked = ctypes.cast(function, ctypes.PYFUNCTYPE(result))
    unchecked.argtypes = None  # type: ignore[assignment]
    return unchecked


address: Any = ctypes.c_void_p.from_param
_char_box, _char_origin = bare(raw.FPDFText_GetLooseCharBox), bare(raw.FPDFText_GetCharOrigin)


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2

    def holds(self, other: "Box") -> bool:
        x, y = other.middle
        return self.left <= x <= self.right and self.bottom <= y <= self.top


@dataclass(frozen=True)
class Line:
    text: str
    left: float
    right: float
    top_baseline: float
    baseline: float
    """Lower than `top_baseline` if hyphenated words have joined several printed lines."""
    size: float
    weight: int
    upright: bool = True
    table: int = 0
    """Set on rows that were put together from cells: which table of the page they belong to."""
    cells: tuple[tuple[float, float], ...] = ()
    """For a row: where each cell begins and ends, if that is known."""
    is_filled_in: bool = False
    """It holds the value of a form's field."""

    @property
    def places(self) -> tuple[tuple[float, float], ...]:
        return self.cells or ((self.left, self.right),)


def joined(first: Line, separator: str, second: Line) -> Line:
    cells = (*first.places, *second.places)
    if separator != "\t":
        cells = (*first.places[:-1], (first.places[-1][0], second.places[0][1]), *second.places[1:])
    return replace(
        first,
        cells=cells,
        is_filled_in=first.is_filled_in or second.is_filled_in,
        text=first.text + separator + second.text,
        right=max(first.right, second.right),
        baseline=second.baseline,
        size=max(first.size, second.size),
    )


class PageText:
    """Turns the page so that most of its text is upright. Places are then as a reader sees them.

    `shown` holds what to write in the place of the character at an index.
    """

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._textpage = page.get_textpage()
        self._turn = self._usual_turn() if self._textpage.count_chars() else page.get_rotation()
        if self._turn != page.get_rotation():
            self._textpage.close()
            page.set_rotation(self._turn)
            self._textpage = page.get_textpage()
        self._bounds = page.get_bbox()
        self.text: str = self._textpage.get_text_range()
        count = self._textpage.count_chars()
        if len(self.text) != count:  # offsets into the text have to be PDFium's indexes
            codes = (raw.FPDFText_GetUnicode(self._textpage, index) for index in range(count))
            self.text = "".join(chr(code) if code < 0x110000 else " " for code in codes)
        self._spans = [match.span() for match in _LINE.finditer(self.text)]
        self._rect, self._origin = (ctypes.c_float * 4)(), (ctypes.c_double * 2)()
        self._to_rect = ctypes.byref(self._rect)  # left, top, right, bottom
        self._to_origin = ctypes.byref(self._origin), ctypes.byref(self._origin, 8)
        self._boxes: dict[int, Box] = {}
        self.handle = self._textpage.raw
        self._address = address(ctypes.cast(self.handle, ctypes.c_void_p).value)
        self.shown: dict[int, str] = {}
        self.filled_in: set[int] = set()

    def close(self) -> None:
        self._textpage.close()

    def is_garbage(self) -> bool:
        """Whether the fonts fail to say which characters they draw."""
        unknown = len(_UNKNOWN.findall(self.text))
        return unknown > 20 and unknown > sum(map(str.isalnum, self.text)) / 2

    def turned(self, left: float, bottom: float, right: float, top: float) -> Box:
        """From the page's own coordinates to those from the lower left of the turned page."""
        x0, y0, x1, y1 = self._bounds
        if self._turn == 0:
            return Box(left - x0, bottom - y0, right - x0, top - y0)
        if self._turn == 90:
            return Box(bottom - y0, x1 - right, top - y0, x1 - left)
        if self._turn == 180:
            return Box(x1 - right, y1 - top, x1 - left, y1 - bottom)
        return Box(y1 - top, left - x0, y1 - bottom, right - x0)

    def box(self, index: int) -> Box:
        if (box := self._boxes.get(index)) is None:
            _char_box(self._address, index, self._to_rect)
            left, top, right, bottom = self._rect[:]
            box = self._boxes[index] = self.turned(left, bottom, right, top)
        return box

    def baseline(self, index: int) -> float:
        """Only differences between these mean anything. They grow upwards."""
        _char_origin(self._address, index, *self._to_origin)
        along: float = self._origin[0 if self._turn % 180 else 1]
        return -along if self._turn in (90, 180) else along

    def font(self, index: int) -> str:
        name = ctypes.create_string_buffer(128)
        raw.FPDFText_GetFontInfo(self.handle, index, name, len(name), None)
        return name.value.decode(errors="replace")

    def line_ends(self) -> list[tuple[Box, Box]]:
        return [(self.box(start), self.box(end - 1)) for start, end in self._spans]

    def between(
        self, bottom: float, top: float, left: float = -math.inf, right: float = math.inf
    ) -> Iterator[int]:
        """The characters whose middle is between these heights. Those far aside are left out."""
        for start, end in self._spans:
            first, last = self.box(start), self.box(end - 1)
            if (first[1] < top or last[1] < top) and (first[3] > bottom or last[3] > bottom):
                indexes = [at for at in range(start, end) if not self.text[at].isspace()]
                if abs(first.bottom - last.bottom) < 1 and first.left < last.left:
                    low = bisect_left(indexes, left, key=lambda at: self.box(at).right)
                    high = bisect_left(indexes, right, key=lambda at: self.box(at).left)
                    indexes = indexes[low:high]
                yield from (at for at in indexes if bottom <= self.box(at).middle[1] <= top)

    def inside(self, area: Box) -> list[int]:
        near = self.between(area.bottom, area.top, area.left, area.right)
        return [at for at in near if area.holds(self.box(at))]

    def written(self, start: int, end: int) -> str:
        if not self.shown or self.shown.keys().isdisjoint(range(start, end)):
            return self.text[start:end]
        return "".join(self.shown.get(index, self.text[index]) for index in range(start, end))

    def add(self, index: int, before: str = "", after: str = "") -> None:
        self.shown[index] = before + self.written(index, index + 1) + after

    def lines(self) -> list[Line]:
        lines: list[Line] = []
        for line in (self._line(*span) for span in self._spans):
            if lines and line.text and (joint := _joint(lines[-1], line)) is not None:
                lines[-1] = joined(lines[-1], joint, line)
            elif line.text:
                lines.append(line)
        return lines

    def runs_across_columns(self) -> bool:
        """Whether some long lines are prose on both sides of a gap."""
        long = [(start, end) for start, end in self._spans if end - start > 50]
        split = 0
        for start, end in long[len(long) // 8 :: max(1, len(long) // 4)]:
            cells = [self.text[a:b] for a, b in self._cells(start, end, upright=True)]
            split += len(cells) > 1 and all(len(cell.split()) > 3 for cell in cells)
        return split > 1

    def pieces(self) -> list[Line]:
        """The lines, cut at every wide gap and printed line end."""
        pieces = []
        for start, end in self._spans:
            cuts = [start]
            for space in _SPACE_OR_HYPHEN.finditer(self.text, start, end - 1):
                if not space[0].isspace() or self._is_wide(*space.span(), upright=True):
                    cuts.append(space.end())
            for left, right in pairwise([*cuts, end]):
                piece = self._line(left, left + len(self.text[left:right].rstrip()))
                pieces.append(replace(piece, text=piece.text.replace(LINE_END_HYPHEN, "-")))
        return [piece for piece in pieces if piece.text]

    def _usual_turn(self) -> int:
        count = self._textpage.count_chars()
        sampled = range(0, count, count // 40 + 1)
        drawn = [i for i in sampled if not raw.FPDFText_IsGenerated(self._textpage, i)] or [0]
        angles = (math.degrees(raw.FPDFText_GetCharAngle(self._textpage, i)) for i in drawn)
        return mode(round(-angle / 90) % 4 * 90 for angle in angles)

    def _line(self, start: int, end: int) -> Line:
        first, last = self.box(start), self.box(end - 1)
        sampled = (first, self.box((start + end) // 2), last)
        size = max(sorted(box[3] - box[1] for box in sampled)[1], 1.0)
        angle = raw.FPDFText_GetCharAngle(self.handle, start) + math.radians(self._turn)
        upright = abs(math.sin(angle)) < 0.5
        sparse = last[2] - first[0] > 0.55 * size * (end - start)
        cells = [(start, end)]
        if sparse or not upright or _ENDS_IN_FIGURE.match(self.text, end - 1):
            cells = self._cells(start, end, upright)
        text = _tidy("\t".join(self.written(a, b) for a, b in cells))
        weight = min(raw.FPDFText_GetFontWeight(self.handle, at) for at in (start, end - 1))
        places = self._places(cells) if len(cells) > 1 else ()
        is_filled_in = bool(self.filled_in) and not self.filled_in.isdisjoint(range(start, end))
        return Line(
            text,
            first[0],
            last[2],
            first[1],
            last[1],
            size,
            weight,
            upright,
            0,
            places,
            is_filled_in,
        )

    def _cells(self, start: int, end: int, upright: bool) -> list[tuple[int, int]]:
        edges = [start]
        for space in _POSSIBLE_GAP.finditer(self.text, start + 1, end):
            if self._is_wide(*space.span(), upright):
                edges += space.span()
        return list(zip(edges[::2], [*edges[1::2], end], strict=True))

    def _places(self, cells: list[tuple[int, int]]) -> tuple[tuple[float, float], ...]:
        """A currency sign belongs to the cell after it, a percent sign to the one before."""
        places: list[tuple[float, float]] = []
        for start, end in cells:
            if places and self.text[start:end] in ("%", ")"):
                continue
            if self.text[start:end] not in ("$", "€", "£"):
                places.append((self.box(start).left, self.box(end - 1).right))
        return tuple(places)

    def _is_wide(self, start: int, end: int, upright: bool) -> bool:
        """Whether the space at these offsets is wider than justified text would make it."""
        if upright and not self._turn:  # most of a page's reading time is spent here
            _char_box(self._address, start - 1, self._to_rect)
            right = self._rect[2]
            _char_box(self._address, end, self._to_rect)
            left, top, _, bottom = self._rect[:]
            return bool(left - right > 0.9 * (top - bottom))
        before, after = self.box(start - 1), self.box(end)
        if upright:
            return after.left - before.right > 0.9 * after.height
        return max(after.bottom - before.top, before.bottom - after.top) > 0.9 * after.width


def _joint(line: Line, following: Line) -> str | None:
    """What joins two parts of one printed line. PDFium parts them at "km²" or at a lone "$"."""
    size = max(line.size, following.size)
    step, gap = abs(line.baseline - following.top_baseline), following.left - line.right
    if not line.upright or step > 0.5 * size or gap < -0.2 * size:
        return None
    if gap < 0.5 * size:
        return " " if gap > 0.15 * following.size and following.text[0] not in ",.;:)" else ""
    # On a page of short rows, it takes a cell of one character for text that runs downwards.
    is_lone = 1 in (len(line.text.rpartition("\t")[2]), len(following.text.partition("\t")[0]))
    is_cell = is_lone and is_row(line.text + following.text)
    is_cell |= len(following.text) == 1 and following.text.isalnum() and len(line.text) < 40
    return "\t" if step < 0.2 * size and (is_cell or _AMOUNT.match(following.text)) else None


def _tidy(text: str) -> str:
    if not text.isascii() or "\x02" in text:
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        text = spaced(_SYMBOL_FONT_BULLET.sub("•", _PDFIUM_HYPHEN.sub(LINE_END_HYPHEN, text)))
    text = clean(text)
    if "  " in text:
        text = re.sub(" +", " ", text)
    if "\t" in text:
        text = _TAB_INSIDE_FIGURE.sub(" ", re.sub(" ?\t ?", "\t", text))
        text = _MARKER_THEN_TAB.sub(r"\1 ", text)
    return text.strip()
