"""What all tasks share."""

from typing import ClassVar

from pydantic import BaseModel, ConfigDict

from rag.jobs.queue import Lane


class Value(BaseModel):
    model_config = ConfigDict(frozen=True)


class Task(Value):
    kind: ClassVar[str]
    lane: ClassVar[Lane] = Lane.QUICK

    @property
    def key(self) -> str:
        """The same for every delivery of the same thing."""
        raise NotImplementedError

    @property
    def addressee(self) -> str | None:
        """The user in whose language the bot speaks while it does this."""
        return None
