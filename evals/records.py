"""What a run leaves behind."""

from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError

from evals.data.questions import Question
from evals.files import read_text, write_text
from rag.core.errors import SyncBotError

STAGES = ("keyword", "vector", "fused", "reranked")
DEPTH = 10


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
    computed: bool = False
    """It stands for the rows of a computed figure."""
    right: bool = False
    verified: bool | None = None
    """Whether the quote is where it is said to be. None if the original can't be checked."""


class Reply(StrEnum):
    """What the asker got."""

    USEFUL = "useful"
    TOO_LONG = "too long"
    PARTLY = "partly"
    WRONG = "wrong"
    NEAR = "declined, with the answer among the closest"
    DECLINED = "declined"
    RIGHTLY_DECLINED = "rightly declined"
    GREETED = "small talk, met as such"
    SEARCHED = "small talk, searched for"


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


class Figure(BaseModel):
    """A value with its 95% interval, from `n` questions."""

    value: float
    low: float
    high: float
    n: int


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
