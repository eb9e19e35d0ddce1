"""Holds a reply and its citations against a question's labels."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from enum import StrEnum
from itertools import chain
from typing import Protocol

from markdown_it import MarkdownIt

from rag.labels.questions import Evidence, Question
from rag.labels.wording import holds, letters, overlaps, prose

LONGEST_USEFUL = 1200
"""In characters. The asker of a longer reply has to search it."""

_CLOSEST_READ = 2
_PARSER = MarkdownIt("commonmark", {"html": False})
_MARKER = re.compile(r" \[\d+\]")
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_AMOUNT = re.compile(rf"[-−+$€£ ]*({_NUMBER.pattern}) ?[%$€£]?")
_ONE_DECIMAL = Decimal("0.05")


class Reply(StrEnum):
    """What the asker got."""

    USEFUL = "useful"
    TOO_LONG = "too long"
    PARTLY = "partly"
    WRONG = "wrong"
    NEAR = "declined, with the answer among the closest"
    DECLINED = "declined"
    RIGHTLY_DECLINED = "rightly declined"
    GREETED = "small talk, met as such"
    SEARCHED = "small talk, searched for"


class Found(Protocol):
    """A passage or a quote."""

    document: str
    page: int | None
    text: str


def verdict(
    question: Question, shown: str | None, *, cites: bool = True, closest: Sequence[str] = ()
) -> Reply | None:
    """By the Markdown that the asker reads, whatever it cites; `shown` is None for "not found".

    The verdict is None if the labels don't say what a reply must hold.
    """
    answered = shown is not None
    if question.is_small_talk:
        return Reply.GREETED if answered and not cites else Reply.SEARCHED
    if not question.answerable:
        return Reply.WRONG if answered else Reply.RIGHTLY_DECLINED
    if not (question.facts or question.value):
        return None
    if shown is None:
        offered = " ".join(closest[:_CLOSEST_READ])
        is_near = question.facts and all(holds(offered, fact) for fact in question.facts)
        return Reply.NEAR if is_near else Reply.DECLINED
    text, bold = as_read(shown)
    if question.value:
        return Reply.USEFUL if any(_is_value(bold, v) for v in question.value) else Reply.WRONG
    held = [holds(text, fact) for fact in question.facts]
    if all(held):
        return Reply.USEFUL if len(text) <= LONGEST_USEFUL else Reply.TOO_LONG
    return Reply.PARTLY if any(held) else Reply.WRONG


def as_read(markdown: str) -> tuple[str, str]:
    """The text without markup, link addresses and citation numbers; and its first bold span."""
    text, edges = "", []
    for token in _PARSER.parseInline(_MARKER.sub("", markdown))[0].children or ():
        if token.type in ("strong_open", "strong_close"):
            edges.append(len(text))
        text += "\n" if token.type.endswith("break") else token.content
    return text, text[edges[0] : edges[1]] if edges else ""


def _is_value(shown: str, value: str) -> bool:
    """The sign is left aside, since a difference may be taken either way round."""
    if not (amount := _AMOUNT.fullmatch(value)):
        return letters(shown) == letters(value) != ""
    wanted, *found = (Decimal(n.replace(",", "")) for n in [amount[1], *_NUMBER.findall(shown)])
    rounding = max(_ONE_DECIMAL, wanted / 1000) if wanted % 1 else 0
    return len(found) == 1 and abs(found[0] - wanted) <= rounding


def gold_places(question: Question) -> dict[str, int]:
    """Each place's name and grade."""
    if question.answerable and not question.evidence:
        return {"answer": 1}
    return {name: place.grade for place in question.evidence for name, _ in _places(place)}


def _places(place: Evidence) -> Iterator[tuple[str, int | None]]:
    for page in place.pages:
        yield f"{place.document}, p. {page}", page
    if not place.pages:
        yield (f"{place.document}: {place.quote[:60]}" if place.quote else place.document), None


def places_hit(question: Question, hit: Found) -> list[str]:
    if question.answerable and not question.evidence:
        return ["answer"] if _has_answer(question, hit.text) else []
    names = [
        name
        for place in question.evidence
        if place.document == hit.document
        for name, page in _places(place)
        if (page == hit.page if page else _overlaps(hit.text, place.quote))
    ]
    return list(dict.fromkeys(names))


def _overlaps(text: str, quote: str) -> bool:
    return not quote or overlaps(text, quote)


def is_right(question: Question, citation: Found) -> bool:
    """On a gold page, or quoting a gold answer or fact from a gold document."""
    if not question.answerable:
        return False
    places = [place for place in question.evidence if place.document == citation.document]
    if (places or not question.evidence) and _has_answer(question, citation.text):
        return True
    for place in places:
        if place.pages:
            found = citation.page in place.pages
        elif place.quote and (question.answers or question.facts):
            # A part of the gold sentence without the answer proves nothing.
            found = bool(quote := prose(place.quote)) and quote in prose(citation.text)
        else:
            found = _overlaps(citation.text, place.quote)
        if found:
            return True
    return False


def _has_answer(question: Question, text: str) -> bool:
    return holds(text, chain(question.answers, question.value, *question.facts))
