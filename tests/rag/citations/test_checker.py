import json

import pytest
from typer.testing import CliRunner

from bot.cli.ask import app
from rag.citations import checker
from rag.citations.checker import check
from rag.core.errors import ModelError

EVIDENCE = [
    "The canteen opens at noon. Nobody may use the workshop alone.",
    "Maria Keller founded the company in Bristol on 4 March 2014. Employees get 28 days of paid "
    "holiday a year. The learning budget is 1,200 euros. Overtime is not paid out. "
    "The Leipzig office has five meeting rooms.",
]


@pytest.mark.parametrize(
    "claim",
    [
        "Employees receive 28 days of paid holiday each year.",
        "According to passage 2, the budget for learning is 1200 euros [1].",
        "The company was founded by Maria Keller in 2014.",
        "There are 5 meeting rooms in the Leipzig office.",
        "Overtime isn't paid.",
    ],
)
def test_a_paraphrase_is_supported(claim):
    verdict = check(claim, EVIDENCE)
    assert (verdict.supported, verdict.source, verdict.reason) == (True, 1, "")
    assert verdict.quote in EVIDENCE[1]


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("Employees get 29 days of paid holiday a year.", "does not have “29”"),
        ("Employees get five days of paid holiday a year.", "has “28” where"),
        ("The learning budget is 1.200 euros.", "does not have “1.200”"),
        ("The learning budget is 1,200 million euros.", "1,200 million"),
        ("Maria Keller founded the company in Bristol on 4 April 2014.", "“April”"),
        ("Maria Keller founded the company in Leipzig on 4 March 2014.", "has “Bristol” where"),
        ("Jonas Keller founded the company in Bristol.", "“Jonas”"),
        ("Employees do not get 28 days of paid holiday a year.", "claim denies"),
        ("Overtime is paid out.", "evidence denies"),
        ("may use the workshop alone", "evidence denies"),
        ("The company pays for gym membership.", "does not say this"),
    ],
)
def test_a_changed_fact_is_caught_and_named(claim, reason):
    verdict = check(claim, EVIDENCE)
    assert not verdict.supported
    assert verdict.score < 0.5
    assert reason in verdict.reason


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("Employees get 28 days of paid holiday a year. [1]", EVIDENCE),
        ("The canteen opens at noon. Nobody may use the workshop alone.", EVIDENCE),
        ("London | 190 euros", "City\tHotel\nLondon\t190 euros"),
        ("员工每年有28天带薪假期。", "公司位于上海。员工每年有28天带薪假期。"),
    ],
)
def test_a_verbatim_quote_needs_no_model(claim, evidence, monkeypatch):
    monkeypatch.setattr(checker, "load_entailment", lambda name: pytest.fail("a model was loaded"))
    assert check(claim, evidence)[:2] == (True, 1.0)


@pytest.mark.parametrize(("claim", "evidence"), [("", EVIDENCE), ("?!", EVIDENCE), ("It is.", [])])
def test_nothing_supports_nothing(claim, evidence):
    assert check(claim, evidence)[:3] == (False, 0.0, None)


def test_a_model_for_another_job_is_refused():
    with pytest.raises(ModelError, match="does not judge entailment"):
        check("A claim.", "Evidence.", model="cross-encoder/ms-marco-MiniLM-L6-v2")


def test_a_batch_gives_one_line_each_and_goes_on_after_a_bad_one(write):
    lines = [
        json.dumps({"id": "a", "claim": "The canteen opens at noon.", "evidence": EVIDENCE}),
        "not json",
        json.dumps({"id": 7, "claim": "The learning budget is 900 euros.", "evidence": EVIDENCE}),
        json.dumps({"id": "d", "claim": "No evidence given."}),
    ]
    path = write("claims.jsonl", "\r\n".join(lines))
    result = CliRunner().invoke(app, ["check", "--batch", str(path), "--json"])
    records = [json.loads(line) for line in result.stdout.splitlines()]
    verdicts = [(record["id"], record.get("supported")) for record in records]
    assert verdicts == [("a", True), (2, None), (7, False), ("d", None)]
    assert "claims.jsonl, line 4: Its evidence is not a list" in result.stderr
    assert result.exit_code == 1


@pytest.mark.parametrize("arguments", [[], ["claim"], ["--batch", "file"]])
def test_wrong_usage_exits_with_2(arguments):
    assert CliRunner().invoke(app, arguments).exit_code == 2
