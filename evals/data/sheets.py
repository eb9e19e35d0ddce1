"""Questions as a spreadsheet saves them, and as one can safely open them."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from evals.data.questions import Question
from evals.files import LineError, read_text, write_text
from rag.core.errors import SyncBotError

COLUMNS = (
    *("id", "question", "kind", "answer", "facts", "value"),
    *("document", "page", "quote", "answerable", "labelled_by"),
)
_PENDING = "?"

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
_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")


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
    if flag and flag.lower() not in {*_YES, *_NO, _PENDING}:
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
        "pending": flag == _PENDING,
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


def write_sheet(path: Path, questions: Sequence[Question]) -> None:
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(COLUMNS)
    for question in questions:
        places = [(e.document, "; ".join(map(str, e.pages)), e.quote) for e in question.evidence]
        facts = "; ".join(" | ".join(fact).replace(";", ",") for fact in question.facts)
        labels = [" | ".join(question.answers), facts, " | ".join(question.value)]
        flag = _PENDING if question.pending else "yes" if question.answerable else "no"
        for place in places or [("", "", "")]:
            row = [question.id, question.question, question.kind, *labels, *place, flag]
            row.append(question.meta.get("labelled_by", ""))
            writer.writerow(f"'{cell}" if _FORMULA.match(cell) else cell for cell in row)
    write_text(path, output.getvalue(), "utf-8-sig")  # Excel takes UTF-8 only with this mark


def _unguarded(cell: str) -> str:
    """Takes off the apostrophe that keeps a spreadsheet from running the cell as a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
