"""What to look for, and where, in one vault."""

import re
from collections.abc import Callable
from typing import NamedTuple

from rag.index.catalog import Catalog
from rag.retrieval.question import Question
from rag.retrieval.subject import Subject, find_subject
from rag.text.synonyms import synonyms_in
from rag.text.terms import terms, years_in

# A shorter document names its subject all the way through, so the name may as well stay.
_NAME_DROPPED_FROM_CHUNKS = 30

Counter = Callable[[list[str], frozenset[int] | None], int]
"""How many chunks of these documents hold a phrase."""


class Plan(NamedTuple):
    question: Question
    subject: Subject | None
    documents: frozenset[int] | None
    """The documents that the question is surely about, if that is known."""
    query: str
    """The question as it is put to them: in their words, and without their name and year."""


def plan_for(
    question: Question, catalog: Catalog, within: frozenset[int] | None, count: Counter
) -> Plan:
    subject = find_subject(question.text, catalog.labels, within)
    query = question.text
    if subject and subject.certain:
        within = subject.document_ids
        if subject.chunks >= _NAME_DROPPED_FROM_CHUNKS:
            query = _without_year(_without_names(query, subject.words), subject.year)
    for phrase, others in synonyms_in(query).items():
        if others and not count(terms(phrase), within):
            uses, usual = max((count(terms(other), within), other) for other in others)
            query = query.replace(phrase, usual) if uses else query
    return Plan(question, subject, within, query if terms(query) else question.text)


def _without_names(question: str, names: tuple[str, ...]) -> str:
    """A pronoun takes the name's place, so that the models still get a sentence."""
    if not names:
        return question
    name = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    name = rf"(?:the )?(?<!\w)(?:{name})(?: (?:{name}))*"
    question = re.sub(rf"{name}['’]s?(?!\w)", "its", question)
    question = re.sub(rf" (?:of|for|at|in|by|from|during) {name}(?!\w)", "", question)
    after_verb = r"\b((?i:is|are|was|were|does|do|did|has|have|had|can|will|that)) "
    question = re.sub(rf"{after_verb}{name}(?!\w)", r"\1 it", question)
    return " ".join(re.sub(rf"{name}(?!\w)", "", question).split()).replace(" ?", "?")


def _without_year(question: str, year: int | None) -> str:
    """All of a report is about its own year, so that year tells no page from another."""
    if years_in(question) == {year}:
        lead = r"(?:\b(?:as of|at the end of|for|in|of|from|during|based on) )?(?:the )?"
        alone = r"(?<!\d, )(?<![a-z] \d\d )\b"
        question = re.sub(rf" ?{lead}(?:fiscal (?:year )?|FY ?|{alone}){year}\b", "", question)
    return re.sub(r"\bFY ?(?=\d{4})", "", question).strip()
