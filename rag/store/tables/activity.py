"""Conversations, work that is under way, and what the processes tell each other."""

from datetime import datetime
from typing import Any

from sqlalchemy import Double, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from rag.store.tables.base import NEVER_REUSE_IDS, Base, Id, Key, Timestamp, part_of


class ConversationRow(Base):
    __tablename__ = "conversations"
    __table_args__ = (
        UniqueConstraint("workspace", "channel_id", "thread", "reader"),
        NEVER_REUSE_IDS,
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
    __table_args__ = (UniqueConstraint("conversation_id", "message"), NEVER_REUSE_IDS)
    id: Mapped[Id]
    conversation_id: Mapped[int] = part_of("conversations.id")
    message: Mapped[str]
    asker: Mapped[str]
    question: Mapped[str]
    answer: Mapped[dict[str, Any]]
    """The status and the cited places. Quotes are loaded through the reader's scope."""
    created_at: Mapped[Timestamp]
    text: Mapped[str | None]
    """An answer that is more than its quotes. A purge erases it once a cited version is gone."""
    suggested_by: Mapped[int | None]
    """The version whose words the question was made of, if it came from a button."""
    input_tokens: Mapped[int | None]
    output_tokens: Mapped[int | None]
    cost: Mapped[float | None] = mapped_column(Double)


class FormRow(Base):
    """A tool's arguments, as far as one person has given them."""

    __tablename__ = "forms"
    conversation_id: Mapped[int] = part_of("conversations.id", primary_key=True)
    user_id: Mapped[Key]
    state: Mapped[dict[str, Any]]
    updated_at: Mapped[Timestamp]


class ReplyRuleRow(Base):
    """How the bot behaves in a channel. Without a row, it answers mentions for all to read."""

    __tablename__ = "reply_rules"
    workspace: Mapped[Key]
    channel_id: Mapped[Key]
    listens: Mapped[str]
    private: Mapped[bool]


class JobRow(Base):
    __tablename__ = "jobs"
    __table_args__ = (Index(None, "state", "lane", "run_at"), NEVER_REUSE_IDS)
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
    holder: Mapped[str | None]
    """Names the lease of a running job. Only who knows it can change the job."""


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


class IncidentRow(Base):
    """One trouble, from when a process first sees it until none has for a while."""

    __tablename__ = "incidents"
    key: Mapped[Key]
    kind: Mapped[str]
    detail: Mapped[str]
    opened_at: Mapped[Timestamp]
    seen_at: Mapped[Timestamp]
    tell_at: Mapped[Timestamp]
    """From when a process may take on telling the operator."""
    told: Mapped[bool] = mapped_column(default=False)


class FiringRow(Base):
    """When a schedule may fire next, in whichever process comes to it first."""

    __tablename__ = "firings"
    schedule: Mapped[Key]
    due_at: Mapped[datetime]


class DirectoryChangeRow(Base):
    """One process has heard that a channel or a person changed. All must ask about them again."""

    __tablename__ = "directory_changes"
    __table_args__ = NEVER_REUSE_IDS
    id: Mapped[Id]
    channel_id: Mapped[str | None]
    user_id: Mapped[str | None]
    created_at: Mapped[Timestamp]
