"""What a vault is kept in step with: sites, folders and threads."""

from datetime import datetime

from sqlalchemy import Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from rag.store.tables.base import NEVER_REUSE_IDS, Base, Id, Key, Timestamp, part_of


class SourceRow(Base):
    __tablename__ = "sources"
    __table_args__ = (UniqueConstraint("vault_id", "location"), NEVER_REUSE_IDS)
    id: Mapped[Id]
    vault_id: Mapped[int] = part_of("vaults.id")
    kind: Mapped[str]
    """One of "page", "site" or "folder"."""
    location: Mapped[str]
    title: Mapped[str] = mapped_column(default="")
    description: Mapped[str] = mapped_column(default="")
    author_workspace: Mapped[str | None]
    author_id: Mapped[str | None]
    """None if the operator added it."""
    author_name: Mapped[str | None]
    due_at: Mapped[Timestamp]
    refreshed_at: Mapped[datetime | None]
    failure: Mapped[str | None]
    failure_told: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[Timestamp]


class SourceItemRow(Base):
    """One page or file of a source."""

    __tablename__ = "source_items"
    __table_args__ = (UniqueConstraint("source_id", "origin"), NEVER_REUSE_IDS)
    id: Mapped[Id]
    source_id: Mapped[int] = part_of("sources.id")
    origin: Mapped[str]
    etag: Mapped[str | None]
    """For a file, its size and time of change."""
    last_modified: Mapped[str | None]
    state: Mapped[str] = mapped_column(default="due")
    """It is "due" until the current refresh has been there; then "read", "gone" or "failed"."""
    failure: Mapped[str | None]


class MirrorRow(Base):
    """Ties a document to the thread that its messages, or its file, came from."""

    __tablename__ = "mirrors"
    __table_args__ = (Index(None, "channel_id", "thread"),)
    document_id: Mapped[int] = part_of("documents.id", primary_key=True)
    channel_id: Mapped[str]
    thread: Mapped[str]
    saved_until: Mapped[str | None]
    """The last message when a person saved or imported the thread."""
    indexed_until: Mapped[str | None]
    """The last message that came in while the channel was being indexed."""
    checked_at: Mapped[datetime | None]
    """None if it came from an export, which may hold what the workspace no longer does."""


class ExclusionRow(Base):
    """A document that a person removed, and that no refresh may bring back."""

    __tablename__ = "exclusions"
    vault_id: Mapped[int] = part_of("vaults.id", primary_key=True)
    origin_hash: Mapped[Key]
