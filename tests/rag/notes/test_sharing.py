"""Caps, merging and expiry, and that none of them tells an asker of a match."""

from contextlib import closing
from datetime import timedelta

import pytest

from rag.access.scopes import Member, scope_for
from rag.answers import pipeline
from rag.answers.request import Request
from rag.core.errors import NotFoundError, SyncBotError
from rag.core.people import Person
from rag.core.settings import Settings
from rag.engine import Engine
from rag.notes import inquiries, ledger, notebook, requests
from rag.notes.records import Findable
from rag.operations import personal_data
from rag.readers.base import Upload
from rag.store.tables import now

AL, BO, CY = (Person("T1", name) for name in ("al", "bo", "cy"))
QUESTION = "What is the door code?"


@pytest.fixture
def engine(fast_models):
    with closing(Engine(Settings.load())) as opened:
        yield opened


def tell(engine, person, text="The door code is 4711."):
    return notebook.remember(engine, person, person.user_id, text, text)


def ask(engine, asker, question=QUESTION, is_colleague=lambda user: True):
    inquiry = inquiries.ask(engine, asker, question)
    inquiries.send(engine, inquiry.id, is_colleague)
    return inquiry


def pending(engine, *owners):
    return [r for owner in owners for r in requests.to_owner(engine, owner, pending_only=True)]


def pass_days(engine, monkeypatch, days):
    monkeypatch.setattr(requests, "now", lambda: now() + timedelta(days=days, minutes=1))
    requests.remind_and_expire(engine)


def test_no_match_a_refusal_and_silence_look_the_same_until_one_closing(engine, monkeypatch):
    def view(asker):
        held = personal_data.held_about(engine, Member(asker, frozenset()))
        own = ("id", "inquiry_id", "at", "created_at", "closes_at")
        return {
            kind: [{k: v for k, v in record.items() if k not in own} for record in records]
            for kind, records in held.items()
        }

    unmatched, refused, ignored = askers = [Person(team, "al") for team in ("T1", "T2", "T3")]
    owners = [Person(team, "bo") for team in ("T2", "T3")]
    for owner in owners:
        tell(engine, owner)
    for asker in askers:
        ask(engine, asker)
    requests.decline(engine, owners[0], pending(engine, owners[0])[0].id)
    for days in (0, 3, 4, 6.9, 7, 8):
        pass_days(engine, monkeypatch, days)
        assert view(unmatched) == view(refused) == view(ignored)
        assert [each.kind for each in ledger.notifications_of(engine, ignored)] == ["closed"] * (
            days >= 7
        )
    assert [each.kind for each in ledger.notifications_of(engine, owners[1])] == [
        "reminder",
        "request",
    ]
    assert not ledger.notifications_of(engine, owners[1], unread_only=True)
    with pytest.raises(requests.AlreadyDecided, match="expired"):
        requests.share(engine, owners[1], requests.to_owner(engine, owners[1])[0].id)


def test_three_owners_are_asked_once_and_a_refusal_is_final(engine):
    owners = [Person("T1", f"owner{n}") for n in range(5)]
    for owner in owners:
        tell(engine, owner)
    assert ask(engine, AL).id == ask(engine, AL, "what is the DOOR code").id
    reworded = ask(engine, AL, "Which code has the door?")
    first, second, _ = pending(engine, *owners)
    refuser, sharer = [owner for owner in owners if pending(engine, owner)][:2]
    with pytest.raises(NotFoundError):
        requests.share(engine, sharer, first.id)
    requests.decline(engine, refuser, first.id)
    requests.share(engine, sharer, second.id)
    assert {each.id: each.state for each in inquiries.of_asker(engine, AL)}[
        reworded.id
    ] == "answered"
    personal_data.erase(engine, AL)
    ask(engine, AL, "door code")
    assert not pending(engine, refuser)


def test_asking_again_finds_a_newer_note_and_withdrawing_is_no_way_to_pester(engine):
    ask(engine, AL)
    tell(engine, BO)
    for _ in range(5):
        inquiries.withdraw(engine, AL, ask(engine, AL).id)
    assert len(requests.to_owner(engine, BO)) == inquiries.WAITING_FROM_ONE_ASKER


def test_caps_count_questions_for_an_asker_and_requests_for_an_owner(engine):
    things = ["door", "gate", "shed", "safe", "garage", "locker", "van", "attic", "cellar", "loft"]
    for thing in things:
        tell(engine, BO, f"The {thing} code is 4711.")
    for thing in things:
        ask(engine, AL, f"What is the {thing} code?")
    assert len(pending(engine, BO)) == inquiries.WAITING_FROM_ONE_ASKER
    personal_data.erase(engine, AL)
    with pytest.raises(inquiries.TooManyQuestions):
        ask(engine, AL, "Does anybody know anything?")
    for n in range(12):
        ask(engine, Person("T1", f"asker{n}"))
    assert len(requests.to_owner(engine, BO)) == inquiries.REQUESTS_A_DAY_TO_ONE_OWNER


def test_who_is_matched(engine):
    def owners(gone=""):
        return {m.owner for m in inquiries.matches(engine, AL, QUESTION, lambda user: user != gone)}

    for person in (AL, BO, Person("T2", "di")):
        tell(engine, person)
    note = tell(engine, CY)
    assert (owners(), owners(gone="bo"), owners(gone="al")) == ({"bo", "cy"}, {"cy"}, set())
    notebook.set_findable(engine, BO, Findable.OFF)
    notebook.set_offered(engine, CY, note.id, False)
    assert not owners()


def test_a_table_gives_its_row_and_a_near_miss_is_shown_as_the_closest(engine):
    def answer(question):
        with engine.db.read() as session:
            scope = scope_for(session, Member(BO, frozenset()))
        return pipeline.answer(Request(engine, scope, question)).answer

    prices = Upload("prices.csv", b"Item,Price\nBolt,3\nNut,2\nWasher,9\n")
    notebook.remember_file(engine, BO, "bo", "m1", "F1", prices)
    tell(engine, BO, "wifi: Tulip-2291")
    [row] = answer("What is the price of a washer?").citations
    assert (row.quote, row.source) == ("Washer\t9", "prices.csv, row 4")
    missed = answer("wifi password")
    assert missed.status == "not_found" and missed.closest[0].quote == "wifi: Tulip-2291"


def test_a_late_edit_is_dropped_and_bad_text_is_refused(engine):
    note = tell(engine, BO)
    notebook.edit(engine, BO, note.id, "The door code is 3.", as_of="3")
    notebook.edit(engine, BO, note.id, "The door code is 2.", as_of="2")
    for text, cause in ((" ?! ", "no words"), ("word " * 9000, "over the limit")):
        with pytest.raises(SyncBotError, match=cause):
            notebook.edit(engine, BO, note.id, text, as_of="4")
    assert notebook.get(engine, BO, note.id).text == "The door code is 3."


@pytest.mark.slow
def test_a_german_note_is_matched_by_its_meaning():
    with closing(Engine(Settings.load())) as engine:  # with the real models
        tell(engine, BO, "Ein Hotel darf auf einer Reise nicht mehr als 120 Euro pro Nacht kosten.")

        def owners(question):
            return [each.owner for each in inquiries.matches(engine, AL, question, bool)]

        assert owners("Wie teuer darf ein Hotelzimmer sein?") == [BO.user_id]
        assert owners("Wer darf auf einer Reise den Dienstwagen fahren?") == []
