"""Figures in words and rows, the same for the terminal, Markdown and HTML."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from evals.comparison import Comparison
from evals.metrics.measures import ANSWERS, RETRIEVAL, TOKENS
from evals.records import STAGES, Figure, Run

LABELS = {
    "citation_accuracy": "Citation accuracy",
    "coverage": "Coverage",
    "answered": "Answerable questions answered",
    "declined_unanswerable": "Unanswerable questions declined",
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
HEADLINE = (*ANSWERS, *RETRIEVAL, "median_ms.total", "p95_ms.total", *_SPENDING)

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


def headline(runs: Sequence[Run]) -> Table:
    table = _side_by_side(describe(runs[0]), HEADLINE, runs)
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
    names += dict.fromkeys(name for run in runs for name in run.figures if "median_ms" in name)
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


def flips(comparison: Comparison, before: str, after: str) -> Table:
    ordered = sorted(comparison.flips, key=lambda flip: flip.after.good)
    rows = [[flip.id, flip.question, str(flip.before), str(flip.after)] for flip in ordered]
    gained = sum(flip.after.good for flip in ordered)
    title = f"Questions that flipped: {len(rows) - gained} lost, {gained} gained"
    return Table(title, ["Id", "Question", before, after], rows)
