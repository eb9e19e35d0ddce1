"""Questions together with the documents that they are about."""

from dataclasses import dataclass
from pathlib import Path

from evals.data.corpus import RECORDS_FILE, Corpus
from evals.data.questions import read_beir
from rag import Vault
from rag.core.errors import SyncBotError
from rag.labels import checks
from rag.labels.questions import Question, read_questions

_QUESTION_FILES = ("questions.jsonl", "questions.csv")
_QRELS = ("test", "dev", "train")


@dataclass(frozen=True)
class Dataset:
    name: str
    corpus: Corpus
    questions: list[Question]
    notes: list[str]
    """On labels that can't be used."""
    search_only: bool = False


def read_folder(folder: Path, qrels: str | None = None) -> Dataset:
    name = folder.resolve().name
    if (folder / "queries.jsonl").is_file() and (folder / RECORDS_FILE).is_file():
        judged = [folder / "qrels" / f"{part}.tsv" for part in ([qrels] if qrels else _QRELS)]
        chosen = next(filter(Path.is_file, judged), judged[0])
        corpus = Corpus(folder / RECORDS_FILE)
        questions, notes = read_beir(folder / "queries.jsonl", chosen, corpus.records)
        return Dataset(name, corpus, questions, notes, search_only=True)
    path = next((folder / each for each in _QUESTION_FILES if (folder / each).is_file()), None)
    if not path or not (folder / "docs").is_dir():
        raise SyncBotError(
            f"{folder} is no question set. Give a folder with docs/ and questions.jsonl or "
            "questions.csv, a BEIR folder, or a file of questions with --vault NAME."
        )
    corpus = Corpus(folder / "docs")
    if not corpus.names():
        raise SyncBotError(f"{corpus.path} is empty. Put the documents there.")
    documents = checks.Documents(corpus.names(), corpus.records, corpus.read)
    return Dataset(name, corpus, *checks.checked(path, read_questions(path), documents))


def questions_for(vault: Vault, path: Path) -> tuple[list[Question], list[str]]:
    """With the notes on labels that can't be used."""
    return checks.read_for(path, vault.name, vault.documents(), vault.read)
