"""What the routes work with, and who is calling. That is asked anew for every request."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from typing import Annotated, Protocol

from anyio import CapacityLimiter
from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy.exc import OperationalError

from bot.http.problems import Problem
from rag.access import scopes
from rag.access.scopes import Member
from rag.core.errors import SyncBotError
from rag.core.people import Person
from rag.engine import Engine
from rag.holdings import Profile
from rag.session import Session
from rag.store import tokens
from rag.store.tables import now
from rag.store.tables.vaults import TokenRow

_USE_IS_NOTED_EVERY = timedelta(hours=1)
_bearer = HTTPBearer(
    auto_error=False, description="From `/syncbot token` in Slack, or `syncbot token create`."
)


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


@dataclass(frozen=True)
class Caller:
    backend: Backend
    token: TokenRow
    member: scopes.Member

    @property
    def engine(self) -> Engine:
        return self.backend.engine

    @property
    def person(self) -> Person:
        return self.member.person

    @property
    def name(self) -> str:
        return self.backend.people.profile(self.person.user_id).name

    def again(self) -> "Caller":
        """As things stand now, for work that took a while."""
        with self.engine.db.read() as session:
            token = session.get(TokenRow, self.token.id)
        return _holder_of(self.backend, token)

    @cached_property
    def session(self) -> Session:
        profile = self.backend.people.profile
        return Session(self.engine, self.member, profile=profile, again=lambda: self.again().member)


def _holder_of(backend: Backend, token: TokenRow | None) -> Caller:
    if not token or token.revoked_at:
        raise Problem(
            401,
            "The token is missing, mistyped or revoked. Get one with `/syncbot token` in Slack or "
            "`syncbot token create`, and send it as `Authorization: Bearer TOKEN`.",
            {"WWW-Authenticate": "Bearer"},
        )
    if not (member := backend.people.member(token.user_id)):
        raise Problem(403, "The token's holder is not a full member of the Slack workspace.")
    return Caller(backend, token, member)


def _caller(
    request: Request,
    backend: TheBackend,
    given: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)],
) -> Caller:
    with backend.engine.db.read() as session:
        token = tokens.find(session, given.credentials) if given else None
    if token:
        request.state.log_fields = {"token": token.id, "user": token.user_id}
    caller = _holder_of(backend, token)
    if not caller.token.used_at or now() - caller.token.used_at > _USE_IS_NOTED_EVERY:
        # Reading goes on when the disk is full.
        with suppress(OperationalError, SyncBotError), backend.engine.db.write() as session:
            tokens.mark_used(session, caller.token.id)
    return caller


Reader = Annotated[Caller, Depends(_caller)]


async def _writer(caller: Reader) -> Caller:
    if caller.token.read_only:
        raise Problem(403, "This token is read-only. Use one that may write.")
    return caller


Writer = Annotated[Caller, Depends(_writer)]
