"""Long-running work: how it reports progress, times its stages, and pauses for a rush."""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

Progress = Callable[[str, int, int], None]
"""Called with the stage's name, the units done and the units in all (0 if unknown)."""
_ARRIVALS, _WITHIN_SECONDS = 6, 0.3
_QUIET_SECONDS = 0.1
# However many keep arriving, work goes on for two thirds of the time.
_LONGEST_SECONDS, _EVERY_SECONDS = 1.0, 3.0


def silent(stage: str, done: int, total: int) -> None:
    """The default: nobody is watching."""


@cache
def standard_error() -> "Console":
    """All bars share it, or they would draw over each other."""
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


class Stopwatch:
    def __init__(self) -> None:
        self._started = time.perf_counter_ns()
        self._stages: Counter[str] = Counter()

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        started = time.perf_counter_ns()
        try:
            yield
        finally:
            self._stages[name] += time.perf_counter_ns() - started

    def milliseconds(self) -> dict[str, float]:
        stages = {**self._stages, "total": time.perf_counter_ns() - self._started}
        return {name: round(elapsed / 1e6, 1) for name, elapsed in stages.items()}


class Rush:
    """Makes other work stand still for a moment while many requests arrive at once.

    Each has to be recorded and acknowledged in time, and all threads share one interpreter.
    """

    def __init__(self) -> None:
        self._arrivals: deque[float] = deque(maxlen=_ARRIVALS)
        self._began = self._ends = float("-inf")

    def note_arrival(self) -> None:
        now = time.monotonic()
        self._arrivals.append(now)
        if now >= self._ends:
            if len(self._arrivals) < _ARRIVALS or now - self._arrivals[0] > _WITHIN_SECONDS:
                return
            if now >= self._began + _EVERY_SECONDS:
                self._began = now
        self._ends = min(now + _QUIET_SECONDS, self._began + _LONGEST_SECONDS)

    def sit_out(self) -> None:
        """For work that keeps a processor busy. Never call it inside a write transaction."""
        while (left := self._ends - time.monotonic()) > 0:
            time.sleep(left)


RUSH = Rush()
