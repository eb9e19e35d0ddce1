"""Picks the few sentences of the evidence that a claim could rest on."""

from collections.abc import Sequence
from typing import NamedTuple

from rag.core.text.terms import terms
from rag.core.text.units import size, units

_MOST_SENTENCES = 4
_MOST_WORDS = 110


class Excerpt(NamedTuple):
    source: int
    """Which piece of evidence it is in."""
    start: int
    text: str
    terms: frozenset[str]


def sentences_of(evidence: Sequence[str], language: str) -> list[Excerpt]:
    return [
        Excerpt(source, span.start, span.of(text), frozenset(terms(span.of(text), language)))
        for source, text in enumerate(evidence)
        for span in units(text)
    ]


def covering(wanted: frozenset[str], sentences: Sequence[Excerpt]) -> list[Excerpt]:
    """The closest sentence, then those that add most of the claim's remaining words."""
    chosen: list[Excerpt] = []
    missing, words = wanted, 0
    while len(chosen) < _MOST_SENTENCES:
        best = max(
            sentences,
            key=lambda s: (len(missing & s.terms), len(wanted & s.terms), -len(s.terms)),
        )
        words += size(best.text)
        if chosen and (not missing & best.terms or words > _MOST_WORDS):
            break
        chosen.append(best)
        missing -= best.terms
    return chosen


def as_premise(sentences: Sequence[Excerpt]) -> str:
    """In reading order, so that a pronoun follows its noun."""
    return " ".join(sentence.text for sentence in sorted(sentences)).replace("\t", " | ")
