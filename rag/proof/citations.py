"""A citation's surroundings, loaded through the scope of whoever wants to see them."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any, NamedTuple

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from rag.access import inventory
from rag.access.scopes import Scope
from rag.citations.extracts import Extract
from rag.core.errors import NotFoundError
from rag.core.results import Citation, Passage
from rag.core.text.units import Span, units
from rag.engine import Engine
from rag.notes import search
from rag.proof import pages
from rag.store.tables import DocumentRow, OriginalRow, VersionRow
from rag.store.tables.notes import NoteRow, PieceRow

_CHARACTERS_AROUND = 450
_PDF_MARK = b"%PDF-"
_BYTES_SNIFFED = 1024
_FORMULA = re.compile(r"[=@]|[-+](?![\d.,\s$€£%]*$)")
_KINDS_FROM_FILES = ("file", "source", "note")


class Cited(NamedTuple):
    """A citation without its words, so that it can be kept after they are gone."""

    n: int
    version: int
    section: int
    start: int
    end: int
    highlight: tuple[int, int] | None
    rows: dict[int, str] | None = None

    @classmethod
    def of(cls, citation: Citation) -> "Cited":
        return cls(**citation.model_dump(include=set(cls._fields)))


class Proof(NamedTuple):
    citation: Citation
    before: str
    after: str
    """Whole sentences of the same page or section, with "…" where it goes on."""
    vault_id: int | None
    """None for a private note or a share."""
    is_pdf: bool
    has_file: bool
    """Whether it came as a file, which can be handed out."""
    rows: Mapping[int, Sequence[str]] = {}
    """By section, all the rows that went into a computed figure."""

    @property
    def table(self) -> list[list[str]]:
        """The cells of `rows`, under their header."""
        header = (self.citation.table_header or "").splitlines()
        return [line.split("\t") for lines in (header, *self.rows.values()) for line in lines]


def look_up(session: Session, scope: Scope, cited: Cited) -> Proof | None:
    """None if the text is outside the scope, or has been changed or removed."""
    if not (section := _section(session, scope, cited)):
        return None
    citation = Extract(section, Span(cited.start, cited.end)).cited(cited.n)
    marks = {int(at): bits for at, bits in (cited.rows or {}).items()}  # JSON made the keys text
    highlight = cited.highlight and tuple(cited.highlight)
    citation = citation.model_copy(update={"highlight": highlight, "rows": marks or None})
    rows = {}
    for at, bits in marks.items():
        holder = (
            section if at == cited.section else inventory.section(session, scope, cited.version, at)
        )
        lines = holder.text.split("\n") if holder else []
        rows[at] = list(compress(lines, map(int, f"{int(bits, 16):b}"[::-1])))
    vault_id = session.scalar(select(DocumentRow.vault_id).filter_by(id=section.document_id))
    pieces = _original(citation)
    head = pieces.with_only_columns(func.substr(pieces.selected_columns[0], 1, _BYTES_SNIFFED))
    opening = bytes(session.scalar(head.limit(1)) or b"")
    is_pdf = section.kind in _KINDS_FROM_FILES and bool(section.page) and _PDF_MARK in opening
    has_file = is_pdf or (section.kind in ("file", "note") and bool(opening))
    return Proof(citation, *_around(section.text, cited), vault_id, is_pdf, has_file, rows)


def _section(session: Session, scope: Scope, cited: Cited) -> Passage | None:
    key = (cited.version, cited.section)
    if cited.version not in (search.NOTE, search.SHARE):
        return inventory.section(session, scope, *key)
    loaded = search.passages(session, scope, [key])
    return loaded[key].passage if loaded else None


def _original(citation: Citation) -> Select[Any]:
    """The file's bytes, in pieces. A share has none: it is all that its owner agreed to give."""
    if citation.version == search.NOTE:
        note_id = select(PieceRow.note_id).filter_by(id=citation.section).scalar_subquery()
        return select(NoteRow.original).where(NoteRow.id == note_id)
    holder = select(func.coalesce(VersionRow.read_again_as, VersionRow.id))
    holder_id = holder.where(VersionRow.id == citation.version).scalar_subquery()
    pieces = select(OriginalRow.data).where(OriginalRow.version_id == holder_id)
    return pieces.order_by(OriginalRow.position)


def _around(text: str, cited: Cited) -> tuple[str, str]:
    first, last = max(0, cited.start - _CHARACTERS_AROUND), cited.end + _CHARACTERS_AROUND
    margin = max(0, first - _CHARACTERS_AROUND)  # so that no sentence is cut before it is found
    spans = [span.shifted(margin) for span in units(text[margin : last + _CHARACTERS_AROUND])]
    start = min([cited.start, *(span.start for span in spans if span.start >= first)])
    end = max([cited.end, *(span.end for span in spans if span.end <= last)])
    return (
        "… " * bool(text[:start].strip()) + text[start : cited.start],
        text[cited.end : end] + " …" * bool(text[end:].strip()),
    )


def original(engine: Engine, proof: Proof) -> bytes:
    """The bytes of the very version that was cited."""
    with engine.db.read() as session:
        data = b"".join(filter(None, session.scalars(_original(proof.citation))))
    if not data:
        raise NotFoundError("The document has just been changed or removed. Ask again.")
    return data


def rows_as_csv(proof: Proof) -> bytes:
    """A spreadsheet program finds its encoding, and takes no cell for a formula."""
    out = io.StringIO()
    cells = (["'" * bool(_FORMULA.match(cell)) + cell for cell in row] for row in proof.table)
    csv.writer(out).writerows(cells)
    return out.getvalue().encode("utf-8-sig")


def draw(engine: Engine, proof: Proof) -> pages.PageImage:
    citation = proof.citation
    if not proof.is_pdf or citation.page is None:
        raise NotFoundError(f"{citation.document} is not a PDF, so it has no page to draw.")
    marks = pages.Marks(
        citation.quote,
        proof.before,
        proof.after,
        citation.highlight,
        citation.table_header or "",
        proof.rows.get(citation.section, ())[1:],
    )
    return pages.draw(original(engine, proof), citation.page, marks)
