"""What the processes of one installation tell each other."""

from datetime import datetime

from sqlalchemy.orm import Mapped

from rag.store.tables.base import NEVER_REUSE_IDS, Base, Id, Key, Timestamp


class FiringRow(Base):
    """When a schedule may fire next, in whichever process comes to it first."""

    __tablename__ = "firings"
    schedule: Mapped[Key]
    due_at: Mapped[datetime]


class DirectoryChangeRow(Base):
    """One process has heard that a channel or a person changed. All must ask about them again."""

    __tablename__ = "directory_changes"
    __table_args__ = NEVER_REUSE_IDS
    id: Mapped[Id]
    channel_id: Mapped[str | None]
    user_id: Mapped[str | None]
    created_at: Mapped[Timestamp]
