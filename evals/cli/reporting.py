"""Commands that work on saved runs."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Annotated

import typer

from evals.cli.output import err, print_error, print_table
from evals.extras import require
from evals.records import Run

app = typer.Typer()

Runs = Annotated[list[Path], typer.Argument(metavar="RUN.json...", help="Saved runs.")]


@app.command()
def compare(
    before: Annotated[Path, typer.Argument(metavar="BEFORE.json")],
    after: Annotated[Path, typer.Argument(metavar="AFTER.json")],
    fail_if_worse: Annotated[
        bool, typer.Option("--fail-if-worse", help="Exit with 1 if a share fell beyond noise.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print only JSON.")] = False,
) -> None:
    """Say whether two runs differ beyond noise, and list the questions that flipped."""
    require("eval")
    from evals import comparison
    from evals.metrics.measures import ANSWERS, RETRIEVAL
    from evals.report import tables

    result = comparison.compare(Run.load(before), Run.load(after))
    if result.unpaired:
        err.print(f"{result.unpaired} questions are in only one of the runs, and are left out.")
    if as_json:
        changes = {name: change._asdict() for name, change in result.changes.items()}
        record = {"changes": changes, "flips": [flip._asdict() for flip in result.flips]}
        print(json.dumps(record, default=dict))
    else:
        print_table(tables.differences(result, "before", "after"))
        print_table(tables.flips(result, "before", "after"))
    worse = [
        name
        for name, change in result.changes.items()
        if name in (*ANSWERS, *RETRIEVAL) and change.beyond_noise and change.difference.value < 0
    ]
    if worse and fail_if_worse:
        print_error(f"These fell beyond noise: {', '.join(worse)}.")
        raise typer.Exit(1)


@app.command()
def table(
    runs: Runs,
    stages: Annotated[bool, typer.Option("--stages", help="Add a table by stage.")] = False,
) -> None:
    """Print Markdown tables: runs on the same questions stand side by side."""
    require("eval")
    from evals.report import tables

    groups = defaultdict(list)
    for run in map(Run.load, runs):
        groups[tables.describe(run), *(each.question.id for each in run.outcomes)].append(run)
    for group in groups.values():
        group.sort(key=lambda run: run.system != "product")
        print(tables.headline(group).markdown(), end="\n\n")
        if stages:
            print(tables.by_stage(group).markdown(), end="\n\n")
    machines = dict.fromkeys(run.machine for group in groups.values() for run in group)
    print(f"Brackets hold 95% bootstrap intervals. Measured on: {'; '.join(machines)}.")


@app.command()
def report(
    runs: Runs,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The page.")] = Path("report.html"),
) -> None:
    """Write one HTML report of saved runs. The others are compared with the first."""
    require("eval")
    from evals.report.html import write_report

    write_report(out, [Run.load(path) for path in runs])
    err.print(f"Report: {out}")
