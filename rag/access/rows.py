"""Which documents have tables, and their rows, stored for look-up by the exact value of a cell."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, func, insert, select
from sqlalchemy.orm import Session

from rag.access import inventory
from rag.access.inventory import ABOUT_THE_DOCUMENT
from rag.access.scopes import Scope
from rag.core.results import Passage
from rag.core.text.layout import stretches
from rag.core.text.units import is_row, lines
from rag.store.database import Database
from rag.store.tables import DocumentRow, SectionRow, TableRow, VersionRow

_CHARACTERS_PER_STEP = 2**19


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


def characters(session: Session, version: int) -> int:
    length = func.sum(func.length(SectionRow.text))
    return session.scalar(select(length).where(SectionRow.version_id == version)) or 0


def _searched(scope: Scope) -> ColumnElement[bool]:
    if scope.document_ids is None:
        return ~DocumentRow.superseded
    return DocumentRow.id.in_(scope.document_ids)


def store_missing(db: Database, vault_id: int) -> Iterator[None]:
    """Stores the rows of the documents that have none yet, pausing after each transaction.

    Nothing reads a document's rows until their count is stored, which comes last.
    """
    waiting = select(VersionRow.id).join(DocumentRow).where(DocumentRow.vault_id == vault_id)
    with db.read() as session:
        version_ids = list(session.scalars(waiting.where(VersionRow.table_row_count.is_(None))))
    for version_id in version_ids:
        for batch, is_last in _batches(_rows_in(db, version_id)):
            with db.write() as session:
                version = session.get(VersionRow, version_id)
                if not version or version.read_again_as or version.table_row_count is not None:
                    break
                _append(session, version_id, batch)
                if is_last:
                    stored = select(func.count()).where(TableRow.version_id == version_id)
                    version.table_row_count = session.scalar(stored)
            yield


def _append(session: Session, version_id: int, rows: list[dict[str, Any]]) -> None:
    """An earlier try, or another process, may have stored some of them."""
    last = select(TableRow.section, TableRow.start).filter_by(version_id=version_id)
    last = last.order_by(TableRow.section.desc(), TableRow.start.desc()).limit(1)
    reached = tuple(session.execute(last).first() or ())
    if new := [row for row in rows if (row["section"], row["start"]) > reached]:
        session.execute(insert(TableRow), new)


def _batches(rows: Iterable[dict[str, Any]]) -> Iterator[tuple[list[dict[str, Any]], bool]]:
    batch: list[dict[str, Any]] = []
    size = 0
    for row in rows:
        if size > _CHARACTERS_PER_STEP:
            yield batch, False
            batch, size = [], 0
        batch.append(row)
        size += len(row["header"]) + len(row["text"])
    yield batch, True


def _rows_in(db: Database, version_id: int) -> Iterator[dict[str, Any]]:
    with_tabs = select(SectionRow.position).filter_by(version_id=version_id)
    with_tabs = with_tabs.where(SectionRow.text.contains("\t")).order_by(SectionRow.position)
    with db.read() as session:
        positions = list(session.scalars(with_tabs))
    for position in positions:
        with db.read() as session:
            section = session.get(SectionRow, (version_id, position))
        yield from _rows_of(section) if section else ()


def _rows_of(section: SectionRow) -> Iterator[dict[str, Any]]:
    line = counted_to = 0
    for stretch in stretches(section.text):
        for span in lines(stretch.text):
            start = stretch.start + span.start
            line, counted_to = line + section.text.count("\n", counted_to, start), start
            if is_row(row := span.of(stretch.text)):
                yield {
                    "version_id": section.version_id,
                    "section": section.position,
                    "start": start,
                    "line": line,
                    "header": stretch.at(span.start).table_header,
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
        .where(VersionRow.table_row_count.is_not(None))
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
