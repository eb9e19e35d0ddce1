"""What a vault learns from its channels: votes, experts and verified answers."""

from datetime import datetime

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from rag.store.tables.base import Base, Key, Timestamp, part_of


class ChannelQuestionRow(Base):
    """A question that stood in a channel for all to read, and a vault that was searched for it."""

    __tablename__ = "channel_questions"
    turn_id: Mapped[int] = part_of("turns.id", primary_key=True)
    vault_id: Mapped[int] = part_of("vaults.id", primary_key=True, index=True)


class VoteRow(Base):
    __tablename__ = "votes"
    turn_id: Mapped[int] = part_of("turns.id", primary_key=True)
    workspace: Mapped[Key]
    user_id: Mapped[Key]
    helpful: Mapped[bool]
    reason: Mapped[str] = mapped_column(default="")
    at: Mapped[Timestamp]


class ExpertRow(Base):
    __tablename__ = "experts"
    vault_id: Mapped[int] = part_of("vaults.id", primary_key=True)
    workspace: Mapped[Key]
    user_id: Mapped[Key]


class ReferralRow(Base):
    """A question that has been put to the experts."""

    __tablename__ = "referrals"
    turn_id: Mapped[int] = part_of("turns.id", primary_key=True)
    job_key: Mapped[str]
    """The job that tags them."""
    at: Mapped[Timestamp]


class VerifiedRow(Base):
    """Makes a document an expert's answer. Its version's title is the question."""

    __tablename__ = "verified_answers"
    __table_args__ = (Index(None, "channel_id", "ts"),)
    document_id: Mapped[int] = part_of("documents.id", primary_key=True)
    wording: Mapped[str] = mapped_column(index=True)
    """A hash that is the same for questions that differ in form alone."""
    channel_id: Mapped[str]
    ts: Mapped[str]
    """The expert's message."""
    review_at: Mapped[datetime]


class MutedDigestRow(Base):
    __tablename__ = "muted_digests"
    workspace: Mapped[Key]
    user_id: Mapped[Key]
