"""Turns an audience into a scope. Nothing is retrieved, listed or shown without one."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import assert_never

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from rag.core.errors import NotFoundError
from rag.core.people import EVERYONE, Person, Role
from rag.store import documents, membership, vaults
from rag.store.tables import LinkRow, MemberRow, VaultRow
from rag.store.tables.notes import NoteRow, PieceRow, ShareRow


@dataclass(frozen=True)
class Operator:
    """Whoever runs the server, looking at one vault, or without an id at them all."""

    vault_id: int | None = None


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
    is_colleague: Callable[[str], bool] = field(default=lambda user: True, compare=False)
    """Whether another user is still a full member. What someone shared ends when they leave."""


Audience = Operator | Channel | Member


@dataclass(frozen=True)
class Private:
    """What one person may read beyond vaults: their own notes, and what was shared with them."""

    person: Person
    share_ids: frozenset[int]
    piece_count: int
    newest_piece: int
    """Pieces never change and their ids are never reused, so these two tell each set apart."""

    @property
    def is_empty(self) -> bool:
        return not self.piece_count and not self.share_ids


@dataclass(frozen=True)
class Scope:
    vaults: tuple[VaultRow, ...]
    document_ids: frozenset[int] | None = None
    """If set, only these documents of the vaults."""
    private: Private | None = None
    """Set only if one person alone will read the reply."""
    may_ask_colleagues: bool = False
    terms_on_trial: tuple[tuple[str, str], ...] = ()
    """Terms and their meanings that count as in the glossary, while a vault is being tuned."""

    @property
    def vault_ids(self) -> list[int]:
        return [vault.id for vault in self.vaults]

    @property
    def grants(self) -> list[int | str]:
        """Differs between two scopes that may not read the same."""
        if not (own := self.private):
            return [*sorted(self.vault_ids)]
        notes = f"notes:{own.piece_count}:{own.newest_piece}"
        return [*sorted(self.vault_ids), notes, *(f"share:{n}" for n in sorted(own.share_ids))]


def scope_for(session: Session, audience: Audience) -> Scope:
    private = None
    match audience:
        case Operator(vault_id):
            if vault_id is None:
                return Scope(tuple(vaults.visible(session)))
            return Scope((vaults.get(session, vault_id),))
        case Channel(workspace, channel_id, thread, full_members_only):
            links = membership.links_in(session, workspace, channel_id)
            found = [vault for vault, link in links if full_members_only or link.open_to_guests]
            attached = vaults.of_thread(session, workspace, channel_id, thread)
        case Member(person, _, direct_thread):
            found = vaults.get_all(session, roles(session, audience))
            attached, private = None, _private(session, audience)
            if direct_thread:
                attached = vaults.of_thread(session, person.workspace, *direct_thread)
        case _:
            assert_never(audience)
    return Scope(
        (attached, *found) if attached else tuple(found),
        private=private,
        may_ask_colleagues=isinstance(audience, Member) or audience.full_members_only,
    )


def _private(session: Session, member: Member) -> Private:
    workspace, user_id = member.person
    count, newest = session.execute(
        select(func.count(), func.max(PieceRow.id))
        .select_from(PieceRow)
        .join(NoteRow)
        .where(NoteRow.workspace == workspace, NoteRow.owner == user_id)
    ).one()
    granted = select(ShareRow.id, ShareRow.owner).filter_by(workspace=workspace, recipient=user_id)
    shares = [id_ for id_, owner in session.execute(granted).all() if member.is_colleague(owner)]
    return Private(member.person, frozenset(shares), count, newest or 0)


def roles(session: Session, member: Member) -> dict[int, Role]:
    """The member's role in each vault: their own, else a channel's, else everyone's."""
    workspace, user_id = member.person
    links = session.scalars(select(LinkRow).where(LinkRow.workspace == workspace))
    theirs = MemberRow.user_id.in_([user_id, EVERYONE])
    given = session.scalars(select(MemberRow).filter_by(workspace=workspace).where(theirs)).all()
    through_channels = {
        link.vault_id: Role.CONTRIBUTOR for link in links if link.channel_id in member.channels
    }
    own = {row.vault_id: Role(row.role) for row in given if row.user_id == user_id}
    return {row.vault_id: Role.VIEWER for row in given} | through_channels | own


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
    return replace(scope, document_ids=frozenset(ids), private=None)
