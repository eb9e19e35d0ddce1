"""Glossaries, and the thresholds that were fitted to a vault."""

import sqlalchemy as sa
from alembic import op

from rag.store.migrations.versions.v0011_closures import record_deletions

revision = "0014"
down_revision = "0013"


def _part_of(name: str, column: str, *, nullable: bool = True) -> sa.Column[int]:
    parent = sa.ForeignKey(column, ondelete="CASCADE")
    return sa.Column(name, sa.Integer, parent, nullable=nullable, index=True)


def upgrade() -> None:
    op.create_table(
        "tunings",
        sa.Column("id", sa.Integer, primary_key=True),
        _part_of("vault_id", "vaults.id", nullable=False),
        sa.Column("threshold", sa.Double),
        sa.Column("replaced", sa.Double),
        sa.Column("cases", sa.Integer, nullable=False),
        sa.Column("report", sa.JSON, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "tuning_cases",
        sa.Column("id", sa.Integer, primary_key=True),
        _part_of("tuning_id", "tunings.id", nullable=False),
        sa.Column("confidence", sa.Double, nullable=False),
        sa.Column("is_wrong", sa.Boolean, nullable=False),
        _part_of("document_id", "documents.id"),
        sa.Column("turn_id", sa.Integer, index=True),
        sa.Column("workspace", sa.Text),
        sa.Column("user_id", sa.Text),
        sa.ForeignKeyConstraint(
            ["turn_id", "workspace", "user_id"],
            ["votes.turn_id", "votes.workspace", "votes.user_id"],
            ondelete="CASCADE",
        ),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "terms",
        sa.Column("id", sa.Integer, primary_key=True),
        _part_of("vault_id", "vaults.id", nullable=False),
        sa.Column("term", sa.Text, nullable=False),
        sa.Column("meaning", sa.Text, nullable=False),
        sa.Column("is_on", sa.Boolean, nullable=False),
        _part_of("tuning_id", "tunings.id"),
        _part_of("document_id", "documents.id"),
        sa.Column("version", sa.Integer),
        _part_of("turn_id", "turns.id"),
        _part_of("later_turn_id", "turns.id"),
        sqlite_autoincrement=True,
    )
    record_deletions("tunings", "tuning")
