"""A question, with what is known of its right answer."""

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

from rag.core.text.encoding import clean
from rag.labels.wording import letters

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
