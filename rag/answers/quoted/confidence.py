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
    FOREIGN = auto()
    """A sentence in a language that the reader doesn't know, which a reranker picked."""
    UNREAD = auto()
    """Such a sentence, picked by the question's words alone."""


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
    """The reader's, over "the text doesn't say". For a foreign sentence, the reranker's logit."""
    row_fit: float = 0
    in_quote: float = 0
    """The share of the question's words that is in the quote."""
    nearby: float = 0
    """The share that is in the quote, around it, or in its headings."""


WEIGHTS = {
    "fact": -3.08,
    "fragment": -1.54,
    "open": -1.41,
    "row": -1.53,
    "foreign": -1.68,
    "unread": -3.86,
    "margin for a fact": 0.16,
    "margin in a fragment": 0.09,
    "margin otherwise": 0.04,
    "relevance of a foreign quote": 0.37,
    "row fit": 1.06,
    "score": 1.0,
    "lead": 3.3,
    "words nearby, for a fact": 0.46,
    "words nearby, otherwise": 1.67,
    "words in a foreign quote": 2.98,
    "words in an unread quote": 8.26,
    "unknown name": -1.12,
    "pointed to": 0.5,
}


def features(signs: Signs) -> dict[str, float]:
    fact, fragment, open_, row, foreign, unread = (signs.kind is kind for kind in Kind)
    margin = min(max(signs.margin, -12), 14)
    return {
        "fact": fact,
        "fragment": fragment,
        "open": open_,
        "row": row,
        "foreign": foreign,
        "unread": unread,
        "margin for a fact": margin * fact,
        "margin in a fragment": margin * fragment,
        "margin otherwise": margin * open_,
        "relevance of a foreign quote": margin * foreign,
        "row fit": signs.row_fit,
        "score": min(signs.score, 1.2),
        "lead": min(max(signs.lead, -0.3), 0.3),
        "words nearby, for a fact": signs.nearby * fact,
        "words nearby, otherwise": signs.nearby * (not fact),
        "words in a foreign quote": signs.in_quote * foreign,
        "words in an unread quote": signs.in_quote * unread,
        "unknown name": signs.unknown_name,
        "pointed to": signs.pointed_to,
    }


def confidence(signs: Signs) -> float:
    logit = sum(WEIGHTS[name] * value for name, value in features(signs).items())
    return 1 / (1 + math.exp(-logit))
