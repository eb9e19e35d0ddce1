"""A run against another, paired question by question, or against fixed limits."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from evals.metrics.measures import QUALITY, is_better_low, measures
from evals.metrics.verdicts import Fate, fate_of
from evals.records import Outcome, Run
from rag.core.errors import SyncBotError
from rag.labels.intervals import Figure, difference, figure

# With fewer, even a change in one direction every time is chance at 5%, by the sign test.
_FEWEST_CHANGED = 6


class Change(NamedTuple):
    before: Figure
    after: Figure
    difference: Figure
    beyond_noise: bool


class Flip(NamedTuple):
    id: str
    question: str
    before: Fate
    after: Fate


@dataclass(frozen=True)
class Comparison:
    paired: int
    unpaired: int
    changes: dict[str, Change]
    flips: list[Flip]

    @property
    def worse(self) -> list[str]:
        """The shares that got worse beyond noise."""
        return [
            name
            for name, change in self.changes.items()
            if name in QUALITY
            and change.beyond_noise
            and (change.difference.value > 0) == is_better_low(name)
        ]


def compare(before: Run, after: Run) -> Comparison:
    """Over the questions that both runs asked."""
    later = {_key(outcome): outcome for outcome in after.outcomes}
    old = [outcome for outcome in before.outcomes if _key(outcome) in later]
    new = [later[_key(outcome)] for outcome in old]
    if not old:
        raise SyncBotError("The two runs have no question in common. Run both on the same set.")
    first, second = measures(old, before.rerank_price), measures(new, after.rerank_price)
    changes = {}
    for name in (name for name in first if name in second):
        a, b = first[name], second[name]
        if (gap := difference(a, b)) and (was := figure(a)) and (now := figure(b)):
            changed = int(((a.parts != b.parts) | (a.wholes != b.wholes)).sum())
            clear = changed >= _FEWEST_CHANGED and (gap.low > 0 or gap.high < 0)
            changes[name] = Change(was, now, gap, clear)
    flips = [
        Flip(a.question.id, a.question.question, fate_of(a), fate_of(b))
        for a, b in zip(old, new, strict=True)
        if fate_of(a).good != fate_of(b).good
    ]
    unpaired = len(before.outcomes) + len(after.outcomes) - 2 * len(old)
    return Comparison(len(old), unpaired, changes, flips)


def breaches(figures: Mapping[str, Figure], limits: Mapping[str, float]) -> list[str]:
    """A figure that was not measured fails, so that a gate never passes by accident."""
    found = []
    for name, limit in limits.items():
        if name not in figures:
            found.append(f"{name} could not be measured on these questions.")
        elif (value := figures[name].value) != limit and (value > limit) == is_better_low(name):
            found.append(
                f"{name} is {value:.4f}, {'over' if value > limit else 'under'} {limit:g}."
            )
    return found


def _key(outcome: Outcome) -> tuple[str, str]:
    return outcome.question.id, outcome.question.question
