"""The real pipelines, end to end."""

import json
from dataclasses import replace

import pytest

from evals import Run, evaluate, extras, fingerprints, runner
from evals.data.sets import read_folder
from evals.systems.product import product
from tests.standins.cohere import FakeCohere
from tests.standins.llm import FakeLLM


@pytest.mark.slow
def test_product_beside_baseline_from_the_command_line(folder, cli, tmp_path):
    gate = ["--fail-under", "citation_accuracy=0.9"]
    status, out, _ = cli("run", folder, "--system", "both", "--no-cache", "--json", *gate)
    figures = json.loads(out)
    assert status == 0
    assert (
        figures["product"]["quote_verified"]["value"]
        == figures["product"]["grounded"]["value"]
        == 1
    )
    assert figures["baseline"]["citation_accuracy"]["value"] == 3 / 4  # it never declines
    assert figures["baseline"]["median_ms.rerank"]["n"] == 4
    assert "Who won the chess olympiad?" in (tmp_path / "eval-runs/staff.html").read_text("utf-8")

    saved = sorted((tmp_path / "eval-runs").glob("*.json"))
    assert "| Citation accuracy | 1.000 [0.439, 1.000] n=3 | 0.750 [" in cli("table", *saved)[1]
    assert "0 lost, 1 gained" in cli("compare", *saved)[1]

    again = evaluate(folder, system="baseline")
    assert again.build == Run.load(saved[0]).build
    assert not any("_ms" in name for name in again.figures)


@pytest.mark.slow
def test_broken_pipelines_score_lower_and_an_interrupted_run_goes_on(folder):
    dataset = read_folder(folder)
    questions = dataset.questions[:3]
    with product(dataset.corpus, {}) as system:
        sound = {question.id: system.respond(question) for question in questions}

        def measured(respond):
            run = runner.run(replace(system, respond=respond), "staff", questions)
            return {name: figure.value for name, figure in run.figures.items()}

        def off_by_one(question):
            outcome = sound[question.id].model_copy(deep=True)
            for hit in [*outcome.citations, *outcome.stages["reranked"]]:
                hit.page += 1
            return outcome

        def shuffled(question):
            other = sound[questions[questions.index(question) - 1].id]
            return sound[question.id].model_copy(update={"citations": other.citations})

        asked = []

        def interrupted_once(question):
            asked.append(question.id)
            if len(asked) == 3:
                raise KeyboardInterrupt
            return sound[question.id]

        with pytest.raises(KeyboardInterrupt):
            measured(interrupted_once)
        good, shifted, mixed = map(measured, (interrupted_once, off_by_one, shuffled))
    assert asked == ["q1", "q2", "q3", "q3"]
    for name in ("hit@1", "citation_accuracy", "coverage", "quote_verified"):
        assert (good[name], shifted[name]) == (1, 0)
    for name in ("citation_accuracy", "citation_precision", "citation_recall", "grounded"):
        assert (good[name], mixed[name]) == (1, 0)


@pytest.mark.slow
def test_a_live_vault_is_gated_billed_and_left_as_it_is(vault, folder, write, cli, monkeypatch):
    vault.add(folder / "docs")
    sheet = write("q.csv", "question;document;page\nHow long is the notice period?;rules.pdf;2")
    before = vault.settings
    strict = ["--set", "answer_threshold=1", "--fail-under", "coverage=0.5"]
    status, _, errors = cli("run", sheet, "--vault", "docs", *strict)
    assert (status, vault.settings) == (1, before)
    assert "coverage is 0.0000, under 0.5" in errors

    with FakeCohere() as cohere:
        monkeypatch.setenv("CO_API_KEY", cohere.api_key)
        monkeypatch.setenv("CO_API_URL", cohere.url)
        billed = evaluate(sheet, vault="docs", rerank_price=2)
    assert (billed.figures["rerank_calls"].value, billed.figures["cost"].value) == (1, 0.002)


@pytest.mark.slow
def test_a_language_model_s_tokens_and_cost_are_reported(fast_models, vault, write, monkeypatch):
    vault.add(write("rules.txt", "The notice period is one month."))
    sheet = write("q.csv", "question;document\nHow long is the notice period?;rules.txt")
    with FakeLLM() as llm:
        llm.configure(monkeypatch, "openai")
        monkeypatch.setenv("LLM_INPUT_PRICE", "1")
        monkeypatch.setenv("LLM_OUTPUT_PRICE", "4")
        llm.say("The notice period is one month. [1]")
        figures = evaluate(sheet, vault="docs").figures
    sent, written = figures["input_tokens"].value, figures["output_tokens"].value
    assert sent > written > 0
    assert figures["cost"].value == pytest.approx((sent + 4 * written) / 1e6)


@pytest.mark.slow
@pytest.mark.parametrize("system", ["product", "baseline"])
def test_a_search_is_kept_within_the_document_only_when_asked(write, system):
    texts = {"cats": "Cats sleep for sixteen hours.", "dogs": "Dogs need two walks. " * 120}
    records = [json.dumps({"_id": name, "text": text}) for name, text in texts.items()]
    write("pets/docs/corpus.jsonl", "\n".join(records))
    question = {"question": "How long do cats sleep?", "evidence": [{"document": "cats"}]}
    folder = write(
        "pets/questions.jsonl", json.dumps(question | {"meta": {"document": "dogs"}})
    ).parent
    free, kept = (
        evaluate(folder, system=system, search_only=True, within_document=within)
        for within in (False, True)
    )
    assert (free.figures["hit@1"].value, kept.figures["hit@10"].value) == (1, 0)
    assert {hit.document for hits in kept.outcomes[0].stages.values() for hit in hits} == {"dogs"}


def test_a_changed_import_changes_the_fingerprint(write, monkeypatch):
    write("pkg/a.py", "def f():\n    from pkg.b import x")
    imported, unrelated = write("pkg/b.py", "x = 1"), write("pkg/c.py", "")
    monkeypatch.setattr(fingerprints, "ROOT", imported.parent.parent)
    first = fingerprints.source_digest("pkg.a", following="pkg")
    unrelated.write_text("y = 2")
    assert fingerprints.source_digest("pkg.a", following="pkg") == first
    imported.write_text("x = 2")
    assert fingerprints.source_digest("pkg.a", following="pkg") != first


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--set", "chunk=5"], 1, "There is no setting chunk."),
        (["--set", "top_k=many"], 1, "top_k"),
        (["--fail-under", "accuracy=1"], 2, "There is no measure"),
        (["--fail-under", "mrr=80"], 2, "from 0 to 1"),
        (["--within-document"], 1, "has no meta.document"),
        (["--vault", "nowhere"], 1, "nowhere"),
    ],
)
def test_bad_options_get_one_message(folder, cli, arguments, status, message):
    code, out, errors = cli("run", folder, *arguments)
    assert (code, out) == (status, "")
    assert message in errors


@pytest.mark.slow
def test_a_missing_extra_gives_the_pip_command(folder, cli, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    status, _, errors = cli("run", folder)
    assert (status, errors.count("\n")) == (1, 1)
    assert 'pip install ".[eval]"' in errors


@pytest.mark.slow
def test_the_checker_is_measured_beside_word_overlap(write, cli):
    claims = [
        {"id": f"{n}{ok}", "claim": f"The fee is {'' if ok else 'not '}40 euros.", "supported": ok}
        | {"evidence": ["The fee is 40 euros."], "meta": {"question": str(n)}}
        for n in range(4)
        for ok in (True, False)
    ]
    path = write("claims.jsonl", "\n".join(map(json.dumps, claims)))
    figures = json.loads(cli("checker", path, "--split", "all", "--json")[1])
    assert figures["balanced_accuracy"]["value"] == figures["caught.number_swapped"]["value"] == 1
    assert figures["word_overlap.balanced_accuracy"]["value"] == 0.5
