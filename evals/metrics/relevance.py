"""Decides whether a passage or a citation is where the labels say the answer is."""

from collections.abc import Iterator
from itertools import chain

from evals.data.questions import Evidence, Question
from evals.data.wording import holds, overlaps, prose
from evals.records import Hit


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


def places_hit(question: Question, hit: Hit) -> list[str]:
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


def is_right(question: Question, citation: Hit) -> bool:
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
