"""Questions together with the documents that they are about."""

import difflib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from evals.data.corpus import RECORDS_FILE, Corpus, is_record
from evals.data.questions import Question
from evals.data.reading import read_beir, read_questions
from evals.files import LineError
from rag import Vault
from rag.core.errors import SyncBotError

_QUESTION_FILES = ("questions.jsonl", "questions.csv")
_QRELS = ("test", "dev", "train")


@dataclass(frozen=True)
class Dataset:
    name: str
    questions: list[Question]
    corpus: Corpus
    search_only: bool = False


def read_folder(folder: Path, qrels: str | None = None) -> Dataset:
    name = folder.resolve().name
    if (folder / "queries.jsonl").is_file() and (folder / RECORDS_FILE).is_file():
        judged = [folder / "qrels" / f"{part}.tsv" for part in ([qrels] if qrels else _QRELS)]
        chosen = next(filter(Path.is_file, judged), judged[0])
        questions = read_beir(folder / "queries.jsonl", chosen)
        return Dataset(name, questions, Corpus(folder / RECORDS_FILE), search_only=True)
    path = next((folder / each for each in _QUESTION_FILES if (folder / each).is_file()), None)
    if not path or not (folder / "docs").is_dir():
        raise SyncBotError(
            f"{folder} is no question set. Give a folder with docs/ and questions.jsonl or "
            "questions.csv, a BEIR folder, or a file of questions with --vault NAME."
        )
    corpus = Corpus(folder / "docs")
    if not corpus.names():
        raise SyncBotError(f"{corpus.path} is empty. Put the documents there.")
    questions = read_questions(path)
    _check_names(path, questions, corpus.names())
    return Dataset(name, _by_whole_records(questions, corpus.records), corpus)


def questions_for(vault: Vault, path: Path) -> list[Question]:
    questions, documents = read_questions(path), vault.documents()
    if not documents:
        raise SyncBotError(f"The vault {vault.name!r} is empty. Fill it with `syncbot add`.")
    _check_names(path, questions, {document.name for document in documents})
    for question in questions:
        for place in (place for place in question.evidence if place.pages):
            last = max(each.pages or 0 for each in documents if each.name == place.document)
            if max(place.pages) > last:
                has = f"only {last} pages. Correct the page" if last else "no pages. Give a quote"
                raise LineError(path, question.line, f"{place.document} has {has}.")
    return _by_whole_records(questions, {each.name for each in documents if is_record(each)})


def _check_names(path: Path, questions: Sequence[Question], names: Collection[str]) -> None:
    """A misspelt name would count against the pipeline without anyone noticing."""
    for question in questions:
        for name in filter(None, [question.document, *(e.document for e in question.evidence)]):
            if name not in names:
                close = difflib.get_close_matches(name, names, n=1)
                remedy = f"Did you mean {close[0]!r}?" if close else "Add it, or correct the name."
                raise LineError(path, question.line, f"there is no document {name!r}. {remedy}")


def _by_whole_records(questions: Sequence[Question], records: Collection[str]) -> list[Question]:
    """A corpus record is a passage already, and BEIR judges it as a whole."""
    return [
        question.model_copy(
            update={
                "evidence": [
                    place.model_copy(update={"quote": ""}) if place.document in records else place
                    for place in question.evidence
                ]
            }
        )
        for question in questions
    ]
