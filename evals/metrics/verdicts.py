"""Holds one outcome against its question's labels, the original files and the checker."""

import re
from collections.abc import Iterator
from enum import StrEnum

from evals.metrics.originals import Originals
from evals.metrics.relevance import is_right, places_hit
from evals.records import Outcome
from rag.citations.grounding.checker import check
from rag.core.text.units import sentences

_PREVIEW_CHARACTERS = 240
_MARKERS = re.compile(r"((?:\s*(?<!\\)\[\d+\])+[.,;]?)")
_MARKDOWN = re.compile(r"\\(.)|\*\*")


def judge(outcome: Outcome, originals: Originals) -> Outcome:
    """Fills in the verdicts, and cuts the passages down to what a report shows."""
    question, outcome = outcome.question, outcome.model_copy(deep=True)
    for stage, hits in outcome.stages.items():
        for hit in hits:
            hit.gold = places_hit(question, hit)
            hit.text = hit.text[:_PREVIEW_CHARACTERS] if stage == "reranked" else ""
    for citation in filter(None, [*outcome.citations, outcome.withheld]):
        citation.gold = places_hit(question, citation)
        citation.right = is_right(question, citation)
    for citation in outcome.citations:
        citation.verified = originals.verify(citation)
    if outcome.status == "answered":
        quotes = {n: f"{c.table_header}\n{c.text}" for n, c in enumerate(outcome.citations, 1)}
        outcome.sentences = [
            (sentence, check(sentence, [quotes[n] for n in cited if n in quotes]).supported)
            for sentence, cited in cited_sentences(outcome.text)
        ]
    return outcome


def cited_sentences(markdown: str) -> Iterator[tuple[str, list[int]]]:
    """Each sentence, with the citation numbers that next follow it."""
    pieces = [*_MARKERS.split(markdown), ""]
    for stretch, markers in zip(pieces[::2], pieces[1::2], strict=True):
        text = _MARKDOWN.sub(lambda match: match[1] or "", stretch)
        for span in sentences(text):
            if any(char.isalpha() for char in span.of(text)) or span.of(text) == text.strip():
                yield span.of(text), [int(n) for n in re.findall(r"\d+", markers)]


class Fate(StrEnum):
    RIGHT = "right"
    RIGHTLY_DECLINED = "rightly declined"
    ANSWERED_UNANSWERABLE = "answered an unanswerable question"
    WRONG_QUOTE = "found the passage, cited another"
    WRONG_PASSAGE = "missed the passage, cited another"
    TOO_CAUTIOUS = "declined, with the right quote in hand"
    QUOTE_MISSED = "found the passage, declined"
    PASSAGE_MISSED = "missed the passage, declined"
    FOUND = "found in the first five"
    NOT_FOUND = "missed in the first five"
    NOT_JUDGED = "nothing to find"
    FAILED = "failed"

    @property
    def good(self) -> bool:
        return self in (Fate.RIGHT, Fate.RIGHTLY_DECLINED, Fate.FOUND, Fate.NOT_JUDGED)


def fate_of(outcome: Outcome) -> Fate:
    found = any(hit.gold for hit in outcome.stages.get("reranked", [])[:5])
    match outcome.status, outcome.question.answerable:
        case "failed", _:
            return Fate.FAILED
        case "searched", False:
            return Fate.NOT_JUDGED
        case "searched", _:
            return Fate.FOUND if found else Fate.NOT_FOUND
        case "answered", False:
            return Fate.ANSWERED_UNANSWERABLE
        case "not_found", False:
            return Fate.RIGHTLY_DECLINED
        case "answered", _:
            wrong = Fate.WRONG_QUOTE if found else Fate.WRONG_PASSAGE
            return Fate.RIGHT if outcome.right else wrong
    if outcome.withheld and outcome.withheld.right:
        return Fate.TOO_CAUTIOUS
    return Fate.QUOTE_MISSED if found else Fate.PASSAGE_MISSED
