"""Every measure of a run, question by question. docs/evaluation.md defines them."""

from collections.abc import Sequence

import ir_measures
from ir_measures import RR, Success, nDCG

from evals.metrics.intervals import Series, figure
from evals.metrics.relevance import gold_places
from evals.records import DEPTH, STAGES, Figure, Hit, Outcome

RETRIEVAL = {
    "hit@1": Success @ 1,
    "hit@3": Success @ 3,
    "hit@5": Success @ 5,
    "hit@10": Success @ DEPTH,
    "mrr": RR,
    "ndcg@10": nDCG @ DEPTH,
}
ANSWERS = (
    "citation_accuracy",
    "coverage",
    "answered",
    "declined_unanswerable",
    "first_citation_on_gold",
    "citation_precision",
    "citation_recall",
    "quote_verified",
    "grounded",
)
TOKENS = ("input_tokens", "output_tokens")
SHARES = (*ANSWERS, *RETRIEVAL, *(f"{s}.{name}" for s in STAGES[:-1] for name in RETRIEVAL))

# Below this, the questions that happened to miss the cache are no fair sample.
_LEAST_SHARE_TIMED = 0.9


def figures(outcomes: Sequence[Outcome], rerank_price: float | None = None) -> dict[str, Figure]:
    measured = measures(outcomes, rerank_price)
    return {name: found for name, series in measured.items() if (found := figure(series))}


def measures(outcomes: Sequence[Outcome], rerank_price: float | None = None) -> dict[str, Series]:
    measured = {}
    if any(outcome.status in ("answered", "not_found") for outcome in outcomes):
        rows = [_answer_measures(outcome) for outcome in outcomes]
        measured = {name: Series.of(row[name] for row in rows) for name in ANSWERS}
    for stage in reversed(STAGES):
        prefix = "" if stage == "reranked" else f"{stage}."
        measured |= {prefix + name: series for name, series in _retrieval(outcomes, stage).items()}
    return measured | _spending(outcomes, rerank_price) | _latency(outcomes)


def _spending(outcomes: Sequence[Outcome], rerank_price: float | None) -> dict[str, Series]:
    reranked, written = any(o.rerank_calls for o in outcomes), any(o.usage for o in outcomes)
    spent: dict[str, Sequence[float]] = {}
    if reranked:
        spent["rerank_calls"] = [o.rerank_calls for o in outcomes]
    if written:
        spent |= {name: [o.usage.get(name, 0) for o in outcomes] for name in TOKENS}
    # A sum that left out one provider would pass for the whole.
    is_priced = (rerank_price is not None or not reranked) and all(
        "cost" in o.usage for o in outcomes if o.usage
    )
    if spent and is_priced:
        per_call = (rerank_price or 0) / 1000
        spent["cost"] = [o.rerank_calls * per_call + o.usage.get("cost", 0) for o in outcomes]
    return {name: Series.of((value, 1) for value in values) for name, values in spent.items()}


def _answer_measures(outcome: Outcome) -> dict[str, tuple[int, int]]:
    answerable, answered = outcome.question.answerable, outcome.status == "answered"
    citations = outcome.citations
    checked = [each.verified for each in citations if each.verified is not None]
    cited_places = {place for each in citations for place in each.gold}
    return {
        "citation_accuracy": (outcome.right, answered),
        "coverage": (outcome.right, answerable),
        "answered": (answered, answerable),
        "declined_unanswerable": (outcome.status == "not_found", not answerable),
        "first_citation_on_gold": (outcome.right and bool(citations[0].gold), answered),
        "citation_precision": (sum(each.right for each in citations), len(citations)),
        "citation_recall": (len(cited_places), len(gold_places(outcome.question))),
        "quote_verified": (sum(checked), len(checked)),
        "grounded": (sum(supported for _, supported in outcome.sentences), len(outcome.sentences)),
    }


def _retrieval(outcomes: Sequence[Outcome], stage: str) -> dict[str, Series]:
    qrels, run = {}, {}
    for at, outcome in enumerate(outcomes):
        if places := gold_places(outcome.question):
            qrels[str(at)] = places
            run[str(at)] = _ranking(outcome.stages.get(stage, []))
    results = ir_measures.iter_calc(list(RETRIEVAL.values()), qrels, run) if qrels else ()
    values = {(result.measure, int(result.query_id)): result.value for result in results}
    return {
        name: Series.of(
            (values.get((measure, at), 0), str(at) in qrels) for at in range(len(outcomes))
        )
        for name, measure in RETRIEVAL.items()
    }


def _ranking(hits: Sequence[Hit]) -> dict[str, float]:
    """A gold place counts once. Another passage of it keeps its rank and earns nothing."""
    ranking: dict[str, float] = {}
    for rank, hit in enumerate(hits[:DEPTH]):
        new = (place for place in hit.gold if place not in ranking)
        ranking[next(new, f"miss at {rank}")] = float(DEPTH - rank)
    return ranking


def _latency(outcomes: Sequence[Outcome]) -> dict[str, Series]:
    timings = [outcome.timings_ms for outcome in outcomes]
    if sum(map(bool, timings)) < _LEAST_SHARE_TIMED * len(timings):
        return {}

    def times(stage: str, quantile: float) -> Series:
        return Series.of(((each.get(stage, 0), bool(each)) for each in timings), quantile)

    stages = dict.fromkeys(stage for each in timings for stage in each)
    medians = {f"median_ms.{stage}": times(stage, 0.5) for stage in stages}
    return medians | {"p95_ms.total": times("total", 0.95)}
