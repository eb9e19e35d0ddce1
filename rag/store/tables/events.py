"""Who changed a vault's members, channels or name, and who removed what."""

from sqlalchemy.orm import Mapped

from rag.store.tables.base import NEVER_REUSE_IDS, Base, Id, Timestamp, part_of


class EventRow(Base):
    """It holds ids and no words, so it can outlive what it is about."""

    __tablename__ = "events"
    __table_args__ = NEVER_REUSE_IDS
    id: Mapped[Id]
    vault_id: Mapped[int] = part_of("vaults.id", index=True)
    actor: Mapped[str]
    deed: Mapped[str]
    subject: Mapped[str]
    """A user's, channel's or document's id, if the deed has one."""
    at: Mapped[Timestamp]
