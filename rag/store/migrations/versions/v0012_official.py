"""Documents that an owner has marked as official."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column(
        "documents", sa.Column("official", sa.Boolean(), nullable=False, server_default=sa.false())
    )
