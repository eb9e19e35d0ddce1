"""Questions and results as JSON lines."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from bot.cli.output import print_error, print_json, progress_bars
from rag import Answer, SearchResult, SyncBotError
from rag.core.results import Place
from rag.core.settings import explain
from rag.core.text.encoding import detect_encoding

_BLANK = " \t\r\n\x1a\ufeff"
_PASSAGE = {"document", "document_id", "page", "page_label", "heading", "text", "score"}
_CITATION = {"n", "document", "document_id", "page", "page_label", "heading", "quote", "highlight"}


class Question(BaseModel, coerce_numbers_to_str=True):
    question: str
    document: str | None = None
    history: list[dict[str, Any]] | None = None


def _fields(place: Place, names: set[str]) -> dict[str, Any]:
    return place.model_dump(include=names) | {"kind": place.kind, "url": place.url}


def as_record(result: SearchResult) -> dict[str, Any]:
    record: dict[str, Any] = {}
    if isinstance(result, Answer):
        record = {
            "status": result.status,
            "text": result.text,
            "citations": [_fields(citation, _CITATION) for citation in result.citations],
            "closest": [_fields(near, _CITATION) for near in result.closest],
            "confidence": round(result.confidence, 4),
            "style": result.style,
        } | ({"usage": result.usage} if result.usage else {})
    return record | {
        "passages": [_fields(passage, _PASSAGE) for passage in result.passages],
        "notices": result.notices,
        "timings_ms": result.timings_ms,
    }


def run_batch(path: Path, run: Callable[[Question], SearchResult]) -> bool:
    """Prints one line for each line read. One that fails gets an `error`, and the rest go on."""
    lines = numbered_lines(path)
    succeeded = True
    with progress_bars() as progress:
        for done, (number, line) in enumerate(lines):
            progress("Questions", done, len(lines))
            fields: dict[str, Any] = {}
            try:
                fields = _parse(line)
                record = as_record(run(Question.model_validate(fields)))
            except (SyncBotError, ValidationError) as error:
                cause = explain(error) if isinstance(error, ValidationError) else str(error)
                print_error(f"{path.name}, line {number}: {cause}")
                record, succeeded = {"error": cause}, False
            print_json({"id": fields.get("id", number)} | record)
    return succeeded


def numbered_lines(path: Path) -> list[tuple[int, str]]:
    try:
        data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    except OSError as error:
        raise SyncBotError(f"{path} can't be read: {error.strerror}. Check the path.") from None
    text = data.decode(detect_encoding(data), errors="replace")
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    numbered = [(number, line) for number, line in enumerate(lines, 1) if line.strip(_BLANK)]
    name = "The input" if str(path) == "-" else path
    if not numbered:
        raise SyncBotError(f"{name} is empty. Write one JSON object a line.")
    if isinstance(from_json(text), list):
        raise SyncBotError(
            f"{name} holds a JSON array, and --batch wants one object a line. "
            "`jq -c '.[]'` converts it."
        )
    return numbered


def from_json(text: str) -> object:
    try:
        return json.loads(text.strip(_BLANK), strict=False)
    except json.JSONDecodeError:
        return None


def _parse(line: str) -> dict[str, Any]:
    if not isinstance(fields := from_json(line), dict):
        raise SyncBotError('It is not a JSON object. Write {"id": "q1", "question": "..."}.')
    return fields
