"""How far a quote can be trusted to answer: a logistic model over what speaks for and against it.

`scripts/fit_confidence.py` fits the weights, and says on what.
"""

import math
from dataclasses import dataclass
from enum import Enum, auto


class Kind(Enum):
    FACT = auto()
    """A sentence, for a question that a few words answer. The reader is at home here."""
    FRAGMENT = auto()
    """For such a question too, but a list, a form or a heading, which the reader judges poorly."""
    OPEN = auto()
    """A procedure, a yes or no, or the makings of a sum: no few words answer."""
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
    """The question names someone, something or a year that the whole document doesn't."""
    pointed_to: bool
    """The question says where to look."""
    margin: float = 0
    """The reader's, over "the text doesn't say"."""
    row_fit: float = 0
    in_quote: float = 0
    """The share of the question's words that is in the quote."""
    nearby: float = 0
    """The share that is in the quote, around it, or in its headings."""


WEIGHTS = {
    "fact": -3.22,
    "fragment": -1.67,
    "open": -1.46,
    "row": -1.64,
    "unread": -3.99,
    "margin for a fact": 0.16,
    "margin in a fragment": 0.1,
    "margin otherwise": 0.04,
    "row fit": 1.07,
    "score": 1.21,
    "lead": 3.06,
    "words nearby, for a fact": 0.45,
    "words nearby, otherwise": 1.54,
    "words in an unread quote": 8.46,
    "unknown name": -1.16,
    "pointed to": 0.47,
}


def features(signs: Signs) -> dict[str, float]:
    fact, fragment, open_, row, unread = (signs.kind is kind for kind in Kind)
    margin = min(max(signs.margin, -12), 14)
    return {
        "fact": fact,
        "fragment": fragment,
        "open": open_,
        "row": row,
        "unread": unread,
        "margin for a fact": margin * fact,
        "margin in a fragment": margin * fragment,
        "margin otherwise": margin * open_,
        "row fit": signs.row_fit,
        "score": min(signs.score, 1.2),
        "lead": min(max(signs.lead, -0.3), 0.3),
        "words nearby, for a fact": signs.nearby * fact,
        "words nearby, otherwise": signs.nearby * (not fact),
        "words in an unread quote": signs.in_quote * unread,
        "unknown name": signs.unknown_name,
        "pointed to": signs.pointed_to,
    }


def confidence(signs: Signs) -> float:
    logit = sum(WEIGHTS[name] * value for name, value in features(signs).items())
    return 1 / (1 + math.exp(-logit))
