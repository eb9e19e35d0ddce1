"""Documents, what is derived from their text, and the sources that they are kept in step with."""

from datetime import datetime

from sqlalchemy import ForeignKey, Index, UniqueConstraint, false, func
from sqlalchemy.orm import Mapped, mapped_column

from rag.store.tables.base import NEVER_REUSE_IDS, Base, Id, Key, Timestamp, part_of


class VersionRow(Base):
    """One reading of one content. It is invisible until a document points at it."""

    __tablename__ = "versions"
    __table_args__ = NEVER_REUSE_IDS
    id: Mapped[Id]
    vault_id: Mapped[int] = part_of("vaults.id", index=True)
    content_hash: Mapped[str]
    reader_version: Mapped[int]
    title: Mapped[str | None]
    language: Mapped[str]
    page_count: Mapped[int | None]
    warning: Mapped[str] = mapped_column(default="")
    chunk_size: Mapped[int]
    chunk_overlap: Mapped[int]
    table_row_count: Mapped[int | None]
    """None until its tables' rows have been stored."""
    read_again_as: Mapped[int | None] = mapped_column(index=True)
    """The current reading of the same bytes. This one keeps its sections, for its citations."""
    created_at: Mapped[Timestamp]


class DocumentRow(Base):
    __tablename__ = "documents"
    __table_args__ = (
        UniqueConstraint("vault_id", "origin"),
        Index(None, "vault_id", "superseded"),
        NEVER_REUSE_IDS,
    )
    id: Mapped[Id]
    vault_id: Mapped[int] = part_of("vaults.id")
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), unique=True)
    kind: Mapped[str]
    origin: Mapped[str]
    name: Mapped[str]
    author_workspace: Mapped[str | None]
    author_id: Mapped[str | None]
    author_name: Mapped[str | None]
    parent_id: Mapped[int | None] = mapped_column(index=True)
    """The document that an annotation is on. `documents.remove` takes both away together."""
    parent_page: Mapped[int | None]
    written_at: Mapped[datetime | None]
    """When a thread began, which may be long before it was added."""
    superseded: Mapped[bool] = mapped_column(default=False)
    """It is searched only when it is asked for by name."""
    official: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Where sources disagree, it comes first."""
    added_at: Mapped[Timestamp]
    updated_at: Mapped[Timestamp]


READING_IN_USE = DocumentRow.version_id == func.coalesce(VersionRow.read_again_as, VersionRow.id)
"""Joins a document to its current version, and to the earlier readings of that."""


class OriginalRow(Base):
    """The file's own bytes, in pieces small enough for a short transaction."""

    __tablename__ = "originals"
    version_id: Mapped[int] = part_of("versions.id", primary_key=True)
    position: Mapped[Id]
    data: Mapped[bytes]


class SectionRow(Base):
    __tablename__ = "sections"
    version_id: Mapped[int] = part_of("versions.id", primary_key=True)
    position: Mapped[Id]
    page: Mapped[int | None]
    page_label: Mapped[str | None]
    heading: Mapped[str | None]
    unit: Mapped[str]
    first_row: Mapped[int | None]
    link: Mapped[str | None]
    text: Mapped[str]


class ChunkRow(Base):
    __tablename__ = "chunks"
    __table_args__ = NEVER_REUSE_IDS
    id: Mapped[Id]
    version_id: Mapped[int] = part_of("versions.id", index=True)
    section: Mapped[int]
    start: Mapped[int]
    end: Mapped[int]
    line: Mapped[int]
    """How many lines of the section come before it."""
    context: Mapped[str]
    """The heading and table header that the text stands under, when they are not in it."""
    text: Mapped[str]


class SegmentRow(Base):
    """A stretch of a chunk that is short enough for the model to embed whole."""

    __tablename__ = "segments"
    __table_args__ = (Index(None, "version_id", "model"),)
    chunk_id: Mapped[int] = part_of("chunks.id", primary_key=True)
    model: Mapped[Key]
    start: Mapped[Id]
    end: Mapped[int]
    version_id: Mapped[int] = part_of("versions.id")
    text_hash: Mapped[str] = mapped_column(index=True)


class VectorRow(Base):
    __tablename__ = "vectors"
    model: Mapped[Key]
    text_hash: Mapped[Key]
    data: Mapped[bytes]
    """Little-endian float32, of length 1."""
    created_at: Mapped[Timestamp]


class ChangeRow(Base):
    """What an index has to look at again to get from its revision to the vault's."""

    __tablename__ = "changes"
    vault_id: Mapped[int] = part_of("vaults.id", primary_key=True)
    revision: Mapped[Id]
    document_id: Mapped[Id]
    vectors_only: Mapped[bool]


class TableRow(Base):
    """One row of a table in a section, for exact look-up."""

    __tablename__ = "table_rows"
    version_id: Mapped[int] = part_of("versions.id", primary_key=True)
    section: Mapped[Id]
    start: Mapped[Id]
    line: Mapped[int]
    header: Mapped[str]
    text: Mapped[str]
    folded: Mapped[str]
    """The cells without case, with a tab before and after each."""


class SourceRow(Base):
    __tablename__ = "sources"
    __table_args__ = (UniqueConstraint("vault_id", "location"), NEVER_REUSE_IDS)
    id: Mapped[Id]
    vault_id: Mapped[int] = part_of("vaults.id")
    kind: Mapped[str]
    """Its connector's."""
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
    """A web page's header; for other sources, what their connector notes about the item."""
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
