"""The schema. A change here needs a migration in `migrations/versions`."""

from rag.store.tables.activity import ConversationRow, JobRow, OfferRow, TurnRow, UsageRow
from rag.store.tables.base import Base, now
from rag.store.tables.content import (
    ChangeRow,
    ChunkRow,
    DocumentRow,
    OriginalRow,
    SectionRow,
    SegmentRow,
    TableRow,
    VectorRow,
    VersionRow,
)
from rag.store.tables.following import ExclusionRow, MirrorRow, SourceItemRow, SourceRow
from rag.store.tables.vaults import FactRow, LinkRow, MemberRow, VaultRow

__all__ = [
    "Base",
    "ChangeRow",
    "ChunkRow",
    "ConversationRow",
    "DocumentRow",
    "ExclusionRow",
    "FactRow",
    "JobRow",
    "LinkRow",
    "MemberRow",
    "MirrorRow",
    "OfferRow",
    "OriginalRow",
    "SectionRow",
    "SegmentRow",
    "SourceItemRow",
    "SourceRow",
    "TableRow",
    "TurnRow",
    "UsageRow",
    "VaultRow",
    "VectorRow",
    "VersionRow",
    "now",
]
