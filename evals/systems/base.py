"""What the runner needs of a system."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from evals.data.questions import Question
from evals.records import Build, Outcome


@dataclass(frozen=True)
class System:
    name: str
    settings: dict[str, Any]
    fingerprint: str
    """Changes with anything that could change an answer: code, settings or documents."""
    build: Build
    respond: Callable[[Question], Outcome]
    """Gives the outcome, not yet judged."""
    original: Callable[[str], list[bytes]]
    """The bytes of each document of that name."""


WARM_UP = "What is described in these documents?"
"""Asked before the clock starts, so that loading a model is in no question's time."""
