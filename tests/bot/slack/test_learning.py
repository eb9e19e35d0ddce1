"""Votes, experts, verified answers and the digest."""

import json
import time
from datetime import timedelta

import pytest
from sqlalchemy import text, update

from bot.slack.feedback import digest, experts
from bot.slack.ops.catch_up import CatchUp
from rag.labels.questions import read_questions
from rag.query import equivalence
from rag.store.tables import Base, SourceRow, now
from rag.store.tables.learning import VerifiedRow
from tests.bot.slack.sharing import ASK_ANYONE, seen_by, shown

pytestmark = pytest.mark.slow

BOILER = "Who services the boiler?"


@pytest.fixture
def cy(slack, channel, linked, syncbot):
    """The vault's expert."""
    expert = slack.user("cy")
    expert.join(channel, silent=True)
    assert syncbot("experts", "docs", expert.id).out.strip() == expert.id
    return expert


@pytest.fixture
def verify(server, bo, cy, channel):
    def run(question, answer):
        asked = bo.mention(channel, question)
        server.reply_to(bo.click(server.reply_to(asked), "Ask a person"))
        reply = cy.say(channel, answer, thread=asked)
        saved = server.reply_to(cy.click(server.reply_to(reply), "Save as verified answer"))
        assert "Saved to" in saved.text
        return reply

    return run


def next_digests(server, slack):
    before = slack.mark()
    for _ in range(2):
        digest.queue_digests(server.bot, now() + timedelta(days=7, hours=8))
    server.wait_until_idle()
    return [post for post in slack.posts if post.order > before]


@pytest.mark.usefixtures("fast_models")
def test_experts_are_tagged_once_and_only_their_own_replies_become_verified(
    server, slack, al, bo, cy, channel, linked
):
    asked = bo.mention(channel, "Who repairs the lift? <!channel>")
    declined = server.reply_to(asked)
    tag = server.reply_to(bo.click(declined, "Ask a person"))
    assert (tag.pings, tag.thread_ts, tag.ephemeral) == ({cy.id}, asked.ts, False)
    assert "already been asked" in server.reply_to(bo.click(declined, "Ask a person")).text
    before = slack.mark()
    bo.say(channel, "I think Otis does.", thread=asked)
    server.wait_until_idle()
    assert not [post for post in slack.posts if post.order > before]
    button = "Save my reply as verified"
    assert "Only a vault's experts" in server.reply_to(bo.click(tag, button)).text
    assert "Write your answer" in server.reply_to(cy.click(tag, button)).text
    server.reply_to(cy.say(channel, "Let me check.", thread=asked))
    reply = cy.say(channel, "Hoch & Tief, on 0341 555.", thread=asked)
    server.reply_to(reply)
    for _ in range(2):
        server.reply_to(cy.click(tag, button))
    assert [each.kind for each in linked.documents()] == ["file", "verified"]

    [citation] = linked.ask("who repairs our lifts <!channel>").citations
    assert (
        citation.quote == "Hoch & Tief, on 0341 555." and reply.ts.replace(".", "") in citation.url
    )
    cy.edit(reply, "Schindler.")
    server.wait_until_idle()
    assert linked.ask("Who repairs the lift?").closest[0].quote == "Schindler."
    cy.delete(reply)
    server.wait_until_idle()
    assert linked.ask("Who repairs the lift?").status == "not_found"


@pytest.mark.usefixtures("fast_models")
def test_a_private_channel_s_answer_is_saved_only_after_its_new_readers_are_named(
    server, slack, al, bo, channel, linked
):
    private = slack.channel("board", members=[al, bo], private=True)
    linked.link(private.id)
    asked = bo.mention(private, "Whom do we merge with?")
    tag = server.reply_to(bo.click(server.reply_to(asked), "Ask a person"))
    assert tag.pings == {al.id}  # with no expert named, the owner stands in
    prompt = server.reply_to(al.say(private, "With Initech.", thread=asked))
    question = server.reply_to(al.click(prompt, "Save as verified answer"))
    assert f"<#{channel.id}>" in question.text and len(linked.documents()) == 1
    server.reply_to(al.click(question, "Add it"))
    assert len(linked.documents()) == 2


@pytest.mark.usefixtures("fast_models")
def test_past_its_review_date_an_answer_is_labelled_and_its_author_asked(
    server, slack, al, bo, cy, channel, linked, verify
):
    def falls_due():
        with server.engine.db.write() as session:
            session.execute(update(VerifiedRow).values(review_at=now() - timedelta(days=1)))
        before = slack.mark()
        for _ in range(2):
            experts.queue_reviews(server.bot)
        return server.reply_to(before)

    verify("Who repairs the lift?", "Hoch & Tief.")
    assert linked.ask("Who repairs the lift?").notices == []
    card = falls_due()
    assert card.readers == {cy.id} and "Hoch & Tief" in card.all_text
    assert "may be out of date" in server.reply_to(bo.mention(channel, "Who repairs lifts?")).text
    cy.click(card, "Change")
    server.wait_until_idle()
    cy.fill(answer="Otis.")
    server.wait_until_idle()
    answer = linked.ask("Who repairs the lift?")
    assert (answer.citations[0].quote, answer.notices) == ("Otis.", [])

    cy.leave(channel)
    server.wait_until_idle()
    card = falls_due()
    assert card.readers == {al.id}
    al.click(card, "Remove")
    server.wait_until_idle()
    assert len(linked.documents()) == 1


def test_the_digest_groups_open_questions_and_holds_nothing_private(
    server, slack, al, bo, cy, channel, linked, verify
):
    private = slack.channel("board", members=[bo, cy], private=True)
    linked.link(private.id)
    for words in ("Is there parking for visitors?", "Where can visitors park their car?"):
        server.reply_to(bo.mention(channel, words))
    server.reply_to(bo.mention(channel, "What is the wifi password?"))
    server.reply_to(bo.mention(private, "When is the zebra merger?"))
    server.reply_to(bo.dm("Am I being fired, zebra?"))
    bo.click(server.reply_to(bo.dm(BOILER)), "👎")
    server.wait_until_idle()
    regretted = bo.mention(channel, "Who is zebra dating?")
    server.reply_to(regretted)
    bo.delete(regretted)
    server.wait_until_idle()
    verify("Who repairs the lift?", "Hoch & Tief.")
    with server.engine.db.write() as session:
        common = {"vault_id": linked._id, "kind": "page", "due_at": now() + timedelta(days=1)}
        old = now() - timedelta(days=30)
        session.add(SourceRow(location="https://a.example", failure="it answered 404.", **common))
        session.add(SourceRow(location="https://b.example", refreshed_at=old, **common))

    [digest] = next_digests(server, slack)
    assert digest.readers == {al.id} and not digest.unfurls
    lines = digest.text.splitlines()
    parking = next(at for at, line in enumerate(lines) if "(2×)" in line)
    assert (
        "park" in lines[parking] and "park" in lines[parking + 1] and "wifi" in lines[parking + 2]
    )
    failing, _, stale = digest.text.replace("\u2060", "").partition("stale")
    assert "404" in failing and "b.example" in stale
    assert not any(word in digest.all_text for word in ("zebra", "lift", "boiler", "Voted down"))
    assert "wifi" in server.reply_to(al.command(channel, "/syncbot digest")).text
    assert "you own none" in server.reply_to(bo.command(channel, "/syncbot digest")).text


@pytest.mark.usefixtures("fast_models")
def test_no_digest_goes_out_without_news_or_once_it_is_switched_off(
    server, slack, al, bo, channel, linked
):
    before = slack.mark()
    digest.queue_digests(server.bot)
    server.wait_until_idle()
    assert not [post for post in slack.posts if post.order > before]
    server.reply_to(bo.mention(channel, "What is the wifi password?"))
    server.reply_to(al.command(channel, "/syncbot digest off"))
    assert next_digests(server, slack) == []
    server.reply_to(al.command(channel, "/syncbot digest on"))
    assert len(next_digests(server, slack)) == 1


@pytest.mark.usefixtures("fast_models")
def test_channel_feedback_exports_as_a_set_that_the_research_kit_reads(
    server, slack, al, bo, channel, linked, verify, syncbot, write
):
    for question, vote in ((BOILER, "👍"), ("When is the boiler serviced?", "👎")):
        bo.click(server.reply_to(bo.mention(channel, question)), vote)
        server.wait_until_idle()
    server.reply_to(bo.click(server.reply_to(bo.dm("Is the boiler serviced by Warmhaus?")), "👍"))
    verify("Who repairs the lift?", "Hoch & Tief.")
    printed = syncbot("feedback", "docs")
    assert "right answer: 1" in printed.err
    assert [
        (each.question, each.evidence[0].document, each.evidence[0].quote[:11])
        for each in read_questions(write("set.jsonl", printed.out))
    ] == [
        (BOILER, "building.txt", "The boiler "),
        ("Who repairs the lift?", "Verified answer: Who repairs the lift?", "Hoch & Tief"),
    ]
    al.command(channel, "/syncbot feedback")
    server.wait_until_idle()
    [sent] = [post for post in slack.posts if post.files]
    assert sent.readers == {al.id}
    assert list(map(json.loads, sent.files[0].data.splitlines())) == printed.records


def tables_with(server, word):
    """Even before a purge. Only versions that no document has any more wait for that."""
    unused = "DELETE FROM versions WHERE id NOT IN (SELECT version_id FROM documents)"
    with server.engine.db.write() as session:
        session.execute(text(unused))
        rows = {
            each.name: session.execute(each.select()).all()
            for each in Base.metadata.tables.values()
        }
    return [name for name in rows if word in repr([tuple(row) for row in rows[name]])]


@pytest.mark.usefixtures("fast_models")
@pytest.mark.parametrize("how", ["edited", "deleted", "edited during downtime"])
def test_what_is_taken_out_of_a_question_stays_nowhere(
    server, slack, al, bo, cy, channel, linked, how
):
    shown(server, cy.dm("Remember: the VPN login fails when the clock is wrong."))
    asked = bo.mention(channel, "Why fails the VPN login hunter2?")
    declined = shown(server, asked)[0]
    tag = server.reply_to(bo.click(declined, "Ask a person"))
    [card] = seen_by(cy, shown(server, bo.click(tag, ASK_ANYONE)))
    shown(server, cy.click(card, "Share"))
    prompt = server.reply_to(cy.say(channel, "Set the clock.", thread=asked))
    server.reply_to(cy.click(prompt, "Save as verified answer"))
    copies = {"turns", "offers", "inquiries", "shares", "documents"}
    assert copies <= set(tables_with(server, "hunter2"))

    if "downtime" in how:
        slack.workspace.manifest.events.clear()
    bo.delete(asked) if how == "deleted" else bo.edit(asked, "Why fails the VPN login?")
    if "downtime" in how:
        server.bot.enqueue(CatchUp(since=time.time(), run="gap"))
    server.wait_until_idle()
    assert tables_with(server, "hunter2") == []
    assert not any("hunter2" in post.all_text for post in (tag, card))
    title = "Set the clock." if how == "deleted" else "Why fails the VPN login?"
    assert [each.name for each in linked.documents() if each.kind == "verified"] == [
        f"Verified answer: {title}"
    ]


@pytest.mark.usefixtures("fast_models")
def test_an_edit_that_overtakes_the_answer_still_reaches_the_digest(
    server, slack, bo, channel, linked
):
    slack.fail_next("conversations.info", status=429, retry_after=1)
    bo.edit(bo.mention(channel, "Is the wifi password hunter2?"), "What is the wifi password?")
    server.wait_until_idle()
    [digest] = next_digests(server, slack)
    assert "What is the wifi password?" in digest.text and "hunter2" not in digest.all_text


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Who repairs the lift?", "hi, who repairs our lifts", True),
        ("What's the hotel limit?", "What is the hotel limit, please?", True),
        ("Wer wartet den Aufzug?", "Wer wartet eigentlich unseren Aufzug", True),
        ("Who services the boiler?", "When is the boiler serviced?", False),
        ("Can I fly before noon?", "Can I fly after noon?", False),
        ("Which costs are covered?", "Which costs are not covered?", False),
        ("Does Al report to Bo?", "Does Bo report to Al?", False),
        ("What does plan A cost?", "What does the plan cost?", False),
        ("What is the US rate?", "What is the rate?", False),
        ("Who uses C++?", "Who uses C#?", False),
    ],
)
def test_a_verified_answer_overrules_the_documents_for_its_own_question_only(one, other, same):
    assert (equivalence.key(one) == equivalence.key(other)) is same
