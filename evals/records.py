"""What a run is made with, and what it leaves behind."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError

from evals.files import write_text
from rag.core.errors import SyncBotError
from rag.labels.intervals import Figure
from rag.labels.questions import Question, read_text
from rag.labels.verdicts import Reply

STAGES = ("keyword", "vector", "fused", "reranked")
DEPTH = 10


WARM_UP = "What is described in these documents?"
"""Asked before the clock starts, so that loading a model is in no question's time."""


class Hit(BaseModel):
    """A ranked passage."""

    document: str
    page: int | None = None
    text: str = ""
    score: float = 0.0
    gold: list[str] = []
    """The gold places that it is on."""


class Cited(Hit):
    """A citation, whose `text` is the quote."""

    table_header: str = ""
    context: str = ""
    """The quote in the paragraph that the answer shows, under its headings."""
    computed: bool = False
    """It stands for the rows of a computed figure."""
    right: bool = False
    verified: bool | None = None
    """Whether the quote is where it is said to be. None if the original can't be checked."""


class Outcome(BaseModel):
    """One question's result, judged."""

    question: Question
    status: Literal["answered", "not_found", "searched", "failed"]
    text: str = ""
    stages: dict[str, list[Hit]] = {}
    citations: list[Cited] = []
    withheld: Cited | None = None
    """What a declined answer would have cited."""
    closest: list[str] = []
    """The quotes that a declined answer offers."""
    reply: Reply | None = None
    """None if the labels don't say what a reply must hold."""
    confidence: float | None = None
    sentences: list[tuple[str, bool]] = []
    """The answer's sentences, each with whether its citations support it."""
    timings_ms: dict[str, float] = {}
    """Empty if a cached score stood in for a model."""
    rerank_calls: int = 0
    usage: dict[str, float] = {}
    """A language model's, as in `Answer.usage`."""
    notices: list[str] = []

    @property
    def shown(self) -> str:
        """The reply, as Markdown. The baseline writes none, and shows the passage that it cites."""
        return self.text or "\n\n".join(each.text for each in self.citations)

    @property
    def right(self) -> bool:
        return bool(self.citations) and self.citations[0].right


class Build(BaseModel):
    """Seconds from the first byte read. None where cached vectors made the time meaningless."""

    keyword_seconds: float | None = None
    full_seconds: float | None = None
    keyword_alone_seconds: float | None = None
    """What the baseline spent on reading, splitting and BM25, though it can't search until done."""
    notes: list[str] = []


class Run(BaseModel):
    """One system on one set of questions."""

    format: Literal[1] = 1
    dataset: str
    system: str
    started: datetime
    machine: str
    selection: dict[str, Any]
    settings: dict[str, Any]
    build: Build
    notes: list[str]
    figures: dict[str, Figure]
    outcomes: list[Outcome]
    rerank_price: float | None = None

    def save(self, path: str | Path) -> None:
        write_text(Path(path), self.model_dump_json())

    @classmethod
    def load(cls, path: str | Path) -> Self:
        try:
            return cls.model_validate_json(read_text(Path(path)))
        except ValidationError:
            raise SyncBotError(
                f"{path} is not a saved run. Give a .json file that `syncbot-eval run` wrote."
            ) from None


@dataclass(frozen=True)
class System:
    name: str
    settings: dict[str, Any]
    fingerprint: str
    """Changes with anything that could change an answer: code, settings or documents."""
    build: Build
    respond: Callable[[Question], Outcome]
    """Gives the outcome, not yet judged."""
    original: Callable[[str], list[bytes]]
    """The bytes of each document of that name."""
