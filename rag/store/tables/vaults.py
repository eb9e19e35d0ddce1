"""Vaults, who may use them, and who changed that."""

from datetime import datetime
from typing import Any

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from rag.store.tables.base import NEVER_REUSE_IDS, Base, Id, Key, Timestamp, part_of


class FactRow(Base):
    """Single values about the whole installation."""

    __tablename__ = "facts"
    name: Mapped[Key]
    value: Mapped[str]


class VaultRow(Base):
    __tablename__ = "vaults"
    __table_args__ = NEVER_REUSE_IDS
    id: Mapped[Id]
    name: Mapped[str]
    key: Mapped[str] = mapped_column(unique=True)
    """The name without case; or, for the hidden vault of a thread's files, the thread."""
    hidden: Mapped[bool] = mapped_column(default=False)
    token: Mapped[str]
    """Names the vault's indexes, so that another database's are never taken for them."""
    revision: Mapped[int] = mapped_column(default=0)
    settings: Mapped[dict[str, Any]] = mapped_column(default=dict)
    embedding_model: Mapped[str]
    next_embedding_model: Mapped[str | None]
    model_chosen_by: Mapped[str | None]
    """By "operator" or "language". None while the vault has the model that it was created with."""
    created_at: Mapped[Timestamp]


class MemberRow(Base):
    """An explicit role. Access that comes from a channel is never stored."""

    __tablename__ = "members"
    __table_args__ = (Index(None, "workspace", "user_id"),)
    vault_id: Mapped[int] = part_of("vaults.id", primary_key=True)
    workspace: Mapped[Key]
    user_id: Mapped[Key]
    role: Mapped[str]


class LinkRow(Base):
    __tablename__ = "links"
    __table_args__ = (Index(None, "workspace", "channel_id"),)
    vault_id: Mapped[int] = part_of("vaults.id", primary_key=True)
    workspace: Mapped[Key]
    channel_id: Mapped[Key]
    open_to_guests: Mapped[bool] = mapped_column(default=False)
    files_since: Mapped[datetime | None]
    """When adding the channel's files was switched on. None while it is off."""
    messages_since: Mapped[datetime | None]
    agreed_readers: Mapped[str | None]
    """The further channels and people that the owner agreed to then, separated by spaces."""


class EventRow(Base):
    """It holds ids and no words, so it can outlive what it is about."""

    __tablename__ = "events"
    __table_args__ = NEVER_REUSE_IDS
    id: Mapped[Id]
    vault_id: Mapped[int] = part_of("vaults.id", index=True)
    actor: Mapped[str]
    deed: Mapped[str]
    subject: Mapped[str]
    """A user's, channel's or document's id, if the deed has one."""
    at: Mapped[Timestamp]


class TokenRow(Base):
    __tablename__ = "tokens"
    __table_args__ = NEVER_REUSE_IDS
    id: Mapped[Id]
    digest: Mapped[str] = mapped_column(unique=True)
    user_id: Mapped[str] = mapped_column(index=True)
    """Of the one workspace that this data belongs to, which may not be known yet."""
    name: Mapped[str]
    read_only: Mapped[bool]
    request_key: Mapped[str | None] = mapped_column(unique=True)
    """Stands for the person's own request for it. None if the operator made it."""
    created_at: Mapped[Timestamp]
    used_at: Mapped[datetime | None]
    revoked_at: Mapped[datetime | None]
    told_at: Mapped[datetime | None]
    """When its person was told that the operator had made it."""


class ClosureRow(Base):
    """Something was revoked, erased or removed. Triggers write these: see migration 0011."""

    __tablename__ = "closures"
    __table_args__ = NEVER_REUSE_IDS
    id: Mapped[Id]
    at: Mapped[Timestamp]
    kind: Mapped[str]
    subject: Mapped[str]
    """Its ids, separated by spaces."""
    born: Mapped[datetime | None]
    """When the subject was created."""
    state: Mapped[str]
    """What is left of it, such as a lower role. A later grant is recorded too, and so undoes it."""
    is_copied: Mapped[bool] = mapped_column(default=False, index=True)
