"""Finds stored text among a page's characters.

Reading mends hyphens, drops line numbers and puts a table's cells in order. So only letters and
digits are compared, and a quote that isn't there in one piece is put together from several.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import accumulate, takewhile
from typing import NamedTuple

from rag.proof.glyphs import Box, Glyph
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
