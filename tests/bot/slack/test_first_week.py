"""A new workspace, from the invitation to its first digest, with real models and no terminal."""

from datetime import timedelta
from importlib.resources import files

import pytest

from bot.slack.feedback.digest import queue_digests
from rag.store.tables import now
from tests.bot.slack.home.screen import Screen

HOTEL = "What is the hotel limit in Leipzig?"


@pytest.mark.slow
def test_from_invitation_to_verified_answer_and_digest(server, slack, al, bo):
    cy = slack.user("cy")
    channel = slack.channel("people", members=[al, bo, cy], with_bot=False)
    al.invite_bot(channel)
    greeting = al.wait_for_text("no vault of documents")
    assert len(greeting.text.splitlines()) == 2
    server.reply_to(al.click(greeting, "Create a vault for this channel"))

    handbook = slack.file("handbook.pdf", (files("rag.sample") / "docs/handbook.pdf").read_bytes())
    read = server.reply_to(al.mention(channel, "", files=[handbook]))
    server.reply_to(al.click(read, "Add to people"))
    home = Screen(server, al)
    home.open("people")
    home.choose("Name experts")
    home.fill(people=[cy])

    asked = bo.mention(channel, HOTEL)
    answer = server.reply_to(asked)
    assert "120 euros" in answer.text and "handbook.pdf, p. 5" in answer.text
    bo.click(answer, "Show proof")
    server.wait_until_idle()
    [page] = [post for post in slack.posts if post.files]
    assert page.readers == {bo.id} and page.files[0].data.startswith(b"\x89PNG")
    bo.close_modal()

    sorry = bo.wait_for_text("Sorry about that", after=bo.click(answer, "👎"))
    bo.click(sorry, "Say why")
    server.wait_until_idle()
    bo.fill(reason="It went up in October.")
    server.wait_until_idle()
    so_far = server.reply_to(al.command(channel, "/syncbot digest")).text
    assert "Voted down" in so_far and HOTEL in so_far and "It went up in October." in so_far
    assert server.reply_to(bo.click(sorry, "Ask a person")).pings == {cy.id}
    prompt = server.reply_to(cy.say(channel, "140 euros since October.", thread=asked))
    server.reply_to(cy.click(prompt, "Save as verified answer"))

    again = server.reply_to(al.mention(channel, "what's the hotel limit in Leipzig"))
    assert "140 euros" in again.text and "120" not in again.text
    assert "Verified answer" in again.text and "cy" in again.text

    assert "couldn't find" in server.reply_to(bo.mention(channel, "Is there a sauna?")).text
    before = slack.mark()
    queue_digests(server.bot, now() + timedelta(days=7, hours=8))
    digest = server.reply_to(before)
    assert digest.readers == {al.id} and "3 questions" in digest.text
    assert "Is there a sauna?" in digest.text and HOTEL not in digest.text


@pytest.mark.slow
@pytest.mark.usefixtures("fast_models", "linked")
def test_a_first_direct_message_shows_the_next_step_once(server, al, bo):
    step = "Ask me a question here"
    hello = server.reply_to(al.dm("Hi!")).text
    assert step in hello and len(hello.splitlines()) == 2
    assert step not in server.reply_to(al.dm("Who services the boiler?")).text
    assert step in server.reply_to(bo.dm("Who services the boiler?")).text
    assert step not in server.reply_to(bo.dm("When is the boiler serviced?")).text
    assert server.reply_to(bo.dm("Thanks, that helps!")).text == "You're welcome."
