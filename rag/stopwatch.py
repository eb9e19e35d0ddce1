"""Times the stages of one question."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager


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
