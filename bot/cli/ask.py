"""Commands that search, ask and check claims, and those for conversations and tools."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

import rag
from bot.cli.common import HOW_TO_ADD, AsJson, VaultName, open_vault
from bot.cli.output import out, print_answer, print_error, print_json, print_passages, progress_bars
from rag.core.errors import ModelError, SyncBotError

if TYPE_CHECKING:
    from bot.cli.batch import Question
    from rag.core.settings import Settings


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
    audio: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            exists=True,
            dir_okay=False,
            help="A recording of the question. Needs the extra `voice`.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Answer a question with quotes and their pages, or say that the vault doesn't."""

    def run(target: rag.Vault, asked: "Question") -> rag.SearchResult:
        within = asked.document or document
        return target.ask(asked.question, document=within, history=asked.history)

    if not audio:
        _check_usage(question, batch, as_json)
    elif question or batch:
        raise typer.BadParameter("--audio is the question, so give no other and no --batch.")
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
    if audio and not (question := terminal.hear(audio, as_json=as_json)):
        return
    answer = terminal.ask(question or "", thread=thread, skip=skip, as_json=as_json)
    if proof:
        from bot.cli.terminal import save_pages

        save_pages(terminal.session, answer, proof)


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


@app.command()
def history(
    vault: VaultName,
    thread: Annotated[str | None, typer.Argument(metavar="[THREAD]")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Delete that conversation.")] = False,
) -> None:
    """List the conversations kept by `ask --thread`, or print one as Markdown."""
    if clear and not thread:
        raise typer.BadParameter("Name the conversation to clear.")
    from bot.cli.terminal import Terminal
    from rag.answers import dialogue

    terminal = Terminal(vault)
    if thread and clear:
        terminal.clear(thread)
        out.print(f"Cleared {thread}.")
    elif thread:
        out.print(dialogue.as_document(terminal.turns(thread), {}), end="")
    elif not (names := terminal.threads()):
        out.print("There are none. `syncbot ask VAULT QUESTION --thread NAME` begins one.")
    else:
        for name in names:
            turns = terminal.turns(name)
            out.print(f"{name}: {dialogue.title(turns)} ({len(turns)}, {turns[-1].at:%Y-%m-%d})")


@app.command()
def suggest(vault: VaultName) -> None:
    """Print some questions that a vault can answer."""
    from bot.cli.terminal import Terminal
    from rag.answers.suggestions import starters

    terminal = Terminal(vault)
    questions = [choice.question for choice in starters(terminal.engine, terminal.scope)]
    out.print("\n".join(questions) or HOW_TO_ADD)


@app.command()
def tool(
    vault: VaultName,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]")] = None,
    values: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FIELD=VALUE]...", help="With all it needs, it asks nothing."),
    ] = None,
) -> None:
    """Run a tool as a form, with no language model. Without a name, list the tools."""
    from dataclasses import replace

    from bot.cli.terminal import Terminal, form_commands
    from rag.answers import forms
    from rag.tools import registry

    terminal = Terminal(vault)
    if not name:
        enabled = registry.enabled_tools(terminal.engine, terminal.scope)
        lines = [f"{each.name}: {each.description}" for each in enabled]
        out.print("\n".join(lines) or "No tools are switched on in this vault.")
        return
    pairs = [value.partition("=") for value in values or []]
    if not all(equals for _, equals, _ in pairs):
        raise typer.BadParameter("Write each value as FIELD=VALUE.")
    request, chosen = (
        terminal.session.request(""),
        registry.find_tool(terminal.engine, terminal.scope, name),
    )
    response = forms.with_values(request, chosen, {field: words for field, _, words in pairs})
    while response.form:
        print_answer(response.answer)
        try:
            typed = input(f"({form_commands(response)}) > ")
        except EOFError:
            raise SyncBotError(
                "The form is not complete. Give its values as FIELD=VALUE."
            ) from None
        response = forms.go_on(replace(request, question=typed, form=response.form))
    print_answer(response.answer)


_FORM = 'Write {"id": "c1", "claim": "...", "evidence": ["..."]}.'


@app.command()
def check(
    claim: Annotated[str | None, typer.Argument(metavar="[CLAIM]")] = None,
    evidence: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="What should support it. Repeatable.")
    ] = None,
    batch: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help='A file of JSON lines: {"id": ..., "claim": ..., "evidence": ...}. Needs --json.',
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Say whether the evidence supports a claim."""
    from rag.core.settings import Settings

    if (claim or evidence) if batch else not (claim and evidence):
        raise typer.BadParameter("Give either a claim with --evidence TEXT, or --batch FILE.")
    if batch and not as_json:
        raise typer.BadParameter("--batch prints one JSON object a line, so add --json.")
    settings = Settings.load()
    if batch:
        raise typer.Exit(0 if _check_batch(batch, settings) else 1)
    record = _checked({"claim": claim, "evidence": evidence}, settings)
    if as_json:
        print_json(record)
        return
    verdict = "Supported" if record["supported"] else "Not supported"
    out.print(f"{verdict} ({record['score']:.2f}). {record['reason']}".strip())
    if record["quote"]:
        out.print(f"Closest sentence: {record['quote']}", style="dim")


def _check_batch(path: Path, settings: "Settings") -> bool:
    """Prints one line for each line read. One that fails gets an `error`, and the rest go on."""
    from bot.cli.batch import from_json, numbered_lines

    lines, succeeded = numbered_lines(path), True
    with progress_bars() as progress:
        for done, (number, line) in enumerate(lines):
            progress("Claims", done, len(lines))
            fields = from_json(line)
            identity = fields.get("id", number) if isinstance(fields, dict) else number
            try:
                record = _checked(fields, settings)
            except ModelError:
                raise  # every other line would fail as well
            except SyncBotError as error:
                print_error(f"{path.name}, line {number}: {error}")
                record, succeeded = {"error": str(error)}, False
            print_json({"id": identity} | record)
    return succeeded


def _checked(fields: object, settings: "Settings") -> dict[str, Any]:
    from rag.citations import checker
    from rag.citations.checker import configured_judge

    if not isinstance(fields, dict):
        raise SyncBotError(f"It is not a JSON object. {_FORM}")
    claim, evidence = fields.get("claim"), fields.get("evidence")
    texts = [evidence] if isinstance(evidence, str) else evidence
    if not isinstance(claim, str):
        raise SyncBotError(f"It has no claim. {_FORM}")
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise SyncBotError(f"Its evidence is not a list of texts. {_FORM}")
    verdict = checker.check(claim, texts, judge=configured_judge(settings))
    return verdict._asdict() | {"score": round(verdict.score, 4)}
