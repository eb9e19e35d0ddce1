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
    ValidationInfo,
    field_validator,
    model_validator,
)

from evals.data.wording import letters
from rag.core.errors import SyncBotError
from rag.core.text.encoding import clean

SMALL_TALK = "chat"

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
    kind: Text = ""
    """Figures are also given for each kind."""
    answers: list[Text] = []
    facts: list[list[Text]] = []
    """What a useful reply must hold, each in any one of its wordings."""
    value: list[Text] = []
    """The result of a computed answer, in any one of these forms."""
    answerable: bool = True
    evidence: list[Evidence] = []
    document: Text | None = None
    """The search is kept within this document."""
    history: list[dict[str, str]] = []
    meta: dict[str, Any] = {}
    line: int = Field(default=0, exclude=True)
    pending: bool = Field(default=False, exclude=True)
    """Drafted, with labels that someone still has to check."""
    flaws: list[str] = Field(default=[], exclude=True)
    """What its line holds that can't be used."""

    @property
    def is_small_talk(self) -> bool:
        return self.kind.casefold() == SMALL_TALK and not self.answerable

    @field_validator("id", "question")
    @classmethod
    def _not_empty(cls, text: str) -> str:
        if not text:
            raise ValueError("it is empty. Fill it in")
        return text

    @field_validator("answers", "facts", "value", mode="before")
    @classmethod
    def _one_is_a_list(cls, given: Any, field: ValidationInfo) -> Any:
        listed = given if isinstance(given, list) else [given]
        if field.field_name == "facts":
            return [fact if isinstance(fact, list) else [fact] for fact in listed]
        return listed

    @field_validator("facts")
    @classmethod
    def _can_be_found(cls, facts: list[list[str]]) -> list[list[str]]:
        if not all(any(map(letters, fact)) for fact in facts):
            raise ValueError("a fact has no letter or digit. Fill it in, or remove it")
        return facts

    @field_validator("answers", "value")
    @classmethod
    def _without_blanks(cls, answers: list[str]) -> list[str]:
        return list(filter(None, answers))

    @model_validator(mode="after")
    def _can_be_judged(self) -> Self:
        if self.facts and self.value:
            raise ValueError("the question has both facts and a value. Remove one of the two")
        is_labelled = self.answers or self.facts or self.value or self.evidence
        if self.answerable and not (is_labelled or self.pending):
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
