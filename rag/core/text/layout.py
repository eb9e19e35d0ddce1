"""How a text is built: paragraphs with their lead-ins and lists, and what each stands under."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from rag.core.text.terms import CJK
from rag.core.text.units import LINK_ADDRESS, LIST_MARKER, Span, is_heading, is_row, lines, units

_YEAR_OR_DAY = re.compile(r"\b(?:19|20)\d\d\b|\b\d{1,2},(?!\d)|\(\d\)")
_FIGURE = re.compile(r"[\s$€£(+-]*\d[\d.,/\s]*[%)\s]*")
USUAL = 600
LONGEST = 1100
_SHORTEST = 80
# A longer text is laid out a stretch at a time, which bounds the memory that its lines take.
_LONG_TEXT, _STRETCH = 2**20, 2**17

_CJK_CHAR = re.compile(f"[{CJK}]")


class Context(NamedTuple):
    heading: str = ""
    table_header: str = ""

    def __str__(self) -> str:
        return "\n".join(filter(None, self))


def has_figures(row: str) -> bool:
    """Whether a cell after the first holds an amount. Years and dates in headers don't count."""
    return any(_FIGURE.fullmatch(_YEAR_OR_DAY.sub("", cell)) for cell in row.split("\t")[1:])


class Layout:
    def __init__(self, text: str) -> None:
        self._lines = lines(text)
        self._texts = [line.of(text) for line in self._lines]
        self._contexts: list[Context] = []
        headings: list[str] = []
        header, header_end, in_table, after_heading = "", 0, False, False
        for index, line in enumerate(self._texts):
            if is_row(line) and not in_table:
                rows = self._header_rows(index)
                header, header_end, in_table = "\n".join(rows), index + len(rows), True
            elif in_table and not is_row(line) and not self._is_label_in_table(text, index):
                in_table = False
            names_what_follows = not in_table and is_heading(line)
            if names_what_follows and not after_heading:
                headings = []
            shown_header = header if in_table and index >= header_end else ""
            self._contexts.append(Context(" ".join(headings[-3:]), shown_header))
            if names_what_follows:
                headings.append(line)
            after_heading = names_what_follows

    def at(self, offset: int) -> Context:
        """What stands before the line at this offset and is needed to understand it."""
        index = bisect_right(self._lines, offset, key=lambda line: line.start) - 1
        return self._contexts[index] if index >= 0 else Context()

    def _header_rows(self, first: int) -> list[str]:
        rows: list[str] = []
        for line in self._texts[first : first + 4]:
            if not is_row(line) or has_figures(line):
                return rows
            rows.append(line)
        return rows[:1]

    def _is_label_in_table(self, text: str, index: int) -> bool:
        """Such as "Current assets" between the rows of a balance sheet."""
        before: Span = self._lines[index - 1]
        joined = text[before.end : self._lines[index].start].count("\n") == 1
        rows_follow = any(map(is_row, self._texts[index + 1 : index + 4]))
        return joined and rows_follow and len(self._texts[index]) < 200


class Stretch(NamedTuple):
    """Whole lines of a text."""

    start: int
    text: str
    layout: Layout
    lead: int
    """The layout begins with so many characters of what the stretch stands under."""

    def at(self, offset: int) -> Context:
        return self.layout.at(self.lead + offset)


def stretches(text: str) -> Iterator[Stretch]:
    start, lead = 0, ""
    while start < len(text):
        end = (text.find("\n", start + _STRETCH) + 1 if len(text) > _LONG_TEXT else 0) or len(text)
        part = text[start:end]
        yield (stretch := Stretch(start, part, Layout(lead + part), len(lead)))
        start, lead = end, f"{stretch.at(len(part))}\n"


class _Block(NamedTuple):
    span: Span
    opens_a_subject: bool


def paragraphs(text: str) -> list[Span]:
    """Short neighbours are joined up to `USUAL` characters, and none is over `LONGEST`."""
    joined: list[Span] = []
    for span, opens_a_subject in _blocks(text):
        both = Span(joined[-1].start, span.end) if joined else None
        is_apart = opens_a_subject and bool(joined) and _length(text, joined[-1]) >= _SHORTEST
        if both and not is_apart and _length(text, both) <= USUAL:
            joined[-1] = both
        else:
            joined += _cut(text, span)
    return joined


def blocks(text: str) -> list[Span]:
    """Paragraphs as they were written, each with its heading, lead-in and list."""
    return [block.span for block in _blocks(text)]


def heading_path(*headings: str | None) -> str:
    """Such as "Benefits > Leave", from a title and headings that may repeat each other."""
    names = [name for heading in headings if heading for name in heading.split(" > ")]
    kept: list[str] = []
    for name in names:
        if name not in " ".join(kept):
            kept.append(name)
    return " > ".join(kept)


def without_headings(text: str, paragraph: Span, path: str) -> Span:
    """A section's text opens with its own heading, which the path has already."""
    for line in lines(paragraph.of(text)):
        if line.of(paragraph.of(text)) not in path.split(" > "):
            return Span(paragraph.start + line.start, paragraph.end)
    return paragraph


def _blocks(text: str) -> Iterator[_Block]:
    """What must stay together: a heading or lead-in with what follows, a list with its lead-in."""
    block: _Block | None = None
    last, leads = "", False
    for span in lines(text):
        line = span.of(text)
        is_item = bool(LIST_MARKER.match(line))
        if block:
            adjoins = text.count("\n", block.span.end, span.start) == 1
            goes_on = is_item or (adjoins and (is_row(line) or not is_row(last)))
            if leads or goes_on:
                block = block._replace(span=Span(block.span.start, span.end))
                leads = line.endswith(":") or (leads and is_heading(line) and not adjoins)
                last = line
                continue
            yield block
        names_it = is_heading(line) and not line.endswith(":")
        block, last = _Block(span, names_it), line
        leads = names_it or line.endswith((":", "?"))
    if block:
        yield block


def _cut(text: str, span: Span) -> list[Span]:
    """Into even parts, at a line's end where there is one."""
    length = _length(text, span)
    if length <= LONGEST:
        return [span]
    share = length / math.ceil(length / USUAL / 1.25)
    pieces = [
        piece for line in lines(span.of(text)) for piece in _pieces(text, line.shifted(span.start))
    ]
    parts = pieces[:1]
    for piece in pieces[1:]:
        both, so_far = Span(parts[-1].start, piece.end), _length(text, parts[-1])
        is_nearer = so_far + _length(text, piece) / 2 <= share or so_far < share / 3
        if is_nearer and _length(text, both) <= LONGEST:
            parts[-1] = both
        else:
            parts.append(piece)
    return parts


def _pieces(text: str, line: Span) -> list[Span]:
    if _length(text, line) <= USUAL:
        return [line]
    return [unit.shifted(line.start) for unit in units(line.of(text))]


def _length(text: str, span: Span) -> int:
    """As it is shown. A character of an unspaced script says as much as three letters."""
    shown = LINK_ADDRESS.sub("", span.of(text))
    return len(shown) + 2 * len(_CJK_CHAR.findall(shown))
