"""The command line that scripts depend on."""

import json
import subprocess
import sys
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.pdfs import make_pdf


@pytest.fixture
def manual(syncbot, write):
    pdf = make_pdf(["A manual.", "The crane lifts 18 tonnes [max]."])
    assert syncbot("add", "docs", write("crane.pdf", pdf), write("b.txt", "Lunch is at noon.")).ok


def test_help_loads_no_heavy_library():
    code = "import sys, bot.cli; print(*{name.split('.')[0] for name in sys.modules})"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not set(loaded) & {
        "llama_index",
        "chromadb",
        "numpy",
        "sqlalchemy",
        "pydantic",
        "slack_sdk",
    }


def test_ask_prints_the_quote_and_its_page(syncbot, manual):
    result = syncbot("ask", "docs", "How much does the crane lift?")
    assert result.out == "The crane lifts 18 tonnes [max]. [1]\n\n[1] crane.pdf, p. 2\n"


def test_not_found_is_no_failure(syncbot, manual):
    result = syncbot("ask", "docs", "What is the capital of Peru?", "--json")
    [record] = result.records
    assert result.ok and (record["status"], record["citations"]) == ("not_found", [])


def test_not_found_lists_the_closest_passages_in_the_shape_of_citations(syncbot, manual):
    [found] = syncbot("ask", "docs", "How much does the crane lift?", "--json").records
    assert syncbot("configure", "docs", "answer_threshold=1").ok
    [near] = syncbot("ask", "docs", "How much does the crane lift?", "--json").records
    assert (found["closest"], near["status"]) == ([], "not_found")
    assert near["closest"][0].keys() == found["citations"][0].keys()
    assert near["closest"][0]["document"] == "crane.pdf"


@pytest.mark.slow
def test_a_batch_gives_one_line_for_each_line(cli, manual, write):
    lines = [
        {"id": "q1", "question": "How much does the crane lift?", "history": []},
        {"id": 2, "question": "When is lunch?", "document": "b.txt"},
        {"id": "q3", "question": "When is lunch?", "document": "nonesuch.pdf"},
    ]
    text = "\r\n".join([*map(json.dumps, lines), "", "{oops"])
    result = cli("ask", "docs", "--batch", write("q.jsonl", text.encode("utf-16")), "--json")
    first, second, third, fourth = result.records
    assert (first["id"], first["status"]) == ("q1", "answered") and first["text"].endswith("[1]")
    cited = {
        "n": 1,
        "document": "crane.pdf",
        "page": 2,
        "quote": "The crane lifts 18 tonnes [max].",
    }
    assert cited.items() <= first["citations"][0].items() and "page_label" in first["citations"][0]
    assert {"document", "page", "text", "score"} <= first["passages"][0].keys()
    assert first["timings_ms"]["total"] > 0
    assert second["id"] == 2 and [hit["page"] for hit in second["passages"]] == [None]
    assert "nonesuch.pdf" in third["error"] and "not a JSON object" in fourth["error"]
    assert result.status == 1 and "line 5" in result.err


@pytest.mark.parametrize("command", [["ask", "docs"], ["search", "docs"], ["check"]])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps([{"question": "Why?"}] * 3, indent=2).encode("utf-8-sig"), "one object a line"),
        (json.dumps([{"question": "Why?"}]).encode("utf-16"), "one object a line"),
        (b"", "is empty"),
        (b"\r\n \r\n", "is empty"),
    ],
)
def test_a_batch_of_the_wrong_shape_is_refused_once(syncbot, vault, write, command, content, cause):
    result = syncbot(*command, "--batch", write("q.json", content), "--json")
    assert (result.status, result.out) == (1, "")
    assert cause in result.err and len(result.err.splitlines()) == 1


def test_search_leaves_out_the_answer(syncbot, manual):
    [record] = syncbot("search", "docs", "crane", "--top-k", 1, "--json").records
    assert len(record["passages"]) == 1 and not {"status", "text", "citations"} & record.keys()


def test_show_and_remove(syncbot, manual):
    assert syncbot("show", "docs", "crane.pdf", "--page", 1).out.strip() == "A manual."
    assert syncbot("remove", "docs", "1").ok
    assert [row["name"] for row in syncbot("list", "docs", "--json").records[0]] == ["b.txt"]


def test_one_bad_file_fails_the_command_but_not_the_others(syncbot, write):
    result = syncbot("add", "docs", write("empty.pdf", ""), write("b.txt", "Lunch is at noon."))
    assert result.status == 1 and len(result.err.splitlines()) == 1
    assert "empty.pdf: the file is empty" in result.err
    assert "noon" in syncbot("ask", "docs", "When is lunch?").out


def test_an_empty_vault_says_how_to_add(syncbot, vault):
    result = syncbot("ask", "docs", "Who signs contracts?")
    assert result.ok and "syncbot add" in result.out


@pytest.mark.parametrize(
    ("arguments", "status", "expected"),
    [
        (["ask", "dcs", "Why?"], 1, "Did you mean 'docs'?"),
        (["show", "docs", "crane.pdf", "--page", 9], 1, "pages 1 to 2"),
        (["remove", "docs", "nonesuch"], 1, "syncbot list"),
        (["ask", "docs", "--batch", "missing.jsonl", "--json"], 1, "Check the path"),
        (["ask", "docs"], 2, "either a question"),
        (["search", "docs", "x", "--top-k", 0], 2, "top-k"),
        (["link", "docs", "#general"], 2, "C0123ABCD"),
        (["member", "docs", "U123", "--role", "king"], 2, "viewer"),
        (["member", "docs", "everyone", "--role", "owner"], 1, "only be a viewer"),
        (["serve", "--http", "somewhere"], 2, "HOST:PORT"),
        (["serve"], 1, "SLACK_BOT_TOKEN"),
    ],
)
def test_a_mistake_gets_its_status_and_a_remedy(cli_quickly, arguments, status, expected):
    result = cli_quickly(*arguments)
    assert (result.status, result.out) == (status, "") and expected in result.err


@pytest.fixture
def cli_quickly(syncbot, vault, write, monkeypatch):
    monkeypatch.setattr("logging.basicConfig", lambda **options: None)
    vault.add(write("crane.pdf", make_pdf(["One.", "Two."])), wait=False)
    return syncbot


@pytest.mark.slow
def test_link_and_member_give_access_in_slack(syncbot, manual, server, slack, al, channel):
    cy = slack.user("cy")
    assert syncbot("link", "docs", channel.id).ok
    assert syncbot("member", "docs", cy.id, "--role", "viewer").ok
    assert "noon" in server.reply_to(al.mention(channel, "When is lunch?")).text
    assert "noon" in server.reply_to(cy.dm("When is lunch?")).text


def test_the_manifest_and_its_link_say_the_same(syncbot):
    result = syncbot("slack", "manifest")
    [linked] = parse_qs(urlsplit(result.err.split()[-1]).query)["manifest_json"]
    assert json.loads(linked) == json.loads(result.out)
    settings = json.loads(syncbot("slack", "manifest", "--url", "https://a.example").out)[
        "settings"
    ]
    assert settings["interactivity"]["request_url"] == "https://a.example/slack/events"
    assert not settings["socket_mode_enabled"]


@pytest.mark.slow
def test_the_demo_answers_and_declines_and_leaves_no_data(syncbot, home):
    result = syncbot("demo")
    assert result.ok and not home.exists()
    for expected in (
        "28 days",
        "[1] handbook.pdf, p. 4",
        "Leipzig | 120 euros",
        "[2] handbook.pdf",
    ):
        assert expected in result.out
    assert result.out.count("couldn't find an answer") == 1


def test_doctor_passes_a_good_set_up_and_names_a_missing_scope(syncbot, manual, slack):
    assert syncbot("doctor").ok
    slack.revoke_scope("files:read")
    result = syncbot("doctor")
    assert result.status == 1 and "files:read" in result.out and "reinstall" in result.out


def test_doctor_names_a_bad_key_and_a_missing_token(syncbot, monkeypatch):
    from tests.standins.cohere import FakeCohere

    with FakeCohere() as cohere:
        monkeypatch.setenv("CO_API_URL", cohere.url)
        monkeypatch.setenv("CO_API_KEY", "wrong-key")
        result = syncbot("doctor")
    assert result.status == 1 and "wrong-key" not in result.out
    for expected in ("Check CO_API_KEY", "SLACK_BOT_TOKEN is not set", "passages go to Cohere"):
        assert expected in result.out
