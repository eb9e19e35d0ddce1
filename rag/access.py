"""Turns an audience into a scope. Nothing is retrieved, listed or shown without one."""

from dataclasses import dataclass, replace
from typing import assert_never

from sqlalchemy import select
from sqlalchemy.orm import Session

from rag.errors import NotFoundError
from rag.people import Person, Role
from rag.store import documents, membership, vaults
from rag.store.tables import LinkRow, MemberRow, VaultRow


@dataclass(frozen=True)
class Operator:
    """Whoever runs the server, looking at one vault."""

    vault_id: int


@dataclass(frozen=True)
class Channel:
    """Everyone in a channel; or, with `full_members_only`, one of its full members."""

    workspace: str
    channel_id: str
    thread: str
    full_members_only: bool


@dataclass(frozen=True)
class Member:
    """One full member of the workspace, in private."""

    person: Person
    channels: frozenset[str]
    """The channels that they were seen to be in, within the last five minutes."""
    direct_thread: tuple[str, str] | None = None
    """The direct-message channel and thread whose attached files count too."""


Audience = Operator | Channel | Member


@dataclass(frozen=True)
class Scope:
    vaults: tuple[VaultRow, ...]
    document_ids: frozenset[int] | None = None
    """If set, only these documents of the vaults."""

    @property
    def vault_ids(self) -> list[int]:
        return [vault.id for vault in self.vaults]

    @property
    def grants(self) -> list[int | str]:
        """Differs between two scopes that may not read the same."""
        return [*sorted(self.vault_ids)]


def scope_for(session: Session, audience: Audience) -> Scope:
    match audience:
        case Operator(vault_id):
            return Scope((vaults.get(session, vault_id),))
        case Channel(workspace, channel_id, thread, full_members_only):
            links = membership.links_in(session, workspace, channel_id)
            found = [vault for vault, link in links if full_members_only or link.open_to_guests]
            attached = vaults.of_thread(session, workspace, channel_id, thread)
        case Member(person, _, direct_thread):
            found = [vaults.get(session, vault_id) for vault_id in roles(session, audience)]
            attached = None
            if direct_thread:
                attached = vaults.of_thread(session, person.workspace, *direct_thread)
        case _:
            assert_never(audience)
    return Scope((attached, *found) if attached else tuple(found))


def roles(session: Session, member: Member) -> dict[int, Role]:
    """The member's role in each of their vaults. An explicit role outranks a channel's."""
    workspace, user_id = member.person
    links = session.scalars(select(LinkRow).where(LinkRow.workspace == workspace))
    explicit = session.scalars(
        select(MemberRow).where(MemberRow.workspace == workspace, MemberRow.user_id == user_id)
    )
    through_channels = {
        link.vault_id: Role.CONTRIBUTOR for link in links if link.channel_id in member.channels
    }
    return through_channels | {row.vault_id: Role(row.role) for row in explicit}


def narrow_to_document(session: Session, scope: Scope, reference: str) -> Scope:
    """The part of the scope that goes by that name or id."""
    ids = {
        document_id
        for vault in scope.vaults
        for document_id in documents.matching(session, vault.id, reference)
        if scope.document_ids is None or document_id in scope.document_ids
    }
    if not ids:
        raise NotFoundError(
            f"There is no document {reference!r} here. `syncbot list VAULT` shows their names."
        )
    return replace(scope, document_ids=frozenset(ids))
