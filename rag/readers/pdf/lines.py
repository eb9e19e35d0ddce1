"""A page's lines of text with their places, in the order that the PDF draws them."""

import math
import re
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import mode

import pypdfium2 as pdfium
from pypdfium2 import raw

from rag.core.text.encoding import clean

# PDFium joins a word that is hyphenated at a line end, and leaves one of these in the gap.
_PDFIUM_HYPHEN = re.compile("[\ufffe\x02]")
_SPACE_OR_HYPHEN = re.compile("[\ufffe\x02] *| +")
_LINE = re.compile(r"[^\s\x00](?:[^\r\n]*[^\s\x00])?")
# Some spreadsheets' PDFs draw neighbouring one-digit cells as one widely spaced number.
_POSSIBLE_GAP = re.compile(r"\s+|(?<=\s\d)(?=\d+(?!\S))")
_UNKNOWN = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
LINE_END_HYPHEN = "\U0010fffd"
_SYMBOL_FONT_BULLET = re.compile("[\uf0a7\uf0b7\uf076\uf0d8\uf0fc\uf06c\uf06e]")
_AMOUNT = re.compile(r"[$€£]\s?\(?\d")
_ENDS_IN_FIGURE = re.compile(r"[\d%)—–-]$")
_MARKER_THEN_TAB = re.compile(r"^([^\w\s]|\(?(?:\d{1,2}|[a-z])[.)]|\d+(?:\.\d+)+\.?)\t(?=[^\t]*$)")
_TAB_INSIDE_FIGURE = re.compile(r"(?<=[$€£])\t|\t(?=[%)](?:\s|$))")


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


def joined(first: Line, separator: str, second: Line) -> Line:
    return replace(
        first,
        text=first.text + separator + second.text,
        right=max(first.right, second.right),
        baseline=second.baseline,
        size=max(first.size, second.size),
    )


class PageText:
    """Turns the page so that most of its text is upright. Places are then as a reader sees them."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._textpage = page.get_textpage()
        self._turn = self._usual_turn() if self._textpage.count_chars() else page.get_rotation()
        if self._turn != page.get_rotation():
            self._textpage.close()
            page.set_rotation(self._turn)
            self._textpage = page.get_textpage()
        self._bounds = page.get_bbox()
        self._text: str = self._textpage.get_text_range()
        count = self._textpage.count_chars()
        if len(self._text) != count:  # offsets into the text have to be PDFium's indexes
            codes = (raw.FPDFText_GetUnicode(self._textpage, index) for index in range(count))
            self._text = "".join(chr(code) if code < 0x110000 else " " for code in codes)
        self._spans = [match.span() for match in _LINE.finditer(self._text)]
        self._rect = raw.FS_RECTF()

    def close(self) -> None:
        self._textpage.close()

    def is_garbage(self) -> bool:
        """Whether the fonts fail to say which characters they draw."""
        unknown = len(_UNKNOWN.findall(self._text))
        return unknown > 20 and unknown > sum(map(str.isalnum, self._text)) / 2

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
            cells = self._with_cell_breaks(start, end, upright=True).split("\t")
            split += len(cells) > 1 and all(len(cell.split()) > 3 for cell in cells)
        return split > 1

    def pieces(self) -> list[Line]:
        """The lines, cut at every wide gap and printed line end."""
        pieces = []
        for start, end in self._spans:
            cuts = [start]
            for space in _SPACE_OR_HYPHEN.finditer(self._text, start, end - 1):
                if not space[0].isspace() or self._is_wide(*space.span(), upright=True):
                    cuts.append(space.end())
            for left, right in pairwise([*cuts, end]):
                piece = self._line(left, left + len(self._text[left:right].rstrip()))
                pieces.append(replace(piece, text=piece.text.replace(LINE_END_HYPHEN, "-")))
        return [piece for piece in pieces if piece.text]

    def _usual_turn(self) -> int:
        count = self._textpage.count_chars()
        sampled = range(0, count, count // 40 + 1)
        drawn = [i for i in sampled if not raw.FPDFText_IsGenerated(self._textpage, i)] or [0]
        angles = (math.degrees(raw.FPDFText_GetCharAngle(self._textpage, i)) for i in drawn)
        return mode(round(-angle / 90) % 4 * 90 for angle in angles)

    def _box(self, index: int) -> tuple[float, float, float, float]:
        """Left, bottom, right and top, from the lower left corner of the turned page."""
        raw.FPDFText_GetLooseCharBox(self._textpage, index, self._rect)
        box, (left, bottom, right, top) = self._rect, self._bounds
        if self._turn == 0:
            return box.left - left, box.bottom - bottom, box.right - left, box.top - bottom
        if self._turn == 90:
            return box.bottom - bottom, right - box.right, box.top - bottom, right - box.left
        if self._turn == 180:
            return right - box.right, top - box.top, right - box.left, top - box.bottom
        return top - box.top, box.left - left, top - box.bottom, box.right - left

    def _line(self, start: int, end: int) -> Line:
        first, last = self._box(start), self._box(end - 1)
        sampled = (first, self._box((start + end) // 2), last)
        size = max(sorted(box[3] - box[1] for box in sampled)[1], 1.0)
        angle = raw.FPDFText_GetCharAngle(self._textpage, start) + math.radians(self._turn)
        upright = abs(math.sin(angle)) < 0.5
        text = self._text[start:end]
        sparse = last[2] - first[0] > 0.55 * size * len(text)
        if sparse or not upright or _ENDS_IN_FIGURE.search(text):
            text = self._with_cell_breaks(start, end, upright)
        weights = (raw.FPDFText_GetFontWeight(self._textpage, at) for at in (start, end - 1))
        return Line(_tidy(text), first[0], last[2], first[1], last[1], size, min(weights), upright)

    def _with_cell_breaks(self, start: int, end: int, upright: bool) -> str:
        def separator(space: re.Match[str]) -> str:
            wide = self._is_wide(start + space.start(), start + space.end(), upright)
            return "\t" if wide else " " if space[0] else ""

        return _POSSIBLE_GAP.sub(separator, self._text[start:end])

    def _is_wide(self, start: int, end: int, upright: bool) -> bool:
        """Whether the space at these offsets is wider than justified text would make it."""
        along, across = (0, 1) if upright else (1, 0)
        before, after = self._box(start - 1), self._box(end)
        gap = after[along] - before[along + 2]
        if not upright:
            gap = max(gap, before[along] - after[along + 2])
        return gap > 0.9 * (after[across + 2] - after[across])


def _joint(line: Line, following: Line) -> str | None:
    """What joins two parts of one printed line. PDFium parts them at "km²" or at a lone "$"."""
    size = max(line.size, following.size)
    step, gap = abs(line.baseline - following.top_baseline), following.left - line.right
    if not line.upright or step > 0.5 * size or gap < -0.2 * size:
        return None
    if gap < 0.5 * size:
        return " " if gap > 0.15 * following.size and following.text[0] not in ",.;:)" else ""
    return "\t" if step < 0.2 * size and _AMOUNT.match(following.text) else None


def _tidy(text: str) -> str:
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    text = _SYMBOL_FONT_BULLET.sub("•", _PDFIUM_HYPHEN.sub(LINE_END_HYPHEN, text))
    text = _TAB_INSIDE_FIGURE.sub(" ", re.sub(" +", " ", clean(text)))
    return _MARKER_THEN_TAB.sub(r"\1 ", text).strip()
