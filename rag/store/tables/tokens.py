"""Tokens for the HTTP API."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from rag.store.tables.base import NEVER_REUSE_IDS, Base, Id, Timestamp


class TokenRow(Base):
    __tablename__ = "tokens"
    __table_args__ = NEVER_REUSE_IDS
    id: Mapped[Id]
    digest: Mapped[str] = mapped_column(unique=True)
    user_id: Mapped[str] = mapped_column(index=True)
    """Of the one workspace that this data belongs to, which may not be known yet."""
    name: Mapped[str]
    read_only: Mapped[bool]
    request_key: Mapped[str | None] = mapped_column(unique=True)
    """Stands for the person's own request for it. None if the operator made it."""
    created_at: Mapped[Timestamp]
    used_at: Mapped[datetime | None]
