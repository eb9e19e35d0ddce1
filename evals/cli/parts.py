"""The commands that draft questions and measure single parts."""

import json
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

import rag
from evals.cli.output import err, print_error, print_table, progress_bars
from evals.data.questions import Split, write_sheet
from evals.extras import require
from evals.files import check_writable
from rag.core.errors import ModelError, SyncBotError
from rag.labels.questions import Question

app = typer.Typer()


@app.command()
def checker(
    claims: Annotated[
        Path, typer.Argument(metavar="FILE", help="JSON lines: id, claim, evidence, supported.")
    ],
    split: Annotated[Split, typer.Option(help="Split by meta.question.")] = Split.HELD_OUT,
    fit: Annotated[
        bool, typer.Option("--fit", help="Print the weights that fit the tuning part instead.")
    ] = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print a Markdown table.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print only JSON.")] = False,
) -> None:
    """Measure the grounding checker on labelled claims, beside word overlap."""
    require("eval")
    from evals.checker import fit_weights, measure_checker, read_claims
    from evals.report.tables import Table, shown

    labelled = read_claims(claims)
    with progress_bars() as progress:
        weights = fit_weights(labelled, progress) if fit else None
        figures = {} if fit else measure_checker(labelled, split, progress)
    rows = [
        [name.replace("_", " ").replace(".", ": "), shown(name, figure)]
        for name, figure in figures.items()
    ]
    table = Table(f"The grounding checker ({split})", ["Measure", "Value"], rows)
    if fit or as_json:
        print(json.dumps(weights or figures, default=dict))
    elif markdown:
        print(table.markdown())
    else:
        print_table(table)


@app.command()
def matching(
    folder: Annotated[
        Path, typer.Argument(metavar="SET", help="A folder with docs/ and questions.jsonl.")
    ],
    split: Annotated[Split, typer.Option(help="Split by paragraph.")] = Split.HELD_OUT,
    people: Annotated[int, typer.Option(min=1, help="How many share the paragraphs.")] = 30,
    sample: Annotated[int | None, typer.Option(min=1, help="Ask only this many.")] = None,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print a Markdown table.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print only JSON.")] = False,
) -> None:
    """Deal a set's paragraphs out as private notes, and measure who would be asked."""
    require("eval")
    from evals.data.sets import read_folder
    from evals.matches import measure_matching
    from evals.report.tables import Table, shown

    dataset = read_folder(folder)
    with progress_bars() as progress:
        figures = measure_matching(dataset, split, people, sample, progress)
    rows = [
        [name.replace("_", " ").replace(".", ": "), shown(name, figure)]
        for name, figure in figures.items()
    ]
    table = Table(f"Finding who knows: {dataset.name} ({split})", ["Measure", "Value"], rows)
    if as_json:
        print(json.dumps(figures, default=dict))
    elif markdown:
        print(table.markdown())
    else:
        print_table(table)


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
    """Draft questions, first of all those asked in channels, to be corrected in a spreadsheet."""
    require("eval")
    from evals import drafts
    from rag.core.settings import Settings
    from rag.engine import Engine

    if out.exists():  # it may hold hours of corrections
        raise SyncBotError(f"{out} exists already. Choose another name with --out, or delete it.")
    check_writable(out.parent)
    settings = Settings.load()
    real: dict[str, Question] = {}
    made_up: dict[str, Question] = {}
    writer, failure = None, None
    with rag.Library() as library, closing(Engine(settings)) as engine, progress_bars() as progress:
        target = library.vault(vault)
        asked = chain(drafts.asked_in_channels(engine, vault), drafts.asked_in_documents(target))
        while len(real) < count and (question := next(asked, None)):
            real.setdefault(question.id, question)
        if settings.writes_answers and not locally and len(real) < count:
            writer = drafts.Writer(settings)
            err.print(f"Passages of {vault!r} go to {writer.model} at {writer.host}.")
        try:
            for source in drafts.sources(target, seed, 3 * count) if writer or not real else ():
                for question in writer.draft(source) if writer else drafts.draft_locally(source):
                    made_up[question.id] = question
                progress("Questions", len(real) + len(made_up), count)
                if len(real) + len(made_up) == count:
                    break
        except ModelError as error:
            failure = error  # what was paid for so far is still saved
    if not (real or made_up):
        raise failure or SyncBotError(
            f"No question could be drafted from {vault!r}. Without LLM_MODEL it takes questions "
            "from channels or FAQs, or English sentences that hold a number or a name."
        )
    write_sheet(out, [*real.values(), *made_up.values()])
    print(f"Wrote {len(real)} questions of people's and {len(made_up)} model-labelled to {out}.")
    if any(question.pending for question in real.values()):
        print(drafts.ASKED_ADVICE)
    if made_up:
        print(drafts.WRITTEN_BIAS if writer else drafts.GAP_BIAS)
    if writer:
        print(f"Tokens: {writer.llm.input_tokens:,} in, {writer.llm.output_tokens:,} out.")
    if failure:
        print_error(str(failure))
        raise typer.Exit(1)
