"""The check where the claim or its evidence is not English, which the entailment model is.

Numbers, names and negation are compared by rule. Meaning is judged by shared words or by a
multilingual embedding, which tells a change of subject but not a subtle change of sense.
"""

import logging
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from rag.citations.exact import (
    CHINESE_NUMBER,
    Excerpt,
    as_premise,
    covering,
    denies,
    numbers_in,
    sentences_of,
    unknown_name,
    words_of,
)
from rag.core.errors import ModelError
from rag.core.text.terms import ENGLISH, detect_language, terms
from rag.models.embedder import Embedder, LocalEmbedder

log = logging.getLogger(__name__)

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_ENOUGH_WORDS = 0.8
_ENOUGH_SIMILARITY = 0.72
_MOST_EMBEDDED = 120


class Comparison(NamedTuple):
    closest: Excerpt
    score: float
    """From 0 to 1. It is 0.5 where the words or the similarity are just enough."""
    conflict: str | None


def language_of(sentence: str) -> str:
    """Doubled, since one sentence has too few stop words for the usual margin."""
    return detect_language(f"{sentence} {sentence}")


def is_foreign(claim: str, evidence: Sequence[str]) -> bool:
    text = "\n".join(evidence)
    if detect_language(text) != ENGLISH:
        return True
    wanted = {term for term in terms(claim) if not term.isdigit()}
    # "Los Angeles" doesn't make a sentence Spanish if the evidence has most of its words.
    return language_of(claim) != ENGLISH and len(wanted & set(terms(text))) < len(wanted) / 2


def compare(claim: str, evidence: Sequence[str]) -> Comparison | None:
    language, own = detect_language("\n".join(evidence)), language_of(claim)
    sentences, wanted = sentences_of(evidence, language), frozenset(terms(claim, language))
    if not sentences or not wanted:
        return None
    nearest = covering(wanted, sentences)[:2]
    shared = len(wanted & frozenset().union(*(each.terms for each in nearest))) / len(wanted)
    score = _scaled(shared, _ENOUGH_WORDS)
    if score < 0.5 and (embedder := _embedder()):
        nearest, similarity = _by_meaning(embedder, claim, wanted, sentences)
        score = max(score, _scaled(similarity, _ENOUGH_SIMILARITY))
    own = language if own == ENGLISH and shared >= 0.5 else own
    return Comparison(nearest[0], score, _conflict(claim, own, nearest, "\n".join(evidence)))


def _scaled(value: float, enough: float) -> float:
    return min(max(0.5 + 0.5 * (value - enough) / (1 - enough), 0), 1)


@cache
def _embedder() -> Embedder | None:
    try:
        return LocalEmbedder(MODEL)
    except ModelError as error:
        log.warning("Text that is not English is checked by its words alone. %s", error)
        return None


def _by_meaning(
    embedder: Embedder, claim: str, wanted: frozenset[str], sentences: Sequence[Excerpt]
) -> tuple[list[Excerpt], float]:
    """The closest sentence, or the closest two if they are closer together."""
    likely = sorted(sentences, key=lambda each: -len(wanted & each.terms))[:_MOST_EMBEDDED]
    vectors = embedder.embed([claim, *(as_premise([each]) for each in likely)])
    similarities = vectors[1:] @ vectors[0]
    best = [likely[at] for at in (-similarities).argsort()[:2]]
    alone = float(similarities.max())
    together = float(embedder.embed([as_premise(best)])[0] @ vectors[0])
    return (best, together) if together > alone + 0.02 else (best[:1], alone)


def _conflict(claim: str, language: str, nearest: Sequence[Excerpt], evidence: str) -> str | None:
    """Word order differs between languages, so a number need only be in the nearest sentences."""
    premise = as_premise(nearest)
    words, known = words_of(claim, language), numbers_in(premise)
    written = [word.text for word in words if word.is_number and word.text.lower() != "one"]
    written += [number for number in CHINESE_NUMBER.findall(claim) if number != "一"]
    # A neighbour may add a number to those of the closest sentence, but not replace them.
    if (own := numbers_in(nearest[0].text)) and not own & numbers_in(" ".join(written)):
        known = own
    for number in written:
        if not numbers_in(number) & known:
            return f"The evidence does not have “{number}” there."
    if name := unknown_name(words, language, evidence):
        return f"The evidence does not have “{name}”."
    if denies(claim) and not denies(premise):
        return "The claim denies what the evidence does not."
    return "The evidence denies it." if denies(nearest[0].text) and not denies(claim) else None
