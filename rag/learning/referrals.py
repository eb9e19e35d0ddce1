"""Questions that have been put to a vault's experts."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from rag.store.tables import ConversationRow, TurnRow
from rag.store.tables.learning import ReferralRow


def refer(session: Session, turn_id: int, job_key: str) -> bool:
    """True for one job only, however often that job is tried."""
    session.get(TurnRow, turn_id, with_for_update=True)
    if earlier := session.get(ReferralRow, turn_id):
        return earlier.job_key == job_key
    session.add(ReferralRow(turn_id=turn_id, job_key=job_key))
    return True


def latest_in(session: Session, channel_id: str, thread: str) -> ReferralRow | None:
    query = select(ReferralRow).join(TurnRow).join(ConversationRow)
    here = query.where(ConversationRow.channel_id == channel_id, ConversationRow.thread == thread)
    return session.scalar(here.order_by(ReferralRow.at.desc()).limit(1))
