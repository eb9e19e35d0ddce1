"""Labelled claims, and true ones spoiled on purpose."""

import random
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from evals.files import LineError, json_lines
from rag.core.errors import SyncBotError

_POINTER = re.compile(
    r"(?i)(?:passages?|step|source)s? \d(?:(?:,| and|, and) \d)*|^\W*\d+[.)]|\[\d+\]"
)
_NUMBER = re.compile(r"(?<![\w.,])\d+(?:[.,]\d+)*")
_NAME = re.compile(r"(?<=[a-z,] )(?!Passage)[A-Z][a-z]{2,}\b")
_AUXILIARY = re.compile(
    r"\b(?:is|are|was|were|can|will|should|must|may|would|could|(?:has|have|had)(?= \w+e[dn]\b))\b"
)
_NEGATED = re.compile(r"(?i)\b(?:not|no|never|cannot)\b|n['’]t")
_STRANGERS = ("Anderson", "Lisbon", "Siemens", "Margaret", "Nigeria", "Brown", "Toronto", "Kumar")


class Claim(BaseModel, coerce_numbers_to_str=True):
    id: str
    claim: str
    evidence: list[str]
    supported: bool
    meta: dict[str, Any] = {}

    @property
    def group(self) -> str:
        """Claims from answers to one question share their evidence, so a split keeps them whole."""
        return str(self.meta.get("question") or self.id)


def read_claims(path: Path) -> list[Claim]:
    claims = []
    for line, fields in json_lines(path):
        try:
            claims.append(Claim.model_validate(fields))
        except ValidationError as error:
            raise LineError(path, line, error) from None
    if not claims:
        raise SyncBotError(f"{path.name} has no claims. Write one JSON object on each line.")
    return claims


def _swap(
    claim: Claim, pattern: re.Pattern[str], options: Callable[[str], list[str]]
) -> str | None:
    chance = random.Random(claim.id)
    pointers = [range(*match.span()) for match in _POINTER.finditer(claim.claim)]
    found = [m for m in pattern.finditer(claim.claim) if not any(m.start() in p for p in pointers)]
    if not found:
        return None
    match = chance.choice(found)
    others = [other for other in options(match[0]) if other not in claim.claim]
    if not others:
        return None
    return claim.claim[: match.start()] + chance.choice(others) + claim.claim[match.end() :]


def _other_numbers(number: str) -> list[str]:
    digits = re.split("[.,]", number)[0]
    return [f"{int(digits) + step}{number[len(digits) :]}" for step in range(1, 10)]


def _from_evidence(pattern: re.Pattern[str]) -> Callable[[Claim], str | None]:
    return lambda claim: _swap(claim, pattern, lambda _: pattern.findall("\n".join(claim.evidence)))


def _negate(claim: Claim) -> str | None:
    if _NEGATED.search(claim.claim) or not _AUXILIARY.search(claim.claim):
        return None
    return _AUXILIARY.sub(r"\g<0> not", claim.claim, count=1)


SPOILERS: dict[str, Callable[[Claim], str | None]] = {
    "number_swapped": lambda claim: _swap(claim, _NUMBER, _other_numbers),
    "name_swapped": lambda claim: _swap(claim, _NAME, lambda _: list(_STRANGERS)),
    "not_put_in": _negate,
    "number_from_the_evidence": _from_evidence(_NUMBER),
    "name_from_the_evidence": _from_evidence(_NAME),
}
"""Each gives the spoiled sentence, or None if the claim has nothing of its kind."""
