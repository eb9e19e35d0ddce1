import pytest

from evals.lab import Workbench
from rag import SyncBotError


@pytest.fixture
def bench(vault, folder):
    vault.add(folder / "docs")
    return Workbench("docs", folder / "questions.jsonl")


@pytest.mark.slow
def test_a_sweep_finds_the_better_setting_and_leaves_the_vault_alone(bench, vault):
    vault.configure(answer_threshold=1)
    before = vault.settings, vault.documents()
    sweep = bench.sweep({"answer_threshold": [0.1, 1]}, measure="coverage")
    assert sweep.estimate().startswith("2 trials")
    assert list(sweep.run()["coverage"]) == [0, 1]
    assert sweep.best() == {"answer_threshold": 0.1}
    assert (vault.settings, vault.documents()) == before


def test_applying_rebuilds_the_live_vault_and_can_be_undone(bench, vault, write):
    vault.add(write("long.txt", "The workshop closes at six in the evening. " * 12))

    def chunks():
        bench.wait()
        return vault.document("long.txt").chunks

    undo = bench.apply({"chunk_size": 32})
    assert chunks() > 1
    bench.apply(undo)
    assert chunks() == 1
    with pytest.raises(SyncBotError, match="Set RERANK_MODEL=other"):
        bench.apply({"rerank_model": "other", "top_k": 2})
    assert vault.settings.top_k != 2
