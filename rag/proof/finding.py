"""Finds stored text among a page's characters.

Reading mends hyphens, drops line numbers and puts a table's cells in order. So only letters and
digits are compared, and a quote that isn't there in one piece is put together from several.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from rag.proof.glyphs import Glyph
from rag.text.terms import CJK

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
        words = [word for word in map(letters, _WORD.findall(quote)) if word]
        wanted, before, after = "".join(words), letters(before), letters(after)
        edges = [0]
        for word in words:
            edges.append(edges[-1] + len(word))
        free, stretches, placed = self._page, [edges], list[_Piece]()
        while found := _longest(wanted, stretches, free):
            stretch, start, end = found
            options = [_Piece(start, end, at) for at in _occurrences(wanted[start:end], free)]
            if end - start < _LETTERS_THAT_STAND_ALONE and placed:
                options = [o for o in options if self._distance(o, placed) <= _LINES_AWAY_OTHERWISE]
            if options:
                piece = self._best(options, placed, before + wanted[:start], wanted[end:] + after)
                placed.append(piece)
                free = free[: piece.at] + " " * (end - start) + free[piece.at + end - start :]
            stretches.remove(stretch)
            stretches += [[e for e in stretch if e <= start], [e for e in stretch if e >= end]]
        glyphs: list[int | None] = [None] * len(wanted)
        for start, end, at in placed:
            glyphs[start:end] = self._glyph_of[at : at + end - start]
        return glyphs if glyphs.count(None) <= (1 - _LEAST_SHARE_FOUND) * len(glyphs) else []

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
        ends = (first.at + first.end - first.start - 1, second.at)
        a, b = (self._glyphs[self._glyph_of[at]].box for at in ends)
        pixels = abs(a.bottom - b.bottom) + _WEIGHT_OF_SIDEWAYS * abs(b.left - a.right)
        return pixels / max(a.height, b.height, 1)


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
