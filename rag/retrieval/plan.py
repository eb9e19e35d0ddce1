"""What to look for in one vault, and which of its documents the question is about.

A long report seldom repeats its own name, so that name finds the cover and not the answer. It
is better spent on choosing the document, and left out of the search within it.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from rag.core.text.synonyms import synonyms_in
from rag.core.text.terms import terms, years_in
from rag.index.catalog import Catalog, Label
from rag.query.question import Question

_WORD = re.compile(r"[^\W_]+(?:&[^\W_]+)?")
_TITLE_WEIGHT = 0.5
_LONGEST_NAME = 3


class Subject(NamedTuple):
    document_ids: frozenset[int]
    other_years: frozenset[int]
    """Documents of the same name that are about another year."""
    year: int | None
    term: str
    """The search term that they were chosen by."""
    words: tuple[str, ...]
    """The question's words that named them."""
    certain: bool
    """They were named by a proper name or with their year, not by what may be the topic."""
    chunks: int
    """The length of the shortest of them."""


class _Mention(NamedTuple):
    words: str
    term: str
    proper: bool


def find_subject(
    question: str, labels: Sequence[Label], within: Collection[int] | None
) -> Subject | None:
    if within is not None:
        labels = [label for label in labels if label.document_id in within]
    mentions = _mentions(question)
    matches = {label: _matching(label, mentions) for label in labels}
    if not any(matches.values()):
        matches = {label: _abbreviating(label, mentions) for label in labels}
    spread = Counter(mention.term for found in matches.values() for mention in found)
    scores = {
        label: sum(
            weight * (2 if mention.proper else 1) * math.log(1 + len(labels) / spread[mention.term])
            for mention, weight in found.items()
        )
        for label, found in matches.items()
        if found
    }
    if not scores:
        return None
    best = max(scores, key=scores.__getitem__)
    # Documents that share the best one's main word are of one family, and years decide.
    key = min(matches[best], key=lambda mention: (not mention.proper, -len(mention.term)))
    family = [label for label in scores if key in matches[label]]
    chosen = _of_the_year(family, years_in(question))
    year = chosen[0].year if len({label.year for label in chosen}) == 1 else None
    certain = key.proper or year in years_in(question)
    names = [each.words for each in matches[best] if each.proper or (certain and each == key)]
    return Subject(
        document_ids=frozenset(label.document_id for label in chosen),
        other_years=frozenset(label.document_id for label in family if label not in chosen),
        year=year,
        term=key.term,
        words=tuple(names),
        certain=certain,
        chunks=min(label.chunks for label in chosen),
    )


def _mentions(question: str) -> list[_Mention]:
    """Each word, and each run of words as a file name would join them: "Best Buy" is BESTBUY."""
    words = list(_WORD.finditer(question))
    all_lower = question[1:].islower()
    found = []
    for first in range(len(words)):
        for run in (words[first : first + length] for length in range(1, _LONGEST_NAME + 1)):
            text = question[run[0].start() : run[-1].end()]
            joined = terms("".join(word[0] for word in run))
            capitals = all(not word[0].islower() for word in run) and text != text.lower()
            # A capital at the start says nothing, and nor does a small letter if all are small.
            opens_sentence = first == 0 and len(run) == 1 and text.istitle()
            proper = (capitals and not opens_sentence) or (all_lower and len(run) > 1)
            if len(joined) == 1 or "&" in text:
                found.append(_Mention(text, "".join(joined), proper))
    return list(dict.fromkeys(found))


def _matching(label: Label, mentions: list[_Mention]) -> dict[_Mention, float]:
    found = {mention: 1.0 for mention in mentions if mention.term in label.name}
    in_title = [mention for mention in mentions if mention.term in label.title]
    if 2 * len(in_title) >= len(label.title) or (len(label.title) < 6 and not found):
        found = {mention: _TITLE_WEIGHT for mention in in_title if mention.proper} | found
    return found


def _abbreviating(label: Label, mentions: list[_Mention]) -> dict[_Mention, float]:
    """Short forms of a name of two words, such as "P&G", "PnG" and "FedEx"."""
    found = {}
    for mention in mentions:
        short = mention.words
        if not (2 < len(short) < 7 and short.isascii() and sum(map(str.isupper, short)) > 1):
            continue
        pair = re.fullmatch("([A-Z])[n&]([A-Z])", short)
        cuts = [(short[:at], short[at:]) for at in range(2, len(short) - 1)]
        for head, tail in [pair.groups()] if pair else cuts:
            gap = r"[a-z]+ " if pair else r"[a-z]{3,} ?"
            if re.match(f"{re.escape(head.lower())}{gap}{re.escape(tail.lower())}", label.spelled):
                found[mention] = 1.0
    return found


def _of_the_year(family: list[Label], years: set[int]) -> list[Label]:
    """Those of the latest year asked about; failing that, the next ones, which report it too."""
    later = [label.year for label in family if label.year and years and label.year >= max(years)]
    return [label for label in family if label.year in (None, min(later))] if later else family


def names_pattern(names: Sequence[str]) -> str:
    """Matches a run of the words that named a subject, with its article."""
    name = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return rf"(?:the )?(?<!\w)(?:{name})(?:(?: | & )(?:{name}))*"


# A shorter document names its subject all the way through, so the name may as well stay.
_NAME_DROPPED_FROM_CHUNKS = 30
# A word that hardly any other document uses names its own as surely as a capital would.
_SHARE_THAT_MAKES_A_NAME = 0.9

PhraseCount = Callable[[list[str], frozenset[int] | None], int]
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
    question: Question, catalog: Catalog, within: frozenset[int] | None, count: PhraseCount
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
