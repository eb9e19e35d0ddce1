"""One self-contained page for a run, or for several runs on the same questions."""

import base64
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from evals.comparison import compare
from evals.files import write_text
from evals.metrics.verdicts import fate_of
from evals.records import Run
from evals.report import plots, tables
from rag.labels.verdicts import as_read
from rag.labels.wording import holds


def write_report(path: Path, runs: Sequence[Run]) -> None:
    names = tables.column_names(runs)
    compared = []
    for other, name in zip(runs[1:], names[1:], strict=True):
        comparison = compare(other, runs[0])
        compared.append(
            (
                tables.differences(comparison, name, names[0]),
                tables.differences_by_kind(comparison, name, names[0]),
                tables.flips(comparison, name, names[0]),
            )
        )
    by_id = [{outcome.question.id: outcome for outcome in run.outcomes} for run in runs]
    questions = [
        [(name, each[key]) for name, each in zip(names, by_id, strict=True) if key in each]
        for key in sorted(by_id[0], key=lambda key: fate_of(by_id[0][key]).good)
    ]
    notes = defaultdict(list)
    for name, run in zip(names, runs, strict=True):
        for note in run.notes:
            notes[note].append(name)
    templates = Environment(
        loader=PackageLoader("evals.report"), autoescape=True, undefined=StrictUndefined
    )
    page = templates.get_template("report.html").render(
        runs=list(zip(names, runs, strict=True)),
        notes=notes,
        title=tables.describe(runs[0]),
        plain=tables.plain_figures(runs),
        count=tables.count,
        misses=tables.misses(runs),
        by_kind=tables.by_kind(runs),
        headline=tables.headline(runs),
        by_stage=tables.by_stage(runs),
        compared=compared,
        plots=[
            (each.get_suptitle(), base64.b64encode(each.png()).decode()) for each in _plots(runs)
        ],
        questions=questions,
        fate_of=fate_of,
        as_read=as_read,
        holds=holds,
    )
    write_text(path, page)


def _plots(runs: Sequence[Run]) -> Iterator[plots.Plot]:
    yield plots.stages(runs)
    if answering := [run for run in runs if "coverage" in run.figures]:
        yield plots.accuracy_against_coverage(answering)
    yield from map(plots.fates, runs)
    if any("median_ms.total" in run.figures for run in runs):
        yield plots.latency(runs)
