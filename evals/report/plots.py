"""The pictures of the report and the notebooks. None touches pyplot's global state."""

import io
from collections import Counter
from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure as MatplotlibFigure
from matplotlib.ticker import MaxNLocator
from PIL import Image

from evals.metrics.measures import curve
from evals.metrics.verdicts import fate_of
from evals.records import STAGES, Run
from evals.report.tables import column_names, label
from rag.labels.intervals import Figure
from rag.labels.verdicts import Reply
from rag.learning.calibration import Report
from rag.proof import pages

COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#555555")
GOOD, BAD = "#009e73", "#d55e00"
_LONGEST_SIDE = 1100


class Plot(MatplotlibFigure):
    def png(self) -> bytes:
        output = io.BytesIO()
        self.savefig(output, format="png", dpi=110)
        return output.getvalue()

    _repr_png_ = png  # a notebook shows it


def canvas(title: str, x: str = "", y: str = "", height: float = 3.8) -> tuple[Plot, Axes]:
    plot = Plot(figsize=(6.6, height), layout="constrained")
    axes = plot.add_subplot(xlabel=x, ylabel=y)
    plot.suptitle(title, x=0.01, ha="left", fontweight="bold", fontsize=11, parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.set_axisbelow(True)
    return plot, axes


def _whiskers(figures: Sequence[Figure]) -> list[list[float]]:
    return [
        [max(each.value - each.low, 0) for each in figures],
        [max(each.high - each.value, 0) for each in figures],
    ]


def _grouped_bars(axes: Axes, runs: Sequence[Run], names: Mapping[str, str]) -> None:
    width = 0.8 / len(runs)
    for n, (run, column) in enumerate(zip(runs, column_names(runs), strict=True)):
        found = {at: run.figures[name] for at, name in enumerate(names) if name in run.figures}
        places = [at - 0.4 + width * (n + 0.5) for at in found]
        heights, whiskers = [each.value for each in found.values()], _whiskers([*found.values()])
        colour = COLOURS[n % len(COLOURS)]
        axes.bar(places, heights, width, yerr=whiskers, capsize=3, color=colour, label=column)
    axes.set_xticks(range(len(names)), list(names.values()))
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=len(runs), frameon=False)


def stages(runs: Sequence[Run], measure: str = "hit@5") -> Plot:
    plot, axes = canvas(f"{label(measure)} by stage, with 95% intervals", y=label(measure))
    _grouped_bars(axes, runs, {f"{s}.{measure}".removeprefix("reranked."): s for s in STAGES})
    axes.set_ylim(0, 1.03)
    return plot


def latency(runs: Sequence[Run]) -> Plot:
    plot, axes = canvas("Median time by stage", y="milliseconds")
    names = [name for run in runs for name in run.figures if name.startswith("median_ms.")]
    names.sort(key=lambda name: name.endswith(".total"))
    _grouped_bars(axes, runs, {name: name.partition(".")[2] for name in names})
    return plot


def accuracy_against_coverage(runs: Sequence[Run], wanted: float | None = None) -> Plot:
    plot, axes = canvas("Accuracy against coverage", "coverage", "citation accuracy")
    for n, (run, column) in enumerate(zip(runs, column_names(runs), strict=True)):
        points, colour = curve(run.outcomes), COLOURS[n % len(COLOURS)]
        x, y = [point.coverage for point in points], [point.accuracy for point in points]
        axes.plot(x, y, color=colour, label=f"{column}, as the threshold falls")
        if {"coverage", "citation_accuracy"} <= run.figures.keys():
            now = run.figures["coverage"].value, run.figures["citation_accuracy"].value
            axes.plot(*now, "o", color=colour, markersize=8, label=f"{column}, as it is set")
    if wanted is not None:
        axes.axhline(wanted, color=BAD, linestyle="--", label=f"wanted: {wanted:.2f}")
    axes.set(xlim=(0, 1.03), ylim=(0, 1.03))
    axes.legend(loc="lower left", frameon=False)
    return plot


def confidences(run: Run) -> Plot:
    plot, axes = canvas("Confidence of the best quote", "confidence", "questions")
    groups: dict[bool, list[float]] = {True: [], False: []}
    for outcome in run.outcomes:
        if outcome.confidence is not None:
            first = next(iter(outcome.citations), outcome.withheld)
            groups[bool(first and first.right)].append(outcome.confidence)
    names = ["the quote is right", "it is wrong, or there is no answer"]
    axes.hist([*groups.values()], 20, range=(0, 1), stacked=True, color=[GOOD, BAD], label=names)
    if (threshold := run.settings.get("answer_threshold")) is not None:
        axes.axvline(threshold, color="black", linestyle="--", label=f"threshold: {threshold:.2f}")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(frameon=False)
    return plot


def useful_against_wrong(run: Run) -> Plot:
    """What a stricter threshold would have given."""
    plot, axes = canvas("Useful and wrong, as the threshold rises", "threshold", "share")
    start = run.settings["answer_threshold"]
    steps = [step / 100 for step in range(int(100 * start), 100)]
    judged = [each for each in run.outcomes if each.reply and not each.question.is_small_talk]
    given = [each for each in judged if each.status == "answered"]
    answerable = max(sum(each.question.answerable for each in judged), 1)
    kept = [[each.reply for each in given if (each.confidence or 0) >= step] for step in steps]
    useful = [replies.count(Reply.USEFUL) / answerable for replies in kept]
    wrong = [replies.count(Reply.WRONG) / max(len(replies), 1) for replies in kept]
    axes.plot(steps, useful, color=GOOD, label="useful, of the answerable questions")
    axes.plot(steps, wrong, color=BAD, label="wrong, of the answers given")
    axes.set_ylim(0, 1.03)
    axes.legend(frameon=False)
    return plot


def tuning(report: Report) -> Plot:
    plot, axes = canvas("On held-out questions, with 95% intervals", y="share")
    tried = {
        "before": report.before,
        "new terms": report.with_glossary,
        "fitted threshold": report.with_threshold,
        "after": report.after,
    }
    for name, shift, colour in (("useful", -0.2, GOOD), ("wrong", 0.2, BAD)):
        shares = (score and getattr(score, name) for score in tried.values())
        found = {at + shift: share for at, share in enumerate(shares) if share}
        heights, whiskers = [each.value for each in found.values()], _whiskers([*found.values()])
        axes.bar(list(found), heights, 0.4, yerr=whiskers, capsize=3, color=colour, label=name)
    axes.set_xticks(range(len(tried)), list(tried))
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False)
    return plot


def fates(run: Run) -> Plot:
    counts = Counter(map(fate_of, run.outcomes))
    ordered = sorted(counts, key=lambda kind: (kind.good, counts[kind]))
    title = f"What became of each question: {run.system}"
    plot, axes = canvas(title, "questions", height=1.4 + 0.35 * len(ordered))
    colours = [GOOD if kind.good else BAD for kind in ordered]
    bars = axes.barh(list(map(str, ordered)), [counts[kind] for kind in ordered], color=colours)
    axes.bar_label(bars, padding=3)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.margins(x=0.08)
    return plot


def quality_against_latency(runs: Mapping[str, Run], measure: str) -> Plot:
    """One row for each run, so that names never overlap, beside the usual scatter."""
    plot = Plot(figsize=(10, max(3.8, 1.4 + 0.3 * len(runs))), layout="constrained")
    rows, scatter = plot.add_subplot(1, 2, 1), plot.add_subplot(1, 2, 2)
    for n, run in enumerate(runs.values()):
        quality, time = run.figures.get(measure), run.figures.get("median_ms.total")
        colour = COLOURS[0] if n else BAD
        if quality:
            rows.errorbar(quality.value, n, xerr=_whiskers([quality]), fmt="o", color=colour)
        if quality and time:
            scatter.plot(time.value, quality.value, "o", color=colour, markersize=15, alpha=0.85)
            scatter.text(time.value, quality.value, str(n), ha="center", va="center", color="white")
    rows.set_yticks(range(len(runs)), [f"{name}  ({n})" for n, name in enumerate(runs)])
    rows.set(xlabel=f"{label(measure)}, with 95% interval", ylim=(len(runs) - 0.5, -0.5))
    scatter.set(xlabel="median time for an answer, ms", ylabel=label(measure))
    scatter.margins(0.12)
    for axes in (rows, scatter):
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    plot.suptitle("Quality against latency", x=0.01, ha="left", fontweight="bold", fontsize=11)
    return plot


def draw_page(pdf: bytes, page: int, quote: str) -> Image.Image:
    """With the quote highlighted, as a reader who checks the citation sees it."""
    image = Image.open(io.BytesIO(pages.draw(pdf, page, pages.Marks(quote)).png))
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    return image
