"""95% intervals over questions: Wilson's for a share, and a percentile bootstrap for the rest."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import hypot, sqrt
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

Values = NDArray[np.float64]

_RESAMPLES = 2000
_Z = 1.959964


class Figure(BaseModel):
    """A value with its 95% interval, from `n` questions."""

    value: float
    low: float
    high: float
    n: int


@dataclass(frozen=True)
class Series:
    """A measure, question by question: `parts` out of `wholes`. A whole of 0 leaves one out."""

    parts: Values
    wholes: Values
    is_share: bool = True
    quantile: float | None = None
    """Set for a time, whose figure is a quantile of `parts` and not their mean."""

    @classmethod
    def of(cls, pairs: Iterable[tuple[float, float]]) -> Self:
        """A share, from 0 to 1."""
        parts, wholes = np.array(list(pairs), dtype=np.float64).reshape(-1, 2).T
        return cls(np.where(wholes > 0, parts, 0), wholes)

    @classmethod
    def of_amounts(
        cls, pairs: Iterable[tuple[float, float]], quantile: float | None = None
    ) -> Self:
        return replace(cls.of(pairs), is_share=False, quantile=quantile)

    def over(self, rows: NDArray[np.intp]) -> Values:
        """The figure for each row of question numbers. NaN where none of them counts."""
        if self.quantile is not None:
            return np.asarray(np.quantile(self.parts[rows], self.quantile, axis=-1))
        with np.errstate(invalid="ignore"):
            return np.asarray(self.parts[rows].sum(axis=-1) / self.wholes[rows].sum(axis=-1))


def figure(series: Series) -> Figure | None:
    counted = np.flatnonzero(series.wholes)
    if not counted.size:
        return None
    value = float(series.over(counted))
    if series.is_share:
        low, high = _wilson(value, _effective_size(series, value))
        return Figure(value=value, low=min(low, value), high=max(high, value), n=counted.size)
    return _summarised(value, series.over(_resamples(counted)), counted.size)


def _effective_size(series: Series, share: float) -> float:
    """How many yes-or-no questions would be as precise. For such questions, it is their number.

    The citations of one answer stand or fall together, so they don't count as one each.
    """
    variance = ((series.parts - share * series.wholes) ** 2).sum() / series.wholes.sum() ** 2
    if variance < 1e-15:
        return float(np.count_nonzero(series.wholes))
    return float(share * (1 - share) / variance)


def _wilson(share: float, size: float) -> tuple[float, float]:
    pull = _Z**2 / size
    centre = (share + pull / 2) / (1 + pull)
    half = sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return max(centre - half, 0), min(centre + half, 1)


def average(a: Figure, b: Figure) -> Figure:
    """Of two shares of separate questions, by Newcombe's way of adding their intervals."""
    value = (a.value + b.value) / 2
    below = hypot(a.value - a.low, b.value - b.low) / 2
    above = hypot(a.high - a.value, b.high - b.value) / 2
    return Figure(value=value, low=value - below, high=value + above, n=a.n + b.n)


def difference(before: Series, after: Series) -> Figure | None:
    """Paired: each resample draws the same questions for both."""
    if not (before.wholes.any() and after.wholes.any()):
        return None
    either, both = before.wholes + after.wholes, before.wholes * after.wholes
    counted = drawn = np.flatnonzero(either if before.quantile is None else both)
    if not counted.size:
        return None
    value = float(after.over(counted) - before.over(counted))
    if before.is_share:
        # One made-up gain and one loss, as Bonett and Price add them. Else a few questions
        # that did not change would prove that none can.
        drawn = np.append(counted, [either.size, either.size + 1])
        before, after = (
            Series(np.append(series.parts, made_up), np.append(series.wholes, [1, 1]))
            for series, made_up in ((before, [0, 1]), (after, [1, 0]))
        )
    rows = _resamples(drawn)
    return _summarised(value, after.over(rows) - before.over(rows), counted.size)


def _resamples(counted: NDArray[np.intp]) -> NDArray[np.intp]:
    return np.random.default_rng(0).choice(counted, (_RESAMPLES, counted.size))


def _summarised(value: float, resampled: Values, n: int) -> Figure:
    low, high = map(float, np.nanquantile(resampled, [0.025, 0.975]))
    return Figure(value=value, low=min(low, value), high=max(high, value), n=n)
