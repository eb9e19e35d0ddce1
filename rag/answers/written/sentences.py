"""Cuts a model's stream into sentences, and takes out the keys that each one cites."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rag.core.text.units import Span, sentences

_KEY = r"[\"']?\^?(?:[kK]\d{1,3}|\d{1,2})[\"']?"
_MARKER = re.compile(
    rf" *(?:[\[【]+ ?{_KEY}(?: ?[,;] ?{_KEY})* ?[\]】]+|\(k\d{{1,3}}(?:, ?k\d{{1,3}})*\))"
)
_UNFINISHED = re.compile(r" *(?:[\[【(][^\n.。]{0,60})?\Z")
_BULLET = re.compile(r"(?:(?P<bullet>[-*+•])|(?P<number>\d{1,2})[.)]|(?P<heading>#{1,6})|>)\s+")
_BARE_ANSWER = re.compile(r"\W*(?:yes|no|ja|nein|oui|non|sí)\W*", re.IGNORECASE)
_THINKING, _THOUGHT = "<think>", "</think>"


class Draft(NamedTuple):
    """A sentence as the model wrote it: neither checked nor safe to show."""

    text: str
    keys: Sequence[str] = ()
    gap: str = " "
    """What parts it from the one before: nothing, a space, a line break or a blank line."""
    marker: str = ""
    """"-" or "1." if it begins a list item, "#" if it is a heading."""


class Splitter:
    """A sentence is given out once the next begins, since its keys may follow its full stop."""

    def __init__(self) -> None:
        self._unread = ""
        self._text = ""
        self._given_to = 0
        self._removed = 0
        self._keys: list[tuple[int, str]] = []

    def feed(self, delta: str) -> list[Draft]:
        self._unread += delta
        opening = self._unread.lstrip()[: len(_THINKING)]
        if not self._text and _THINKING.startswith(opening):
            if _THOUGHT not in self._unread:
                return []
            self._unread = self._unread.partition(_THOUGHT)[2]
        unfinished = _UNFINISHED.search(self._unread)
        self._read(unfinished.start() if unfinished else len(self._unread))
        return self._drafts(self._spans()[:-1])

    def cite(self, end: int, keys: Sequence[str]) -> None:
        if end - self._removed > self._given_to:
            self._keys += [(end - self._removed, key) for key in keys]

    def finish(self) -> list[Draft]:
        if self._text or not self._unread.lstrip().startswith(_THINKING):
            self._read(len(self._unread))
        return self._drafts(self._spans())

    def _read(self, end: int) -> None:
        ready, self._unread, at = self._unread[:end], self._unread[end:], 0
        for marker in _MARKER.finditer(ready):
            self._text += ready[at : marker.start()]
            numbers = re.findall(r"\d+", marker[0])
            self._keys += [(len(self._text.rstrip()), f"k{number}") for number in numbers]
            self._removed += len(marker[0])
            at = marker.end()
        self._text += ready[at:]

    def _spans(self) -> list[Span]:
        spans: list[Span] = []
        for span in sentences(self._text[self._given_to :]):
            span = span.shifted(self._given_to)
            # "Yes." says nothing that could be checked, so it stands or falls with what follows.
            if spans and _BARE_ANSWER.fullmatch(spans[-1].of(self._text)):
                span = Span(spans.pop().start, span.end)
            spans.append(span)
        return spans

    def _drafts(self, spans: Sequence[Span]) -> list[Draft]:
        drafts = []
        for span in spans:
            space = self._text[self._given_to : span.start]
            gap = "\n" * min(space.count("\n"), 2) or space[:1].replace("\t", " ")
            text, marker = " ".join(span.of(self._text).split()), ""
            if ("\n" in gap or not self._given_to) and (found := _BULLET.match(text)):
                text = text[found.end() :]
                marker = {"bullet": "-", "number": "1.", "heading": "#"}.get(
                    found.lastgroup or "", ""
                )
            keys = [key for at, key in self._keys if at <= span.end]
            self._keys = [(at, key) for at, key in self._keys if at > span.end]
            self._given_to = span.end
            drafts.append(Draft(text, list(dict.fromkeys(keys)), gap, marker))
        return drafts
