"""Commands that search and ask."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

import rag
from bot.cli.common import HOW_TO_ADD, AsJson, VaultName, open_vault
from bot.cli.output import out, print_json, print_passages

if TYPE_CHECKING:
    from bot.cli.batch import Question

app = typer.Typer()

Within = Annotated[str | None, typer.Option(metavar="NAME", help="Only within this document.")]
Batch = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help='JSON lines of "id", "question", and maybe "document", "history". Needs --json.',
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
        within = asked.document or document
        return target.search(asked.question, top_k=top_k, document=within, history=asked.history)

    _check_usage(query, batch, as_json)
    from bot.cli.batch import Question, as_record

    target = open_vault(vault)
    if batch:
        _run_batch(run, target, batch)
    result = run(target, Question(question=query or ""))
    if as_json:
        print_json(as_record(result))
        return
    print_passages(result)
    if not result.passages and not target.documents():
        out.print(HOW_TO_ADD)


@app.command()
def ask(
    vault: VaultName,
    question: Annotated[str | None, typer.Argument(metavar="[QUESTION]")] = None,
    document: Within = None,
    batch: Batch = None,
    thread: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Keep a conversation by this name, for follow-ups."),
    ] = None,
    skip: Annotated[int, typer.Option(min=0, help="Leave out a list's first entries.")] = 0,
    proof: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.png",
            dir_okay=False,
            help="Save the cited PDF page with the quote highlighted. Several get their numbers.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Answer a question with quotes and their pages, or say that the vault doesn't."""

    def run(target: rag.Vault, asked: "Question") -> rag.SearchResult:
        within = asked.document or document
        return target.ask(asked.question, document=within, history=asked.history)

    _check_usage(question, batch, as_json)
    if batch and (thread or skip):
        raise typer.BadParameter(
            '--thread and --skip are for one question. A line takes "history".'
        )
    if proof and (batch or proof.suffix.lower() != ".png" or not proof.parent.is_dir()):
        raise typer.BadParameter(
            "--proof is for one question, and takes a name that ends in .png, in a folder that "
            "exists."
        )
    if batch:
        _run_batch(run, open_vault(vault), batch)
    from bot.cli.terminal import Terminal

    terminal = Terminal(vault, document)
    answer = terminal.ask(question or "", thread=thread, skip=skip, as_json=as_json)
    if proof:
        from bot.cli.proof import save_pages

        save_pages(terminal.engine, terminal.scope, answer, proof)


def _check_usage(question: str | None, batch: Path | None, as_json: bool) -> None:
    if bool(question and question.strip()) == bool(batch):
        raise typer.BadParameter("Give either a question, in quotes, or --batch FILE.")
    if batch and not as_json:
        raise typer.BadParameter("--batch prints one JSON object a line, so add --json.")


def _run_batch(
    run: "Callable[[rag.Vault, Question], rag.SearchResult]", target: "rag.Vault", batch: Path
) -> NoReturn:
    from bot.cli.batch import run_batch

    with target.batch():
        succeeded = run_batch(batch, lambda asked: run(target, asked))
    raise typer.Exit(0 if succeeded else 1)
