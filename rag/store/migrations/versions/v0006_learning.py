"""Votes, experts and verified answers."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def _part_of(name: str, column: str, **options: Any) -> sa.Column[int]:
    parent = sa.ForeignKey(column, ondelete="CASCADE")
    return sa.Column(name, sa.Integer, parent, primary_key=True, **options)


def _person() -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, primary_key=True) for name in ("workspace", "user_id")]


def upgrade() -> None:
    op.create_table(
        "channel_questions",
        _part_of("turn_id", "turns.id"),
        _part_of("vault_id", "vaults.id", index=True),
    )
    op.create_table(
        "votes",
        _part_of("turn_id", "turns.id"),
        *_person(),
        sa.Column("helpful", sa.Boolean, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
    )
    op.create_table("experts", _part_of("vault_id", "vaults.id"), *_person())
    op.create_table(
        "referrals",
        _part_of("turn_id", "turns.id"),
        sa.Column("job_key", sa.Text, nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "verified_answers",
        _part_of("document_id", "documents.id"),
        sa.Column("wording", sa.Text, nullable=False, index=True),
        sa.Column("channel_id", sa.Text, nullable=False),
        sa.Column("ts", sa.Text, nullable=False),
        sa.Column("review_at", sa.DateTime, nullable=False),
        sa.Index("ix_verified_answers_channel_id_ts", "channel_id", "ts"),
    )
    op.create_table("muted_digests", *_person())
