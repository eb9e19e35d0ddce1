"""How long-running work reports to whoever is waiting."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with the stage's name, the units done and the units in all (0 if unknown)."""


def silent(stage: str, done: int, total: int) -> None:
    """The default: nobody is watching."""
