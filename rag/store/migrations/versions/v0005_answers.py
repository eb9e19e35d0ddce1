"""Posted answers, superseded documents, and each channel's behaviour."""

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    pass
