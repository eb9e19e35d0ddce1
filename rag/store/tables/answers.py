"""Answers that have been posted."""

from typing import Any

from sqlalchemy.orm import Mapped

from rag.store.tables.base import Base, Key, Timestamp


class PostedAnswerRow(Base):
    """What its buttons need. It holds ids and offsets, and nobody's words."""

    __tablename__ = "posted_answers"
    id: Mapped[Key]
    workspace: Mapped[str]
    channel_id: Mapped[str]
    thread: Mapped[str]
    reader: Mapped[str]
    message: Mapped[str]
    """With the four above, it names the conversation's turn."""
    asker: Mapped[str]
    cited: Mapped[dict[str, Any]]
    """The "places" that it cites, and the "vaults" that were searched."""
    posts: Mapped[str | None]
    """The ids of its messages, separated by spaces, once all of them are out."""
    retracted_by: Mapped[str | None]
    created_at: Mapped[Timestamp]
