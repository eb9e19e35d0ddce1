"""Incidents."""

from sqlalchemy.orm import Mapped, mapped_column

from rag.store.tables.base import Base, Key, Timestamp


class IncidentRow(Base):
    """One trouble, from when a process first sees it until none has for a while."""

    __tablename__ = "incidents"
    key: Mapped[Key]
    kind: Mapped[str]
    detail: Mapped[str]
    opened_at: Mapped[Timestamp]
    seen_at: Mapped[Timestamp]
    tell_at: Mapped[Timestamp]
    """From when a process may take on telling the operator."""
    told: Mapped[bool] = mapped_column(default=False)
