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
from rag.ingest import annotations, indexer

router = APIRouter(prefix="/v1", tags=["annotations"])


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


@router.post("/vaults/{vault_id}/annotations")
def add_annotation(caller: Writer, vault_id: PathId, given: Annotation) -> Document:
    """Adds a note under your name, on its own or on a document and page."""
    # A key holds within its document and page, as an annotation never moves.
    key = origin_key(caller, given.key and f"{given.document_id}:{given.page}:{given.key}")
    added = caller.session.annotate(vault_id, given.text, given.document_id, given.page, key=key)
    return _searchable(caller, vault_id, added)


@router.put("/annotations/{annotation_id}")
def update_annotation(caller: Writer, annotation_id: PathId, given: AnnotationText) -> Document:
    """Replaces its text. If an owner edits someone else's, its citation says so."""
    vault_id = _vault_to_change(caller, annotation_id)
    edited = caller.session.edit_annotation(annotation_id, given.text)
    return _searchable(caller, vault_id, edited)


@router.delete("/annotations/{annotation_id}")
def remove_annotation(caller: Writer, annotation_id: PathId) -> Removed:
    """Its author or an owner removes it."""
    _vault_to_change(caller, annotation_id)
    return remove(caller, annotation_id)
