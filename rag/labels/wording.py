"""Finds a label's words in a text, whatever the layout, case and punctuation of either."""

import html
import re
import unicodedata
from collections.abc import Iterable
from itertools import accumulate

from rag.core.text.terms import CJK

_WORD = re.compile(rf"[{CJK}]|\d+(?:[.,]\d+)*|[^\W\d_{CJK}]+")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
# As Markdown has it, and as the readers put it after a link's label.
_ADDRESS = re.compile(r"(?<=\])\([^)\s]*\)| \((?:https?://|mailto:)\S+\)")
# An HTML tag, the name that a reference link goes by, and a site generator's attributes or tags.
_MARKUP = re.compile(
    r"</?[a-z][a-z0-9]*(?:\s[^<>]*)?/?>|(?<=\])\[[^\[\]\n]*\]|\{[:%][^{}]*\}", re.IGNORECASE
)
_MARKERS = re.compile(r"^[ \t>]*\d{1,3}[.)] ", re.MULTILINE)  # a rendering numbers its items anew
_SHORTEST_EXCERPT = 40
_SHORTEST_STEM = 4


def words(text: str) -> list[str]:
    return _WORD.findall(_THOUSANDS.sub("", unicodedata.normalize("NFKC", text).casefold()))


def letters(text: str) -> str:
    """Without white space and punctuation, which readers and labellers each treat their way."""
    return "".join(words(text))


def without_addresses(text: str) -> str:
    return _ADDRESS.sub("", text)


def prose(text: str) -> str:
    """The letters that a file's source and its rendering have in common."""
    text = html.unescape(_MARKUP.sub(" ", without_addresses(text)))
    return letters(_MARKERS.sub("", text))


def holds(text: str, wordings: Iterable[str]) -> bool:
    """Whether it has one of them. "4" is not in "14" or "4.5", but "visit" is in "visits"."""
    parts = words(text)
    joined, edges = "".join(parts), {0, *accumulate(map(len, parts))}
    for wanted in filter(None, map(words, wordings)):
        may_go_on = wanted[-1].isalpha() and len(wanted[-1]) >= _SHORTEST_STEM
        for found in re.finditer(f"(?=({re.escape(''.join(wanted))}))", joined):
            if found.start(1) in edges and (may_go_on or found.end(1) in edges):
                return True
    return False


def overlaps(text: str, quote: str) -> bool:
    """A chunk may end inside the quote, so either half of a long one will do."""
    text, quote = prose(text), prose(quote)
    middle = len(quote) // 2
    pieces = (quote[:middle], quote[middle:]) if middle >= _SHORTEST_EXCERPT else (quote,)
    is_excerpt = len(text) >= _SHORTEST_EXCERPT and text in quote
    return is_excerpt or any(piece and piece in text for piece in pieces)
