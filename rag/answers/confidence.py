"""How far a quote can be trusted to answer: a logistic model over what speaks for and against it.

`scripts/fit_confidence.py` fits the weights, and says on what.
"""

import math
from dataclasses import dataclass
from enum import Enum, auto


class Kind(Enum):
    FACT = auto()
    """A sentence, for a question that a few words answer. The reader is at home here."""
    OPEN = auto()
    """A procedure, a list, a yes or no, or the makings of a sum: no few words answer."""
    ROW = auto()
    UNREAD = auto()
    """Prose in a language that the reader doesn't know."""


@dataclass(frozen=True)
class Signs:
    kind: Kind
    score: float
    """The passage's score in the ranking."""
    lead: float
    """That score, less the best other passage's."""
    unknown_name: bool
    """The question names someone or something that the whole document doesn't."""
    other_document: bool
    """The question is about another document."""
    pointed_to: bool
    """The question says where to look."""
    margin: float = 0
    """The reader's, over "the text doesn't say"."""
    row_fit: float = 0
    in_quote: float = 0
    """The share of the question's words that is in the quote."""
    nearby: float = 0
    """The share that is in the quote, around it, or in its headings."""
    lacks_a_number: bool = False


WEIGHTS = {
    "fact": -3.29,
    "open": -2.53,
    "row": -2.82,
    "unread": -4.81,
    "margin for a fact": 0.14,
    "margin otherwise": 0.05,
    "row fit": 0.48,
    "score": 2.0,
    "lead": 3.19,
    "words nearby, for a fact": -0.26,
    "words nearby, otherwise": 1.5,
    "words in an unread quote": 7.45,
    "unknown name": -0.84,
    "lacks a number": -0.47,
    "other document": -0.27,
    "pointed to": -0.08
}


def features(signs: Signs) -> dict[str, float]:
    fact, open_, row, unread = (signs.kind is kind for kind in Kind)
    margin = min(max(signs.margin, -12), 14)
    return {
        "fact": fact,
        "open": open_,
        "row": row,
        "unread": unread,
        "margin for a fact": margin * fact,
        "margin otherwise": margin * open_,
        "row fit": signs.row_fit,
        "score": min(signs.score, 1.2),
        "lead": min(max(signs.lead, -0.3), 0.3),
        "words nearby, for a fact": signs.nearby * fact,
        "words nearby, otherwise": signs.nearby * (not fact),
        "words in an unread quote": signs.in_quote * unread,
        "unknown name": signs.unknown_name,
        "lacks a number": signs.lacks_a_number,
        "other document": signs.other_document,
        "pointed to": signs.pointed_to,
    }


def confidence(signs: Signs) -> float:
    logit = sum(WEIGHTS[name] * value for name, value in features(signs).items())
    return 1 / (1 + math.exp(-logit))
