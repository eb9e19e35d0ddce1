"""Measures the grounding checker itself, beside plain word overlap."""

import time
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize  # type: ignore[import-untyped,unused-ignore]

from evals.data.claims import SPOILERS, Claim
from evals.data.questions import Split
from evals.metrics.intervals import Series, figure, resamples, summarised
from evals.records import Figure
from rag.citations.grounding.checker import Signals, check, examine
from rag.core.errors import SyncBotError
from rag.core.progress import Progress, silent
from rag.core.text.terms import terms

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
        "median_ms": Series.of(((each, 1) for each in times), 0.5),
        "p95_ms": Series.of(((each, 1) for each in times), 0.95),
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
    passed, caught = Series.of(pairs), Series.of((not v, not truth) for v, truth in pairs)
    everyone = np.arange(len(claims))
    rows = resamples(everyone)
    value = float(passed.over(everyone) + caught.over(everyone)) / 2
    return summarised(value, (passed.over(rows) + caught.over(rows)) / 2, len(claims))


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
