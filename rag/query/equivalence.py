"""Tells whether two questions differ in form alone.

A verified answer overrules the documents, so likeness won't do: "minimum" and "maximum" are as
good as one word to an embedder, and search drops "not" and "who".
"""

import hashlib
import re

from rag.citations.grounding.exact import denies, numbers_in
from rag.core.text.terms import terms

_FILLERS = """
    a an the is are am do does please hi hello hey thanks our my us me s actually exactly
    der die das den dem ein eine einen ist sind bitte hallo danke unser unsere unseren mein meine
    meinen uns mir eigentlich denn genau
"""
_WORD = re.compile(r"\w+|[%€$£+#<>]")


def key(question: str) -> str:
    """It is stored, so a change here needs a migration."""
    fillers, words = _FILLERS.split(), _WORD.findall(question)
    # "US" and the "A" of "plan A" are names.
    kept = (w for at, w in enumerate(words) if w.lower() not in fillers or (at and w.isupper()))
    stems = (" ".join(terms(word)) or word.lower() for word in kept)
    return hashlib.sha256(" ".join(stems).encode()).hexdigest()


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
