"""The smallest pieces of stored text that may be quoted: sentences, list items and table rows.

Every reader writes the same layout: a blank line ends a paragraph, a line break ends a heading,
list item or row, and a tab ends a table cell. Prose is never wrapped.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rag.core.text.terms import CJK

MAX_UNIT = 400

LIST_MARKER = re.compile(r"\s*(?:[•·▪◦●○■□☑☒☐✓►*–-]|\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})[.)])\s")
LINK_ADDRESS = re.compile(r" \(https?://(?:\([^\s()]*\)|[^\s)])+\)")
"""What readers put after a link's label."""
_CJK_CHAR = re.compile(f"[{CJK}]")
_STOP = re.compile(r"""[.!?]["'”’)\]]*(?:\[[^\]]{1,20}\])*(?= +\S)|[。！？]["”’」）]*""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:Mr|Mrs|Ms|Dr|Prof|St|Jr|Sr|No|Nos|Nr|Art|Abs|Sec|Fig|Vol|Inc|Co|Corp|Ltd|Rs|Gen|Col"
    r"|Lt|Mt|Rev|Sra|vs|approx|ca|cf|al|pp|bzw|ggf|inkl|vgl|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)"
    r"|(?<![\w’'-])[^\W\d]|^\W*\d{1,2}|\b(?:am|im|vom|zum|des|dem|den|der|bis|ab) \d{1,2})\.$"
)
_BREAKS = (re.compile(r"[;:] |[；：]"), re.compile(r", |[，、\t]"), re.compile(" "))


class Span(NamedTuple):
    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def overlap(self, other: "Span") -> int:
        return max(0, min(self.end, other.end) - max(self.start, other.start))

    def shifted(self, by: int) -> "Span":
        return Span(self.start + by, self.end + by)


def lines(text: str) -> list[Span]:
    return [Span(*match.span()) for match in re.finditer(r"\S(?:[^\n]*\S)?", text)]


def is_row(line: str) -> bool:
    return "\t" in line


def is_heading(line: str) -> bool:
    """A short line that is neither a sentence, a row nor a list item."""
    return (
        2 < len(line) <= 90
        and not is_row(line)
        and not LIST_MARKER.match(line)
        and line[-1] not in ".,;!?。！？"
        and any(char.isalpha() for char in line)
    )


def sentences(text: str) -> Iterator[Span]:
    """Whole sentences and rows, however long."""
    for line in lines(text):
        content, start = line.of(text), 0
        for stop in () if is_row(content) else _STOP.finditer(content):
            following = stop.end() + _leading_spaces(content, stop.end())
            before = content[max(start, stop.end() - 12) : stop.end()]
            if following == len(content) or content[following].islower():
                continue
            if not _ABBREVIATION.search(before):
                yield Span(start, stop.end()).shifted(line.start)
                start = following
        yield Span(line.start + start, line.end)


def units(text: str) -> list[Span]:
    """Sentences and rows, the long ones cut at a clause so that each fits a quote."""
    return [piece for sentence in sentences(text) for piece in _cut(text, sentence)]


def _cut(text: str, span: Span) -> Iterator[Span]:
    start = span.start
    # A character of an unspaced script is about a whole token.
    limit = MAX_UNIT // 3 if _CJK_CHAR.search(text, start, min(span.end, start + 50)) else MAX_UNIT
    while span.end - start > limit:
        end = start + limit
        for pattern in _BREAKS:
            if ends := [m.end() for m in pattern.finditer(text, start + limit // 2, end)]:
                end = ends[-1]
                break
        yield Span(start, start + len(text[start:end].rstrip()))
        start = end + _leading_spaces(text, end)
    yield Span(start, span.end)


def _leading_spaces(text: str, at: int) -> int:
    end = at
    while end < len(text) and text[end] in " \t":
        end += 1
    return end - at


def size(text: str) -> int:
    """Roughly how many words a text has, in any script."""
    return len(text.split()) + len(_CJK_CHAR.findall(text)) * 2 // 3
