"""Decides whether a passage or a citation is where the labels say the answer is."""

import re
import unicodedata
from collections.abc import Iterator

from evals.data.questions import Evidence, Question
from evals.records import Hit
from rag.core.text.terms import CJK

_WORD = re.compile(rf"[{CJK}]|\d+(?:[.,]\d+)*|[^\W\d_{CJK}]+")
_SHORTEST_EXCERPT = 40


def letters(text: str) -> str:
    """Without white space and punctuation, which readers and labellers each treat their way."""
    return "".join(words(text))


def words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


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
    """A chunk may end inside the quote, so either half of a long one will do."""
    if not quote:
        return True
    text, quote = letters(text), letters(quote)
    middle = len(quote) // 2
    pieces = (quote[:middle], quote[middle:]) if middle >= _SHORTEST_EXCERPT else (quote,)
    is_excerpt = len(text) >= _SHORTEST_EXCERPT and text in quote
    return is_excerpt or any(piece in text for piece in pieces)


def is_right(question: Question, citation: Hit) -> bool:
    """On a gold page, or quoting a gold answer from a gold document."""
    if not question.answerable:
        return False
    places = [place for place in question.evidence if place.document == citation.document]
    if (places or not question.evidence) and _has_answer(question, citation.text):
        return True
    for place in places:
        if place.pages:
            found = citation.page in place.pages
        elif question.answers:  # a part of the gold sentence without the answer proves nothing
            found = letters(place.quote) in letters(citation.text) if place.quote else True
        else:
            found = _overlaps(citation.text, place.quote)
        if found:
            return True
    return False


def _has_answer(question: Question, text: str) -> bool:
    """By whole words, so that "4" is not found in "14" or "4.5"."""
    spaced = f" {' '.join(words(text))} "
    wanted = filter(None, (" ".join(words(answer)) for answer in question.answers))
    return any(f" {answer} " in spaced for answer in wanted)
