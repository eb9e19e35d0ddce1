"""Checks for what is not prose about a document: a tool's finding, and a lead-in."""

import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal

from rag.citations.grounding.checker import assertion
from rag.citations.grounding.exact import denies, numbers_in, unknown_name, words_of
from rag.citations.grounding.multilingual import language_of
from rag.core.text.terms import detect_language, terms
from rag.core.text.units import size

_WORKED_OUT = re.compile(r"[\d\s.()+×/^÷−-]+ [=≈] (-?[\d.]+)")
_LEAST_SHARED = 0.5
_LONGEST_LEAD_IN = 14
_FRAMING = """here following follows main key point points summary overview finding findings step
    steps topic topics detail details include includes document documents source sources say says
    rule rules option options comparison difference differences similarities note notes below
    other further additional"""
_RECKONING = """total sum altogether makes comes amounts equals difference average about around
    approximately roughly more less per each would get gets result percent
    insgesamt zusammen summe ergibt macht beträgt etwa rund durchschnitt mehr weniger pro"""


def restates(claim: str, finding: str, background: Sequence[str]) -> bool:
    """Whether the claim reports what a tool found, in the words of that and of its `background`.

    An entailment model can't follow sums and tallies, so this goes by numbers and words alone.
    """
    claim, known = assertion(claim), "\n".join([finding, *background])
    language = language_of(claim)
    words, wanted = words_of(claim, language), _wording(claim, language)
    if len(wanted & _wording(f"{known} {_RECKONING}", language)) < _LEAST_SHARED * len(wanted):
        return False
    if unknown_name(words, language, known):
        return False
    numbers = [numbers_in(word.text) for word in words if word.is_number]
    if worked_out := _WORKED_OUT.fullmatch(finding):
        about, result = finding, worked_out[1]
    else:
        # A finding has many figures, so they must come from the lines that the claim is about.
        lines = {line: len(wanted & _wording(line, language)) for line in finding.splitlines()}
        result = "\n".join(line for line in lines if lines[line] == max(lines.values()))
        about = result
    if denies(claim) != denies(about):
        return False
    if not numbers:
        return not worked_out and len(wanted & _wording(about, language)) >= 0.75 * len(wanted) > 0
    results = _rounded(numbers_in(result))
    allowed = results | numbers_in(known if worked_out else "\n".join([about, *background]))
    return any(each & results for each in numbers) and all(each & allowed for each in numbers)


def _wording(text: str, language: str) -> set[str]:
    return set(terms(re.sub(r"\d+", " ", text), language))


def _rounded(numbers: set[Decimal]) -> set[Decimal]:
    """Also to two places, to one and to none, where that changes little."""
    steps = [Decimal(step) for step in ("0.01", "0.1", "1")]
    return numbers | {
        near
        for number in numbers
        for step in steps
        if abs(number) < 10**20
        and abs((near := number.quantize(step, ROUND_HALF_UP)) - number) <= abs(number) / 100
    }


def only_introduces(lead_in: str, known: Sequence[str]) -> bool:
    """Whether a heading, or a line that ends in a colon, is too plain to claim anything."""
    text = "\n".join(known)
    language = detect_language(text)
    if size(lead_in) > _LONGEST_LEAD_IN or numbers_in(lead_in) or denies(lead_in):
        return False
    return set(terms(lead_in, language)) <= set(terms(f"{text} {_FRAMING}", language))
