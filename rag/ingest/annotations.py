"""A person's note, on its own or on a document and page."""

import secrets

from rag.core.errors import NotFoundError, SyncBotError
from rag.core.people import Person
from rag.core.results import Document
from rag.core.text.encoding import clean
from rag.engine import Engine
from rag.ingest import intake
from rag.readers.base import Reading, Section
from rag.store import documents
from rag.store.documents import Identity
from rag.store.tables import now

KIND = "annotation"
MAX_CHARACTERS = 20_000
_TITLE_CHARACTERS = 60


def add(
    engine: Engine,
    vault_id: int,
    text: str,
    author_name: str,
    author: Person | None = None,
    on: Document | None = None,
    page: int | None = None,
    key: str | None = None,
) -> Document:
    """Adding again with the same `key` changes that annotation and makes no second one."""
    check(text, on, page)
    author_name = " ".join(clean(author_name).split())
    if not author_name:
        raise SyncBotError("An annotation needs its author's name.")
    subject = f" on {on.name}" if on else ""
    identity = Identity(
        origin=f"annotation:{key or secrets.token_hex(12)}",
        name=f"Note by {author_name}{subject}{f', p. {page}' if page else ''}",
        kind=KIND,
        author=author,
        author_name=author_name,
        parent_id=on.id if on else None,
        parent_page=page,
    )
    return _store(engine, vault_id, identity, text, f"{now():%Y-%m-%d}")


def edit(
    engine: Engine, vault_id: int, annotation: Document, text: str, editor: str | None = None
) -> Document:
    """`editor` names someone other than the author, so that the citation says whose words."""
    if annotation.kind != KIND:
        raise SyncBotError(f"{annotation.name} is not an annotation, so it can't be edited.")
    check(text, None, None)
    identity = Identity(annotation.origin, annotation.name, KIND, parent_id=annotation.parent_id)
    written, today = f"{annotation.added_at:%Y-%m-%d}", f"{now():%Y-%m-%d}"
    edited = f", edited {today}" + (f" by {editor}" if editor else "")
    dates = written + (edited if editor or written != today else "")
    return _store(engine, vault_id, identity, text, dates)


def check(text: str, on: Document | None, page: int | None) -> None:
    if not any(map(str.isalnum, text)):
        raise SyncBotError("The annotation has no words. Write what you want to note.")
    if len(text) > MAX_CHARACTERS:
        raise SyncBotError(
            f"The annotation has {len(text):,} characters, over the limit of "
            f"{MAX_CHARACTERS:,}. Add it as a file instead."
        )
    if on and on.kind == KIND:
        raise SyncBotError("An annotation can't be annotated. Edit it, or annotate its document.")
    if page is not None and not on:
        raise SyncBotError("A page needs a document. Name the document too.")
    if page is not None and on and not 1 <= page <= (on.pages or 0):
        has = f"pages 1 to {on.pages}" if on.pages else "no pages"
        raise NotFoundError(f"There is no page {page}: {on.name} has {has}.")


def _store(engine: Engine, vault_id: int, identity: Identity, text: str, dates: str) -> Document:
    text = clean(text).strip()
    opening = " ".join(text.split())
    title = opening[:_TITLE_CHARACTERS] + "…" * (len(opening) > _TITLE_CHARACTERS)
    reading = Reading([Section(text, heading=dates)], title=title)
    added = intake.add_content(engine, vault_id, identity, text.encode(), lambda: reading)
    with engine.db.read() as session:
        return documents.listing(session, vault_id, [added.document_id or 0])[0]
