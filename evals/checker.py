"""Measures the grounding checker on labelled claims, and on true ones spoiled on purpose."""

import random
import re
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError
from scipy.optimize import minimize  # type: ignore[import-untyped,unused-ignore]

from evals.data.questions import Split
from rag.citations.checker import Signals, check, examine
from rag.core.errors import SyncBotError
from rag.core.progress import Progress, silent
from rag.core.text.terms import terms
from rag.labels.intervals import Figure, Series, average, figure
from rag.labels.questions import LineError, json_lines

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


_WEIGHT_DECAY = 0.3


def measure_checker(
    claims: Sequence[Claim], split: Split = Split.HELD_OUT, progress: Progress = silent
) -> dict[str, Figure]:
    """Word overlap gets the threshold that suits it best on the tuning part."""
    tested, tuning = _part(claims, split), _part(claims, Split.TUNE)
    check("The model is loading.", "This takes a moment.")
    verdicts, times = [], []
    caught: dict[str, list[bool]] = {name: [] for name in SPOILERS}
    for done, claim in enumerate(tested):
        progress("Claims", done, len(tested))
        started = time.perf_counter()
        verdicts.append(check(claim.claim, claim.evidence).supported)
        times.append(1000 * (time.perf_counter() - started))
        for name, spoil in SPOILERS.items() if claim.supported else ():
            if spoiled := spoil(claim):
                caught[name].append(not check(spoiled, claim.evidence).supported)
    threshold = _best_threshold(tuning)
    pairs = list(zip(verdicts, (claim.supported for claim in tested), strict=True))
    series = {
        "supported_passed": Series.of(pairs),
        "unsupported_caught": Series.of((not verdict, not truth) for verdict, truth in pairs),
        **{f"caught.{name}": Series.of((each, 1) for each in caught[name]) for name in SPOILERS},
        "median_ms": Series.of_amounts(((each, 1) for each in times), 0.5),
        "p95_ms": Series.of_amounts(((each, 1) for each in times), 0.95),
    }
    return {
        "balanced_accuracy": balanced_accuracy(tested, verdicts),
        "word_overlap.balanced_accuracy": balanced_accuracy(
            tested, [word_overlap(claim) >= threshold for claim in tested]
        ),
    } | {name: found for name, each in series.items() if (found := figure(each))}


def _part(claims: Sequence[Claim], split: Split) -> list[Claim]:
    part = [claim for claim in claims if split.holds(claim.group)]
    if len({claim.supported for claim in part}) < 2:
        raise SyncBotError(
            f"The part '{split}' needs both supported and unsupported claims. Add more claims."
        )
    return part


def balanced_accuracy(claims: Sequence[Claim], verdicts: Sequence[bool]) -> Figure:
    pairs = list(zip(verdicts, (claim.supported for claim in claims), strict=True))
    series = Series.of(pairs), Series.of((not verdict, not truth) for verdict, truth in pairs)
    return average(*filter(None, map(figure, series)))


def word_overlap(claim: Claim) -> float:
    """The share of the claim's stems that the evidence has."""
    wanted = set(terms(claim.claim))
    return len(wanted & set(terms("\n".join(claim.evidence)))) / max(len(wanted), 1)


def _best_threshold(claims: Sequence[Claim]) -> float:
    scores = np.array([word_overlap(claim) for claim in claims])
    truth = np.array([claim.supported for claim in claims])
    return float(
        max(
            np.unique(scores),
            key=lambda t: (scores[truth] >= t).mean() + (scores[~truth] < t).mean(),
        )
    )


def fit_weights(claims: Sequence[Claim], progress: Progress = silent) -> dict[str, float]:
    """The checker's weights and bias, from the tuning part. Both classes weigh the same."""
    tuning = _part(claims, Split.TUNE)
    supported = sum(claim.supported for claim in tuning) / len(tuning)
    rows, labels = [], []
    for done, claim in enumerate(tuning):
        progress("Claims", done, len(tuning))
        found = examine(claim.claim, claim.evidence)
        if found and found.signals and not found.conflict:  # the rest is decided without weights
            rows.append([*found.signals, 1.0])
            labels.append(claim.supported)
    signs = np.where(labels, 1, -1)
    importance = np.where(labels, 0.5 / supported, 0.5 / (1 - supported))

    def loss(weights: NDArray[np.float64]) -> float:
        errors = np.logaddexp(0, -signs * (np.array(rows) @ weights))
        return float(importance @ errors + _WEIGHT_DECAY * weights[:-1] @ weights[:-1])

    fitted = minimize(loss, np.zeros(len(Signals._fields) + 1)).x
    names = (*Signals._fields, "bias")
    return {name: round(float(weight), 2) for name, weight in zip(names, fitted, strict=True)}
