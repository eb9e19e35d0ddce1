"""Leases that name their holder, schedules that fire once, and changes of membership."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_ADDRESSES = [
    ("documents", "vault_id", "origin"),
    ("sources", "vault_id", "location"),
    ("source_items", "source_id", "origin"),
]


def _allow_long_addresses() -> None:
    """PostgreSQL's ordinary index takes 2,704 bytes at most, and a URL may be longer."""
    for table, owner, address in _ADDRESSES:
        op.drop_constraint(f"uq_{table}_{owner}_{address}", table)
        op.execute(f"CREATE UNIQUE INDEX uq_{table}_address ON {table} ({owner}, md5({address}))")
        op.execute(f"CREATE INDEX ix_{table}_address ON {table} USING hash ({address})")


def upgrade() -> None:
    if op.get_bind().dialect.name == "postgresql":
        _allow_long_addresses()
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
