"""Reads a file of questions: JSON lines, CSV, or BEIR's queries and qrels."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from evals.data.labels import named
from evals.data.questions import Evidence, Question
from evals.data.sheets import read_rows
from evals.files import LineError, json_lines, read_text
from evals.fingerprints import digest
from rag.core.errors import SyncBotError


def read_questions(path: Path) -> list[Question]:
    is_json = path.suffix.lower() in (".jsonl", ".json") or read_text(path).lstrip()[:1] == "{"
    return _collected(path, json_lines(path) if is_json else read_rows(path))


def _collected(path: Path, records: Iterable[tuple[int, dict[str, Any]]]) -> list[Question]:
    found: dict[str, Question] = {}
    for line, fields in records:
        if fields.get("id") is None:  # from the text, so that sorting the rows changes no split
            fields["id"] = digest(" ".join(str(fields.get("question")).split()))[:8]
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


def read_beir(
    queries: Path, qrels: Path, documents: Collection[str]
) -> tuple[list[Question], list[str]]:
    """The queries that have a relevant document in `qrels`, and notes on its unusable lines."""
    asked = {str(fields.get("_id")): (line, fields) for line, fields in json_lines(queries)}
    relevant, unusable = defaultdict(list), defaultdict(list)
    for line, text in enumerate(read_text(qrels).split("\n"), 1):
        if not text.strip() or text.startswith("query-id"):
            continue
        try:
            query, document, grade = text.strip().split("\t")
            if int(grade) > 0:
                relevant[query].append(Evidence(document=document, grade=int(grade)))
                if query not in asked:
                    unusable[f"the query is not in {queries.name}."].append(line)
                elif document not in documents:
                    unusable["the document is not in the corpus, so it is missed."].append(line)
        except ValueError:
            cause = "it needs a query id, a document id and a whole number, with tabs between."
            raise LineError(qrels, line, cause) from None
    records = [
        (line, {"id": key, "question": fields.get("text"), "evidence": relevant[key]})
        for key, (line, fields) in asked.items()
        if key in relevant
    ]
    notes = [f"{qrels.name}, {named(lines)}: {flaw}" for flaw, lines in unusable.items()]
    return _collected(queries, records), notes
