"""Whether a channel's follow-ups need a mention."""

from sqlalchemy import delete
from sqlalchemy.orm import Session

from rag.store.tables import ReplyRuleRow


def takes_follow_ups(session: Session, workspace: str, channel_id: str) -> bool:
    return session.get(ReplyRuleRow, (workspace, channel_id)) is not None


def set_follow_ups(session: Session, workspace: str, channel_id: str, taken: bool) -> None:
    key = {"workspace": workspace, "channel_id": channel_id}
    if taken:
        session.merge(ReplyRuleRow(**key))
    else:
        session.execute(delete(ReplyRuleRow).filter_by(**key))
