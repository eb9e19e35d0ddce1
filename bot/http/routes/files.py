"""What goes into a vault: files, web pages and annotations. /v1/documents reads them all."""

import hashlib
import secrets
from collections.abc import Callable, Iterable
from tempfile import SpooledTemporaryFile
from typing import Annotated, NamedTuple

from anyio import to_thread
from fastapi import APIRouter, Query, Request
from pydantic import Field

from bot.http.callers import Caller, Writer
from bot.http.problems import Problem
from bot.http.routes.documents import BYTES, Removed, remove
from bot.http.shapes import Cleaned, Document, Id, Input, Output, PathId
from rag import readers
from rag.connectors import sync
from rag.connectors.web.client import normalized
from rag.core import results
from rag.core.errors import UnreadableError
from rag.core.people import Person, Role
from rag.core.results import Addition
from rag.core.text.encoding import clean
from rag.holdings import Author
from rag.ingest import annotations, indexer
from rag.readers import archive
from rag.readers.base import MAX_FILE_BYTES, Upload

router = APIRouter(prefix="/v1", tags=["documents"])

_IN_MEMORY_BYTES = 2**20
_TAKES_BYTES = {"requestBody": {"required": True, "content": BYTES}}
_NAME = Query(min_length=1, max_length=255, description="Its ending decides how it is read.")
Key = Annotated[
    Annotated[str, Field(min_length=1, max_length=500)] | None,
    Field(description="Your own id for it. Adding with the same key again replaces it."),
]
annotations_router = APIRouter(prefix="/v1", tags=["annotations"])


class Outcome(Output):
    name: str
    status: str
    """One of added, replaced, unchanged, removed, skipped and failed."""
    message: str
    """Why it failed or was skipped, or a warning about what went in."""
    document: Document | None


class Processed(Output):
    results: list[Outcome]
    """One for a file, and one for each member of a ZIP."""
    chunks: int
    """How many were made. They are found by keyword at once, and their vectors follow."""


class Source(Input):
    url: Annotated[str, Field(max_length=2000), Cleaned]
    title: Annotated[str, Field(max_length=300), Cleaned] | None = None
    description: Annotated[str, Field(max_length=20_000), Cleaned] | None = None


class Place(NamedTuple):
    vault_id: int
    origin: str
    name: str
    by: Author | None = None


def origin_key(caller: Caller, key: str | None) -> str:
    """The person is part of it, so that nobody's key replaces what someone else added."""
    own = (
        hashlib.sha256(key.encode(errors="surrogatepass")).hexdigest()
        if key
        else secrets.token_hex(12)
    )
    return f"api:{caller.person.user_id}:{own}"


@router.post("/vaults/{vault_id}/files", openapi_extra=_TAKES_BYTES)
async def add_file(
    request: Request,
    caller: Writer,
    vault_id: PathId,
    name: Annotated[str, _NAME],
    key: Annotated[Key, Query()] = None,
) -> Processed:
    """The body is the file itself. Everyone who can read the vault can then read it."""

    def place(now: Caller) -> Place:
        now.session.vault(vault_id, Role.CONTRIBUTOR)
        return Place(vault_id, origin_key(now, key), _tidy(name))

    return await _take_file(request, caller, place)


@router.put("/documents/{document_id}/file", openapi_extra=_TAKES_BYTES)
async def replace_file(
    request: Request,
    caller: Writer,
    document_id: PathId,
    name: Annotated[str | None, _NAME] = None,
) -> Processed:
    """Gives a file new content. It keeps its id and annotations, and its name unless given."""

    def place(now: Caller) -> Place:
        vault, old = now.session.to_change(document_id)
        if old.kind != "file":
            raise Problem(422, f"Only a file can be replaced, and this is of the kind {old.kind}.")
        if name and archive.is_archive(_tidy(name)):
            raise Problem(422, "A ZIP can't take one document's place. Add it to the vault.")
        author = Person(now.person.workspace, old.author) if old.author else None
        new_name = _tidy(name) if name else old.name
        return Place(vault.id, old.origin, new_name, Author(author, old.author_name))

    return await _take_file(request, caller, place)


@router.post("/vaults/{vault_id}/sources")
async def add_source(caller: Writer, vault_id: PathId, source: Source) -> Processed:
    """Reads a web page, and keeps it up to date. Adding it again reads it again."""

    def fetch() -> Processed:
        now = caller.again()
        now.session.vault(vault_id, Role.CONTRIBUTOR)
        try:
            url = normalized(source.url)
        except UnreadableError as error:
            raise Problem(422, f"The address can't be used: {error}") from None
        source_id = now.session.add_address(vault_id, url, source.title, source.description)
        return _processed(now, vault_id, sync.refresh(caller.engine, source_id))

    return await to_thread.run_sync(fetch, limiter=caller.backend.reading)


def _tidy(name: str) -> str:
    if not (tidied := " ".join(clean(name).replace("\\", "/").rpartition("/")[2].split())):
        raise Problem(422, "The name is empty. Give the file's name, such as handbook.pdf.")
    return tidied


async def _take_file(
    request: Request, caller: Caller, place: Callable[[Caller], Place]
) -> Processed:
    """Refuses what it can before the body is read, and checks again once it has come."""
    planned = await to_thread.run_sync(place, caller)
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        raise Problem(422, "Send the file itself as the body, as curl's --data-binary @FILE does.")
    try:
        readers.check_readable(planned.name, 0)
    except UnreadableError as error:
        raise Problem(422, str(error)) from None
    request.state.max_body_bytes = MAX_FILE_BYTES

    def read(data: bytes) -> Processed:
        now = caller.again()
        vault_id, origin, name, by = place(now)
        results = now.session.add_file(vault_id, origin, Upload(name, data), by=by)
        return _processed(now, vault_id, results)

    # Spooled, so that uploads that wait their turn take no memory.
    with SpooledTemporaryFile(_IN_MEMORY_BYTES, dir=str(caller.engine.home)) as spool:
        async for piece in request.stream():
            spool.write(piece)
        spool.seek(0)
        return await to_thread.run_sync(lambda: read(spool.read()), limiter=caller.backend.reading)


def _processed(caller: Caller, vault_id: int, additions: Iterable[Addition]) -> Processed:
    results = list(additions)
    if all(each.status == "failed" and not each.document_id for each in results) and results:
        raise Problem(422, f"{results[0].name} can't be read: {results[0].message}")
    indexer.index_keywords(caller.engine, vault_id)
    ids = [each.document_id for each in results if each.document_id]
    stored = {d.id: Document.of(vault_id, d) for _, d in caller.session.documents(ids)}
    outcomes = [
        Outcome(**dict(each), document=stored.get(each.document_id or 0)) for each in results
    ]
    new = [each.document for each in outcomes if each.status != "unchanged"]
    return Processed(results=outcomes, chunks=sum(each.chunks for each in new if each))


class AnnotationText(Input):
    text: Annotated[str, Field(min_length=1, max_length=annotations.MAX_CHARACTERS), Cleaned]


class Annotation(AnnotationText):
    document_id: Id | None = Field(None, description="The document that it is on.")
    page: Id | None = Field(None, description="The page of that document, from 1.")
    key: Key = None


def _vault_to_change(caller: Caller, annotation_id: int) -> int:
    vault, found = caller.session.to_change(annotation_id)
    if found.kind != annotations.KIND:
        raise Problem(404, f"That is not an annotation, but of the kind {found.kind}.")
    return vault.id


def _searchable(caller: Caller, vault_id: int, annotation: results.Document) -> Document:
    indexer.index_keywords(caller.engine, vault_id)
    return Document.of(vault_id, annotation)


@annotations_router.post("/vaults/{vault_id}/annotations")
def add_annotation(caller: Writer, vault_id: PathId, given: Annotation) -> Document:
    """Adds a note under your name, on its own or on a document and page."""
    # A key holds within its document and page, as an annotation never moves.
    key = origin_key(caller, given.key and f"{given.document_id}:{given.page}:{given.key}")
    added = caller.session.annotate(vault_id, given.text, given.document_id, given.page, key=key)
    return _searchable(caller, vault_id, added)


@annotations_router.put("/annotations/{annotation_id}")
def update_annotation(caller: Writer, annotation_id: PathId, given: AnnotationText) -> Document:
    """Replaces its text. If an owner edits someone else's, its citation says so."""
    vault_id = _vault_to_change(caller, annotation_id)
    edited = caller.session.edit_annotation(annotation_id, given.text)
    return _searchable(caller, vault_id, edited)


@annotations_router.delete("/annotations/{annotation_id}")
def remove_annotation(caller: Writer, annotation_id: PathId) -> Removed:
    """Its author or an owner removes it."""
    _vault_to_change(caller, annotation_id)
    return remove(caller, annotation_id)
