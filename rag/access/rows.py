"""Which documents have tables, and their rows, stored for look-up by the exact value of a cell."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, func, insert, select
from sqlalchemy.orm import Session

from rag.access import inventory
from rag.access.inventory import ABOUT_THE_DOCUMENT
from rag.access.scopes import Scope
from rag.core.results import Passage
from rag.core.text.layout import Layout
from rag.core.text.units import is_row, lines
from rag.store.database import Database
from rag.store.tables import DocumentRow, SectionRow, TableRow, VersionRow

_SECTIONS_PER_STEP = 200


class FoundRow(NamedTuple):
    passage: Passage
    """The row's text and place. A tab ends a cell."""
    header: str
    """The row or rows that name the columns."""


class Tabular(NamedTuple):
    """A document that has tables, as it is called and marked now."""

    id: int
    vault_id: int
    version: int
    content_hash: str
    name: str
    title: str | None
    author: str | None
    is_by_author: bool
    date: datetime
    superseded: bool
    official: bool


def documents(session: Session, scope: Scope) -> list[Tabular]:
    """Also those whose rows have not been counted yet."""
    query = (
        select(
            DocumentRow.id,
            DocumentRow.vault_id,
            VersionRow.id,
            VersionRow.content_hash,
            DocumentRow.name,
            VersionRow.title,
            *ABOUT_THE_DOCUMENT,
        )
        .join(VersionRow, VersionRow.id == DocumentRow.version_id)
        .where(DocumentRow.vault_id.in_(scope.vault_ids))
        .where(func.coalesce(VersionRow.table_row_count, 1) > 0, _searched(scope))
        .order_by(DocumentRow.id)
    )
    return [Tabular._make(row) for row in session.execute(query)]


def sections(session: Session, scope: Scope, version: int) -> list[Passage]:
    return list(inventory._sections(session, scope, SectionRow.version_id == version))


def _searched(scope: Scope) -> ColumnElement[bool]:
    if scope.document_ids is None:
        return ~DocumentRow.superseded
    return DocumentRow.id.in_(scope.document_ids)


def store_missing(db: Database, vault_id: int) -> Iterator[None]:
    """Stores the rows of the documents that have none yet, pausing after each transaction."""
    waiting = select(VersionRow.id).join(DocumentRow).where(DocumentRow.vault_id == vault_id)
    with db.read() as session:
        version_ids = list(session.scalars(waiting.where(VersionRow.table_row_count.is_(None))))
    while version_ids:
        found: dict[int, list[dict[str, Any]]] = {}
        seen = 0
        with db.read() as session:
            while version_ids and seen < _SECTIONS_PER_STEP:
                version_id = version_ids.pop()
                sections = session.scalars(select(SectionRow).filter_by(version_id=version_id))
                by_section = [list(_rows_of(section)) for section in sections]
                found[version_id] = [row for rows in by_section for row in rows]
                seen += len(by_section) + len(found[version_id]) // 50
        with db.write() as session:
            for version_id, rows in found.items():
                version = session.get(VersionRow, version_id, with_for_update=True)
                if version and version.table_row_count is None:
                    version.table_row_count = len(rows)
                    if rows:
                        session.execute(insert(TableRow), rows)
        yield


def _rows_of(section: SectionRow) -> Iterator[dict[str, Any]]:
    text = section.text
    if "\t" not in text:
        return
    layout = Layout(text)
    line = counted_to = 0
    for span in lines(text):
        line, counted_to = line + text.count("\n", counted_to, span.start), span.start
        if is_row(row := span.of(text)):
            yield {
                "version_id": section.version_id,
                "section": section.position,
                "start": span.start,
                "line": line,
                "header": layout.at(span.start).table_header,
                "text": row,
                "folded": _folded(row.split("\t")),
            }


def _folded(cells: Sequence[str]) -> str:
    return "".join(f"\t{' '.join(cell.casefold().split())}" for cell in cells) + "\t"


def find(session: Session, scope: Scope, values: Sequence[str], limit: int = 50) -> list[FoundRow]:
    """The rows in which each value is a whole cell, in any case, in the documents' order."""
    query = (
        select(
            DocumentRow.vault_id,
            DocumentRow.name.label("document"),
            DocumentRow.id.label("document_id"),
            DocumentRow.kind,
            *ABOUT_THE_DOCUMENT,
            VersionRow.id.label("version"),
            VersionRow.title,
            SectionRow.page,
            SectionRow.page_label,
            SectionRow.heading,
            SectionRow.unit,
            SectionRow.link,
            (SectionRow.first_row + TableRow.line).label("first_row"),
            TableRow.section,
            TableRow.start,
            TableRow.text,
            TableRow.header,
        )
        .select_from(DocumentRow)
        .join(VersionRow, VersionRow.id == DocumentRow.version_id)
        .join(TableRow, TableRow.version_id == VersionRow.id)
        .join(
            SectionRow,
            (SectionRow.version_id == VersionRow.id) & (SectionRow.position == TableRow.section),
        )
        .where(DocumentRow.vault_id.in_(scope.vault_ids), _searched(scope))
        .where(*(TableRow.folded.contains(_folded([value]), autoescape=True) for value in values))
        .order_by(DocumentRow.id, TableRow.section, TableRow.start)
        .limit(limit)
    )
    names = {vault.id: vault.name for vault in scope.vaults}
    return [
        FoundRow(
            Passage(
                vault=names[row.vault_id], end=row.start + len(row.text), score=1, **row._asdict()
            ),
            row.header,
        )
        for row in session.execute(query)
    ]
