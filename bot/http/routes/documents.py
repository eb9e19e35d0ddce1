"""Reading and removing documents of every kind."""

from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Response
from sqlalchemy import select

from bot.http.callers import Caller, Reader, Writer
from bot.http.problems import Problem
from bot.http.shapes import LARGEST_ID, Cleaned, Document, Output, Page, Paged, PathId
from rag.ingest import intake
from rag.store import documents
from rag.store.tables import DocumentRow

router = APIRouter(prefix="/v1/documents", tags=["documents"])

BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
Number = Annotated[int | None, Query(ge=1, le=LARGEST_ID)]


class Section(Output):
    """A page, or what stands under one heading."""

    page: int | None
    page_label: str | None
    heading: str | None
    text: str


class DocumentText(Output):
    sections: list[Section]


class Removed(Output):
    documents: list[Document]
    """The document, and the annotations that went with it."""
    chunks: int


@router.get("")
def list_documents(
    caller: Reader,
    paging: Paged,
    vault_id: Number = None,
    kind: Annotated[str | None, Query(pattern="^[a-z]{1,20}$")] = None,
    parent_id: Annotated[Number, Query(description="Only the annotations on it.")] = None,
    words: Annotated[
        str, Query(max_length=200, description="In the name, title or author."), Cleaned
    ] = "",
) -> Page[Document]:
    """What your vaults hold, the newest first."""
    vault_ids = [caller.vault(vault_id).id] if vault_id else caller.scope().vault_ids
    with caller.engine.db.read() as session:
        vault_of = {id_: vault for vault, id_ in documents.newest_first(session, vault_ids, words)}
        matching = set(vault_of)
        for column, wanted in ((DocumentRow.kind, kind), (DocumentRow.parent_id, parent_id)):
            if wanted:
                matching &= set(session.scalars(select(DocumentRow.id).where(column == wanted)))
        ids, cursor = paging.of(list(matching))
        shown = [
            Document.of(vault_of[id_], document)
            for id_ in ids
            for document in documents.listing(session, vault_of[id_], [id_])
        ]
    return Page(items=shown, next=cursor)


@router.get("/{document_id}")
def get_document(caller: Reader, document_id: PathId) -> Document:
    """Its name, author, dates and size."""
    return Document.of(*caller.document(document_id))


@router.get("/{document_id}/text")
def get_document_text(caller: Reader, document_id: PathId, page: Number = None) -> DocumentText:
    """The text as it was read. Every quote is a slice of it."""
    vault_id, document = caller.document(document_id)
    if page and page > (document.pages or 0):
        has = f"pages 1 to {document.pages}" if document.pages else "no pages"
        raise Problem(404, f"There is no page {page}: the document has {has}.")
    with caller.engine.db.read() as session:
        rows = documents.sections(session, vault_id, document_id)
    wanted = [row for row in rows if page in (None, row.page)]
    return DocumentText(sections=[Section.model_validate(row) for row in wanted])


@router.get("/{document_id}/file", response_class=Response, responses={200: {"content": BYTES}})
def get_file(caller: Reader, document_id: PathId) -> Response:
    """The bytes of a file, as they were added."""
    vault_id, document = caller.document(document_id)
    if document.kind != "file":
        raise Problem(404, "That document is not a file. Read it at its /text.")
    with caller.engine.db.read() as session:
        data = documents.original(session, vault_id, document_id)
    saving = f"attachment; filename*=UTF-8''{quote(document.name, safe='')}"
    return Response(data, 200, {"Content-Disposition": saving}, "application/octet-stream")


@router.delete("/{document_id}")
def remove_document(
    caller: Writer,
    document_id: PathId,
    with_annotations: Annotated[
        bool, Query(description="Agrees that the annotations on it go too.")
    ] = False,
) -> Removed:
    """A contributor removes what they added, and an owner anything."""
    return remove(caller, document_id, with_annotations=with_annotations)


def remove(caller: Caller, document_id: int, *, with_annotations: bool = False) -> Removed:
    vault_id, _ = caller.document_to_change(document_id)
    with caller.engine.db.write() as session:
        notes = documents.annotation_ids(session, [document_id])
        if notes and not with_annotations:
            raise Problem(
                409,
                f"Its annotations ({len(notes)}) would go with it. "
                "Add ?with_annotations=true to agree.",
            )
        gone = documents.listing(session, vault_id, [document_id, *notes])
        intake.remove_document(session, vault_id, document_id)
    return Removed(
        documents=[Document.of(vault_id, each) for each in gone],
        chunks=sum(each.chunks for each in gone),
    )
