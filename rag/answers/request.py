"""One question with all that bears on it, and what comes back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, tzinfo
from functools import cached_property
from typing import Any, NamedTuple

from rag.access import inventory
from rag.access.inventory import Entry
from rag.access.scopes import Scope
from rag.core.results import Answer, Citation, Passage
from rag.engine import Engine
from rag.query.message import History, Query


@dataclass(frozen=True)
class Request:
    engine: Engine
    scope: Scope
    question: str
    history: History = ()
    zone: tzinfo | None = None
    """The asker's time zone; None for this machine's."""
    asker: str | None = None
    names: dict[str, str] = field(default_factory=dict)
    """The names of the users whom the question mentions."""
    skip: int = 0
    page_size: int = 20
    form: dict[str, Any] | None = None
    """The asker's half-filled form, if they have one here."""
    on_sentence: Callable[[str], None] | None = None
    """Gets a written answer's Markdown in pieces, each once it has been checked."""

    @property
    def has_documents(self) -> bool:
        return any(self.engine.catalog(vault).document_count for vault in self.scope.vaults)

    @cached_property
    def entries(self) -> list[Entry]:
        with self.engine.db.read() as session:
            return inventory.entries(session, self.scope)

    def on_the_page_of(self, query: Query) -> "Request":
        """For a paged answer: "more" asks the last question again, further on."""
        skip = self.skip + query.pages_turned * self.page_size
        return replace(self, question=query.text, skip=skip)

    @property
    def today(self) -> date:
        return datetime.now(UTC).astimezone(self.zone).date()

    def day_of(self, entry: Entry) -> date:
        return entry.added_at.astimezone(self.zone).date()

    def only(self, entries: Sequence[Entry]) -> Scope:
        return replace(self.scope, document_ids=frozenset(entry.id for entry in entries))


class Choice(NamedTuple):
    """Something to ask or say next, as a button offers it."""

    label: str
    question: str
    skip: int = 0
    version: int | None = None
    """The version that its words are from. It is void for an audience that can't see that."""
    of_form: bool = False


@dataclass(frozen=True)
class Response:
    answer: Answer
    choices: Sequence[Choice] = ()
    """Those that belong to the answer: the next page, which person, or a form's options."""
    form: dict[str, Any] | None = None
    """The form as it stands now, if one is open."""
    to_write_from: Sequence[Passage] = ()
    """What a language model can make a better answer of."""
    coverage: Sequence[str] = ()
    """What that answer has to say of its extent, as the model may not."""
    complete: bool = False
    """The asker's own notes have nothing to add to it."""


def listed(text: str, citations: Sequence[Citation] = (), notices: Sequence[str] = ()) -> Answer:
    """An answer that code has put together. Without citations, it says what is missing."""
    return Answer(
        status="answered" if citations else "not_found",
        style="listed",
        text=text,
        citations=list(citations),
        closest=[],
        confidence=float(bool(citations)),
        passages=[Passage(**each.model_dump(), text=each.quote, score=1) for each in citations],
        stages={"keyword": [], "vector": [], "fused": []},
        notices=list(notices),
        timings_ms={},
    )


def said(text: str) -> Answer:
    """The bot's own words, which claim nothing about the documents."""
    return listed(text).model_copy(update={"status": "answered"})
