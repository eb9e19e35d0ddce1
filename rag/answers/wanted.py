"""The words of a question, weighed, to be looked for in a text."""

import re
from dataclasses import dataclass

from rag.index.keyword import KeywordIndex
from rag.text.terms import terms

_NAME = re.compile(r"(?<=[\w,] )[A-Z][\w&]+")
_NUMBER = re.compile(r"\b\d[\d,.]*\d\b|\b\d\b")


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
        return terms(" ".join(_NAME.findall(self.text)), self.language)

    def lacks_a_number(self, text: str) -> bool:
        return any(number not in text for number in _NUMBER.findall(self.text))
