"""Written answers and their cost, half-filled forms, and each channel's rule for replies.

It only adds tables and nullable columns: rebuilding a table in SQLite would cascade deletes.
"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("turns", sa.Column("text", sa.Text))
    for name in ("suggested_by", "input_tokens", "output_tokens"):
        op.add_column("turns", sa.Column(name, sa.Integer))
    op.add_column("turns", sa.Column("cost", sa.Double))
    conversation = sa.ForeignKey("conversations.id", ondelete="CASCADE")
    op.create_table(
        "forms",
        sa.Column("conversation_id", sa.Integer, conversation, primary_key=True),
        sa.Column("user_id", sa.Text, primary_key=True),
        sa.Column("state", sa.JSON, nullable=False),
        sa.Column("updated_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "reply_rules",
        sa.Column("workspace", sa.Text, primary_key=True),
        sa.Column("channel_id", sa.Text, primary_key=True),
    )
