"""What several routes take and give. The library's own types may change; these may only grow."""

import math
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Generic, Protocol, Self, TypeVar

from fastapi import Depends, Path, Query
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from rag.core import results
from rag.core.text.encoding import clean

T = TypeVar("T")

LARGEST_ID = 2**31 - 1
RANDOM_ID = r"^[0-9A-Za-z_-]{1,64}$"
Id = Annotated[int, Field(ge=1, le=LARGEST_ID)]
PathId = Annotated[int, Path(ge=1, le=LARGEST_ID)]
Cleaned = AfterValidator(clean)


class Input(BaseModel):
    # A mistyped `vault_id` that was ignored would widen a search unnoticed.
    model_config = ConfigDict(extra="forbid", strict=True)


class Output(BaseModel):
    model_config = ConfigDict(from_attributes=True, use_attribute_docstrings=True)


class Page(Output, Generic[T]):
    items: list[T]
    next: str | None
    """Pass it as `cursor` for the next page. Null on the last."""


Shown = TypeVar("Shown", bound=Output)


class Dated(Protocol):
    @property
    def created_at(self) -> datetime: ...


class Paging:
    """Pages by falling id or time, so what is added or removed meanwhile shifts nothing."""

    def __init__(
        self,
        limit: Annotated[int, Query(ge=1, le=200)] = 50,
        cursor: Annotated[str | None, Query(pattern=r"^[0-9]{1,18}$")] = None,
    ) -> None:
        self._limit, self._below = limit, int(cursor) if cursor else math.inf

    def of(self, ids: Sequence[int]) -> tuple[list[int], str | None]:
        """This page's ids, and the next page's cursor."""
        left = sorted((id_ for id_ in ids if id_ < self._below), reverse=True)
        shown = left[: self._limit]
        return shown, str(shown[-1]) if len(left) > len(shown) else None

    def by_time(self, shape: type[Shown], records: Sequence[Dated]) -> Page[Shown]:
        timed = [(round(each.created_at.timestamp() * 1e6), each) for each in records]
        times, cursor = self.of([time for time, _ in timed])
        timed.sort(key=lambda pair: pair[0], reverse=True)
        items = [shape.model_validate(each) for time, each in timed if time in times]
        return Page(items=items, next=cursor)


Paged = Annotated[Paging, Depends()]


class Place(Output):
    source: str
    """For display, such as "handbook.pdf, p. 12"."""
    vault: str
    document: str
    document_id: Annotated[int | None, AfterValidator(lambda id_: id_ or None)]
    """Null for a private note, and for what a colleague shared."""
    kind: str
    """Such as file, source, annotation, thread, verified, note or share."""
    page: int | None
    """The page's or slide's position in the file, from 1."""
    page_label: str | None
    """The number printed on the page."""
    heading: str | None
    author: str | None
    date: datetime | None
    """When it was written; or, where that is unknown, added or last changed."""
    superseded: bool
    official: bool
    url: str | None
    """Opens the web page or Slack message that it is from."""


class Citation(Place):
    n: int
    """The number that the answer's text cites it by."""
    quote: str
    """A verbatim slice of the document's text. A tab ends a table's cell."""
    highlight: tuple[int, int] | None
    """Where the answering words start and end in `quote`, in Unicode code points."""
    table_header: str | None
    path: str | None
    """The title and heading that it stands under."""
    before: str
    after: str
    """The rest of its paragraph."""


class Passage(Place):
    text: str
    score: float
    """Compares only within one search."""


class Document(Output):
    id: int
    vault_id: int
    kind: str
    """Such as file, source, annotation, thread or verified."""
    name: str
    title: str | None
    url: str | None
    """A source's address."""
    author_id: str | None
    author_name: str | None
    parent_id: int | None
    """The document that an annotation is on."""
    parent_page: int | None
    pages: int | None
    chunks: int
    superseded: bool
    official: bool
    """It is searched only when it is asked for by name or id."""
    added_at: datetime
    updated_at: datetime

    @classmethod
    def of(cls, vault_id: int, document: results.Document) -> Self:
        # Any other origin may be a path on the server.
        url = document.origin if document.kind == "source" else None
        more = {"vault_id": vault_id, "url": url, "author_id": document.author}
        return cls.model_validate(document.model_dump() | more)
