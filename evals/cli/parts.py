"""The commands that measure one part: the grounding checker, and finding who knows."""

import json
from pathlib import Path
from typing import Annotated

import typer

from evals.checker import read_claims
from evals.cli.output import print_table, progress_bars
from evals.data.questions import Split
from evals.extras import require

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
    from evals.checker import fit_weights, measure_checker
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
