"""What the routes work with."""

from dataclasses import dataclass, field
from typing import Annotated, Protocol

from anyio import CapacityLimiter
from fastapi import Depends, Request

from rag.access.scopes import Member
from rag.core.people import Person
from rag.engine import Engine
from rag.session import Profile


class People(Protocol):
    """Raises `Problem` when it can't tell."""

    def member(self, user_id: str) -> Member | None:
        """None for a guest, a bot, and someone who has left."""

    def profile(self, user_id: str) -> Profile: ...


class WithoutSlack:
    """Nobody is in a channel, so only the roles that the operator gave count."""

    def member(self, user_id: str) -> Member:
        return Member(Person("", user_id), frozenset())

    def profile(self, user_id: str) -> Profile:
        return Profile(user_id)


@dataclass(frozen=True)
class Backend:
    engine: Engine
    people: People
    # Slow work waits its turn without holding a thread, so it starves no other route.
    answering: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(3))
    reading: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(2))


async def _backend(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


TheBackend = Annotated[Backend, Depends(_backend)]
