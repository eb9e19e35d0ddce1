"""Expected values are worked out from the definitions, not by the code under test."""

from datetime import UTC, datetime
from math import log2, sqrt

import pytest

from evals import Run, compare
from evals.checker import SPOILERS, Claim, balanced_accuracy
from evals.comparison import breaches
from evals.metrics.measures import curve, figures, threshold_for
from evals.metrics.originals import Originals
from evals.metrics.verdicts import Fate, fate_of, judge, reply_of
from evals.records import Build, Cited, Hit, Outcome
from evals.report.html import write_report
from evals.report.plots import draw_page
from rag.labels.intervals import Series, figure
from rag.labels.questions import Evidence, Question
from rag.labels.verdicts import Reply, is_right, places_hit
from tests.pdfs import make_pdf

UNCHECKED = Originals(lambda name: [b"PK"])


def outcome(gold, ranked=(), cited=(), *, withheld=None, name="q", **fields):
    """Everything is a page of one document."""
    evidence = [Evidence(document="d", pages=gold)] if gold else []
    raw = Outcome(
        question=Question(id=name, question=name, answerable=bool(gold), evidence=evidence),
        status="answered" if cited else "not_found",
        stages={"reranked": [Hit(document="d", page=page) for page in ranked]},
        citations=[Cited(document="d", page=page, text="Rent is 900 euros.") for page in cited],
        withheld=withheld and Cited(document="d", page=withheld),
        **fields,
    )
    return judge(raw, UNCHECKED)


def run_of(outcomes):
    fields = {"dataset": "<i>set</i>", "system": "product", "machine": "", "build": Build()}
    fields |= {"selection": {}, "settings": {}, "notes": [], "started": datetime.now(UTC)}
    return Run(figures=figures(outcomes), outcomes=outcomes, **fields)


def values(outcomes, **options):
    return {name: (each.value, each.n) for name, each in figures(outcomes, **options).items()}


def test_retrieval_measures():
    got = values(
        [outcome([1], [1, 2]), outcome([1, 2], [9, 1, 1, 2]), outcome([1]), outcome([], [1])]
    )
    second = (1 / log2(3) + 1 / log2(5)) / (1 + 1 / log2(3))  # page 1 counts once
    assert got["hit@1"] == pytest.approx((1 / 3, 3))
    assert got["hit@3"] == pytest.approx((2 / 3, 3))
    assert got["mrr"] == pytest.approx(((1 + 1 / 2) / 3, 3))
    assert got["ndcg@10"] == pytest.approx(((1 + second) / 3, 3))


def test_citation_measures():
    outcomes = [
        outcome([1, 2], [1], [1, 9]),
        outcome([3], [3], [9, 3]),
        outcome([4], [4], withheld=4),
        outcome([], [1], [1]),
        outcome([]),
    ]
    got = values(outcomes)
    assert got["citation_accuracy"] == pytest.approx((1 / 3, 3))
    assert got["coverage"] == pytest.approx((1 / 3, 3))
    assert got["answered"] == pytest.approx((2 / 3, 3))
    assert got["declined_unanswerable"] == (1 / 2, 2)
    assert got["citation_precision"] == (2 / 5, 3)
    assert got["citation_recall"] == (2 / 4, 3)
    assert "quote_verified" not in got
    assert list(map(fate_of, outcomes)) == [
        Fate.RIGHT,
        Fate.WRONG_QUOTE,
        Fate.TOO_CAUTIOUS,
        Fate.ANSWERED_UNANSWERABLE,
        Fate.RIGHTLY_DECLINED,
    ]


def test_a_sentence_is_grounded_only_in_what_it_cites():
    text = "Rent is **900** euros. [1]\n\nRent is 700 euros [1]. "
    text += "Rent is 900 euros. [5] Rent is 900 euros."
    assert [ok for _, ok in outcome([1], cited=[1], text=text).sentences] == [
        True,
        False,
        False,
        False,
    ]


@pytest.mark.parametrize(
    ("document", "text", "right"),
    [("d", "It has\t4 rooms.", True), ("d", "It has 14 or 4.5.", False), ("e", "4 rooms", False)],
)
def test_a_quoted_answer_counts_as_whole_words_from_a_gold_document(document, text, right):
    question = Question(
        id="q", question="?", answers=["4"], evidence=[Evidence(document="d", pages=[1])]
    )
    assert is_right(question, Hit(document=document, page=2, text=text)) is right


def test_without_pages_a_passage_must_hold_the_gold_quote():
    question = Question(
        id="q", question="?", evidence=[Evidence(document="d", quote="a  rock-\nfall")]
    )
    assert places_hit(question, Hit(document="d", text="Then a rockfall came."))
    assert not places_hit(question, Hit(document="d", text="Another paragraph."))


def test_the_interval_is_near_the_textbook_one():
    found = figure(Series.of((n < 120, 1) for n in range(400)))
    half = 1.96 * sqrt(0.3 * 0.7 / 400)
    assert (found.low, found.high) == pytest.approx((0.3 - half, 0.3 + half), abs=0.006)


@pytest.mark.parametrize(
    ("right", "asked", "low", "high"),
    [(14, 14, 0.7847, 1), (0, 20, 0, 0.1611), (81, 263, 0.2553, 0.3662)],
)
def test_a_share_has_wilson_s_interval(right, asked, low, high):
    found = figure(Series.of((n < right, 1) for n in range(asked)))
    assert (found.low, found.high) == pytest.approx((low, high), abs=1e-4)


def replied(text, status="answered", closest=(), name="q", **labels):
    question = Question(id=name, question=name, **labels)
    raw = Outcome(question=question, status=status, text=text, closest=list(closest))
    return raw.model_copy(update={"reply": reply_of(raw)})


LEAVE = {"facts": [["25 days", "five weeks"], ["March"]]}


@pytest.mark.parametrize(
    ("text", "labels", "reply"),
    [
        ("**Five weeks**, until\nMarch\\. [1]", LEAVE, Reply.USEFUL),
        ("25 days until March." + " More." * 200, LEAVE, Reply.TOO_LONG),
        ("125 days until March.", LEAVE, Reply.PARTLY),
        ("See [the rules](https://example.com/25-days-March).", LEAVE, Reply.WRONG),
        ("**$4,880.2** over 83 rows", {"value": "4880.19"}, Reply.USEFUL),
        ("**83** rows, 4880.19 in all", {"value": "4880.19"}, Reply.WRONG),
        ("**77.04**", {"value": "77"}, Reply.WRONG),
        ("**Graz**", {"value": "graz"}, Reply.USEFUL),
        ("25 days", {"answerable": False}, Reply.WRONG),
        ("Hello!", {"answerable": False, "kind": "chat"}, Reply.GREETED),
    ],
)
def test_a_reply_is_judged_by_the_text_that_the_asker_reads(text, labels, reply):
    assert replied(text, **labels).reply is reply


def test_reply_measures_in_all_and_by_kind():
    outcomes = [
        replied("25 days, until March", kind="fact", **LEAVE),
        replied("Ask HR", kind="fact", **LEAVE),
        replied("", "not_found", ["25 days", "March"], kind="howto", **LEAVE),
        replied("", "not_found", ["", "", "25 days, until March"], kind="howto", **LEAVE),
        replied("Yes", answerable=False),
        replied("Hello", answerable=False, kind="chat"),
    ]
    got = values(outcomes)
    assert [got[name] for name in ("useful", "reached", "wrong")] == [
        (1 / 4, 4),
        (2 / 4, 4),
        (2 / 3, 3),
    ]
    assert (got["useful:fact"], got["reached:howto"]) == ((1 / 2, 2), (1 / 2, 2))
    limits = {"wrong": 0.5, "useful": 0.25, "wrong:howto": 0.1}
    assert breaches(figures(outcomes), limits) == [
        "wrong is 0.6667, over 0.5.",
        "wrong:howto could not be measured on these questions.",
    ]


def test_time_and_cost():
    timed = [outcome([1], timings_ms={"total": ms}, rerank_calls=2) for ms in (10, 20, 90)]
    assert values(timed)["median_ms.total"] == (20, 3)
    assert "cost" not in values(timed)
    assert values(timed, rerank_price=3)["cost"] == pytest.approx((0.006, 3))
    unpriced = outcome([1], usage={"input_tokens": 800, "output_tokens": 40})
    assert values([*timed, unpriced])["input_tokens"] == (200, 4)
    assert "cost" not in values([*timed, unpriced], rerank_price=3)
    assert "median_ms.total" not in values([*timed, outcome([1])])


def test_the_curve_counts_what_a_declined_answer_would_have_cited():
    outcomes = [
        outcome([1], cited=[1], confidence=0.9),
        outcome([], cited=[1], confidence=0.7),
        outcome([1], withheld=1, confidence=0.4),
        outcome([1], withheld=2, confidence=0.2),
    ]
    assert [point[:3] for point in curve(outcomes)] == [
        (0.9, 1, 1 / 3),
        (0.7, 1 / 2, 1 / 3),
        (0.4, 2 / 3, 2 / 3),
        (0.2, 2 / 4, 2 / 3),
    ]
    assert threshold_for(outcomes, 0.6).threshold == pytest.approx(0.3)
    assert threshold_for(outcomes[1:], 0.9) is None


@pytest.mark.parametrize(("lost", "beyond_noise"), [(0, False), (4, False), (12, True)])
def test_compare_tells_a_change_from_noise(lost, beyond_noise):
    before, after = (
        run_of([outcome([1], cited=[2 if n < wrong else 1], name=str(n)) for n in range(40)])
        for wrong in (0, lost)
    )
    comparison = compare(before, after)
    change = comparison.changes["coverage"]
    assert (change.difference.value, change.beyond_noise) == (
        pytest.approx(-lost / 40),
        beyond_noise,
    )
    assert [flip.id for flip in comparison.flips] == [str(n) for n in range(lost)]


def test_a_quote_is_sought_in_the_original_page():
    originals = Originals(lambda name: [make_pdf(["First page.", "The ﬁnal fee is 12.50 euros."])])

    def verify(page, text):
        return originals.verify(Hit(document="d.pdf", page=page, text=text))

    assert verify(2, "fee\tis 12.50 eu-\nros.") is True
    assert [verify(1, "fee is"), verify(3, "fee is"), verify(2, "fee is 1250")] == [False] * 3


def test_a_quote_of_markdown_is_found_though_its_links_are_rendered():
    source = b"1. Ask [the team](/people/) first.\n1. Fill in the <b>form</b> &amp; sign."
    originals = Originals(lambda name: [source])
    quotes = ["Ask the team first.\n2. Fill in the form & sign.", "Ask the boss first."]
    assert [originals.verify(Hit(document="a.md", text=each)) for each in quotes] == [True, False]


def test_the_highlight_lies_on_the_quote():
    pdf = make_pdf(["The first paragraph is here.\n\nThe second one follows below."])

    def yellow_rows(quote):
        image = draw_page(pdf, 1, quote)
        pixels = ((y, image.getpixel((150, y))) for y in range(image.height))
        return [y for y, (red, _, blue) in pixels if red - blue > 50]

    assert max(yellow_rows("The first paragraph")) < min(yellow_rows("The second one follows"))
    assert not yellow_rows("Words from somewhere else entirely")


def test_the_report_shows_markup_as_text(tmp_path):
    write_report(tmp_path / "r.html", [run_of([outcome([1], [1], [1], name="<script>x</script>")])])
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;x" in page
    assert "<script" not in page
    assert "<i>" not in page
    assert page.index("1 of 1 answers cite a right place") < page.index("All measures")
    assert page.count(' src="') == page.count(' src="data:image/png') > 0


def test_balanced_accuracy_weighs_both_classes_alike():
    claims = [Claim(id=n, claim="", evidence=[], supported=n < 8) for n in range(10)]
    assert balanced_accuracy(claims, [True] * 9 + [False]).value == (1 + 1 / 2) / 2


def test_spoilers_change_the_fact_and_not_the_pointer():
    claim = Claim(
        id="c", claim="Passage 2 says it is 40 in Oslo.", evidence=["In Rome, 7."], supported=True
    )
    assert SPOILERS["number_from_the_evidence"](claim) == "Passage 2 says it is 7 in Oslo."
    assert SPOILERS["name_from_the_evidence"](claim) == "Passage 2 says it is 40 in Rome."
    assert SPOILERS["not_put_in"](claim) == "Passage 2 says it is not 40 in Oslo."
