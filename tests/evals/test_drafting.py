import json

import pytest

from evals.data.reading import read_questions
from tests.standins.loopback import LoopbackServer, Response


@pytest.fixture(autouse=True)
def filled(vault, write):
    holiday = "Employees get 28 days of paid holiday a year."
    founding = "The company was founded in 2014 by two engineers."
    vault.add(write("rules.txt", f"{holiday}\n\n{founding}"), wait=False)


@pytest.fixture
def model(monkeypatch):
    """A chat endpoint that gives one reply to everything, or fails with `status`."""

    def route(request):
        server.requests.append((request.path, request.bearer, json.loads(request.body)))
        if server.status != 200:
            return Response({"error": {"message": "refused"}}, server.status)
        message = {"role": "assistant", "content": server.reply}
        usage = {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107}
        return Response({"choices": [{"index": 0, "message": message}], "usage": usage})

    server = LoopbackServer(route)
    server.requests, server.status = [], 200
    server.reply = '```json\n{"question": "How much vacation is there?", "answer": "28 days"}\n```'
    monkeypatch.setenv("LLM_MODEL", "tiny")
    monkeypatch.setenv("LLM_BASE_URL", f"{server.url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "test-key")
    yield server
    server.stop()


def test_a_local_draft_states_its_bias_and_overwrites_nothing(cli, tmp_path, model):
    status, out, _ = cli("draft", "docs", "--local")
    drafted = read_questions(tmp_path / "questions.csv")
    assert (status, model.requests) == (0, [])
    assert "flatter keyword search" in out
    assert {each.question: each.answers for each in drafted} == {
        "Employees get how many days of paid holiday a year?": ["28"],
        "The company was founded in which year by two engineers?": ["2014"],
    }
    assert all(each.meta["labelled_by"].startswith("model-labelled") for each in drafted)
    assert "exists already" in cli("draft", "docs")[2]


def test_a_written_question_is_kept_only_if_its_passage_has_the_answer(cli, tmp_path, model):
    _, out, _ = cli("draft", "docs")
    [question] = read_questions(tmp_path / "questions.csv")
    assert question.evidence[0].quote == "Employees get 28 days of paid holiday a year."
    assert "200 in, 14 out" in out
    assert {(path, key, body["model"]) for path, key, body in model.requests} == {
        ("/v1/chat/completions", "test-key", "tiny")
    }


@pytest.mark.parametrize(
    ("status", "reply", "message"),
    [(401, "", "Check OPENAI_API_KEY"), (200, '{"question": ', "No question could be drafted")],
)
def test_a_failing_model_gives_one_message(cli, tmp_path, model, status, reply, message):
    model.status, model.reply = status, reply
    code, _, errors = cli("draft", "docs")
    assert code == 1
    assert message in errors
    assert not (tmp_path / "questions.csv").exists()
