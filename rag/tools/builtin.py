"""The tools that every vault has. None has an argument that could name another vault.

A result with no text is only passages, which the model cites one by one. No text here repeats
an argument: the model could otherwise write its own evidence.
"""

from datetime import date
from typing import Any, Literal

from pydantic import BaseModel, Field

from rag.core.errors import NotFoundError
from rag.core.results import Document
from rag.tools.base import Tool, ToolContext, ToolResult
from rag.tools.calculator import CALCULATE, COMPUTE

_LISTED = 40
_ROWS = 20


class _Arguments(BaseModel, coerce_numbers_to_str=True, str_strip_whitespace=True):
    pass


class Filters(_Arguments):
    document: str | None = Field(default=None, description="Part of a name or title.")
    kind: Literal["file", "source", "annotation", "thread"] | None = None
    author: str | None = Field(default=None, description="Part of a person's name.")
    added_from: date | None = None
    added_until: date | None = None

    def admit(self, document: Document) -> bool:
        name = f"{document.name}\n{document.title or ''}".casefold()
        author = f"{document.author_name or ''}\n{document.author or ''}".casefold()
        return (
            (self.document or "").casefold() in name
            and (self.author or "").lstrip("@").casefold() in author
            and self.kind in (None, document.kind)
            and (self.added_from or date.min) <= document.added_at.date()
            and document.added_at.date() <= (self.added_until or date.max)
        )


class Search(Filters):
    query: str = Field(min_length=1, max_length=500)


class Listing(Filters):
    skip: int = Field(default=0, ge=0, description="How many to skip, to see later ones.")


class Page(_Arguments):
    document: str = Field(description="Its whole name.")
    page: int | None = Field(default=None, ge=1, description="Leave out if it has no pages.")


class RowLookup(_Arguments):
    cells: list[str] = Field(min_length=1, max_length=8, description="Whole cells of the row.")
    document: str | None = Field(default=None, description="Its whole name.")


def _search(context: ToolContext, arguments: Search) -> ToolResult:
    is_filtered = arguments.model_fields_set != {"query"}
    within = list(filter(arguments.admit, context.documents())) if is_filtered else None
    if passages := context.search(arguments.query, within=within):
        return ToolResult("", passages)
    raise NotFoundError("Nothing matches. Try other words or fewer filters.")


def _list(context: ToolContext, arguments: Listing) -> ToolResult:
    found = list(filter(arguments.admit, context.documents()))
    found.sort(key=lambda document: document.added_at, reverse=True)
    listed = found[arguments.skip :][:_LISTED]
    kind = f"{arguments.kind}s or documents" if arguments.kind else "documents"
    lines = [f"There are {len(found)} matching {kind} in total in the vault."]
    if len(listed) < len(found):
        lines.append(f"Only {len(listed)} of them are listed here, newest first.")
    for each in listed:
        title = f" ({each.title})" if each.title and each.title != each.name else ""
        author = f" by {each.author_name}" if each.author_name else ""
        pages = f", and has {each.pages} pages" if each.pages else ""
        added = f"{each.added_at.day} {each.added_at:%B %Y} ({each.added_at:%Y-%m-%d})"
        lines.append(f"The {each.kind} {each.name}{title} was added{author} on {added}{pages}.")
    return ToolResult("\n".join(lines))


def _read(context: ToolContext, arguments: Page) -> ToolResult:
    if passages := context.read(arguments.document, page=arguments.page):
        return ToolResult("", passages)
    raise NotFoundError("That document has no such page. list_documents gives the page counts.")


def _find_rows(context: ToolContext, arguments: RowLookup) -> ToolResult:
    found = context.rows(*arguments.cells, document=arguments.document)
    if not found:
        raise NotFoundError("No row has those cells. Give fewer, exactly as written, or search.")
    if len(found) > _ROWS:
        raise NotFoundError(f"Over {_ROWS} rows have those cells. Give more cells, or a document.")
    return ToolResult("", [passage for passage, _ in found])


def _request_knowledge(context: ToolContext, arguments: _Arguments) -> ToolResult:
    return ToolResult("")


REQUEST_KNOWLEDGE: Tool[Any] = Tool(
    "request_knowledge",
    "Offers the asker a button that puts their question to colleagues who may know. Call it if "
    "the documents lack some or all of the answer. It sends nothing, and finds nothing out.",
    _Arguments,
    _request_knowledge,
)
"""It takes no arguments and looks at no note: a model can neither word a request nor probe."""

_TOOLS: list[Tool[Any]] = [
    Tool("search", "Finds more passages, by words and meaning.", Search, _search),
    Tool("list_documents", "Lists and counts documents, newest first.", Listing, _list),
    Tool("read_page", "Gives the text of one page of a document.", Page, _read),
    Tool("find_rows", "Looks up table rows by the exact values of cells.", RowLookup, _find_rows),
    CALCULATE,
    COMPUTE,
    REQUEST_KNOWLEDGE,
]
BUILT_IN = {tool.name: tool for tool in _TOOLS}
