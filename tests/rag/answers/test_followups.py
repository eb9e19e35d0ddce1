"""Follow-ups, with the real local models and no language model."""

import pytest

from rag import SyncBotError

HOLIDAY = "How many days of paid holiday do employees get?"


def after(*questions):
    return [{"role": "user", "content": question} for question in questions]


@pytest.mark.parametrize(
    ("earlier", "question", "expected"),
    [
        ([HOLIDAY], "And for contractors?", "Contractors get no paid holiday"),
        ([HOLIDAY], "Do they carry over?", "five unused days"),
        (["How long is parental leave?"], "What about the sabbatical?", "three months"),
        (["What is the hotel limit in Leipzig?", "And in Porto?"], "And London?", "190 euros"),
        (["What does the IT guide say about backups?"], "And passwords?", "14 characters"),
    ],
)
def test_a_follow_up_is_answered_from_the_thread(sample, earlier, question, expected):
    assert expected in sample.ask(question, history=after(*earlier)).citations[0].quote


@pytest.mark.slow
@pytest.mark.parametrize(
    ("question", "expected"),
    [("Where do I park?", "car park"), ("What about the VPN?", "build servers")],
)
def test_a_change_of_subject_is_not_dragged_back(sample, question, expected):
    assert expected in sample.ask(question, history=after(HOLIDAY)).text
    assert expected in sample.search(question, history=after(HOLIDAY)).passages[0].text


@pytest.mark.slow
@pytest.mark.parametrize("question", ["What is the capital of Peru?", "And for interns?"])
def test_the_last_answer_is_not_given_again_for_what_the_vault_lacks(sample, question):
    assert sample.ask(question, history=after(HOLIDAY)).status == "not_found"


def test_it_is_the_document_that_was_just_cited(sample):
    history = [*after("Who signs off?"), {"role": "assistant", "content": "[1] release-process.md"}]
    summary = sample.ask("Summarize it", history=history)
    assert {each.document for each in summary.citations} == {"release-process.md"}


@pytest.mark.parametrize("history", ["hello", ["hello"], [{"role": "user"}]])
def test_a_malformed_history_is_refused_with_an_example(sample, history):
    with pytest.raises(SyncBotError, match='"role": "user"'):
        sample.ask("Why?", history=history)
