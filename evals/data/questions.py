"""A labelled question, and the choice of which ones to ask."""

import hashlib
from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PositiveInt,
    field_validator,
    model_validator,
)

from rag.core.errors import SyncBotError
from rag.core.text.encoding import clean

Text = Annotated[str, AfterValidator(lambda text: clean(text).strip())]


class _Labels(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        return {name: value for name, value in fields.items() if value is not None}


class Evidence(_Labels):
    """Where an answer stands: on pages, else in a quote, else in the document as a whole."""

    document: Text
    pages: list[PositiveInt] = []
    quote: Text = ""
    grade: PositiveInt = 1


class Question(_Labels):
    id: Text
    question: Text
    answers: list[Text] = []
    answerable: bool = True
    evidence: list[Evidence] = []
    document: Text | None = None
    """The search is kept within this document."""
    history: list[dict[str, str]] = []
    meta: dict[str, Any] = {}
    line: int = Field(default=0, exclude=True)

    @field_validator("id", "question")
    @classmethod
    def _not_empty(cls, text: str) -> str:
        if not text:
            raise ValueError("it is empty. Fill it in")
        return text

    @field_validator("answers")
    @classmethod
    def _without_blanks(cls, answers: list[str]) -> list[str]:
        return list(filter(None, answers))

    @model_validator(mode="after")
    def _can_be_judged(self) -> Self:
        if self.answerable and not (self.answers or self.evidence):
            raise ValueError(
                "the question has no answer and no document. Give one, or set answerable to false"
            )
        if not self.answerable and self.evidence:
            raise ValueError(
                "the question is marked unanswerable, yet names the document that answers it. "
                "Remove one of the two"
            )
        return self


class Split(StrEnum):
    ALL = "all"
    TUNE = "tune"
    HELD_OUT = "held-out"

    def holds(self, key: str, seed: int = 0) -> bool:
        """A third is held out. It goes by the key alone, so adding questions moves none."""
        held_out = shuffle_key(key, seed or None) % 3 == 0
        return self is Split.ALL or held_out == (self is Split.HELD_OUT)


def shuffle_key(key: str, seed: object) -> int:
    text = key if seed is None else f"{seed}:{key}"
    return int(hashlib.sha256(text.encode()).hexdigest(), 16)


def select(
    questions: Sequence[Question],
    split: Split = Split.ALL,
    sample: int | None = None,
    seed: int = 0,
    split_seed: int = 0,
) -> list[Question]:
    """In the file's order. A larger sample with the same seed holds the smaller one."""
    part = [question for question in questions if split.holds(question.id, split_seed)]
    drawn = sorted(part, key=lambda question: shuffle_key(question.id, f"sample {seed}"))[:sample]
    if not drawn:
        raise SyncBotError(f"No question falls in the part '{split}'. Add more questions.")
    ids = {question.id for question in drawn}
    return [question for question in part if question.id in ids]


def within_own_documents(questions: Sequence[Question]) -> list[Question]:
    """For sets whose questions assume one open document, named in `meta.document`."""
    for question in questions:
        if not (question.document or question.meta.get("document")):
            raise SyncBotError(
                f"The question {question.id} has no meta.document to search within. "
                "Add it, or leave out --within-document."
            )
    return [
        question.model_copy(update={"document": question.document or question.meta["document"]})
        for question in questions
    ]
