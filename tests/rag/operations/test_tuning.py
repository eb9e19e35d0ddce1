"""The glossary and the fitted threshold: what they learn from, and what they go with."""

import json
import math
import random

import pytest
from sqlalchemy import func, select, update

from rag import SyncBotError
from rag.answers.quoted.confidence import WEIGHTS, Kind
from rag.core.people import Person
from rag.learning import feedback, questions
from rag.learning.calibration import Case, threshold_for
from rag.operations import personal_data
from rag.query import glossary
from rag.store import conversations
from rag.store.tables import TurnRow
from rag.store.tables.learning import CaseRow, TermRow
from tests.standins.cohere import FakeCohere

BUDGET = "What is the prodev budget?"


@pytest.fixture(autouse=True)
def _confidence_by_shared_words(fast_models, monkeypatch):
    """The real weights are fitted to the real models."""
    monkeypatch.setitem(WEIGHTS, Kind.PROSE, {"bias": -3, "words nearby": 7})


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("We fund Professional Development (ProDev).", {"ProDev": "Professional Development"}),
        ("Take TOIL (time off in lieu) soon.", {"TOIL": "time off in lieu"}),
        ("OKRs\tObjectives and Key Results", {"OKRs": "Objectives and Key Results"}),
        ("Die Deutsche Bahn (DB) zahlt.", {"DB": "Deutsche Bahn"}),
        ("Ask the office manager (Olga) or the board (US).", {}),
        ("Ergonomics: ergonomic chairs", {}),
    ],
)
def test_abbreviations_are_found_where_they_are_defined(text, found):
    assert dict(glossary.defined_in(text)) == found


@pytest.fixture
def handbook(vault, write):
    texts = {
        "terms.txt": "ProDev: professional development\n\nWHO: Work Health Office",
        "budget.txt": "The professional development budget is 900 euros.",
        "days.txt": "Professional development takes five days. Ask the Work Health Office.",
        "boiler.txt": "The boiler is serviced by Warmhaus. Tell the Work Health Office.",
    }
    vault.add(*(write(name, text) for name, text in texts.items()))
    vault.configure(answer_threshold=0.9)
    return vault


def stored(vault, *columns):
    with vault._engine.db.read() as session:
        return [tuple(row) for row in session.execute(select(*columns))]


def ask_in_slack(vault, user, question, *, openly=True, helpful=None):
    answer, message = vault.ask(question), f"{user} {question}"
    where = conversations.Conversation("T1", "C1" if openly else "D1", message, "")
    with vault._engine.db.write() as session:
        conversations.record(session, where, message, user, question, answer)
        turn = questions.turn_id(session, where, message)
        questions.record(session, turn, [vault._id] * openly)
        if helpful is not None:
            feedback.cast_vote(session, turn, Person("T1", f"voter of {user}"), helpful=helpful)


def test_a_found_term_is_used_undone_and_goes_with_its_document(handbook, library, write, syncbot):
    def is_understood():
        return "900 euros" in handbook.ask(BUDGET).text

    assert not is_understood()
    printed = syncbot("tune", "docs").out
    assert "ProDev = professional development" in printed and "labels in a file: 30" in printed
    assert is_understood() and "professional development" in handbook.ask(BUDGET).notices[0]
    assert not handbook.ask("who services the boiler?").notices
    assert handbook.tune().terms_on == 0

    assert syncbot("tune", "docs", "--undo").ok and not is_understood()
    assert "no tuning to undo" in syncbot("tune", "docs", "--undo").err
    handbook.tune()
    handbook.add(write("terms.txt", "ProDev: professional development"))
    library.purge()
    assert stored(handbook, TermRow.term) == [("ProDev",)]
    handbook.remove("terms.txt")
    assert not stored(handbook, TermRow.term) and not is_understood()


def test_a_rewording_counts_if_it_was_open_and_two_people_agree(handbook, library):
    handbook.remove("terms.txt")
    rewordings = [("U1", "heater", True), ("U2", "heater", True), ("U3", "lift", True)]
    for user, word, openly in [*rewordings, ("U4", "furnace", False)]:
        ask_in_slack(handbook, user, f"Who services the {word}?", openly=openly)
        ask_in_slack(handbook, user, "Who services the boiler?", openly=openly)
    handbook.tune()
    terms = TermRow.term, TermRow.meaning, TermRow.is_on
    assert set(stored(handbook, *terms)) == {("heater", "boiler", True), ("lift", "boiler", False)}
    assert "Warmhaus" in handbook.ask("Who services the heater?").text
    assert handbook.ask("Who services the lift?").status == "not_found"

    personal_data.erase(handbook._engine, Person("T1", "U1"))
    assert handbook.ask("Who services the heater?").status == "not_found"
    with handbook._engine.db.write() as session:
        session.execute(update(TurnRow).filter_by(asker="U3").values(question="Never mind."))
    library.purge()
    assert not stored(handbook, *terms)


def test_a_term_that_makes_answers_worse_stays_off(handbook, write):
    sheet = write("q.csv", f"question,answerable\n{BUDGET},no")
    report = handbook.tune(sheet)
    assert (report.with_glossary.wrong.value, report.after.wrong) == (1, None)
    assert set(stored(handbook, TermRow.term, TermRow.is_on)) == {("ProDev", False), ("WHO", True)}


@pytest.mark.parametrize("allowed", [0.05, 0.15])
def test_the_threshold_keeps_to_the_rate_on_new_answers(allowed):
    chance = random.Random(1)

    def drawn(count):
        """They are right less often than their confidence says."""
        logits = [chance.gauss(1.5, 2) for _ in range(count)]
        return [
            Case(1 / (1 + math.exp(-each)), chance.random() < 1 / (1 + math.exp(each - 1)))
            for each in logits
        ]

    threshold = threshold_for(drawn(300), allowed)
    shown = [case.is_wrong for case in drawn(20_000) if case.confidence >= threshold]
    assert sum(shown) / len(shown) == pytest.approx(allowed, abs=0.025)


@pytest.fixture
def machines(vault, write):
    """It answers far too readily: of a machine that it doesn't know, with another's keeper."""
    lines = [f"## Hall{n}\n\nThe zork{n} is serviced by Keeper{n}." for n in range(16)]
    vault.add(write("machines.md", "\n\n".join(lines)))
    vault.configure(answer_threshold=0.01)
    return vault


@pytest.mark.slow
def test_a_threshold_fitted_to_votes_goes_with_the_voters(machines, library):
    for n in range(32):
        ask_in_slack(machines, f"U{n % 2}", f"Who services the zork{n}?", helpful=n < 16)
    ask_in_slack(machines, "U3", "Who services the zork99?", openly=False, helpful=False)
    report = machines.tune(wrong=0.1)
    assert report.questions == 32
    assert report.before.values() == (1, 0.5)
    assert report.after.useful.value == 1 and report.after.wrong.value <= 0.1
    assert machines.settings.answer_threshold == report.threshold
    assert machines.ask("Who services the zork40?").status == "not_found"

    for voter, left in (("U0", 16), ("U1", 0)):
        personal_data.erase(machines._engine, Person("T1", f"voter of {voter}"))
        library.purge()
        assert stored(machines, func.count(CaseRow.id)) == [(left,)]
        assert (machines.settings.answer_threshold == 0.01) is (not left)


def test_a_threshold_is_fitted_under_cohere_and_undone(machines, write, syncbot, monkeypatch):
    rows = [f"Who services the zork{n}?,{f'Keeper{n},yes' if n < 16 else ',no'}" for n in range(32)]
    sheet = write("q.csv", "\n".join(["question,facts,answerable", *rows]))
    with FakeCohere() as cohere:
        monkeypatch.setenv("CO_API_KEY", cohere.api_key)
        monkeypatch.setenv("CO_API_URL", cohere.url)
        report = json.loads(syncbot("tune", "docs", "--questions", sheet, "--json").out)
        assert len(cohere.requests) == 32  # once each, though each is asked twice
        assert syncbot("tune", "docs", "--questions", sheet).out.count("did no better") == 1
    assert machines.settings.answer_threshold == report["threshold"] > 0.01
    machines.undo_tuning()
    assert machines.settings.answer_threshold == 0.01


def test_bad_input_is_refused(vault, syncbot):
    assert syncbot("tune", "docs", "--wrong", "5").status == 2
    assert syncbot("tune", "docs", "--undo", "--wrong", "0.1").status == 2
    with pytest.raises(SyncBotError, match="is empty"):
        vault.tune()
