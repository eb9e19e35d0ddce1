"""A labelled question, and files of them: JSON lines, or CSV as a spreadsheet saves it."""

import csv
import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PositiveInt,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from rag.core.errors import SyncBotError
from rag.core.text.encoding import clean, detect_encoding
from rag.labels.wording import letters

COLUMNS = (
    *("id", "question", "kind", "answer", "facts", "value"),
    *("document", "page", "quote", "answerable", "labelled_by"),
)
PENDING = "?"
_MOST_LINES_NAMED = 20

_OTHER_NAMES = {
    "questions": "question",
    "query": "question",
    "answers": "answer",
    "expected_answer": "answer",
    "fact": "facts",
    "file": "document",
    "source": "document",
    "pages": "page",
    "labeled_by": "labelled_by",
}
_YES = {"yes", "y", "true", "t", "1", "1.0", "x", "ja", "wahr", "oui", "vrai", "sí", "verdadero"}
_NO = {"no", "n", "false", "f", "0", "0.0", "nein", "falsch", "non", "faux", "falso"}
_NOTHING = {"", "-", "–", "—", "n/a", "#n/a", "na", "null", "none", "nan"}
_PAGES = re.compile(r"(?:p{1,2}\.? ?|pages? )?(\d{1,5})(?: ?[-–] ?(\d{1,5}))?")
_BETWEEN_FACTS = re.compile(r"[;\n]")
FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")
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


class LineError(SyncBotError):
    def __init__(self, path: Path, line: int, cause: str | ValidationError) -> None:
        if isinstance(cause, ValidationError):
            problem = cause.errors()[0]
            field = ".".join(map(str, problem["loc"]))
            message = problem["msg"].removeprefix("Value error, ").replace("Input ", "it ")
            if problem["type"] == "missing":
                cause = f'"{field}" is missing. Add it.'
            else:
                cause = f'"{field}": {message}.' if field else f"{message}."
        super().__init__(f"{path.name}, line {line}: {cause}")


def named(lines: Sequence[int]) -> str:
    more = len(lines) - _MOST_LINES_NAMED
    listed = ", ".join(map(str, lines[:_MOST_LINES_NAMED])) + f" and {more} more" * (more > 0)
    return f"lines {listed}" if len(lines) > 1 else f"line {listed}"


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise SyncBotError(f"{path} can't be read: {error.strerror}. Check the path.") from None
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF-", b"\x1f\x8b")):
        raise SyncBotError(f"{path.name} is not a text file. Save it as CSV or as JSON lines.")
    text = data.decode(detect_encoding(data), errors="replace").replace("\ufeff", "")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x00\x1a")


def json_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line.strip(), strict=False)
        except json.JSONDecodeError as error:
            cause = f"it is not JSON ({error.msg}, column {error.colno})."
            raise LineError(path, number, f"{cause} Write one object on each line.") from None
        if not isinstance(fields, dict):
            raise LineError(path, number, "it is not a JSON object. Write one {...} on each line.")
        yield number, fields


def read_questions(path: Path) -> list[Question]:
    is_json = path.suffix.lower() in (".jsonl", ".json") or read_text(path).lstrip()[:1] == "{"
    return collected(path, json_lines(path) if is_json else read_rows(path))


def collected(path: Path, records: Iterable[tuple[int, dict[str, Any]]]) -> list[Question]:
    found: dict[str, Question] = {}
    for line, fields in records:
        if fields.get("id") is None:  # from the text, so that sorting the rows changes no split
            text = json.dumps([" ".join(str(fields.get("question")).split())])
            fields["id"] = hashlib.sha256(text.encode()).hexdigest()[:8]
        try:
            question = Question.model_validate(_with_leftovers(fields) | {"line": line})
        except ValidationError as error:
            raise LineError(path, line, error) from None
        if earlier := found.get(question.id):
            if (earlier.question, earlier.answerable) != (question.question, question.answerable):
                cause = f"line {earlier.line} has the id {question.id!r} too. Give each its own."
                raise LineError(path, line, cause)
            question = _merged(earlier, question)
        found[question.id] = question
    if not found:
        raise SyncBotError(f"{path.name} has no questions. `syncbot-eval draft` writes some.")
    return list(found.values())


def _with_leftovers(fields: dict[str, Any]) -> dict[str, Any]:
    """A misspelt field would otherwise pass for one that was left out."""
    meta, places = fields.get("meta") or {}, fields.get("evidence")
    if fields.get("labelled_by") and isinstance(meta, dict):
        meta = meta | {"labelled_by": fields["labelled_by"]}
    unknown = fields.keys() - {*Question.model_fields, "labelled_by"}
    for place in places if isinstance(places, list) else ():
        unknown |= place.keys() - Evidence.model_fields if isinstance(place, dict) else set()
    flaws = [f'"{name}" is not a known field, and is not used.' for name in sorted(unknown)]
    return fields | {"meta": meta, "flaws": flaws}


def _merged(first: Question, again: Question) -> Question:
    """A question is repeated to give another place that answers it."""
    return first.model_copy(
        update={
            "answers": list(dict.fromkeys(first.answers + again.answers)),
            "facts": first.facts + [fact for fact in again.facts if fact not in first.facts],
            "value": list(dict.fromkeys(first.value + again.value)),
            "kind": first.kind or again.kind,
            "pending": first.pending and again.pending,
            "flaws": first.flaws + again.flaws,
            "evidence": first.evidence + [e for e in again.evidence if e not in first.evidence],
        }
    )


def read_rows(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each row's first line, and its fields as `Question` takes them."""
    text = read_text(path)
    delimiter, header_line, header = _header(path, text)
    reader = _reader(text.split("\n")[header_line:], delimiter, strict=True)
    while True:
        line = header_line + reader.line_num + 1
        try:
            cells = [_unguarded(cell.strip()) for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error:
            raise LineError(
                path, line, 'a " is not closed where its cell ends. Save the file again as CSV.'
            ) from None
        if any(cells[len(header) :]):
            cause = f"it has more cells than the header. Put quotes around text with {delimiter!r}."
            raise LineError(path, line, cause)
        if any(cells) and list(map(_column, cells)) != header:
            try:
                yield line, _fields(dict(zip(header, cells, strict=False)))
            except ValueError as error:
                raise LineError(path, line, str(error)) from None


def _reader(lines: Sequence[str], delimiter: str, *, strict: bool = False) -> Any:
    ended = (f"{line.rstrip(' ')}\n" for line in lines)
    return csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _header(path: Path, text: str) -> tuple[str, int, list[str]]:
    """Titles and empty rows may stand above it."""
    for number, line in enumerate(text.split("\n")[:30], 1):
        for delimiter in ",;\t|":
            names = [_column(cell) for cell in next(_reader([line[:10_000]], delimiter))]
            known = [name for name in names if name in (*COLUMNS, "within")]
            if "question" in known and len(set(known)) > 1:
                if twice := [name for name in known if known.count(name) > 1]:
                    raise LineError(path, number, f"two columns mean {twice[0]!r}. Rename one.")
                return delimiter, number, names
    raise SyncBotError(
        f"{path.name} has no header row. It needs the columns question and answer or document; "
        "facts, value, kind, page, quote, answerable and id are optional."
    )


def _column(cell: str) -> str:
    name = "_".join(re.findall(r"\w+", cell.lower()))
    return _OTHER_NAMES.get(name, name)


def _fields(row: dict[str, str]) -> dict[str, Any]:
    document, pages, quote, within, flag, facts, value = (
        "" if row.get(name, "").lower() in _NOTHING else row[name]
        for name in ("document", "page", "quote", "within", "answerable", "facts", "value")
    )
    answer = row.get("answer", "")
    if flag and flag.lower() not in {*_YES, *_NO, PENDING}:
        raise ValueError(f"answerable is {flag!r}. Write yes or no.")
    if (pages or quote) and not document:
        raise ValueError("it has a page or quote but no document. Name the document.")
    answerable = flag.lower() not in _NO
    place = {"document": document, "pages": _pages(pages), "quote": quote}
    return {
        "id": row.get("id") or None,
        "question": row.get("question", ""),
        "kind": row.get("kind", ""),
        "answers": [] if not answerable and answer.lower() in _NOTHING else answer.split("|"),
        "facts": [fact.split("|") for fact in _BETWEEN_FACTS.split(facts) if fact.strip()],
        "value": value.split("|"),
        "pending": flag == PENDING,
        "answerable": answerable,
        "evidence": [place] if document else [],
        "document": within or None,
        "meta": {"labelled_by": row["labelled_by"]} if row.get("labelled_by") else {},
    }


def _pages(cell: str) -> list[int]:
    pages: list[int] = []
    whole = re.sub(
        r"^(\d+)(?:[.,]0+|e\+0+)$", r"\1", cell.lower()
    )  # a column formatted as decimals
    for part in filter(None, re.split(r"\s*(?:[,;|\n]|and)\s*", whole)):
        match = _PAGES.fullmatch(part)
        if not match or not 0 < int(match[1]) <= int(match[2] or match[1]):
            raise ValueError(f"the page is {cell!r}. Write 3, or 3-5, or 3; 7, counting from 1.")
        pages += range(int(match[1]), int(match[2] or match[1]) + 1)
    return pages


def _unguarded(cell: str) -> str:
    """Takes off the apostrophe that keeps a spreadsheet from running the cell as a formula."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell
