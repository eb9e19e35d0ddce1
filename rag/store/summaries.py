"""Counts and lists for someone who looks through their vaults and conversations."""

from collections import Counter
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from rag.core.people import Person
from rag.store.conversations import Conversation
from rag.store.tables import ConversationRow, DocumentRow, SectionRow, TurnRow, VersionRow


class Asked(NamedTuple):
    """One person's part in a conversation."""

    conversation: Conversation
    typed: list[str]
    """The latest first. Suggested questions are left out, as they are a document's words."""
    questions: int
    last_at: datetime


def has_words(words: str, *texts: str | None) -> bool:
    """Done here because SQLite ignores the case of ASCII letters only."""
    held = " ".join(filter(None, texts)).casefold()
    return all(word in held for word in words.casefold().split())


def kinds(session: Session, vault_id: int) -> Counter[str]:
    query = select(DocumentRow.kind, func.count()).filter_by(vault_id=vault_id)
    return Counter(dict(session.execute(query.group_by(DocumentRow.kind)).all()))


def document_ids(session: Session, vault_id: int, kind: str | None, words: str) -> list[int]:
    """Newest first: those with every word in their name, title or author."""
    query = select(DocumentRow.id).filter_by(vault_id=vault_id).order_by(DocumentRow.id.desc())
    query = query.filter_by(kind=kind) if kind else query
    if not words:
        return list(session.scalars(query))
    labelled = query.add_columns(DocumentRow.name, VersionRow.title, DocumentRow.author_name)
    rows = session.execute(labelled.join(VersionRow, VersionRow.id == DocumentRow.version_id))
    return [id_ for id_, *texts in rows if has_words(words, *texts)]


def of_kind(
    session: Session, vault_ids: Collection[int], kind: str | None, parent_id: int | None
) -> set[int]:
    query = select(DocumentRow.id).where(DocumentRow.vault_id.in_(vault_ids))
    query = query.filter_by(kind=kind) if kind else query
    return set(session.scalars(query.filter_by(parent_id=parent_id) if parent_id else query))


def vaults_holding(session: Session, document_ids: Collection[int]) -> list[int]:
    query = select(DocumentRow.vault_id).where(DocumentRow.id.in_(document_ids))
    return list(session.scalars(query.distinct()))


def warnings(session: Session, vault_id: int) -> dict[int, str]:
    """What the reader had to say, for each document of which it said anything."""
    query = select(DocumentRow.id, VersionRow.warning).join(VersionRow)
    rows = session.execute(query.where(DocumentRow.vault_id == vault_id, VersionRow.warning != ""))
    return dict(rows.all())


def first_section(session: Session, vault_id: int, document_id: int) -> SectionRow | None:
    query = select(SectionRow).join(DocumentRow, DocumentRow.version_id == SectionRow.version_id)
    query = query.where(DocumentRow.vault_id == vault_id, DocumentRow.id == document_id)
    return session.scalar(query.where(SectionRow.text != "").order_by(SectionRow.position).limit(1))


def last_changed(session: Session, vault_id: int, most: int) -> list[DocumentRow]:
    query = select(DocumentRow).filter_by(vault_id=vault_id)
    return list(session.scalars(query.order_by(DocumentRow.updated_at.desc()).limit(most)))


def conversations_of(
    session: Session, person: Person, channels: Collection[str], most_questions: int
) -> list[Asked]:
    """Those that their latest questions in these channels belong to, the latest first."""
    rows = session.execute(
        select(ConversationRow, TurnRow.question, TurnRow.suggested_by, TurnRow.created_at)
        .join(TurnRow)
        .where(ConversationRow.workspace == person.workspace, TurnRow.asker == person.user_id)
        .where(ConversationRow.channel_id.in_(channels))
        .where(ConversationRow.reader.in_(["", person.user_id]))
        .order_by(TurnRow.id.desc())
        .limit(most_questions)
    )
    found: dict[Conversation, Asked] = {}
    for row, question, suggested_by, at in rows:
        key = Conversation(row.workspace, row.channel_id, row.thread, row.reader)
        asked = found.get(key) or Asked(key, [], 0, at)
        if not suggested_by:
            asked.typed.append(question)
        found[key] = asked._replace(questions=asked.questions + 1)
    return list(found.values())
