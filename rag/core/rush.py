"""Makes a process's other work stand still for a moment while many requests arrive at once.

Each has to be recorded and acknowledged in time, and all threads share one interpreter.
"""

import time
from collections import deque

_ARRIVALS, _WITHIN_SECONDS = 6, 0.3
_QUIET_SECONDS = 0.1
# However many keep arriving, work goes on for two thirds of the time.
_LONGEST_SECONDS, _EVERY_SECONDS = 1.0, 3.0


class Rush:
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
