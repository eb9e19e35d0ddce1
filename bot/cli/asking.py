"""Commands that search and ask."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import rag
from bot.cli.common import AsJson, VaultName, open_vault
from bot.cli.output import out, print_answer, print_json, print_passages

if TYPE_CHECKING:
    from bot.cli.batch import Question

app = typer.Typer()

Within = Annotated[str | None, typer.Option(metavar="NAME", help="Only within this document.")]
Batch = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help='A file of JSON lines: {"id": ..., "question": ..., "document": ...}. Needs --json.',
    ),
]


@app.command()
def search(
    vault: VaultName,
    query: Annotated[str | None, typer.Argument(metavar="[QUERY]")] = None,
    top_k: Annotated[int | None, typer.Option(min=1, max=1000, help="How many passages.")] = None,
    document: Within = None,
    batch: Batch = None,
    as_json: AsJson = False,
) -> None:
    """List the passages that match best."""

    def run(target: rag.Vault, asked: "Question") -> rag.SearchResult:
        return target.search(asked.question, top_k=top_k, document=asked.document or document)

    _respond(run, vault, query, batch, as_json)


@app.command()
def ask(
    vault: VaultName,
    question: Annotated[str | None, typer.Argument(metavar="[QUESTION]")] = None,
    document: Within = None,
    batch: Batch = None,
    as_json: AsJson = False,
) -> None:
    """Answer a question with quotes and their pages, or say that the vault doesn't."""

    def run(target: rag.Vault, asked: "Question") -> rag.SearchResult:
        return target.ask(asked.question, document=asked.document or document)

    _respond(run, vault, question, batch, as_json)


def _respond(
    run: "Callable[[rag.Vault, Question], rag.SearchResult]",
    vault: str,
    question: str | None,
    batch: Path | None,
    as_json: bool,
) -> None:
    if bool(question and question.strip()) == bool(batch):
        raise typer.BadParameter("Give either a question, in quotes, or --batch FILE.")
    if batch and not as_json:
        raise typer.BadParameter("--batch prints one JSON object a line, so add --json.")
    from bot.cli.batch import Question, as_record, run_batch

    target = open_vault(vault)
    if batch:
        with target.batch():
            succeeded = run_batch(batch, lambda asked: run(target, asked))
        raise typer.Exit(0 if succeeded else 1)
    result = run(target, Question(question=question or ""))
    if as_json:
        print_json(as_record(result))
        return
    if isinstance(result, rag.Answer):
        print_answer(result)
    else:
        print_passages(result)
    if not result.passages and not target.documents():
        out.print("Add files to this vault with `syncbot add VAULT PATH`.")
