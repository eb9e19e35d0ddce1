"""What this package gives back. Each is fit to be shown, whole, to the person who asked for it."""

from datetime import datetime
from enum import StrEnum

from pydantic import BaseModel, ConfigDict


class Findable(StrEnum):
    NAMED = "named"
    UNNAMED = "unnamed"
    OFF = "off"


class InquiryState(StrEnum):
    WAITING = "waiting"
    ANSWERED = "answered"
    CLOSED = "closed"


class RequestState(StrEnum):
    PENDING = "pending"
    SHARED = "shared"
    DECLINED = "declined"
    REVOKED = "revoked"
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"
    """The asker took the question back, or one of the two left the workspace."""
    NOTE_GONE = "note_gone"
    MERGED = "merged"
    """The owner already had a request from this asker for this text. They never see this one."""


class Event(StrEnum):
    REQUEST = "request"
    REMINDER = "reminder"
    SHARE = "share"
    CLOSED = "closed"


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, from_attributes=True)


class Note(_Record):
    id: int
    text: str
    """Empty for a file."""
    file_name: str | None
    offered: bool
    created_at: datetime


class Inquiry(_Record):
    """The asker's one record. It is the same whether the question reached anyone or not."""

    id: str
    question: str
    named: list[str]
    to_anyone: bool
    state: InquiryState
    created_at: datetime
    closes_at: datetime


class Request(_Record):
    """As its owner sees it."""

    id: str
    asker: str
    question: str
    """Empty once the asker has erased it."""
    text: str | None
    """What would be shared, or has been. None after any other outcome."""
    note_id: int | None
    state: RequestState
    vault_id: int | None
    created_at: datetime
    expires_at: datetime


class Share(_Record):
    id: int
    request_id: str
    owner: str
    recipient: str
    question: str
    text: str
    created_at: datetime


class Notification(_Record):
    id: str
    kind: Event
    colleague: str | None
    """Who asks, or who shared."""
    question: str
    inquiry_id: str | None
    """Set for the asker."""
    request_id: str | None
    """Set for the owner."""
    share_id: int | None
    created_at: datetime
    read_at: datetime | None
