"""What a tool is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, JsonValue

from rag.results import Passage

if TYPE_CHECKING:
    from rag.tools.context import ToolContext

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
