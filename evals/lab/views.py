"""Results as a notebook shows them."""

from collections.abc import Sequence

import pandas as pd
from IPython.display import display

from evals.comparison import Comparison
from evals.metrics.measures import threshold_for
from evals.metrics.verdicts import fate_of
from evals.records import STAGES, Hit, Run
from evals.report import plots, tables
from rag import Answer, Passage, SearchResult, Vault
from rag.citations.checker import check
from rag.core.text.terms import terms

pd.set_option("display.max_colwidth", 160)
# Else a document's dollar signs are typeset as mathematics.
pd.set_option("display.html.use_mathjax", False)


class ProgressLine:
    """It is redrawn in place, so a saved notebook holds only its last state."""

    def __init__(self) -> None:
        self._line = display({"text/plain": ""}, raw=True, display_id=True)  # type: ignore[no-untyped-call]

    def __call__(self, stage: str, done: int, total: int) -> None:
        if self._line:  # there is none outside a notebook
            self._line.update({"text/plain": f"{stage}: {done} of {total}"}, raw=True)


def _frame(table: tables.Table) -> pd.DataFrame:
    return pd.DataFrame(table.rows, columns=table.header).set_index(table.header[0])


def documents(vault: Vault) -> pd.DataFrame:
    rows = [
        each.model_dump(include={"name", "title", "pages", "chunks"}) for each in vault.documents()
    ]
    return pd.DataFrame(rows).convert_dtypes()


def summary(*runs: Run) -> pd.DataFrame:
    return _frame(tables.summary(runs))


def by_kind(*runs: Run) -> pd.DataFrame:
    return _frame(tables.by_kind(runs))


def figures(*runs: Run) -> pd.DataFrame:
    return _frame(tables.headline(runs))


def differences(comparison: Comparison) -> pd.DataFrame:
    return _frame(tables.differences(comparison, "before", "after"))


def show_answer(answer: Answer) -> None:
    for citation in answer.citations:
        print(f"“{citation.quote}”\n    {citation.source}")
    print(f"{'' if answer.citations else answer.text} Confidence: {answer.confidence:.2f}".strip())


def _rank(passage: Passage, ranking: Sequence[Passage]) -> int | None:
    """A final passage may be several chunks joined, and takes the best rank of them."""
    for rank, other in enumerate(ranking, 1):
        same_section = (other.document_id, other.section) == (passage.document_id, passage.section)
        if same_section and passage.start <= other.start and other.end <= passage.end:
            return rank
    return None


def _ranks(passage: Passage, result: SearchResult) -> dict[str, int | None]:
    rankings = result.stages | {"reranked": result.passages}
    return {stage: _rank(passage, rankings.get(stage, [])) for stage in STAGES}


def stages(question: str, result: SearchResult) -> pd.DataFrame:
    """Each passage's rank at each stage, and why it won or lost."""
    rows = []
    for passage in result.passages:
        ranks, known = _ranks(passage, result), set(terms(passage.text))
        shared = [word.strip("?,.") for word in question.split() if known & set(terms(word))]
        why = {"words shared": ", ".join(shared), "why": _why(ranks)}
        rows.append({"passage": passage.source, **ranks, "score": round(passage.score, 2), **why})
    return pd.DataFrame(rows).convert_dtypes()


def _why(ranks: dict[str, int | None]) -> str:
    keyword, vector, fused, final = (ranks[stage] for stage in STAGES)
    if not keyword or not vector:
        found = "Found by its words alone" if keyword else "Found by meaning alone"
    elif keyword == vector:
        found = "Words and meaning agree"
    else:
        found = "Stronger in words" if keyword < vector else "Stronger in meaning"
    moved = (fused or 0) - (final or 0)
    if not fused or not moved:
        return f"{found}; the reranker left it there."
    return f"{found}; the reranker moved it {'up' if moved > 0 else 'down'} {abs(moved)}."


def plot_stages(result: SearchResult, most: int = 6) -> plots.Plot:
    plot, axes = plots.canvas("How the best passages moved from stage to stage", y="rank")
    lowest = 1
    for passage, colour in zip(result.passages[:most], plots.COLOURS, strict=False):
        ranks = list(_ranks(passage, result).values())
        lowest = max(lowest, *filter(None, ranks))
        axes.plot(STAGES, [rank or float("nan") for rank in ranks], "o-", color=colour)
        name = f"  {passage.source[:44]}"
        axes.text(
            len(STAGES) - 1, ranks[-1] or 0, name, color=colour, va="center", parse_math=False
        )
    axes.set(ylim=(lowest + 0.5, 0.5), yticks=range(1, lowest + 1, 1 + lowest // 13))
    plot.set_figwidth(8.5)
    return plot


def _place(hit: Hit | None) -> str:
    return "" if not hit else f"{hit.document}, p. {hit.page}" if hit.page else hit.document


def errors(run: Run) -> pd.DataFrame:
    rows = []
    for outcome in run.outcomes:
        if not (kind := fate_of(outcome)).good:
            question, first = outcome.question, next(iter(outcome.citations), outcome.withheld)
            asked = [question.id, str(kind), question.question, " | ".join(question.answers)]
            rows.append([*asked, _place(first), first.text if first else outcome.text])
    columns = ["id", "kind", "question", "gold answer", "place", "best quote"]
    return pd.DataFrame(rows, columns=columns).set_index("id").sort_values("kind")


def checks(claims: Sequence[str], evidence: str) -> pd.DataFrame:
    rows = [{"claim": claim, **check(claim, evidence)._asdict()} for claim in claims]
    return pd.DataFrame(rows)[["claim", "supported", "score", "reason"]].round(2)


def choose_threshold(run: Run, accuracy: float) -> dict[str, float]:
    """The setting to apply. Empty if no threshold reaches that accuracy."""
    point = threshold_for(run.outcomes, accuracy)
    if not point:
        print(f"No threshold reaches an accuracy of {accuracy:.2f} here. Ask for less.")
        return {}
    print(
        f"A threshold of {point.threshold:.3f} gives accuracy {point.accuracy:.2f} at coverage "
        f"{point.coverage:.2f}, over {point.answered} answers."
    )
    return {"answer_threshold": point.threshold}
