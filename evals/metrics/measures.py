"""Every measure of a run, question by question, and what other thresholds would have given."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import ir_measures
from ir_measures import RR, Success, nDCG

from evals.records import DEPTH, STAGES, Hit, Outcome
from rag.labels.intervals import Figure, Series, figure
from rag.labels.verdicts import Reply, gold_places

RETRIEVAL = {
    "hit@1": Success @ 1,
    "hit@3": Success @ 3,
    "hit@5": Success @ 5,
    "hit@10": Success @ DEPTH,
    "mrr": RR,
    "ndcg@10": nDCG @ DEPTH,
}
REPLIES = ("useful", "wrong", "reached", "complete")
ANSWERS = (
    "citation_accuracy",
    "coverage",
    "answered",
    "declined_unanswerable",
    "small_talk",
    "first_citation_on_gold",
    "citation_precision",
    "citation_recall",
    "quote_verified",
    "grounded",
)
TOKENS = ("input_tokens", "output_tokens")
QUALITY = (*REPLIES, *ANSWERS, *RETRIEVAL)
SHARES = (*QUALITY, *(f"{stage}.{name}" for stage in STAGES[:-1] for name in RETRIEVAL))
BY_KIND = ("useful", "wrong", "reached", "citation_accuracy", "hit@5")
"""Each is also given for every kind of question, under a name such as "useful:howto"."""

# Below this, the questions that happened to miss the cache are no fair sample.
_LEAST_SHARE_TIMED = 0.9


def is_better_low(name: str) -> bool:
    return name.partition(":")[0] == "wrong"


def figures(outcomes: Sequence[Outcome], rerank_price: float | None = None) -> dict[str, Figure]:
    measured = measures(outcomes, rerank_price)
    return {name: found for name, series in measured.items() if (found := figure(series))}


def measures(outcomes: Sequence[Outcome], rerank_price: float | None = None) -> dict[str, Series]:
    measured = {}
    if any(outcome.status in ("answered", "not_found") for outcome in outcomes):
        rows = [_answer_measures(outcome) for outcome in outcomes]
        measured = _replies(outcomes)
        measured |= {name: Series.of(row[name] for row in rows) for name in ANSWERS}
    for stage in reversed(STAGES):
        prefix = "" if stage == "reranked" else f"{stage}."
        measured |= {prefix + name: series for name, series in _retrieval(outcomes, stage).items()}
    measured |= _spending(outcomes, rerank_price) | _latency(outcomes)
    return measured | _by_kind(outcomes, measured)


def _replies(outcomes: Sequence[Outcome]) -> dict[str, Series]:
    """With few answerable questions judged, the unanswerable ones would make up most of "wrong"."""
    judged = [bool(each.reply) for each in outcomes if each.question.answerable]
    if 2 * sum(judged) < len(judged) or not any(each.reply for each in outcomes):
        return {}

    def of_answerable(*replies: Reply) -> Series:
        return Series.of(
            (each.reply in replies, bool(each.reply) and each.question.answerable)
            for each in outcomes
        )

    shown = (Reply.USEFUL, Reply.TOO_LONG, Reply.PARTLY, Reply.WRONG)
    return {
        "useful": of_answerable(Reply.USEFUL),
        "wrong": Series.of((each.reply is Reply.WRONG, each.reply in shown) for each in outcomes),
        "reached": of_answerable(Reply.USEFUL, Reply.NEAR),
        "complete": of_answerable(Reply.USEFUL, Reply.TOO_LONG),
    }


def _by_kind(outcomes: Sequence[Outcome], measured: dict[str, Series]) -> dict[str, Series]:
    kinds = [outcome.question.kind for outcome in outcomes]
    return {
        f"{name}:{kind}": Series.of(
            (part, whole * (each == kind))
            for part, whole, each in zip(series.parts, series.wholes, kinds, strict=True)
        )
        for kind in filter(None, dict.fromkeys(kinds))
        for name in BY_KIND
        if (series := measured.get(name))
    }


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
    return {
        name: Series.of_amounts((value, 1) for value in values) for name, values in spent.items()
    }


def _answer_measures(outcome: Outcome) -> dict[str, tuple[int, int]]:
    answerable, is_small_talk = outcome.question.answerable, outcome.question.is_small_talk
    answered = outcome.status == "answered" and not is_small_talk
    citations = outcome.citations
    checked = [each.verified for each in citations if each.verified is not None]
    cited_places = {place for each in citations for place in each.gold}
    return {
        "citation_accuracy": (outcome.right, answered),
        "coverage": (outcome.right, answerable),
        "answered": (answered, answerable),
        "declined_unanswerable": (outcome.status == "not_found", not (answerable or is_small_talk)),
        "small_talk": (outcome.reply is Reply.GREETED, is_small_talk),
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
        return Series.of_amounts(((each.get(stage, 0), bool(each)) for each in timings), quantile)

    stages = dict.fromkeys(stage for each in timings for stage in each)
    medians = {f"median_ms.{stage}": times(stage, 0.5) for stage in stages}
    return medians | {"p95_ms.total": times("total", 0.95)}


class Point(NamedTuple):
    threshold: float
    accuracy: float
    coverage: float
    answered: int


def curve(outcomes: Sequence[Outcome]) -> list[Point]:
    """From the strictest threshold to the most lenient."""
    answerable = sum(outcome.question.answerable for outcome in outcomes)
    offers = [
        (outcome.confidence, first.right)
        for outcome in outcomes
        if outcome.confidence is not None
        and not outcome.question.is_small_talk
        and (first := next(iter(outcome.citations), outcome.withheld))
    ]
    points, answered, right = [], 0, 0
    for confidence, tied in groupby(sorted(offers, reverse=True), key=lambda offer: offer[0]):
        verdicts = [verdict for _, verdict in tied]
        answered, right = answered + len(verdicts), right + sum(verdicts)
        points.append(Point(confidence, right / answered, right / max(answerable, 1), answered))
    return points


def threshold_for(outcomes: Sequence[Outcome], accuracy: float) -> Point | None:
    """The widest coverage at that accuracy, or None if no threshold reaches it."""
    points = curve(outcomes)
    reaching = [point for point in points if point.accuracy >= accuracy]
    if not reaching:
        return None
    best = max(reaching, key=lambda point: (point.coverage, point.accuracy))
    below = next((point.threshold for point in points if point.threshold < best.threshold), None)
    # Midway to the next answer, so that the choice doesn't hang on one question's exact score.
    return best if below is None else best._replace(threshold=(best.threshold + below) / 2)
