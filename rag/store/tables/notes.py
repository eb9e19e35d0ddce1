"""Private notes, and the requests, shares and notifications by which they move."""

import secrets
from datetime import datetime
from typing import Annotated, Any

from sqlalchemy import JSON, ForeignKey, Index, LargeBinary, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from rag.store.tables.base import NEVER_REUSE_IDS, Base, Id, Key, Timestamp, part_of

# A gap in a running number would tell an asker that their question had reached someone.
RandomId = Annotated[str, mapped_column(primary_key=True, default=lambda: secrets.token_hex(10))]


def _outliving(column: str) -> Any:
    return mapped_column(ForeignKey(column, ondelete="SET NULL"), index=True)


class KeeperRow(Base):
    """A person who has been told what is kept, or who keeps notes."""

    __tablename__ = "note_keepers"
    workspace: Mapped[Key]
    user_id: Mapped[Key]
    name: Mapped[str] = mapped_column(default="")
    findable: Mapped[str | None]
    """None until they choose."""
    told_at: Mapped[str | None]
    """The message under whose reply they were told what is kept."""
    asked_at: Mapped[str | None]
    """The message under whose reply they were asked how they may be found."""


class NoteRow(Base):
    __tablename__ = "notes"
    __table_args__ = (
        UniqueConstraint("workspace", "owner", "message", "file_id"),
        NEVER_REUSE_IDS,
    )
    id: Mapped[Id]
    workspace: Mapped[str]
    owner: Mapped[str]
    message: Mapped[str]
    file_id: Mapped[str]
    """Empty for the message's own text."""
    file_name: Mapped[str | None]
    text: Mapped[str]
    """Empty for a file, whose text is in its pieces."""
    original: Mapped[bytes | None] = mapped_column(LargeBinary, deferred=True)
    offered: Mapped[bool] = mapped_column(default=True)
    as_of: Mapped[str] = mapped_column(default="")
    """Sorts after that of each earlier edit."""
    created_at: Mapped[Timestamp]


class Searchable:
    """Text that is searched straight from SQL. It never changes: an edit makes new rows."""

    id: Mapped[Id]
    text: Mapped[str]
    context: Mapped[str]
    """What it stands under: a heading, or the question that it was shared for."""
    language: Mapped[str]
    terms: Mapped[str]
    model: Mapped[str | None] = mapped_column(index=True)
    vector: Mapped[bytes | None] = mapped_column(LargeBinary)


class PieceRow(Searchable, Base):
    """One topic of a note."""

    __tablename__ = "note_pieces"
    __table_args__ = NEVER_REUSE_IDS
    note_id: Mapped[int] = part_of("notes.id", index=True)
    place: Mapped[dict[str, Any]]
    """In a file: the page, heading and so on, as `Place` names them."""


class InquiryRow(Base):
    """A question put to colleagues, as its asker knows it. It says nothing of who was reached."""

    __tablename__ = "inquiries"
    __table_args__ = (Index(None, "workspace", "asker"), Index(None, "state", "is_sent"))
    id: Mapped[RandomId]
    workspace: Mapped[str]
    asker: Mapped[str]
    question: Mapped[str]
    question_key: Mapped[str]
    named: Mapped[list[str]] = mapped_column(JSON, default=list)
    """Those whom the asker chose by name."""
    to_anyone: Mapped[bool] = mapped_column(default=False)
    asks: Mapped[int] = mapped_column(default=0)
    is_sent: Mapped[bool] = mapped_column(default=False)
    """Whether it has been matched since it was last asked."""
    state: Mapped[str]
    created_at: Mapped[Timestamp]
    closes_at: Mapped[datetime]


class RequestRow(Base):
    """An inquiry as it reached one owner."""

    __tablename__ = "note_requests"
    __table_args__ = (Index(None, "workspace", "owner"), Index(None, "workspace", "asker"))
    id: Mapped[RandomId]
    workspace: Mapped[str]
    asker: Mapped[str]
    owner: Mapped[str]
    inquiry_id: Mapped[str | None] = _outliving("inquiries.id")
    note_id: Mapped[int | None] = _outliving("notes.id")
    question_key: Mapped[str | None]
    text: Mapped[str | None]
    """The piece as the owner is shown it, for as long as the request waits."""
    text_key: Mapped[str | None]
    state: Mapped[str] = mapped_column(index=True)
    vault_id: Mapped[int | None]
    decided_by: Mapped[str | None]
    """The key of the job that decided it, which may be tried again."""
    card: Mapped[str | None]
    """Where a front end shows it."""
    changes: Mapped[int] = mapped_column(default=0)
    card_is_stale: Mapped[bool] = mapped_column(default=False, index=True)
    created_at: Mapped[Timestamp]
    expires_at: Mapped[datetime]


class ShareRow(Searchable, Base):
    """A copy of the granted text, so that it follows no edit. Revoking deletes the row."""

    __tablename__ = "shares"
    __table_args__ = (Index(None, "workspace", "recipient"), NEVER_REUSE_IDS)
    workspace: Mapped[str]
    owner: Mapped[str]
    recipient: Mapped[str]
    note_id: Mapped[int] = part_of("notes.id", index=True)
    request_id: Mapped[str] = part_of("note_requests.id", unique=True)
    created_at: Mapped[Timestamp]


class NotificationRow(Base):
    """It holds no words. They are read when it is shown, from what still exists then."""

    __tablename__ = "notifications"
    __table_args__ = (Index(None, "workspace", "user_id"),)
    id: Mapped[RandomId]
    workspace: Mapped[str]
    user_id: Mapped[str]
    kind: Mapped[str]
    inquiry_id: Mapped[str] = part_of("inquiries.id", index=True)
    request_id: Mapped[str | None] = part_of("note_requests.id", index=True)
    created_at: Mapped[Timestamp]
    taken_by: Mapped[str | None]
    """The key of the job that delivers it."""
    is_delivered: Mapped[bool] = mapped_column(default=False, index=True)
    read_at: Mapped[datetime | None]


class AuditRow(Base):
    """Ids and times alone. It outlives all that it tells of."""

    __tablename__ = "sharing_audit"
    __table_args__ = (Index(None, "workspace", "asker", "at"), NEVER_REUSE_IDS)
    id: Mapped[Id]
    at: Mapped[Timestamp]
    workspace: Mapped[str]
    action: Mapped[str]
    asker: Mapped[str | None]
    owner: Mapped[str | None]
    inquiry_id: Mapped[str | None]
    request_id: Mapped[str | None]
    note_id: Mapped[int | None]
    vault_id: Mapped[int | None]
    token_id: Mapped[int | None]
