"""Incidents, and what several processes settle between them."""

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    pass
