"""How long-running work reports its progress, and how long each stage took."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

Progress = Callable[[str, int, int], None]
"""Called with the stage's name, the units done and the units in all (0 if unknown)."""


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
