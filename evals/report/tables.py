"""Figures in words and rows, the same for the terminal, Markdown and HTML."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from evals.comparison import Comparison
from evals.metrics.measures import BY_KIND, QUALITY, TOKENS
from evals.metrics.verdicts import fate_of
from evals.records import STAGES, Run
from rag.labels.intervals import Figure

LABELS = {
    "useful": "Useful",
    "wrong": "Wrong",
    "reached": "Reached",
    "complete": "Complete, at any length",
    "citation_accuracy": "Citation accuracy",
    "coverage": "Coverage",
    "answered": "Answerable questions answered",
    "declined_unanswerable": "Unanswerable questions declined",
    "small_talk": "Small talk met without a search",
    "first_citation_on_gold": "First citation on a gold page or passage",
    "citation_precision": "Citation precision",
    "citation_recall": "Citation recall",
    "quote_verified": "Quotes found at their cited place",
    "grounded": "Sentences supported by their citations",
    "mrr": "MRR",
    "ndcg@10": "nDCG@10",
    "median_ms.total": "Median time",
    "p95_ms.total": "95th percentile time",
    "rerank_calls": "Cohere rerank calls a question",
    "input_tokens": "Tokens sent a question",
    "output_tokens": "Tokens written a question",
    "cost": "Cost a question",
}
_SPENDING = ("rerank_calls", *TOKENS, "cost")
HEADLINE = (*QUALITY, "median_ms.total", "p95_ms.total", *_SPENDING)

# The first three that a run has open its report.
_MEANINGS = {
    "useful": "answerable questions got a short reply that holds the whole answer",
    "wrong": "replies that were shown as answers hold none of the answer",
    "reached": "answerable questions got a useful reply, or the answer among the closest passages",
    "citation_accuracy": "answers cite a right place first",
    "coverage": "answerable questions got an answer that cites a right place first",
    "hit@5": "answerable questions have a right passage among the first five",
    "hit@1": "answerable questions have a right passage first",
    "hit@10": "answerable questions have a right passage among the first ten",
}

_BUILD_LABELS = {
    "keyword_seconds": "Searchable by keyword",
    "full_seconds": "Fully indexed",
    "keyword_alone_seconds": "Of that, reading and BM25",
}


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]

    def markdown(self) -> str:
        rows = [self.header, ["---"] * len(self.header), *self.rows]
        lines = ["| " + " | ".join(map(_escaped, row)) + " |" for row in rows]
        return "\n".join([f"### {_escaped(self.title)}", "", *lines])


def _escaped(text: str) -> str:
    return re.sub(r"[\\|<>*`]", r"\\\g<0>", " ".join(text.split()))


def label(name: str) -> str:
    prefix, _, rest = name.partition(".")
    if name in LABELS or not rest:
        return LABELS.get(name, name)
    return f"Median time, {rest}" if prefix == "median_ms" else f"{label(rest)}, {prefix}"


def shown(name: str, figure: Figure | None, *, signed: bool = False) -> str:
    if figure is None:
        return "–"
    is_time = "_ms" in name
    is_whole = is_time or name in TOKENS
    form = ("+" if signed else "") + (",.0f" if is_whole else ".5f" if name == "cost" else ".3f")
    interval = f"[{figure.low:{form}}, {figure.high:{form}}]"
    return f"{figure.value:{form}}{' ms' if is_time else ''} {interval} n={figure.n}"


def describe(run: Run) -> str:
    chosen, parts = run.selection, [f"{len(run.outcomes)} questions"]
    if chosen.get("split", "all") != "all":
        parts.append(f"{chosen['split']} part")
    if chosen.get("sample"):
        parts.append(f"sampled with seed {chosen['seed']}")
    if chosen.get("within_document"):
        parts.append("each within its document")
    return f"{run.dataset} ({', '.join(parts)})"


def column_names(runs: Sequence[Run]) -> list[str]:
    names = [run.system for run in runs]
    return [f"{name} {n}" if names.count(name) > 1 else name for n, name in enumerate(names, 1)]


def count(figure: Figure | None) -> str:
    """For a share of questions that each count once."""
    return f"{round(figure.value * figure.n)} of {figure.n}" if figure else "–"


class Plain(NamedTuple):
    """A figure that needs no glossary."""

    label: str
    meaning: str
    figures: list[Figure | None]
    """One for each run."""


def plain_figures(runs: Sequence[Run]) -> list[Plain]:
    return [
        Plain(label(name), meaning, [run.figures.get(name) for run in runs])
        for name, meaning in _MEANINGS.items()
        if name in runs[0].figures
    ][:3]


def summary(runs: Sequence[Run]) -> Table:
    rows = [
        [
            name,
            *(f"{f.value:.0%} ({count(f)})" if f else "–" for f in figures),
            f"so many {meaning}",
        ]
        for name, meaning, figures in plain_figures(runs)
    ]
    return Table(describe(runs[0]), ["Figure", *column_names(runs), "That is"], rows)


def overview(runs: Sequence[Run]) -> list[Table]:
    tables = (each(runs) for each in (summary, misses, headline, by_kind))
    return [table for table in tables if table.rows]


def misses(runs: Sequence[Run]) -> Table:
    counts = [Counter(map(fate_of, run.outcomes)) for run in runs]
    rows = [
        [fate.capitalize(), *(str(each[fate]) for each in counts)]
        for fate, _ in sum(counts, Counter()).most_common()
        if not fate.good
    ]
    return Table("The misses", ["Questions", *column_names(runs)], rows)


def by_kind(runs: Sequence[Run]) -> Table:
    names = [name for name in BY_KIND if any(name in run.figures for run in runs)]
    rows = [
        [kind, column, str(asked), *(count(run.figures.get(f"{name}:{kind}")) for name in names)]
        for kind in _kinds(runs[0].figures)
        for run, column in zip(runs, column_names(runs), strict=True)
        if (asked := sum(each.question.kind == kind for each in run.outcomes))
    ]
    return Table("By kind of question", ["Kind", "Run", "Questions", *map(label, names)], rows)


def _kinds(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name.partition(":")[2] for name in names if ":" in name))


def headline(runs: Sequence[Run]) -> Table:
    table = _side_by_side("All measures", HEADLINE, runs)
    for field, name in _BUILD_LABELS.items():
        seconds = [getattr(run.build, field) for run in runs]
        if any(seconds):
            table.rows.append([name, *(f"{each:,.1f} s" if each else "–" for each in seconds)])
    return table


def by_stage(runs: Sequence[Run]) -> Table:
    names = [
        f"{stage}.{measure}".removeprefix("reranked.")
        for measure in ("hit@1", "hit@5", "mrr", "ndcg@10")
        for stage in STAGES
    ]
    names += dict.fromkeys(
        name for run in runs for name in run.figures if name.startswith("median_ms")
    )
    return _side_by_side(f"{runs[0].dataset}, by stage", names, runs)


def _side_by_side(title: str, names: Sequence[str], runs: Sequence[Run]) -> Table:
    rows = [
        [label(name), *(shown(name, run.figures.get(name)) for run in runs)]
        for name in names
        if any(name in run.figures for run in runs)
    ]
    return Table(title, ["Measure", *column_names(runs)], rows)


def differences(comparison: Comparison, before: str, after: str) -> Table:
    rows = [
        [
            label(name),
            *(shown(name, figure).split(" [")[0] for figure in (change.before, change.after)),
            shown(name, change.difference, signed=True),
            "beyond noise" if change.beyond_noise else "within noise",
        ]
        for name in HEADLINE
        if (change := comparison.changes.get(name))
    ]
    title = f"From {before} to {after}, over {comparison.paired} paired questions"
    return Table(title, ["Measure", before, after, "Difference", "Verdict"], rows)


def differences_by_kind(comparison: Comparison, before: str, after: str) -> Table:
    def cell(name: str) -> str:
        if not (change := comparison.changes.get(name)):
            return "–"
        return f"{count(change.before)} → {count(change.after)}" + " (!)" * change.beyond_noise

    names = [name for name in BY_KIND if name in comparison.changes]
    kinds = _kinds(comparison.changes)
    rows = [[kind, *(cell(f"{name}:{kind}") for name in names)] for kind in kinds]
    title = f"From {before} to {after}, by kind of question; (!) is beyond noise"
    return Table(title, ["Kind", *map(label, names)], rows)


def flips(comparison: Comparison, before: str, after: str) -> Table:
    ordered = sorted(comparison.flips, key=lambda flip: flip.after.good)
    rows = [[flip.id, flip.question, str(flip.before), str(flip.after)] for flip in ordered]
    gained = sum(flip.after.good for flip in ordered)
    title = f"Questions that flipped: {len(rows) - gained} lost, {gained} gained"
    return Table(title, ["Id", "Question", before, after], rows)
