"""Adding addresses and annotations, listing and removing."""

import json

import pytest
from sqlalchemy import update

from bot.slack.vaults import sources
from rag.store.tables import SourceRow, now
from tests.bot.slack.doing import held
from tests.standins.loopback import Response
from tests.standins.website import FakeWeb, page

pytestmark = pytest.mark.slow


@pytest.fixture
def run(server, channel):
    return lambda person, line: server.reply_to(person.command(channel, f"/syncbot {line}"))


@pytest.fixture
def web(monkeypatch):
    logins = {"docs.test": {"headers": {"Authorization": "Bearer secret"}, "vaults": ["Wiki"]}}
    monkeypatch.setenv("SYNCBOT_SITE_LOGINS", json.dumps(logins))
    monkeypatch.setenv("SYNCBOT_ALLOWED_HOSTS", "docs.test")
    with FakeWeb(monkeypatch) as fake:
        yield fake


def test_a_contributor_changes_their_own_annotation_and_an_owner_any(
    server, slack, al, bo, channel, linked, run
):
    cy = slack.user("cy")
    cy.join(channel)
    reply = run(bo, 'annotate on building.txt: They say "call first"')
    assert "Note by bo on building.txt" in reply.text and "/syncbot edit 2" in reply.text
    assert held(server, linked)[1] == 'They say "call first"'
    assert linked.document(2).author == bo.id
    assert "Only whoever added it" in run(cy, "edit 2 Nonsense.").text
    assert "Only whoever added it" in run(cy, "remove 2").text
    assert "Changed" in run(al, "edit #2 Call on Mondays.").text
    assert "by al" in linked.read(2)[0].heading
    assert "Call on Mondays." in run(cy, "list annotation").text
    assert "no document" in run(bo, "annotate on nonesuch: Text.").text

    question = run(al, "remove building.txt")
    assert "1 annotation would go too" in question.text and len(linked.documents()) == 2
    al.click(question, "Remove it")
    assert held(server, linked) == []


def test_a_listing_pages_and_shows_only_this_channel_s_vaults(
    server, slack, library, al, channel, linked, write, run
):
    linked.add(*(write(f"{n}.txt", "Words.") for n in range(21)), wait=False)
    other = library.vault("other", create=True)
    other.add(write("hidden.txt", "Words."), wait=False)
    other.set_member(al.id, "owner")
    first = run(al, "list")
    assert "1 to 20 of 22" in first.text
    assert "building.txt" in server.reply_to(al.click(first, "Show more")).text
    assert "no document" in run(al, "remove 23").text and "hidden" not in al.seen_text()
    gus = slack.user("gus", guest=True)
    gus.join(channel)
    for line in ("list", "annotate Text.", "add http://docs.test/"):
        assert "full members" in run(gus, line).text


def test_a_member_s_address_gets_the_login_only_in_the_vault_that_the_operator_named(
    web, server, library, bo, channel, linked, run
):
    secret = page("Pay", "The bonus is 900 euros.")
    web.pages["docs.test/pay"] = lambda request: secret if request.bearer else Response("", 401)
    wiki = library.vault("wiki", create=True)
    wiki.link(channel.id)
    bo.click(run(bo, "add http://docs.test/pay Bonus rules | Who gets what"), "Add to docs")
    assert "Its title and description were added" in bo.wait_for_text("refused access").text
    assert held(server, linked)[1:] == ["Bonus rules\n\nWho gets what"]
    bo.click(run(bo, "add http://docs.test/pay"), "Add to wiki")
    bo.wait_for_text("Added *Pay*")
    assert held(server, wiki) == ["The bonus is 900 euros."]
    assert wiki.document("Pay").author == bo.id


def test_a_member_can_t_widen_the_operator_s_source_to_borrow_its_login(
    web, server, bo, linked, run
):
    web.pages["docs.test/"] = page("Home", "Welcome here.", "pay")
    linked.add("http://docs.test/", wait=False)
    assert "Someone else has added" in run(bo, "add site http://docs.test/").text
    assert [request.bearer for request in web.requests] == ["secret"]


def test_a_failing_site_tells_the_owner_once_and_can_be_removed(
    web, server, al, bo, channel, linked, run, monkeypatch
):
    monkeypatch.setattr(sources, "_TURN_SECONDS", 0)  # the crawl pauses after each page
    web.pages["other.test/"] = page("Home", "Welcome here.", "a")
    web.pages["other.test/a"] = page("A", "About apples.")
    bo.command(channel, "/syncbot add site http://other.test")
    bo.wait_for_text("Added *2 pages*")
    web.pages.clear()
    for _ in range(2):
        server.wait_until_idle()
        with server.engine.db.write() as session:
            session.execute(update(SourceRow).values(due_at=now()))
        sources.queue_due_sources(server.bot)
    assert "About apples." in held(server, linked)
    assert len([post for post in al.dm_channel.messages if "couldn't refresh" in post.text]) == 1
    assert "1 source failing" in run(al, "status").text
    bo.click(run(bo, "remove http://other.test"), "Remove it")
    assert len(held(server, linked)) == 1
