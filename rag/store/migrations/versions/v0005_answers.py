"""Posted answers, superseded documents, and each channel's behaviour."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column(
        "reply_rules", sa.Column("listens", sa.Text, nullable=False, server_default="threads")
    )
    for table, name in (("reply_rules", "private"), ("documents", "superseded")):
        op.add_column(table, sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_index("ix_documents_vault_id_superseded", "documents", ["vault_id", "superseded"])
    names = ("workspace", "channel_id", "thread", "reader", "message", "asker")
    op.create_table(
        "posted_answers",
        sa.Column("id", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in names),
        sa.Column("cited", sa.JSON, nullable=False),
        sa.Column("posts", sa.Text),
        sa.Column("retracted_by", sa.Text),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
