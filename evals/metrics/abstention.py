"""What each answer threshold would have given, worked out from one run."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from evals.records import Outcome


class Point(NamedTuple):
    threshold: float
    accuracy: float
    coverage: float
    answered: int


def curve(outcomes: Sequence[Outcome]) -> list[Point]:
    """From the strictest threshold to the most lenient."""
    answerable = sum(outcome.question.answerable for outcome in outcomes)
    offers = [
        (outcome.confidence, first.right)
        for outcome in outcomes
        if outcome.confidence is not None
        and not outcome.question.is_small_talk
        and (first := next(iter(outcome.citations), outcome.withheld))
    ]
    points, answered, right = [], 0, 0
    for confidence, tied in groupby(sorted(offers, reverse=True), key=lambda offer: offer[0]):
        verdicts = [verdict for _, verdict in tied]
        answered, right = answered + len(verdicts), right + sum(verdicts)
        points.append(Point(confidence, right / answered, right / max(answerable, 1), answered))
    return points


def threshold_for(outcomes: Sequence[Outcome], accuracy: float) -> Point | None:
    """The widest coverage at that accuracy, or None if no threshold reaches it."""
    points = curve(outcomes)
    reaching = [point for point in points if point.accuracy >= accuracy]
    if not reaching:
        return None
    best = max(reaching, key=lambda point: (point.coverage, point.accuracy))
    below = next((point.threshold for point in points if point.threshold < best.threshold), None)
    # Midway to the next answer, so that the choice doesn't hang on one question's exact score.
    return best if below is None else best._replace(threshold=(best.threshold + below) / 2)
