"""What a tool is, and all that it can see."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict, JsonValue

from rag.access import rows, scopes
from rag.access.scopes import Scope
from rag.core.errors import NotFoundError
from rag.core.results import Document, Passage
from rag.engine import Engine
from rag.store import documents

Arguments = TypeVar("Arguments", bound=BaseModel)


@dataclass(frozen=True)
class ToolResult:
    text: str
    """Plain text, one finding a line. The check takes it as true, so repeat no free-text input."""
    passages: Sequence[Passage] = ()
    """What it rests on, from the context's methods. These become its citations."""


@dataclass(frozen=True)
class Tool(Generic[Arguments]):
    """Something that a model can call, and that a person can fill in as a form."""

    name: str
    description: str
    arguments: type[Arguments]
    """A field's `title` is its label in the form, and its `description` the hint."""
    run: Callable[["ToolContext", Arguments], ToolResult]
    """Raises `SyncBotError` with words for the asker if there is no result."""


class Form(BaseModel):
    """A tool's arguments, as far as they are known. Store it with `model_dump_json`."""

    model_config = ConfigDict(frozen=True)

    tool: str
    values: dict[str, JsonValue] = {}
    skipped: tuple[str, ...] = ()
    changing: str | None = None
    """The field to ask for next, ahead of the others."""


class ToolContext:
    """A tool's view of the documents that the audience may read. `document` is a name or an id."""

    def __init__(self, engine: Engine, scope: Scope, today: date, given: Sequence[str]) -> None:
        self._engine, self._scope = engine, scope
        self.today = today
        # For the calculator: what the asker wrote, and what the model has been shown.
        self._given = list(given)
        self._shown: dict[str, ToolResult] = {}

    def documents(self) -> list[Document]:
        ids = None if self._scope.document_ids is None else list(self._scope.document_ids)
        with self._engine.db.read() as session:
            listings = [documents.listing(session, each, ids) for each in self._scope.vault_ids]
        return [document for listing in listings for document in listing]

    def search(
        self, query: str, *, within: Sequence[Document] | None = None, top_k: int = 5
    ) -> list[Passage]:
        from rag.retrieval.search import rank

        scope = self._scope
        if within is not None:
            ids = {each.id for each in within} & {each.id for each in self.documents()}
            if not ids:
                return []
            scope = replace(scope, document_ids=frozenset(ids))
        return rank(self._engine, scope, query, top_k).result().passages

    def read(self, document: str | int, *, page: int | None = None) -> list[Passage]:
        """One passage for each page or heading."""
        scope, found = self._narrowed(document), []
        with self._engine.db.read() as session:
            for vault in scope.vaults:
                for each in documents.listing(session, vault.id, list(scope.document_ids or ())):
                    found += [
                        Passage(
                            **vars(documents.as_section(row)),
                            vault=vault.name,
                            document=each.name,
                            document_id=each.id,
                            kind=each.kind,
                            title=each.title,
                            version=row.version_id,
                            section=row.position,
                            start=0,
                            end=len(row.text),
                            score=1,
                        )
                        for row in documents.sections(session, vault.id, each.id)
                        if page in (None, row.page) and row.text.strip()
                    ]
        return found

    def rows(self, *cells: str, document: str | int | None = None) -> list[tuple[Passage, str]]:
        """Up to 200 table rows that have all these as whole cells, each with its header rows.

        A tab ends a cell.
        """
        scope = self._scope if document is None else self._narrowed(document)
        with self._engine.db.read() as session:
            return list(rows.find(session, scope, cells, limit=200))

    def _narrowed(self, document: str | int) -> Scope:
        reference = f"#{document}" if isinstance(document, int) else document
        try:
            with self._engine.db.read() as session:
                return scopes.narrow_to_document(session, self._scope, reference)
        except NotFoundError:
            raise NotFoundError("There is no such document here. Check its name.") from None
