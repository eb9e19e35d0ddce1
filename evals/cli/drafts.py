"""The command that drafts questions."""

from pathlib import Path
from typing import Annotated

import typer

import rag
from evals.cli.output import err, print_error, progress_bars
from evals.data.sheets import write_sheet
from evals.extras import require
from evals.files import check_writable
from rag.core.errors import ModelError, SyncBotError

app = typer.Typer()


@app.command()
def draft(
    vault: Annotated[str, typer.Argument(metavar="VAULT", help="The vault's name.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The CSV.")] = Path("questions.csv"),
    count: Annotated[int, typer.Option(min=1, help="How many questions at most.")] = 50,
    seed: Annotated[int, typer.Option(help="Draws other passages.")] = 0,
    locally: Annotated[
        bool, typer.Option("--local", help="Use no language model, even if LLM_MODEL is set.")
    ] = False,
) -> None:
    """Draft model-labelled questions from a vault, to be corrected in a spreadsheet."""
    require("eval")
    from evals import drafts
    from rag.core.settings import Settings

    if out.exists():  # it may hold hours of corrections
        raise SyncBotError(f"{out} exists already. Choose another name with --out, or delete it.")
    check_writable(out.parent)
    settings = Settings.load()
    writer = None
    if settings.writes_answers and not locally:
        writer = drafts.Writer(settings)
        err.print(f"Passages of {vault!r} go to {writer.model} at {writer.host}.")
    drafted, failure = {}, None
    with rag.Library() as library, progress_bars() as progress:
        try:
            for source in drafts.sources(library.vault(vault), seed, most_documents=3 * count):
                for question in writer.draft(source) if writer else drafts.draft_locally(source):
                    drafted[question.id] = question
                progress("Questions", len(drafted), count)
                if len(drafted) == count:
                    break
        except ModelError as error:
            failure = error  # what was paid for so far is still saved
    if not drafted:
        raise failure or SyncBotError(
            f"No question could be drafted from {vault!r}. Without LLM_MODEL it takes English "
            "sentences that hold a number or a name."
        )
    write_sheet(out, list(drafted.values()))
    print(f"Wrote {len(drafted)} model-labelled questions to {out}.")
    print(drafts.WRITTEN_BIAS if writer else drafts.GAP_BIAS)
    if writer:
        print(f"Tokens: {writer.llm.input_tokens:,} in, {writer.llm.output_tokens:,} out.")
    if failure:
        print_error(str(failure))
        raise typer.Exit(1)
