"""Draws from a set of questions, reads BEIR's, and writes a sheet that is safe to open."""

import csv
import hashlib
import io
from collections import defaultdict
from collections.abc import Collection, Sequence
from enum import StrEnum
from pathlib import Path

from evals.files import write_text
from rag.core.errors import SyncBotError
from rag.labels.questions import (
    COLUMNS,
    FORMULA,
    PENDING,
    Evidence,
    LineError,
    Question,
    collected,
    json_lines,
    named,
    read_text,
)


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
    return collected(queries, records), notes


def write_sheet(path: Path, questions: Sequence[Question]) -> None:
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(COLUMNS)
    for question in questions:
        places = [(e.document, "; ".join(map(str, e.pages)), e.quote) for e in question.evidence]
        facts = "; ".join(" | ".join(fact).replace(";", ",") for fact in question.facts)
        labels = [" | ".join(question.answers), facts, " | ".join(question.value)]
        flag = PENDING if question.pending else "yes" if question.answerable else "no"
        for place in places or [("", "", "")]:
            row = [question.id, question.question, question.kind, *labels, *place, flag]
            row.append(question.meta.get("labelled_by", ""))
            writer.writerow(f"'{cell}" if FORMULA.match(cell) else cell for cell in row)
    write_text(path, output.getvalue(), "utf-8-sig")  # Excel takes UTF-8 only with this mark
