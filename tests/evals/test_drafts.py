from pathlib import Path

import pytest

from rag.core.people import Person
from rag.labels.questions import read_questions
from rag.learning import feedback, questions
from rag.store import conversations
from tests.standins.llm import FakeLLM


@pytest.fixture(autouse=True)
def filled(vault, write):
    holiday = "Employees get 28 days of paid holiday a year."
    founding = "The company was founded in 2014 by two engineers."
    vault.add(write("rules.txt", f"{holiday}\n\n{founding}"), wait=False)


@pytest.fixture
def model(monkeypatch):
    with FakeLLM() as fake:
        fake.configure(monkeypatch)
        yield fake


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
    for _ in range(2):
        model.say('```json\n{"question": "How much vacation is there?", "answer": "28 days"}\n```')
    _, out, _ = cli("draft", "docs")
    [question] = read_questions(tmp_path / "questions.csv")
    assert question.evidence[0].quote == "Employees get 28 days of paid holiday a year."
    assert len(model.requests) == 2 and "Tokens: " in out


@pytest.mark.parametrize("message", ["refused the key", "No question could be drafted"])
def test_a_failing_model_gives_one_message(cli, tmp_path, model, message):
    for _ in range(2):
        model.fail(401) if "key" in message else model.say('{"question": ')
    code, _, errors = cli("draft", "docs")
    assert code == 1
    assert message in errors
    assert not (tmp_path / "questions.csv").exists()


def test_what_people_asked_in_the_open_takes_the_place_of_gaps(fast_models, vault, write, cli):
    vault.add(write("faq.md", "# FAQ\n\n## Can I bring my dog?\n\nOnly on Fridays."))
    holiday, lift = "How many days of paid holiday do employees get?", "Who repairs the lift?"
    for n, text in enumerate(["Where is the roof key?", lift, lift, holiday, "Is Al leaving?"]):
        answer, where = vault.ask(text), conversations.Conversation("T1", "C1", str(n), "")
        with vault._engine.db.write() as session:
            conversations.record(session, where, str(n), "U1", text, answer)
            turn = questions.turn_id(session, where, str(n))
            if "leaving" not in text:  # that one was asked in private
                questions.record(session, turn, [vault._id])
            if text == holiday:
                feedback.cast_vote(session, turn, Person("T1", "U1"), helpful=True)
    assert "Correct them" in cli("draft", "docs")[1]
    drafted = read_questions(Path("questions.csv"))
    assert [(each.question, each.pending) for each in drafted] == [
        (holiday, False),
        (lift, True),
        ("Where is the roof key?", True),
        ("Can I bring my dog?", True),
    ]
    assert drafted[-1].evidence[0].quote == "Only on Fridays."
