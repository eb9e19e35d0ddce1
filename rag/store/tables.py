"""The schema. A change here needs a migration in `migrations/versions`."""

from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar

from sqlalchemy import (
    JSON,
    DateTime,
    Dialect,
    ForeignKey,
    Index,
    MetaData,
    Text,
    TypeDecorator,
    UniqueConstraint,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


def now() -> datetime:
    return datetime.now(UTC)


class UtcDateTime(TypeDecorator[datetime]):
    """SQLite has no time zones, so times are stored as UTC and get their zone back on loading."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.astimezone(UTC).replace(tzinfo=None) if value else None

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.replace(tzinfo=UTC) if value else None


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar = {str: Text, datetime: UtcDateTime, dict[str, Any]: JSON}


Id = Annotated[int, mapped_column(primary_key=True)]
Key = Annotated[str, mapped_column(primary_key=True)]
Timestamp = Annotated[datetime, mapped_column(default=now)]
_NEVER_REUSE_IDS = {"sqlite_autoincrement": True}


def _part_of(column: str, **options: Any) -> Any:
    return mapped_column(ForeignKey(column, ondelete="CASCADE"), **options)


class FactRow(Base):
    """Single values about the whole installation."""

    __tablename__ = "facts"
    name: Mapped[Key]
    value: Mapped[str]


class VaultRow(Base):
    __tablename__ = "vaults"
    __table_args__ = _NEVER_REUSE_IDS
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
    created_at: Mapped[Timestamp]


class MemberRow(Base):
    """An explicit role. Access that comes from a channel is never stored."""

    __tablename__ = "members"
    __table_args__ = (Index(None, "workspace", "user_id"),)
    vault_id: Mapped[int] = _part_of("vaults.id", primary_key=True)
    workspace: Mapped[Key]
    user_id: Mapped[Key]
    role: Mapped[str]


class LinkRow(Base):
    __tablename__ = "links"
    __table_args__ = (Index(None, "workspace", "channel_id"),)
    vault_id: Mapped[int] = _part_of("vaults.id", primary_key=True)
    workspace: Mapped[Key]
    channel_id: Mapped[Key]
    open_to_guests: Mapped[bool] = mapped_column(default=False)


class VersionRow(Base):
    """One reading of one content. It is invisible until a document points at it."""

    __tablename__ = "versions"
    __table_args__ = _NEVER_REUSE_IDS
    id: Mapped[Id]
    vault_id: Mapped[int] = _part_of("vaults.id", index=True)
    content_hash: Mapped[str]
    reader_version: Mapped[int]
    title: Mapped[str | None]
    language: Mapped[str]
    page_count: Mapped[int | None]
    warning: Mapped[str] = mapped_column(default="")
    chunk_size: Mapped[int]
    chunk_overlap: Mapped[int]
    created_at: Mapped[Timestamp]


class DocumentRow(Base):
    __tablename__ = "documents"
    __table_args__ = (UniqueConstraint("vault_id", "origin"), _NEVER_REUSE_IDS)
    id: Mapped[Id]
    vault_id: Mapped[int] = _part_of("vaults.id")
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), unique=True)
    kind: Mapped[str]
    origin: Mapped[str]
    name: Mapped[str]
    author_workspace: Mapped[str | None]
    author_id: Mapped[str | None]
    added_at: Mapped[Timestamp]
    updated_at: Mapped[Timestamp]


class OriginalRow(Base):
    """The file's own bytes, in pieces small enough for a short transaction."""

    __tablename__ = "originals"
    version_id: Mapped[int] = _part_of("versions.id", primary_key=True)
    position: Mapped[Id]
    data: Mapped[bytes]


class SectionRow(Base):
    __tablename__ = "sections"
    version_id: Mapped[int] = _part_of("versions.id", primary_key=True)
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
    __table_args__ = _NEVER_REUSE_IDS
    id: Mapped[Id]
    version_id: Mapped[int] = _part_of("versions.id", index=True)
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
    chunk_id: Mapped[int] = _part_of("chunks.id", primary_key=True)
    model: Mapped[Key]
    start: Mapped[Id]
    end: Mapped[int]
    version_id: Mapped[int] = _part_of("versions.id")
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
    vault_id: Mapped[int] = _part_of("vaults.id", primary_key=True)
    revision: Mapped[Id]
    document_id: Mapped[Id]
    vectors_only: Mapped[bool]


class ConversationRow(Base):
    __tablename__ = "conversations"
    __table_args__ = (
        UniqueConstraint("workspace", "channel_id", "thread", "reader"),
        _NEVER_REUSE_IDS,
    )
    id: Mapped[Id]
    workspace: Mapped[str]
    channel_id: Mapped[str]
    thread: Mapped[str]
    reader: Mapped[str]
    """The user who alone read the replies; empty if the whole channel did."""
    created_at: Mapped[Timestamp]


class TurnRow(Base):
    __tablename__ = "turns"
    __table_args__ = (UniqueConstraint("conversation_id", "message"), _NEVER_REUSE_IDS)
    id: Mapped[Id]
    conversation_id: Mapped[int] = _part_of("conversations.id")
    message: Mapped[str]
    asker: Mapped[str]
    question: Mapped[str]
    answer: Mapped[dict[str, Any]]
    """The status and the cited places. Quotes are loaded through the reader's scope."""
    created_at: Mapped[Timestamp]


class JobRow(Base):
    __tablename__ = "jobs"
    __table_args__ = (Index(None, "state", "lane", "run_at"), _NEVER_REUSE_IDS)
    id: Mapped[Id]
    key: Mapped[str] = mapped_column(unique=True)
    kind: Mapped[str]
    lane: Mapped[str]
    state: Mapped[str] = mapped_column(default="open")
    payload: Mapped[dict[str, Any]]
    notes: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """What earlier attempts got done."""
    attempts: Mapped[int] = mapped_column(default=0)
    run_at: Mapped[Timestamp]
    """When it may be claimed. For a running job, that is when its lease ends."""
    error: Mapped[str | None]
    created_at: Mapped[Timestamp]


class OfferRow(Base):
    """What a button stands for. The button itself carries only the id."""

    __tablename__ = "offers"
    id: Mapped[Key]
    kind: Mapped[str]
    payload: Mapped[dict[str, Any]]
    taken_by: Mapped[str | None]
    """The key of the job that acts on it."""
    created_at: Mapped[Timestamp]


class UsageRow(Base):
    """One question that counted towards a person's rate limit."""

    __tablename__ = "usage"
    __table_args__ = (Index(None, "workspace", "user_id", "at"),)
    key: Mapped[Key]
    workspace: Mapped[str]
    user_id: Mapped[str]
    at: Mapped[Timestamp]
