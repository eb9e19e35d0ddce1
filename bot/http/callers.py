"""Who is calling, and what they may read and change. Asked anew for every request."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy.exc import OperationalError

from bot.http.backend import Backend, TheBackend
from bot.http.problems import Problem
from rag.access import scopes
from rag.core.errors import SyncBotError
from rag.core.people import Person, Role
from rag.core.results import Document
from rag.engine import Engine
from rag.store import documents, tokens, usage
from rag.store.tables import DocumentRow, VaultRow, now
from rag.store.tables.vaults import TokenRow

_USE_IS_NOTED_EVERY = timedelta(hours=1)
_bearer = HTTPBearer(
    auto_error=False, description="From `/syncbot token` in Slack, or `syncbot token create`."
)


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

    def scope(self) -> scopes.Scope:
        with self.engine.db.read() as session:
            return scopes.scope_for(session, self.member)

    def roles(self) -> dict[int, Role]:
        with self.engine.db.read() as session:
            return scopes.roles(session, self.member)

    def vault(self, vault_id: int, least: Role = Role.VIEWER) -> VaultRow:
        """Someone else's vault is refused in the same words as one that doesn't exist."""
        vault = next((each for each in self.scope().vaults if each.id == vault_id), None)
        role = self.roles().get(vault_id)
        if not vault or not role:
            raise Problem(404, "You have no vault with that id. GET /v1/vaults lists yours.")
        if not role.includes(least):
            raise Problem(403, f"That needs the role {least}, and yours is {role}. Ask an owner.")
        return vault

    def document(self, document_id: int) -> tuple[int, Document]:
        """With its vault's id."""
        vault_ids = self.scope().vault_ids
        with self.engine.db.read() as session:
            row = session.get(DocumentRow, document_id)
            if row and row.vault_id in vault_ids:
                for document in documents.listing(session, row.vault_id, [document_id]):
                    return row.vault_id, document
        raise Problem(404, "Your vaults hold no document with that id. See GET /v1/documents.")

    def document_to_change(self, document_id: int) -> tuple[int, Document]:
        """A contributor changes what they added, and an owner anything."""
        vault_id, document = self.document(document_id)
        is_own = document.author == self.person.user_id
        self.vault(vault_id, Role.CONTRIBUTOR if is_own else Role.OWNER)
        return vault_id, document

    def count_a_question(self) -> None:
        limit = self.engine.settings.syncbot_questions_per_minute
        with self.engine.db.write() as session:
            admitted = usage.admit(session, self.person, f"api:{secrets.token_hex(12)}", limit)
        if not admitted:
            message = f"You may ask {limit} times a minute, here and in Slack together. Wait a bit."
            raise Problem(429, message, {"Retry-After": "60"})


def _holder_of(backend: Backend, token: TokenRow | None) -> Caller:
    if not token:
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
