"""A page's lines of text with their places, in the order that the PDF draws them."""

import math
import re
from dataclasses import dataclass

import pypdfium2 as pdfium
from pypdfium2 import raw

from rag.text.decoding import clean

# PDFium joins a word that is hyphenated at a line end, and leaves one of these in the gap.
_PDFIUM_HYPHEN = re.compile("[\ufffe\x02]")
LINE_END_HYPHEN = "\U0010fffd"
_SYMBOL_FONT_BULLET = re.compile("[\uf0a7\uf0b7\uf076\uf0d8\uf0fc\uf06c\uf06e]")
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


def page_lines(page: pdfium.PdfPage) -> list[Line]:
    chars = _Characters(page.get_textpage())
    try:
        found = re.finditer(r"[^\s\x00](?:[^\r\n]*[^\s\x00])?", chars.text)
        lines = [chars.line(*match.span()) for match in found]
    finally:
        chars.textpage.close()
    return [line for line in lines if line.text]


class _Characters:
    def __init__(self, textpage: pdfium.PdfTextPage) -> None:
        self.textpage = textpage
        self.text: str = textpage.get_text_range()
        count = textpage.count_chars()
        if len(self.text) != count:  # offsets into the text have to be PDFium's indexes
            codes = (raw.FPDFText_GetUnicode(textpage, index) for index in range(count))
            self.text = "".join(chr(code) if code < 0x110000 else " " for code in codes)
        self._rect = raw.FS_RECTF()

    def box(self, index: int) -> tuple[float, float, float, float]:
        raw.FPDFText_GetLooseCharBox(self.textpage, index, self._rect)
        return self._rect.left, self._rect.bottom, self._rect.right, self._rect.top

    def line(self, start: int, end: int) -> Line:
        first, last = self.box(start), self.box(end - 1)
        sampled = (first, self.box((start + end) // 2), last)
        size = max(sorted(box[3] - box[1] for box in sampled)[1], 1.0)
        upright = abs(math.sin(raw.FPDFText_GetCharAngle(self.textpage, start))) < 0.5
        text = self.text[start:end]
        sparse = last[2] - first[0] > 0.55 * size * len(text)
        if sparse or not upright or _ENDS_IN_FIGURE.search(text):
            text = self._with_cell_breaks(start, end, upright)
        weights = (raw.FPDFText_GetFontWeight(self.textpage, at) for at in (start, end - 1))
        return Line(_tidy(text), first[0], last[2], first[1], last[1], size, min(weights), upright)

    def _with_cell_breaks(self, start: int, end: int, upright: bool) -> str:
        """Turns each space that is wider than justified text would make it into a tab."""
        along, across = (0, 1) if upright else (1, 0)

        def separator(space: re.Match[str]) -> str:
            before, after = self.box(start + space.start() - 1), self.box(start + space.end())
            gap = after[along] - before[along + 2]
            if not upright:
                gap = max(gap, before[along] - after[along + 2])
            return "\t" if gap > 0.9 * (after[across + 2] - after[across]) else " "

        return re.sub(r"\s+", separator, self.text[start:end])


def _tidy(text: str) -> str:
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    text = _SYMBOL_FONT_BULLET.sub("•", _PDFIUM_HYPHEN.sub(LINE_END_HYPHEN, text))
    text = _TAB_INSIDE_FIGURE.sub(" ", re.sub(" +", " ", clean(text)))
    return _MARKER_THEN_TAB.sub(r"\1 ", text).strip()
