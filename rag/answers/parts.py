"""Takes apart a question that asks for several things."""

import re
from collections.abc import Sequence

from rag.text.terms import terms
from rag.text.units import sentences

MAX_PARTS = 4

_ASKS = r"(?:who|whom|whose|what|which|when|where|why|how)\b"
_VERB = r"(?:is|are|was|were|do|does|did|can|should|must|has|have|will)\b"
_NEXT_QUESTION = re.compile(
    rf"(?<=\?) +(?:and |also,? )?(?=.*\?)|[,;]? and (?:also )?(?=(?:(?:at|by|in|on|for) )?{_ASKS})"
    rf"|, and (?={_VERB})",
    re.IGNORECASE,
)
_TWO_THINGS = re.compile(
    rf"((?:{_ASKS}(?: many| much| long| often)?(?: {_VERB})?|tell me|give me) )(.+?),? and (.+)",
    re.IGNORECASE,
)
_PRONOUN = re.compile(r"\b(?:it|its|he|his|she|they|their)\b")
_NAME = re.compile(r"(?<= )\d*[A-Z][\w&]+(?: [A-Z][\w&]+)*|(?<= )\d+[A-Z]\b")
_THING = re.compile(r"\b(?:the|our|my) \w+(?: \w+)?")


def parts_of(question: str, best_texts: Sequence[str]) -> list[str]:
    """The separate questions, or the whole one. `best_texts` are the passages found for it."""
    pieces = [piece.strip(" ?") for piece in _NEXT_QUESTION.split(question)]
    if 1 < len(pieces) <= MAX_PARTS and all(len(piece.split()) > 2 for piece in pieces):
        return [f"{piece[0].upper()}{piece[1:]}?" for piece in _with_their_subject(pieces)]
    if (match := _TWO_THINGS.fullmatch(question.strip(" ?"))) and "between" not in question:
        opening, left, right = match.groups()
        if terms(left) and terms(right) and not _go_together(left, right, best_texts):
            return [f"{opening}{left}?", f"{opening}{right}?"]
    return [question]


def _with_their_subject(pieces: list[str]) -> list[str]:
    """In "Where is Acme based and when was it founded?", "it" becomes "Acme"."""
    first, *rest = pieces
    if not (subject := _NAME.search(first) or _THING.search(first)):
        return pieces

    def named(pronoun: re.Match[str]) -> str:
        return subject[0] + ("'s" if pronoun[0] in ("its", "his", "their") else "")

    return [first, *(_PRONOUN.sub(named, piece, count=1) for piece in rest)]


def _go_together(left: str, right: str, texts: Sequence[str]) -> bool:
    """Whether the sources treat the two as one thing, like "research and development"."""
    joint = {terms(left)[-1], terms(right)[0]}
    return any(joint <= set(terms(s.of(text))) for text in texts for s in sentences(text))
