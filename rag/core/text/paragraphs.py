"""Cuts text into stretches that can be acted on alone: a paragraph with its lead-in and list."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from rag.core.text.terms import CJK
from rag.core.text.units import LINK_ADDRESS, LIST_MARKER, Span, is_heading, is_row, lines, units

USUAL = 600
LONGEST = 1100
_SHORTEST = 80

_CJK_CHAR = re.compile(f"[{CJK}]")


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
