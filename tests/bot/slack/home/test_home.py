"""Home, used as a person would use it."""

from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import update

import rag.sample
from rag.core.errors import ModelError
from rag.operations.upkeep import Follower
from rag.store import membership
from rag.store.tables import DocumentRow, TurnRow, now
from tests.bot.slack.doing import held
from tests.standins.loopback import Response

HANDBOOK = Path(rag.sample.__file__).parent / "docs" / "handbook.pdf"


@pytest.mark.slow
def test_a_vault_is_made_filled_changed_and_deleted_without_a_command(
    server, slack, al, library, web, screen
):
    home = screen(al)
    library.vault("taken", create=True)
    assert "Create one and add a file" in home.open()
    home.press("New vault")
    assert "Another vault" in home.fill(name="TAKEN")["name"]
    assert "This vault is empty. Add a file" in home.fill(name="Office")
    vault = library.vault("Office")

    assert "only you can read" in home.press("Add files")
    files = [slack.file("handbook.pdf", HANDBOOK.read_bytes()), slack.file("tool.exe", b"MZ")]
    added = home.fill(files=files)
    assert "Added handbook.pdf to Office" in added and "couldn't read tool.exe" in added
    assert "handbook.pdf" in home.close()
    for content, said in (("v1", "Added"), ("v1", "already holds"), ("v2", "Keep both")):
        home.press("Add files")
        assert said in home.fill(files=[slack.file("plan.txt", f"The plan is {content}.")])
        home.close()

    home.press("Open", beside="handbook.pdf")
    home.press("Annotate")
    assert home.fill(text="…", page="99").keys() == {"text", "page"}
    home.fill(text="Lunch is free on Fridays.", page="2")
    assert "Note by al on handbook.pdf, p. 2" in home.close()
    home.press("Open", beside="Lunch")
    assert "_Lunch is free on Fridays._" in home.press("Edit")
    home.fill(text="Lunch is free on Mondays.")
    assert "Lunch is free on Mondays." in held(server, vault)

    home.close()
    home.press("Add a web address")
    assert "url" in home.fill(url="not an address")
    home.fill(url="http://docs.test/parking")
    assert "Parking" in home.close() and "Added *Parking*" in al.seen_text()
    home.choose("Sources")
    home.press("Open")
    home.press("Edit")
    home.fill(title="Car park", description="Where guests leave their cars.")
    assert any("leave their cars" in text for text in held(server, vault))
    web.pages["docs.test/parking"] = Response("", 500)
    home.close()
    home.press("Open")
    home.press("Read it again")
    assert "500" in home.close()
    assert "1 source failing" in home.open() and "1 source failing" in home.press("Open")

    home.press("Open", beside="handbook.pdf")
    home.press("Mark as superseded")
    assert vault.document("handbook.pdf").superseded and "Superseded" in home.close()
    home.press("Open", beside="handbook.pdf")
    assert "1 annotation would go too" in home.press("Remove")
    home.press("Remove it")
    assert "Lunch" not in home.close()

    home.choose("Rename vault")
    assert "# Büro" in home.fill(name="Büro")
    activity = home.choose("Recent activity")
    assert "al renamed the vault" in activity and "al removed a document" in activity
    assert "handbook" not in activity

    home.choose("Delete vault")
    assert "nothing was deleted" in home.fill(name="Office")
    assert "Deleted" in home.fill(name="büro")
    assert "Create one" in home.close() and [v.name for v in library.vaults()] == ["taken"]


@pytest.mark.slow
def test_new_readers_are_named_first_and_a_vault_keeps_an_owner(
    server, slack, al, bo, channel, linked, screen
):
    cy, gus = slack.user("cy", locale="de-DE"), slack.user("gus", guest=True)
    other = slack.channel("other", members=[al, cy, gus], private=True)
    home, theirs, bos = screen(al), screen(cy), screen(bo)
    bos.open("docs")
    assert f"<#{channel.id}>, al." in bos.press("Write an annotation")

    home.open("docs", "Members")
    home.press("Add members")
    assert "leave out: gus" in home.fill(people=[cy, gus])
    assert "Add cy to docs as viewer?" in home.fill(people=[cy])
    assert "docs" not in theirs.open()
    home.press("Confirm")
    assert "Deine Vaults\ndocs" in str(cy.home) and "al hat dir im Vault" in cy.seen_text()
    assert "hinzufügen" not in theirs.press("Öffnen")

    # The form that bo has open doesn't name cy.
    again = bos.fill(text="The key is under the mat.")
    assert "gained readers" in again and "al, cy." in again and len(linked.documents()) == 1
    assert "Added Note by bo" in bos.fill()

    home.close()
    home.press("Change", beside="al")
    assert "needs an owner" in home.fill(role="viewer")
    home.close()
    home.press("Change", beside="cy")
    home.press("Remove from vault")
    home.press("Confirm")
    assert "building.txt" not in str(cy.home)

    home.close()
    home.choose("Name experts")
    home.fill(people=[bo])
    assert "Experts: bo" in home.close()

    home.choose("Channels")
    home.press("Link a channel")
    assert "/invite" in home.fill(channel=slack.channel("far", members=[al], with_bot=False))
    assert "(al, cy)" in home.fill(channel=other)
    home.press("Link it")
    home.close()
    home.press("Change", beside=other.id)
    assert "private replies" in home.fill(listens="questions", seen_by="asker")
    with server.engine.db.read() as session:
        assert membership.reply_rule(session, slack.team_id, other.id) == ("questions", True)
    home.press("Change", beside=other.id)
    assert "(gus)" in home.press("Open to guests")
    home.press("Open it")
    assert "open to guests" in home.close()
    home.press("Change", beside=other.id)
    home.press("Unlink")
    home.press("Confirm")
    assert other.id not in home.close()

    bo.leave(channel)
    server.wait_until_idle()
    assert "docs" not in str(bo.home)


def test_an_admin_takes_over_only_what_its_owners_have_left(
    server, slack, al, linked, library, screen
):
    library.vault("the operator's own", create=True)
    home = screen(slack.user("ada", admin=True))
    assert "without an owner" not in home.open()
    slack.deactivate(al)
    assert "1 vault without an owner" in home.open()
    listed = home.press("Show")
    assert "Was owned by al" in listed and "operator" not in listed
    assert "You (ada) could then read" in home.press("Take over")
    assert "building.txt" not in home.person.seen_text()
    home.press("Confirm")
    assert "no longer a full member" in home.close()
    assert "ada took the vault over" in home.choose("Recent activity")


def test_a_starter_is_answered_and_conversations_are_found_read_and_cleared(
    server, slack, al, bo, channel, linked, screen
):
    al.mention(channel, "Who services the boiler?")
    home = screen(al)
    home.open()
    assert "Messages tab" in home.press("Summarize building.txt")
    assert al.wait_for_text("al asked").channel == al.dm_channel.id
    home.close()
    assert "Direct message" in home.press("Conversations")
    assert "Warmhaus" in home.press("Open", beside="boiler")
    linked.remove("building.txt")
    home.close()
    assert "Warmhaus" not in home.press("Open", beside="boiler")
    home.press("Clear")
    home.press("Clear it")
    assert "boiler" not in home.close()
    screen(bo).open()
    assert "haven't asked" in screen(bo).press("Conversations")


def test_a_request_is_decided_and_its_share_read_and_revoked_on_home(server, al, bo, screen):
    owner, asker = screen(al), screen(bo)
    al.dm("Remember that the door code is 4711.")
    owner.open()
    owner.press("Notes and requests")
    owner.choose("Who may find me")
    owner.press("Named")
    bo.dm("What is the door code?")
    server.wait_until_idle()
    bo.click(bo.dm_channel.messages[-1], "Ask al (sends your name and question)")
    asker.open()
    assert "Waiting for you\nWhat is the door code?  [Review]\n    bo asks you" in owner.open()
    owner.press("Review")
    owner.press("Share")
    assert "Waiting for you" not in owner.close()

    assert "al shared an answer" in asker.open()
    assert "Waiting for you" not in asker.press("Mark as read")
    asker.press("Notes and requests")
    assert "4711" in asker.choose("Your shares")
    owner.press("Notes and requests")
    owner.choose("Your shares")
    owner.press("Open")
    owner.press("Revoke")
    assert "no longer shared" in asker.press("Open")


@pytest.mark.slow
def test_indexing_that_fails_says_so_until_it_works(
    server, slack, al, linked, write, screen, monkeypatch, request
):
    def refuse(*_):
        raise ModelError("The model is away.")

    monkeypatch.setattr("rag.operations.upkeep._REST_AFTER_FAILURE_SECONDS", 0)
    engine, home = server.bot.engine, screen(al)
    follower = Follower(engine)
    follower.start()
    request.addfinalizer(follower.stop)
    with monkeypatch.context() as patch:
        patch.setattr("rag.ingest.indexer._embed_new", refuse)
        linked.add(write("lift.txt", "The lift is serviced in May."), wait=False)
        slack.wait_for(lambda: engine.stalled)
        shown = home.open("docs")
        assert "1 of 2 documents are ready" in shown and "It has failed" in shown
    slack.wait_for(lambda: not engine.stalled)
    assert "It has failed" not in home.open("docs")


@pytest.mark.slow
def test_usage_shows_an_owner_only_what_was_asked_where_they_can_read(
    server, slack, al, bo, channel, linked, write, screen, syncbot
):
    def ask(question, where=channel):
        bo.mention(where, question)
        server.wait_until_idle()
        return slack.posts[-1]

    board = slack.channel("board", members=[bo], private=True)
    linked.link(board.id)
    ask("Who services the boiler?")
    with server.engine.db.write() as session:
        session.execute(update(TurnRow).values(created_at=now() - timedelta(days=14)))
        session.execute(update(DocumentRow).values(updated_at=now() - timedelta(days=400)))
    ask("Who services the boiler?")
    bo.click(ask("Who services the boiler?"), "👎")
    for question in ("Where do visitors park?", "Which floor has showers?", "Thanks!"):
        ask(question)
    linked.add(write("parking.txt", "Visitors park in row seven."))
    ask("Where do visitors park?")
    ask("Whom do we merge with?", board)
    bo.dm("Is my salary negotiable?")

    [usage] = syncbot("usage", "docs", "--json").records
    assert [week["questions"] for week in usage["weeks"]] == [0, 0, 0, 0, 0, 1, 0, 6]
    assert usage["topics"][0] == {"question": "Who services the boiler?", "times": 3}
    printed = syncbot("usage", "docs").out
    assert "3× building.txt, unchanged since" in printed and "salary" not in printed

    shown = screen(al).open("docs", "Usage")
    assert "6 questions in 8 weeks: 67% answered, 33% declined, 17% voted down" in shown
    assert "███░░ 5" in shown and "building.txt (cited 3 times" in shown
    most_asked, _, gaps = shown.partition("Open gaps")
    assert "boiler?" in most_asked and "(3×)" in most_asked
    assert "showers" in gaps and "park" not in gaps
    assert not any(word in shown for word in ("merge", "salary", bo.id))
    assert "Usage" not in screen(bo).open("docs")


def test_an_owner_tunes_edits_the_glossary_and_undoes(server, al, bo, linked, write, screen):
    def reads_kettle_as_boiler():
        notices = linked.ask("Who services the kettle?").notices
        return any("kettle" in each and "boiler" in each for each in notices)

    linked.add(write("terms.txt", "We pay for Professional Development (ProDev)."))
    linked.add(write("budget.txt", "The professional development budget is 900 euros."))
    linked.add(write("leave.txt", "Professional development takes up to five days."))
    home = screen(al)
    assert "The glossary is empty" in home.open("docs", "Glossary and tuning")
    home.press("Tune this vault")
    assert "I'm tuning docs" in home.fill(wrong="One in 20")
    assert "1 switched on" in al.seen_text() and "labels in a file: 30" in al.seen_text()
    assert "ProDev = Professional Development" in home.close()

    assert not reads_kettle_as_boiler()
    home.press("Add a term")
    assert "have to differ" in home.fill(term="kettle", meaning="Kettle")
    assert "in use" in home.fill(term="kettle", meaning="boiler")
    assert reads_kettle_as_boiler()
    home.close()
    home.press("Undo")
    shown = home.close()
    assert "ProDev" not in shown and "kettle = boiler" in shown
    home.press("Change", beside="kettle = boiler")
    home.press("Remove")
    assert not reads_kettle_as_boiler()
