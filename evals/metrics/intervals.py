"""Percentile bootstrap over questions."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from evals.records import Figure

Values = NDArray[np.float64]

_RESAMPLES = 2000


@dataclass(frozen=True)
class Series:
    """A measure, question by question: `parts` out of `wholes`. A whole of 0 leaves one out."""

    parts: Values
    wholes: Values
    quantile: float | None = None
    """Set for a time, whose figure is a quantile of `parts` and not a share."""

    @classmethod
    def of(cls, pairs: Iterable[tuple[float, float]], quantile: float | None = None) -> Self:
        parts, wholes = np.array(list(pairs), dtype=np.float64).reshape(-1, 2).T
        return cls(np.where(wholes > 0, parts, 0), wholes, quantile)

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
    return summarised(float(series.over(counted)), series.over(resamples(counted)), counted.size)


def difference(before: Series, after: Series) -> Figure | None:
    """Paired: each resample draws the same questions for both."""
    if not (before.wholes.any() and after.wholes.any()):
        return None
    either, both = before.wholes + after.wholes, before.wholes * after.wholes
    counted = np.flatnonzero(either if before.quantile is None else both)
    if not counted.size:
        return None
    rows = resamples(counted)
    value = float(after.over(counted) - before.over(counted))
    return summarised(value, after.over(rows) - before.over(rows), counted.size)


def resamples(counted: NDArray[np.intp]) -> NDArray[np.intp]:
    return np.random.default_rng(0).choice(counted, (_RESAMPLES, counted.size))


def summarised(value: float, resampled: Values, n: int) -> Figure:
    low, high = np.nanquantile(resampled, [0.025, 0.975])
    return Figure(value=value, low=float(low), high=float(high), n=n)
