"""What to look for, and where, in one vault."""

import re
from collections.abc import Callable
from typing import NamedTuple

from rag.index.catalog import Catalog
from rag.retrieval.question import Question
from rag.retrieval.subject import Subject, find_subject, names_pattern
from rag.text.synonyms import synonyms_in
from rag.text.terms import terms, years_in

# A shorter document names its subject all the way through, so the name may as well stay.
_NAME_DROPPED_FROM_CHUNKS = 30
# A word that hardly any other document uses names its own as surely as a capital would.
_SHARE_THAT_MAKES_A_NAME = 0.9

Counter = Callable[[list[str], frozenset[int] | None], int]
"""How many chunks of these documents hold a phrase."""


class Plan(NamedTuple):
    question: Question
    subject: Subject | None
    documents: frozenset[int] | None
    """The documents that the question is surely about, if that is known."""
    query: str
    """The question as it is put to them: in their words, and without their name and year."""
    wording: str
    """For the reranker and the reader: in their words, but with the name and the year."""


def plan_for(
    question: Question, catalog: Catalog, within: frozenset[int] | None, count: Counter
) -> Plan:
    subject = find_subject(question.text, catalog.labels, within)
    query = question.text
    if subject and not subject.certain:
        family = subject.document_ids | subject.other_years
        here, anywhere = count([subject.term], family), count([subject.term], within)
        subject = subject._replace(certain=here >= _SHARE_THAT_MAKES_A_NAME * anywhere)
    if subject and subject.certain:
        within = subject.document_ids
    for phrase, others in synonyms_in(query).items():
        if others and not count(terms(phrase), within):
            uses, usual = max((count(terms(other), within), other) for other in others)
            query = query.replace(phrase, usual) if uses else query
    wording = without_year(query, None)
    if subject and subject.certain and subject.chunks >= _NAME_DROPPED_FROM_CHUNKS:
        shorter = without_year(_without_names(query, subject.words), subject.year)
        query = shorter if terms(shorter) else query
    return Plan(question, subject, within, query, wording)


def _without_names(question: str, names: tuple[str, ...]) -> str:
    """A pronoun takes the name's place, so that the embedder still gets a sentence."""
    if not names:
        return question
    name = names_pattern(names)
    question = re.sub(rf"{name}['’]s?(?!\w)", "its", question)
    question = re.sub(rf" (?:of|for|at|in|by|from|during) {name}(?!\w)", "", question)
    after_verb = r"\b((?i:is|are|was|were|does|do|did|has|have|had|can|will|that)) "
    question = re.sub(rf"{after_verb}{name}(?!\w)", r"\1 it", question)
    return " ".join(re.sub(rf"{name}(?!\w)", "", question).split()).replace(" ?", "?")


def without_year(question: str, year: int | None) -> str:
    """All of a report is about its own year, so that year tells no page from another."""
    if years_in(question) == {year}:
        lead = r"(?:\b(?:as of|at the end of|for|in|of|from|during|based on) )?(?:the )?"
        alone = r"(?<!\d, )(?<![a-z] \d\d )\b"
        question = re.sub(rf" ?{lead}(?:fiscal (?:year )?|FY ?|{alone}){year}\b", "", question)
    return re.sub(r"\bFY ?(?=\d{4})", "", question).strip()
