"""Holds a question's words and names against a passage's."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass

from rag.core.errors import ModelError
from rag.core.text.terms import ENGLISH, in_the_words_of, terms
from rag.core.text.units import sentences
from rag.engine import Engine
from rag.index.keyword import KeywordIndex
from rag.query.periods import MONTHS, WEEKDAYS
from rag.retrieval.plan import names_pattern
from rag.retrieval.spelling import dictionary

log = logging.getLogger(__name__)

_CALENDAR = frozenset(f"{MONTHS} {WEEKDAYS}".split())
_CAPITALISED = re.compile(r"(?:(?<=[\w,] )|(?<=> ))[A-Z][a-z]+(?: [A-Z][a-z]+)?")
_LONG_WORD = re.compile(r"\b[a-z]{7,}\b")
_MOST_RIVALS = 12
_OF_ONE_SORT = 0.45
_NAME_OR_YEAR = re.compile(r"(?<=[\w,] )[A-Z][\w&]+|\b(?:19|20)\d\d\b")
_ITSELF = re.compile(r"\b(?:([Ww]e|[Oo]ur)|[Tt]he (?:Company|Group|Corporation|Bank|Fund))\b")


@dataclass(frozen=True)
class Wanted:
    text: str
    language: str
    weights: dict[str, float]
    """Each term's share of the question. The rarer it is in the vault, the more it counts."""

    @classmethod
    def of(cls, text: str, language: str, index: KeywordIndex) -> "Wanted":
        rarities = index.rarities(set(terms(text, language)))
        total = sum(rarities.values())
        return cls(text, language, {term: rarity / total for term, rarity in rarities.items()})

    def share_in(self, text: str) -> float:
        return sum(self.weights.get(term, 0) for term in set(terms(text, self.language)))


def phrased_for(text: str, question: str, names: Sequence[str]) -> str:
    """The question in the text's own words, since the reader takes both literally.

    It would not know that "we" in Acme's report is Acme, or that a CEO is a chief executive.
    """
    question = in_the_words_of(text, question)
    if not names or any(name.lower() in text.lower() for name in names):
        return question
    if not (itself := _ITSELF.search(text)):
        return question
    who, whose = ("we", "our") if itself[1] else (itself[0], f"{itself[0]}'s")
    name = names_pattern(names)
    return re.sub(rf"{name}(?!\w)", who, re.sub(rf"{name}['’]s?(?!\w)", whose, question))


def tidied(question: str) -> str:
    """As the questions were written that the reader and the judge learnt from."""
    text = re.sub(r"(?i)\b(what|who|how|where|when)s\b", r"\1 is", question)
    text = re.sub(r"\bi(m?)\b", lambda word: "I'm" if word[1] else "I", text)
    return f"{text[:1].upper()}{text[1:].rstrip('?')}?"


def names_in(engine: Engine, question: str, language: str) -> list[str]:
    """Also those that were typed in small letters."""
    names = _NAME_OR_YEAR.findall(question)
    if language == ENGLISH:
        names += filter(engine.models.reader().is_a_name, re.findall(r"\b[a-z]{3,}\b", question))
    return [name for name in names if name.lower() not in _CALENDAR]


def is_about_another(engine: Engine, wanted: Wanted, index: KeywordIndex, text: str) -> bool:
    """The question asks about a place, firm or person, and the text is about a different one.

    Such a text fits in every other way, so the models all take it for the answer.
    """
    asking = [span.of(wanted.text) for span in sentences(wanted.text)][-1:]
    held = set(terms(text, wanted.language))
    # A long word that is in neither the dictionary nor the vault is a name, however it was typed.
    strange = [
        word.title()
        for word in _LONG_WORD.findall("".join(asking))
        if word not in dictionary(ENGLISH) and not index.has(terms(word))
    ]
    for name in [*strange, *names_in(engine, "".join(asking), wanted.language)]:
        stem = terms(name, wanted.language)
        if name.isdigit() or set(stem) <= held:
            continue
        rivals = [
            each for each in _CAPITALISED.findall(text) if each.lower() not in wanted.text.lower()
        ]
        if rivals and (
            (name.istitle() and not index.has(stem))
            or _has_its_like(engine, name, rivals[:_MOST_RIVALS])
        ):
            return True
    return False


def _has_its_like(engine: Engine, name: str, others: list[str]) -> bool:
    try:
        vectors = engine.embedder(engine.models.likeness_model()).embed([name, *others])
    except ModelError as error:
        log.warning("%s", error)
        return False
    return bool(max(vectors[1:] @ vectors[0]) >= _OF_ONE_SORT)
