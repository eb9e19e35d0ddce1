"""An expert's answer to a question, kept as a document and looked at again now and then."""

from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.orm import Session

from rag.core.people import Person
from rag.core.text.encoding import clean
from rag.engine import Engine
from rag.ingest import annotations, intake
from rag.query import equivalence
from rag.readers.base import Reading, Section
from rag.store.documents import Identity
from rag.store.tables import DocumentRow, SectionRow, VersionRow, now
from rag.store.tables.learning import VerifiedRow

KIND = "verified"
_NAME_CHARACTERS = 80


class Reply(NamedTuple):
    """What an expert wrote, and where."""

    text: str
    author: Person
    author_name: str
    channel_id: str
    ts: str
    link: str | None


class Verified(NamedTuple):
    id: int
    vault_id: int
    version: int
    question: str
    reply: Reply
    review_at: datetime


def save(engine: Engine, vault_id: int, question: str, reply: Reply) -> datetime:
    """Replaces the vault's earlier answer to the same question. Gives the date for a review."""
    text, key = clean(reply.text).strip(), equivalence.key(question)
    annotations.check(text, None, None)
    short = question[:_NAME_CHARACTERS] + "…" * (len(question) > _NAME_CHARACTERS)
    identity = Identity(
        origin=f"verified:{key}",
        name=f"Verified answer: {short}",
        kind=KIND,
        author=reply.author,
        author_name=reply.author_name,
        written_at=now(),
    )
    reading = Reading([Section(text, link=reply.link)], title=question)
    original = "\n\n".join([question, text, reply.author_name, reply.link or ""]).encode()
    added = intake.add_content(engine, vault_id, identity, original, lambda: reading)
    review_at = _next_review(engine)
    with engine.db.write() as session:
        place = {"channel_id": reply.channel_id, "ts": reply.ts, "review_at": review_at}
        session.merge(VerifiedRow(document_id=added.document_id, wording=key, **place))
    return review_at


def confirm(engine: Engine, document_id: int) -> datetime:
    """Gives the next date for a review."""
    review_at = _next_review(engine)
    with engine.db.write() as session:
        row = update(VerifiedRow).filter_by(document_id=document_id)
        session.execute(row.values(review_at=review_at))
    return review_at


def _next_review(engine: Engine) -> datetime:
    return now() + timedelta(days=engine.settings.syncbot_review_days)


def get(session: Session, document_id: int) -> Verified | None:
    return next(iter(matching(session, DocumentRow.id == document_id)), None)


def from_message(session: Session, channel_id: str, ts: str) -> list[Verified]:
    return matching(session, VerifiedRow.channel_id == channel_id, VerifiedRow.ts == ts)


def any_in(session: Session, vault_ids: list[int]) -> bool:
    query = select(VerifiedRow.document_id).join(DocumentRow)
    return session.scalar(query.where(DocumentRow.vault_id.in_(vault_ids)).limit(1)) is not None


def to_question(session: Session, vault_ids: list[int], question: str) -> list[Verified]:
    same = VerifiedRow.wording == equivalence.key(question)
    return matching(session, same, DocumentRow.vault_id.in_(vault_ids))


def overdue(session: Session, *where: ColumnElement[bool]) -> list[Verified]:
    return matching(session, VerifiedRow.review_at <= now(), *where)


def matching(session: Session, *where: ColumnElement[bool]) -> list[Verified]:
    """The one that was last written or changed comes first."""
    rows = session.execute(
        select(VerifiedRow, DocumentRow, VersionRow.title, SectionRow)
        .join(DocumentRow, DocumentRow.id == VerifiedRow.document_id)
        .join(VersionRow, VersionRow.id == DocumentRow.version_id)
        .join(SectionRow, SectionRow.version_id == VersionRow.id)
        .where(*where)
        .order_by(VersionRow.id.desc())
    )
    found = []
    for row, document, question, section in rows:
        author = Person(document.author_workspace or "", document.author_id or "")
        reply = Reply(
            section.text, author, document.author_name or "", row.channel_id, row.ts, section.link
        )
        ids = (document.id, document.vault_id, document.version_id)
        found.append(Verified(*ids, question or "", reply, row.review_at))
    return found
