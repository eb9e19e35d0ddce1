"""Holds one outcome against its question's labels, the original files and the checker."""

import re
from collections.abc import Iterator
from enum import StrEnum

from evals.metrics.originals import Originals
from evals.records import Outcome
from rag.citations.checker import check
from rag.core.text.units import sentences
from rag.labels.verdicts import Reply, is_right, places_hit, verdict

_PREVIEW_CHARACTERS = 240
_MARKERS = re.compile(r"((?:\s*(?<!\\)\[\d+\])+[.,;]?)")
_MARKDOWN = re.compile(r"\\(.)|\*")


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
    outcome.reply = reply_of(outcome)
    # The checker does no arithmetic, so it can't speak for a computed figure.
    is_computed = any(citation.computed for citation in outcome.citations)
    if outcome.status == "answered" and outcome.reply is not Reply.GREETED and not is_computed:
        quotes = {
            n: f"{cited.table_header}\n{cited.context or cited.text}"
            for n, cited in enumerate(outcome.citations, 1)
        }
        outcome.sentences = [
            (sentence, check(sentence, [quotes[n] for n in cited if n in quotes]).supported)
            for sentence, cited in cited_sentences(outcome.text)
        ]
    return outcome


def reply_of(outcome: Outcome) -> Reply | None:
    if outcome.status == "searched":
        return None
    shown = outcome.shown if outcome.status == "answered" else None
    return verdict(outcome.question, shown, cites=bool(outcome.citations), closest=outcome.closest)


def cited_sentences(markdown: str) -> Iterator[tuple[str, list[int]]]:
    """Each sentence, with the citation numbers that next follow it."""
    pieces = [*_MARKERS.split(markdown), ""]
    for stretch, markers in zip(pieces[::2], pieces[1::2], strict=True):
        text = _MARKDOWN.sub(lambda match: match[1] or "", stretch)
        for span in sentences(text):
            if any(char.isalpha() for char in span.of(text)) or span.of(text) == text.strip():
                yield span.of(text), [int(n) for n in re.findall(r"\d+", markers)]


class Fate(StrEnum):
    """What became of a question: by its reply where that can be judged, else by its citation."""

    RIGHT = "right"
    RIGHTLY_DECLINED = "rightly declined"
    GREETED = "met small talk as such"
    SEARCHED = "searched for small talk"
    PARTLY = "gave a part of the answer"
    TOO_LONG = "gave the answer, in too long a reply"
    WRONG_VALUE = "gave another value"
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
        return self in _GOOD


_GOOD = (Fate.RIGHT, Fate.RIGHTLY_DECLINED, Fate.GREETED, Fate.FOUND, Fate.NOT_JUDGED)
_BY_REPLY = {
    Reply.USEFUL: Fate.RIGHT,
    Reply.TOO_LONG: Fate.TOO_LONG,
    Reply.PARTLY: Fate.PARTLY,
    Reply.NEAR: Fate.TOO_CAUTIOUS,
    Reply.GREETED: Fate.GREETED,
    Reply.SEARCHED: Fate.SEARCHED,
}


def fate_of(outcome: Outcome) -> Fate:
    found = any(hit.gold for hit in outcome.stages.get("reranked", [])[:5])
    match outcome.status, outcome.question.answerable:
        case "failed", _:
            return Fate.FAILED
        case _ if outcome.reply in _BY_REPLY:
            return _BY_REPLY[outcome.reply]
        case "searched", False:
            return Fate.NOT_JUDGED
        case "searched", _:
            return Fate.FOUND if found else Fate.NOT_FOUND
        case "answered", False:
            return Fate.ANSWERED_UNANSWERABLE
        case "not_found", False:
            return Fate.RIGHTLY_DECLINED
        case "answered", _ if outcome.question.value:
            return Fate.WRONG_VALUE
        case "answered", _:
            wrong = Fate.WRONG_QUOTE if found else Fate.WRONG_PASSAGE
            return Fate.RIGHT if outcome.right and not outcome.reply else wrong
    if outcome.withheld and outcome.withheld.right and not outcome.question.value:
        return Fate.TOO_CAUTIOUS
    return Fate.QUOTE_MISSED if found else Fate.PASSAGE_MISSED
