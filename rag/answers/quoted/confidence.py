"""How far a quote can be trusted to answer: a logistic model over what speaks for and against it.

`scripts/fit_confidence.py` fits the weights for prose, and says on what.
"""

import math
from dataclasses import dataclass, replace
from enum import Enum, auto


class Kind(Enum):
    PROSE = auto()
    """An English paragraph, which the reader and the judge have read."""
    ROW = auto()
    FOREIGN = auto()
    """A sentence in a language that those two don't know, which a reranker picked."""
    UNREAD = auto()
    """Such a sentence, picked by the question's words alone."""


@dataclass(frozen=True)
class Signs:
    kind: Kind
    score: float
    """The passage's score in the ranking. For prose, before the reranker."""
    lead: float = 0
    """That score, or for prose its merit, less the best other passage's."""
    relevance: float = 0
    """The reranker's logit."""
    verdict: float = 0
    """The judge's logit."""
    margin: float = 0
    """The reader's, over "the text doesn't say"."""
    closeness: float = 0
    """Of its vector to the question's, against the vault's other vectors."""
    cosine: float = 0
    """The same, against what is usual for an answer."""
    row_fit: float = 0
    in_quote: float = 0
    """The share of the question's words that is in the quote."""
    nearby: float = 0
    """The share that is in the quote, around it, or in its headings."""
    unknown_name: bool = False
    """The question names someone, something or a year that the whole document doesn't."""
    unknown_word: bool = False
    """A short question has one word that no document has."""
    about_another: bool = False
    """It asks about New York, say, and the text is about Colorado."""
    pointed_to: bool = False
    """The question says where to look."""
    is_open: bool = False
    """No few words answer the question, so the reader's margin says little."""
    is_careful: bool = False
    """It was typed as a whole sentence, so a word that doesn't fit the text is likely meant."""

    def with_scores(self, relevance: float | None, verdict: float | None) -> "Signs":
        """A model that is missing or switched off has another stand in for it."""
        known = next(each for each in (relevance, verdict, self.margin / 2) if each is not None)
        relevance, verdict = (known if each is None else each for each in (relevance, verdict))
        return replace(self, relevance=relevance, verdict=verdict)

    def unrivalled(self) -> "Signs":
        """As if no other passage were better."""
        return replace(self, lead=max(self.lead, 1 if self.kind is Kind.PROSE else 0))


def features(signs: Signs) -> dict[str, float]:
    margin, lead = _within(signs.margin, -12, 14), _within(signs.lead, -5, 5)
    # A plain fact, asked in the paragraph's own words: being on the topic then proves nothing.
    literal = 0 if signs.is_open else signs.nearby
    inexact = 1 - literal * signs.is_careful
    return {
        "bias": 1,
        "score": min(signs.score, 1.2),
        "lead": _within(signs.lead, -0.3, 0.3),
        "relevance": signs.relevance,
        "verdict": signs.verdict,
        "margin": margin,
        "not exact": inexact,
        "margin if literal": margin * literal,
        "lead in merit": lead,
        "relevance unless literal": signs.relevance * (1 - literal),
        "closeness": signs.closeness,
        "cosine unless exact": _within(signs.cosine, -0.08, 0.05) * inexact,
        "row fit": signs.row_fit,
        "words in the quote": signs.in_quote,
        "words nearby": signs.nearby,
        "names known": not signs.unknown_name,
        "words known": not signs.unknown_word or signs.verdict > 1,
        "pointed to": signs.pointed_to,
    }


MERIT = {"relevance": 0.62, "closeness": 1.47, "score": 0.81, "verdict": 0.15, "margin": 0.1}
_ANY_BUT_PROSE = {
    "score": 1.0,
    "lead": 3.3,
    "words nearby": 1.67,
    "names known": 1.12,
    "pointed to": 0.5,
}
# Set by hand: too few labelled questions are of these sorts to fit them.
_IF_ABOUT_ANOTHER, _IF_PLAINLY_SAID = 3.5, 0.8
WEIGHTS = {
    Kind.PROSE: {
        "bias": -5.17,
        "score": 1.5,
        "cosine unless exact": 26.63,
        "verdict": 0.1,
        "margin": 0.03,
        "words known": 0.97,
        "names known": 0.8,
        "not exact": 2.44,
        "margin if literal": 0.13,
        "lead in merit": 0.09,
        "relevance unless literal": 0.05,
    },
    Kind.ROW: {"bias": -2.65, "row fit": 1.06, **_ANY_BUT_PROSE},
    Kind.FOREIGN: {"bias": -2.8, "relevance": 0.37, "words in the quote": 2.98, **_ANY_BUT_PROSE},
    Kind.UNREAD: {"bias": -4.98, "words in the quote": 8.26, **_ANY_BUT_PROSE},
}


def merit(signs: Signs) -> float:
    """Orders the paragraphs for one question. It doesn't say whether any of them answers."""
    return _weighed(MERIT, signs)


def confidence(signs: Signs) -> float:
    total = _weighed(WEIGHTS[signs.kind], signs) + _IF_PLAINLY_SAID * _plainly_said(signs)
    return 1 / (1 + math.exp(-total))


def _plainly_said(signs: Signs) -> float:
    """An exact question is held to a high margin, but a small one will do if the judge agrees."""
    is_exact = signs.is_careful and not signs.is_open and signs.verdict > 1
    return is_exact * signs.nearby * _within(signs.margin / 2, 0, 1)


def _weighed(weights: dict[str, float], signs: Signs) -> float:
    values = features(signs)
    total = sum(weight * values[name] for name, weight in weights.items())
    return total - _IF_ABOUT_ANOTHER * signs.about_another


def _within(value: float, least: float, most: float) -> float:
    return min(max(value, least), most)
