"""A person's note in a vault. It is a document, so /v1/documents lists and reads it."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from bot.http.callers import Caller, Writer
from bot.http.problems import Problem
from bot.http.routes.documents import Removed, remove
from bot.http.routes.files import Key, origin_key
from bot.http.shapes import Cleaned, Document, Id, Input, PathId
from rag.core import results
from rag.core.people import Role
from rag.ingest import annotations, indexer

router = APIRouter(prefix="/v1", tags=["annotations"])


class AnnotationText(Input):
    text: Annotated[str, Field(min_length=1, max_length=annotations.MAX_CHARACTERS), Cleaned]


class Annotation(AnnotationText):
    document_id: Id | None = Field(None, description="The document that it is on.")
    page: Id | None = Field(None, description="The page of that document, from 1.")
    key: Key = None


def _annotation_to_change(caller: Caller, annotation_id: int) -> tuple[int, results.Document]:
    vault_id, found = caller.document_to_change(annotation_id)
    if found.kind != annotations.KIND:
        raise Problem(404, f"That is not an annotation, but of the kind {found.kind}.")
    return vault_id, found


def _searchable(caller: Caller, vault_id: int, annotation: results.Document) -> Document:
    indexer.index_keywords(caller.engine, vault_id)
    return Document.of(vault_id, annotation)


@router.post("/vaults/{vault_id}/annotations")
def add_annotation(caller: Writer, vault_id: PathId, given: Annotation) -> Document:
    """Adds a note under your name, on its own or on a document and page."""
    caller.vault(vault_id, Role.CONTRIBUTOR)
    held_in, on = caller.document(given.document_id) if given.document_id else (vault_id, None)
    if held_in != vault_id:
        raise Problem(404, f"That document is in vault {held_in}. Annotate it there.")
    # A key holds within its document and page, as an annotation never moves.
    key = origin_key(caller, given.key and f"{given.document_id}:{given.page}:{given.key}")
    added = annotations.add(
        caller.engine, vault_id, given.text, caller.name, caller.person, on, given.page, key
    )
    return _searchable(caller, vault_id, added)


@router.put("/annotations/{annotation_id}")
def update_annotation(caller: Writer, annotation_id: PathId, given: AnnotationText) -> Document:
    """Replaces its text. If an owner edits someone else's, its citation says so."""
    vault_id, old = _annotation_to_change(caller, annotation_id)
    editor = None if old.author == caller.person.user_id else caller.name
    edited = annotations.edit(caller.engine, vault_id, old, given.text, editor)
    return _searchable(caller, vault_id, edited)


@router.delete("/annotations/{annotation_id}")
def remove_annotation(caller: Writer, annotation_id: PathId) -> Removed:
    """Its author or an owner removes it."""
    _annotation_to_change(caller, annotation_id)
    return remove(caller, annotation_id)
