"""What a vault learns from its channels: votes, experts, verified answers, and its tuning."""

from datetime import datetime
from typing import Any

from sqlalchemy import Double, ForeignKeyConstraint, Index
from sqlalchemy.orm import Mapped, mapped_column

from rag.store.tables.base import NEVER_REUSE_IDS, Base, Id, Key, Timestamp, part_of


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


class TuningRow(Base):
    """Deleting it takes its terms and cases away."""

    __tablename__ = "tunings"
    __table_args__ = NEVER_REUSE_IDS
    id: Mapped[Id]
    vault_id: Mapped[int] = part_of("vaults.id", index=True)
    threshold: Mapped[float | None] = mapped_column(Double)
    replaced: Mapped[float | None] = mapped_column(Double)
    """The vault's own threshold before it."""
    cases: Mapped[int]
    """How many the threshold was fitted to."""
    report: Mapped[dict[str, Any]]
    """Figures, and nobody's words."""
    created_at: Mapped[Timestamp]


class CaseRow(Base):
    """One answer that a threshold was fitted to. It goes with its document, and with its vote."""

    __tablename__ = "tuning_cases"
    __table_args__ = (
        ForeignKeyConstraint(
            ["turn_id", "workspace", "user_id"],
            ["votes.turn_id", "votes.workspace", "votes.user_id"],
            ondelete="CASCADE",
        ),
        NEVER_REUSE_IDS,
    )
    id: Mapped[Id]
    tuning_id: Mapped[int] = part_of("tunings.id", index=True)
    confidence: Mapped[float] = mapped_column(Double)
    is_wrong: Mapped[bool]
    document_id: Mapped[int | None] = part_of("documents.id", index=True)
    turn_id: Mapped[int | None] = mapped_column(index=True)
    workspace: Mapped[str | None]
    user_id: Mapped[str | None]


class TermRow(Base):
    """A line of a glossary. It goes with the document, or the two questions, that it came from."""

    __tablename__ = "terms"
    __table_args__ = NEVER_REUSE_IDS
    id: Mapped[Id]
    vault_id: Mapped[int] = part_of("vaults.id", index=True)
    term: Mapped[str]
    meaning: Mapped[str]
    is_on: Mapped[bool]
    tuning_id: Mapped[int | None] = part_of("tunings.id", index=True)
    """None once an owner has decided on it."""
    document_id: Mapped[int | None] = part_of("documents.id", index=True)
    version: Mapped[int | None]
    turn_id: Mapped[int | None] = part_of("turns.id", index=True)
    later_turn_id: Mapped[int | None] = part_of("turns.id", index=True)

    @property
    def is_owners(self) -> bool:
        return not (self.document_id or self.turn_id)
