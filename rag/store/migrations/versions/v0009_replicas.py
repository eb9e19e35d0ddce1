"""Leases that name their holder, schedules that fire once, and changes of membership."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("holder", sa.Text))
    op.create_table(
        "firings",
        sa.Column("schedule", sa.Text, primary_key=True),
        sa.Column("due_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "directory_changes",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("channel_id", sa.Text),
        sa.Column("user_id", sa.Text),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sqlite_autoincrement=True,
    )
