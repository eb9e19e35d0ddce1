"""Earlier readings of a file, which are kept for the answers that cite them."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("versions", sa.Column("read_again_as", sa.Integer(), nullable=True))
    op.create_index("ix_versions_read_again_as", "versions", ["read_again_as"])
