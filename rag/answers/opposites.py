"""Tells questions apart that an embedder takes for the same, in English and German."""

import re

from rag.grounding.names import denies
from rag.grounding.numbers import numbers_in

_PAIRS = """
    min(imum|imal)?|least|lowest|fewest|mindest\\w+ / max(imum|imal)?|most|highest|höchst\\w+
    (start|begin|beginn)(s|t|en|ed|ing)? / (end|finish)(s|es|e|et|en|ed|ing)?
    open(s|ed|ing)?|(ge)?öffne[nt] / clos(e|es|ed|ing)|schließ(t|en)|geschlossen
    first|earliest|erste[mnrs]?|frühestens / last|latest|letzte[mnrs]?|spätestens
    before|vor|bevor / after|nach|nachdem
    arriv\\w+|check.?in|ankunft|anreise / depart(s|ure|ing)?|check.?out|abfahrt|abreise
    over|above|more|über|mehr / under|below|less|fewer|unter|weniger
    enabl\\w+|lock|aktivier\\w+ / disabl\\w+|unlock|deaktivier\\w+
    internal|intern\\w? / external|extern\\w?
    full.?time|vollzeit\\w* / part.?time|teilzeit\\w*
    paid|bezahlt\\w* / unpaid|unbezahlt\\w*
    gross|brutto\\w* / net|netto\\w*
"""
_SIDES = [
    [re.compile(rf"\b(?:{side.strip()})\b", re.IGNORECASE) for side in line.split("/")]
    for line in _PAIRS.strip().splitlines()
]


def are_opposed(one: str, other: str) -> bool:
    """By a "not", by their numbers, or by a pair of words such as "minimum" and "maximum"."""
    numbers = numbers_in(one), numbers_in(other)
    if denies(one) != denies(other) or (all(numbers) and numbers[0] != numbers[1]):
        return True
    return any(
        {tuple(bool(side.search(text)) for side in sides) for text in (one, other)}
        == {(True, False), (False, True)}
        for sides in _SIDES
    )
