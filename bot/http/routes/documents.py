"""Whose token this is, their vaults, and reading and removing the documents in them."""

from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Response

from bot.http.callers import Caller, Reader, Writer
from bot.http.problems import Problem
from bot.http.shapes import LARGEST_ID, Cleaned, Document, Output, Page, Paged, PathId
from rag.core.people import Role

account_router = APIRouter(prefix="/v1", tags=["account"])
router = APIRouter(prefix="/v1/documents", tags=["documents"])

BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
Number = Annotated[int | None, Query(ge=1, le=LARGEST_ID)]


class Me(Output):
    user_id: str
    name: str
    read_only: bool
    """Whether this token is limited to asking, searching and reading."""


class Vault(Output):
    id: int
    name: str
    role: Role
    documents: int


@account_router.get("/me")
def get_me(caller: Reader) -> Me:
    """The person whom the token acts as."""
    return Me(user_id=caller.person.user_id, name=caller.name, read_only=caller.token.read_only)


@account_router.get("/vaults")
def list_vaults(caller: Reader, paging: Paged) -> Page[Vault]:
    """The vaults that you belong to, by a role of your own or through a channel."""
    roles = caller.session.roles()
    own = {vault.id: vault for vault in caller.session.scope.vaults if vault.id in roles}
    ids, cursor = paging.of(list(own))
    counts = {id_: caller.session.count(id_) for id_ in ids}
    vaults = [
        Vault(id=id_, name=own[id_].name, role=roles[id_], documents=counts[id_]) for id_ in ids
    ]
    return Page(items=vaults, next=cursor)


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
    session = caller.session.within(vault_id) if vault_id else caller.session
    ids, cursor = paging.of(session.document_ids(words, kind=kind, parent_id=parent_id))
    shown = [Document.of(vault.id, document) for vault, document in session.documents(ids)]
    return Page(items=shown, next=cursor)


@router.get("/{document_id}")
def get_document(caller: Reader, document_id: PathId) -> Document:
    """Its name, author, dates and size."""
    vault, document = caller.session.document(document_id)
    return Document.of(vault.id, document)


@router.get("/{document_id}/text")
def get_document_text(caller: Reader, document_id: PathId, page: Number = None) -> DocumentText:
    """The text as it was read. Every quote is a slice of it."""
    sections = caller.session.read(document_id, page)
    return DocumentText(sections=[Section.model_validate(each) for each in sections])


@router.get("/{document_id}/file", response_class=Response, responses={200: {"content": BYTES}})
def get_file(caller: Reader, document_id: PathId) -> Response:
    """The bytes of a file, as they were added."""
    _, document = caller.session.document(document_id)
    if document.kind != "file":
        raise Problem(404, "That document is not a file. Read it at its /text.")
    data = caller.session.original(document_id)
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
    vault_id = caller.session.document(document_id).vault.id
    gone = caller.session.remove(document_id, with_annotations=with_annotations)
    return Removed(
        documents=[Document.of(vault_id, each) for each in gone],
        chunks=sum(each.chunks for each in gone),
    )
