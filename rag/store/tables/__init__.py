"""The schema. A change here needs a migration in `migrations/versions`."""

from rag.store.tables import learning, notes
from rag.store.tables.activity import (
    ConversationRow,
    DirectoryChangeRow,
    FiringRow,
    FormRow,
    JobRow,
    OfferRow,
    ReplyRuleRow,
    TurnRow,
    UsageRow,
)
from rag.store.tables.base import Base, now
from rag.store.tables.content import (
    ChangeRow,
    ChunkRow,
    DocumentRow,
    ExclusionRow,
    MirrorRow,
    OriginalRow,
    SectionRow,
    SegmentRow,
    SourceItemRow,
    SourceRow,
    TableRow,
    VectorRow,
    VersionRow,
)
from rag.store.tables.vaults import FactRow, LinkRow, MemberRow, VaultRow

__all__ = [
    "Base",
    "ChangeRow",
    "ChunkRow",
    "ConversationRow",
    "DirectoryChangeRow",
    "DocumentRow",
    "ExclusionRow",
    "FactRow",
    "FiringRow",
    "FormRow",
    "JobRow",
    "LinkRow",
    "MemberRow",
    "MirrorRow",
    "OfferRow",
    "OriginalRow",
    "ReplyRuleRow",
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
    "learning",
    "notes",
    "now",
]
