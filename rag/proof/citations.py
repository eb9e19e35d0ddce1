"""A citation's surroundings, loaded through the scope of whoever wants to see them."""

from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from rag.access import Scope
from rag.asking.extracts import Extract
from rag.engine import Engine
from rag.errors import NotFoundError
from rag.proof import pages
from rag.results import Citation
from rag.store import documents, inventory
from rag.store.tables import DocumentRow, OriginalRow
from rag.text.units import Span, units

_CHARACTERS_AROUND = 450
_PDF_MARK = b"%PDF-"
_BYTES_BEFORE_THE_MARK = 1024
_KINDS_FROM_FILES = ("file", "source")


class Cited(NamedTuple):
    """A citation without its words, so that it can be kept after they are gone."""

    n: int
    version: int
    section: int
    start: int
    end: int
    highlight: tuple[int, int] | None

    @classmethod
    def of(cls, citation: Citation) -> "Cited":
        return cls(**citation.model_dump(include=set(cls._fields)))


class Proof(NamedTuple):
    citation: Citation
    before: str
    after: str
    """Whole sentences of the same page or section, with "…" where it goes on."""
    vault_id: int
    is_pdf: bool
    has_file: bool
    """Whether it came as a file, which can be handed out."""


def look_up(session: Session, scope: Scope, cited: Cited) -> Proof | None:
    """None if the document is outside the scope, or has been changed or removed."""
    section = inventory.section(session, scope, cited.version, cited.section)
    document = section and session.get(DocumentRow, section.document_id)
    if not section or not document:
        return None
    citation = Extract(section, Span(cited.start, cited.end)).cited(cited.n)
    citation = citation.model_copy(update={"highlight": cited.highlight and tuple(cited.highlight)})
    head = select(func.substr(OriginalRow.data, 1, _BYTES_BEFORE_THE_MARK))
    opening = bytes(session.scalar(head.filter_by(version_id=cited.version, position=0)) or b"")
    is_pdf = section.kind in _KINDS_FROM_FILES and bool(section.page) and _PDF_MARK in opening
    has_file = is_pdf or (section.kind == "file" and bool(opening))
    return Proof(citation, *_around(section.text, cited), document.vault_id, is_pdf, has_file)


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
        data = documents.original_of_version(session, proof.citation.version)
    if not data:
        raise NotFoundError("The document has just been changed or removed. Ask again.")
    return data


def draw(engine: Engine, proof: Proof) -> pages.PageImage:
    citation = proof.citation
    if not proof.is_pdf or citation.page is None:
        raise NotFoundError(f"{citation.document} is not a PDF, so it has no page to draw.")
    marks = pages.Marks(
        citation.quote, proof.before, proof.after, citation.highlight, citation.table_header or ""
    )
    return pages.draw(original(engine, proof), citation.page, marks)
