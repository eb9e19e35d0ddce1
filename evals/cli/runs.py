"""The commands that make runs and read saved ones."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

from evals.cli.output import err, print_error, print_table, progress_bars
from evals.data.questions import Split
from evals.extras import require
from evals.files import check_writable
from evals.records import Run

app = typer.Typer()

Option = typer.Option


@app.command()
def run(
    questions: Annotated[
        Path,
        typer.Argument(
            metavar="SET",
            help="A folder with docs/ and questions.jsonl or questions.csv, or a BEIR folder. "
            "With --vault, a file of questions.",
        ),
    ],
    vault: Annotated[str | None, Option(metavar="NAME", help="Ask this live vault.")] = None,
    system: Annotated[
        Literal["product", "baseline", "both"], Option(help="What to measure.")
    ] = "product",
    out: Annotated[Path, Option(metavar="FOLDER", help="Where to save.")] = Path("eval-runs"),
    name: Annotated[str | None, Option(help="The saved files' name. Default: the set's.")] = None,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="Try another setting.")
    ] = None,
    split: Annotated[Split, Option(help="A third of the questions is held out.")] = Split.ALL,
    split_seed: Annotated[int, Option(help="Holds out another third.")] = 0,
    sample: Annotated[int | None, Option(min=1, help="Ask only this many.")] = None,
    seed: Annotated[int, Option(help="Draws another sample.")] = 0,
    within_document: Annotated[
        bool, Option("--within-document", help="Search only each question's meta.document.")
    ] = False,
    search_only: Annotated[bool, Option("--search-only", help="Retrieval, no answers.")] = False,
    qrels: Annotated[str | None, Option(metavar="PART", help="BEIR's test, dev or train.")] = None,
    cache: Annotated[bool, Option(help="Use cached model scores, which gives no latency.")] = True,
    rebuild: Annotated[bool, Option("--rebuild", help="Index from nothing, and time it.")] = False,
    rerank_price: Annotated[
        float | None, Option(min=0, help="What you pay Cohere for 1,000 rerank calls.")
    ] = None,
    fail_under: Annotated[
        list[str] | None,
        Option(metavar="MEASURE=FLOOR", help="Exit with 1 below it, as in hit@5=0.8."),
    ] = None,
    fail_over: Annotated[
        list[str] | None,
        Option(metavar="MEASURE=CEILING", help="Exit with 1 above it, as in wrong=0.1."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print only JSON.")] = False,
) -> None:
    """Measure replies, citations, retrieval and time. Saves JSON and an HTML report."""
    require("eval")
    from evals.comparison import breaches
    from evals.evaluation import evaluate
    from evals.report import tables
    from evals.report.html import write_report

    changes = {key.lower(): value for key, value in _pairs(settings or [], "--set").items()}
    limits = _limits(fail_under or [], "--fail-under") | _limits(fail_over or [], "--fail-over")
    if changes and system == "baseline":
        raise typer.BadParameter("The baseline is fixed. Use --set with the product.")
    check_writable(out)
    systems: list[Literal["product", "baseline"]]
    systems, runs = ["product", "baseline"] if system == "both" else [system], []
    for each in systems:
        with progress_bars() as progress:
            finished = evaluate(
                questions,
                vault=vault,
                system=each,
                settings=changes,
                split=split,
                split_seed=split_seed,
                sample=sample,
                seed=seed,
                within_document=within_document,
                search_only=search_only,
                qrels=qrels,
                cache=cache,
                rebuild=rebuild,
                rerank_price=rerank_price,
                progress=progress,
            )
        stem = re.sub(r"[^\w.@=-]+", "-", name or finished.dataset)
        finished.save(saved := out / f"{stem}.{each}.json")
        runs.append(finished)
        for note in (*finished.notes, f"Saved {saved}"):
            err.print(f"{each}: {note}")
    write_report(report := out / f"{stem}.html", runs)
    err.print(f"Report: {report}")
    if as_json:
        print(json.dumps({r.system: r.model_dump(include={"figures"})["figures"] for r in runs}))
    else:
        for each_table in tables.overview(runs):
            print_table(each_table)
    if missed := breaches(runs[0].figures, limits):
        print_error(" ".join(missed))
        raise typer.Exit(1)


def _pairs(options: Sequence[str], flag: str) -> dict[str, str]:
    split = [option.partition("=") for option in options]
    if not all(name.strip() and value.strip() for name, _, value in split):
        raise typer.BadParameter("Write it as NAME=VALUE.", param_hint=flag)
    return {name.strip(): value.strip() for name, _, value in split}


def _limits(options: Sequence[str], flag: str) -> dict[str, float]:
    from evals.metrics.measures import BY_KIND, QUALITY, SHARES, is_better_low

    limits = {}
    for given, value in _pairs(options, flag).items():
        measure, colon, kind = given.partition(":")
        name = f"{measure.lower()}{colon}{kind}"
        if measure.lower() not in (known := BY_KIND if colon else SHARES):
            choices = ", ".join(each for each in known if each in QUALITY)
            raise typer.BadParameter(f"There is no measure {name}. Use one of: {choices}.")
        if flag != (fitting := "--fail-over" if is_better_low(name) else "--fail-under"):
            raise typer.BadParameter(f"Give the limit of {name} with {fitting}.")
        if not re.fullmatch(r"0?\.\d+|0|1(\.0+)?", value):
            raise typer.BadParameter(f"The limit of {name} is a share from 0 to 1, such as 0.8.")
        limits[name] = float(value)
    return limits


Runs = Annotated[list[Path], typer.Argument(metavar="RUN.json...", help="Saved runs.")]


@app.command()
def compare(
    before: Annotated[Path, typer.Argument(metavar="BEFORE.json")],
    after: Annotated[Path, typer.Argument(metavar="AFTER.json")],
    fail_if_worse: Annotated[
        bool, typer.Option("--fail-if-worse", help="Exit with 1 if a share got worse beyond noise.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print only JSON.")] = False,
) -> None:
    """Say whether two runs differ beyond noise, and list the questions that flipped."""
    require("eval")
    from evals import comparison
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
        if (by_kind := tables.differences_by_kind(result, "before", "after")).rows:
            print_table(by_kind)
        print_table(tables.flips(result, "before", "after"))
    if result.worse and fail_if_worse:
        print_error(f"These got worse beyond noise: {', '.join(result.worse)}.")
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
        for each_table in tables.overview(group):
            print(each_table.markdown(), end="\n\n")
        if stages:
            print(tables.by_stage(group).markdown(), end="\n\n")
    machines = dict.fromkeys(run.machine for group in groups.values() for run in group)
    print(f"Brackets hold 95% intervals. Measured on: {'; '.join(machines)}.")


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
