"""How the bot behaves in a channel: what it answers there, and who sees the reply."""

from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import delete
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

from rag.store.tables import ReplyRuleRow


class Listens(StrEnum):
    """Each includes those above it."""

    MENTIONS = "mentions"
    THREADS = "threads"
    """Follow-ups in the bot's threads."""
    QUESTIONS = "questions"
    """Any top-level question that it is sure of."""


class Rule(NamedTuple):
    listens: Listens = Listens.MENTIONS
    private: bool = False
    """Only the asker sees a reply."""


def get(session: Session, workspace: str, channel_id: str) -> Rule:
    row = session.get(ReplyRuleRow, (workspace, channel_id), populate_existing=True)
    return Rule(Listens(row.listens), row.private) if row else Rule()


def put(session: Session, workspace: str, channel_id: str, rule: Rule) -> None:
    is_sqlite = session.get_bind().dialect.name == "sqlite"
    insert = sqlite.insert(ReplyRuleRow) if is_sqlite else postgresql.insert(ReplyRuleRow)
    key = {"workspace": workspace, "channel_id": channel_id}
    values = {"listens": rule.listens.value, "private": rule.private}
    session.execute(
        insert.values(key | values).on_conflict_do_update(index_elements=list(key), set_=values)
    )


def move(session: Session, workspace: str, old_id: str, new_id: str) -> None:
    if (rule := get(session, workspace, old_id)) != Rule():
        put(session, workspace, new_id, rule)
    forget(session, workspace, old_id)


def forget(session: Session, workspace: str, channel_id: str) -> None:
    session.execute(delete(ReplyRuleRow).filter_by(workspace=workspace, channel_id=channel_id))
