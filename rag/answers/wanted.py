"""The words of a question, weighed, to be looked for in a text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rag.index.keyword import KeywordIndex
from rag.retrieval.subject import names_pattern
from rag.text.synonyms import in_the_words_of
from rag.text.terms import terms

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

    def names(self) -> list[str]:
        return terms(" ".join(_NAME_OR_YEAR.findall(self.text)), self.language)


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
