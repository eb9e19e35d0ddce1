"""What a place in a text stands under: its heading, and its table's header row."""

import re
from bisect import bisect_right
from typing import NamedTuple

from rag.core.text.units import Span, is_heading, is_row, lines

_YEAR_OR_DAY = re.compile(r"\b(?:19|20)\d\d\b|\b\d{1,2},(?!\d)|\(\d\)")
_FIGURE = re.compile(r"[\s$€£(+-]*\d[\d.,/\s]*[%)\s]*")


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
