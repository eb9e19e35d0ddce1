"""Follow-ups, lists, streams and forms on the command line."""

import json

import pytest

HOLIDAY = "How many days of paid holiday do employees get?"


@pytest.fixture
def leave(vault, write):
    text = "Employees get 28 days of paid holiday a year. Contractors get no paid holiday."
    vault.add(write("leave.txt", text))


def test_a_batch_line_s_history_is_used(syncbot, write, leave):
    line = {"question": "And for contractors?", "history": [{"role": "user", "content": HOLIDAY}]}
    batch = write("q.jsonl", json.dumps(line) + "\n" + json.dumps(line | {"history": [{}]}))
    good, bad = syncbot("ask", "docs", "--batch", batch, "--json").records
    assert "Contractors" in good["citations"][0]["quote"] and "history" in bad["error"]


def test_a_thread_is_kept_listed_exported_and_cleared(syncbot, leave):
    syncbot("ask", "docs", HOLIDAY, "--thread", "t")
    assert "Contractors" in syncbot("ask", "docs", "And for contractors?", "--thread", "t").out
    assert f"t: {HOLIDAY} (2," in syncbot("history", "docs").out
    assert "> And for contractors?" in syncbot("history", "docs", "t").out
    assert syncbot("history", "docs", "t", "--clear").ok
    assert "no conversation" in syncbot("history", "docs", "t").err


def test_a_list_states_its_cut_and_how_to_go_on(syncbot, vault, write):
    vault.add(*(write(f"pump_{n}.txt", f"Pump {n} works.") for n in range(21)), wait=False)
    first = syncbot("ask", "docs", "List all files").out
    assert "21 files. These are 1 to 20" in first and "--skip 20" in first
    assert "- pump_0.txt" in syncbot("ask", "docs", "List all files", "--skip", "20").out
    assert "Summarize pump_20.txt" in syncbot("suggest", "docs").out


@pytest.mark.slow
def test_a_written_answer_is_printed_once_and_a_failure_gives_the_quote(llm, syncbot, leave):
    for _ in range(2):
        llm.say("Employees get 28 days of paid holiday [[28 days]].")
    shown = syncbot("ask", "docs", HOLIDAY).out
    assert shown.count("paid holiday. [1]") == 1 and "[1] leave.txt" in shown
    [record] = syncbot("ask", "docs", HOLIDAY, "--json").records
    assert record["style"] == "written" and record["usage"]["output_tokens"] == 50
    llm.fail(401)
    [record] = syncbot("ask", "docs", HOLIDAY, "--json").records
    assert record["style"] == "quoted" and "own words" in record["notices"][0]


def test_a_tool_runs_from_arguments_or_by_asking(syncbot, crates, monkeypatch):
    assert "crates: Weighs crates." in syncbot("tool", "docs").out
    assert "30 kg" in syncbot("tool", "docs", "crates", "size=large", "count=3").out
    assert "Size should" in syncbot("tool", "docs", "crates", "size=huge").err
    typed = iter(["small, count 4", "skip", "run"])
    monkeypatch.setattr("builtins.input", lambda prompt: next(typed))
    assert "8 kg" in syncbot("tool", "docs", "crates").out
