"""A conversation with a model, in no provider's form."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol


class Material(NamedTuple):
    """Untrusted text that the model may cite by its key."""

    key: str
    label: str
    text: str


@dataclass
class Call:
    id: str
    name: str = ""
    arguments: str = ""
    """As the model wrote them, which may not be JSON."""
    extra: Any = None
    """Gemini's signature, which has to go back unchanged."""


class Reply(NamedTuple):
    """What a tool gave for one call."""

    call: Call
    note: str
    material: Sequence[Material] = ()


class Round(NamedTuple):
    said: str
    replies: Sequence[Reply]


class ToolSpec(NamedTuple):
    name: str
    description: str
    parameters: dict[str, Any]


class Example(NamedTuple):
    material: Sequence[Material]
    question: str
    answer: str


@dataclass
class Chat:
    instructions: str
    question: str
    material: Sequence[Material] = ()
    history: Sequence[tuple[str, str]] = ()
    """Each is a role, "user" or "assistant", and a text."""
    tools: Sequence[ToolSpec] = ()
    rounds: list[Round] = field(default_factory=list)
    examples: Sequence[Example] = ()
    """For a small model. They are the first exchanges, and all is then laid out more plainly."""


class Cited(NamedTuple):
    """A provider's own citation, for the words that end at this offset of the reply."""

    end: int
    keys: Sequence[str]


class End(NamedTuple):
    calls: Sequence[Call] = ()
    out_of_tokens: bool = False
    tokens: tuple[int, int] | None = None
    """In and out, if the provider said."""


Event = str | Cited | End


class Provider(Protocol):
    def stream(self, chat: Chat) -> Iterator[Event]:
        """One request. It ends with an `End` only if the reply was whole."""

    def adapt(self, complaint: str) -> bool:
        """Changes later requests to suit a refusal, and says whether anything changed."""


def estimate_tokens(text: str) -> int:
    """Tokenizers differ. Four bytes a token is close for prose in most scripts."""
    return len(text.encode()) // 4 + 1


def as_function(tool: ToolSpec) -> dict[str, Any]:
    return {"type": "function", "function": tool._asdict()}
