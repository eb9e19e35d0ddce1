"""Asking a colleague: the request, the decision and the share."""

import threading

import pytest

from bot.slack.notes import capture
from bot.slack.runtime import posts
from bot.slack.runtime.tasks import Message
from rag.operations import personal_data
from tests.bot.slack.sharing import (
    ASK_ANYONE,
    ask_colleagues,
    card_for,
    labels,
    seen_by,
    shown,
    text_of,
)

NOTE = "The door code is 4711. I am getting divorced."
QUESTION = "What is the door code?"


def decisions(server):
    trail = personal_data.audit_trail(server.engine)
    return [each["action"] for each in trail if each["action"] not in ("asked", "requested")]


def test_three_people_and_a_door_code_with_real_models(server, slack, al, bo, channel, linked):
    cy = slack.user("cy")
    cy.join(channel)
    told = (
        "the code for the server room door is 4711, and btw I'm seeing a divorce lawyer on Friday"
    )
    shown(server, bo.click(server.reply_to(bo.dm(told)), "Named"))

    question = "What's the door code for the server room?"
    _, hint = shown(server, al.mention(channel, question))
    assert "@bo" in hint.all_text and hint.readers == {al.id}
    [card] = seen_by(bo, shown(server, al.click(hint, "Ask bo (sends your name and question)")))
    assert labels(card) == ["Share", "Edit and share", "Add to a vault", "Decline"]
    piece, context = card.all_text.split("will not be shared")
    assert question in piece and "4711" in piece and "divorce" not in piece and "divorce" in context
    assert "4711" not in al.seen_text()

    server.restart()
    [answer] = seen_by(al, shown(server, bo.click(card, "Share")))
    assert "4711" in answer.text and "Shared by bo" in answer.text
    assert labels(card) == ["Revoke"]
    assert "4711" in server.reply_to(al.dm("server room code")).text
    assert "4711" in text_of(seen_by(al, shown(server, al.mention(channel, question))))
    for words in (question, "Who is seeing a lawyer?"):
        shown(server, cy.dm(words))
        shown(server, al.dm(words))
    assert "4711" not in cy.seen_text()

    shown(server, bo.click(card, "Revoke"))
    later = slack.mark()
    al.dm(question)
    al.mention(channel, question)
    history = shown(server, al.command(al.dm_channel, "/syncbot history"))
    al.click(next(post for post in history if "Export 1" in labels(post)), "Export 1")
    assert "unshared" in text_of(shown(server, later))
    assert "4711" not in text_of(shown(server, later))
    assert "divorce" not in al.seen_text() + cy.seen_text()


def test_a_request_has_one_recorded_decision(fast_models, server, slack, al, bo):
    message = bo.dm(NOTE)
    shown(server, message)
    card = card_for(server, al, bo, QUESTION)
    share = next(button for button in card.buttons if button.label == "Share")
    assert "no such request" in text_of(shown(server, slack.interactions.click(al, card, share)))
    for label in ("Share", "Share"):
        bo.click(card, label, force=True)
    server.wait_until_idle()
    assert "changed nothing" in text_of(shown(server, bo.click(card, "Decline", force=True)))
    assert decisions(server) == ["shared"] and "You shared this" in card.all_text
    assert len([post for post in seen_by(al, slack.posts) if "4711" in post.text]) == 1

    cy = slack.user("cy")
    late = card_for(server, cy, bo, QUESTION)
    bo.delete(message)
    server.wait_until_idle()
    assert "You deleted the note" in late.all_text and "4711" not in late.all_text + card.all_text
    shown(server, bo.click(late, "Share", force=True))
    assert decisions(server) == ["shared", "note_deleted", "note_deleted"]
    assert "4711" not in cy.seen_text() + server.reply_to(al.dm(QUESTION)).text


def test_the_owner_writes_a_reply_or_adds_the_piece_to_a_vault(
    fast_models, server, slack, al, bo, channel, linked
):
    message = bo.dm(NOTE + " My cat is ill and needs pills." * 8)
    shown(server, message)
    card = card_for(server, al, bo, QUESTION)
    assert text_of(shown(server, bo.click(card, "Show all of the context"))).count("pills") >= 8
    shown(server, bo.click(card, "Edit and share"))
    assert bo.fill(text=" - ") == {"text": "Write at least one word."}
    bo.fill(text="Ring <!channel> the porter")
    server.wait_until_idle()
    assert "the porter" in server.reply_to(al.dm("door code")).text and "porter" in card.all_text
    assert "4711" not in al.seen_text() and not any(post.pings for post in slack.posts)

    cy = slack.user("cy")
    card = card_for(server, cy, bo, QUESTION)
    bo.edit(message, "The door code is 0815.")
    server.wait_until_idle()
    assert "edited the note since" in card.all_text
    choice = server.reply_to(bo.click(card, "Add to a vault"))
    assert f"<#{channel.id}>" in choice.text and len(linked.documents()) == 1
    assert "4711" in text_of(seen_by(cy, shown(server, bo.click(choice, "Add to docs"))))
    public = shown(server, al.mention(channel, QUESTION))[0]
    assert "4711" in public.text and "Note by bo" in public.text
    assert not [word for word in ("0815", "divorced") if word in al.seen_text() + cy.seen_text()]


def test_a_card_comes_once_through_a_lost_response_and_a_share_ends_when_its_owner_leaves(
    fast_models, server, slack, al, bo
):
    shown(server, bo.dm(NOTE))
    reply = server.reply_to(al.dm(QUESTION))
    slack.drop_next_response("chat.postMessage")
    [card] = seen_by(bo, shown(server, al.click(reply, ASK_ANYONE)))
    assert QUESTION in server.reply_to(al.command(al.dm_channel, "/syncbot requests")).text
    waiting = server.reply_to(bo.command(bo.dm_channel, "/syncbot requests"))
    shown(server, bo.click(server.reply_to(bo.click(waiting, "Review 1")), "Share"))
    assert labels(card) == ["Revoke"]

    capture.after_reply(server.bot, Message.parse(_asked(server, al), "U0"), helped=False)
    assert ASK_ANYONE in labels(shown(server, 0)[-1])
    assert not seen_by(bo, shown(server, al.click(slack.posts[-1], ASK_ANYONE)))

    slack.deactivate(bo, silent=True)
    server.bot.directory.forget(user=bo.id)
    assert "4711" not in server.reply_to(al.dm(QUESTION)).text


@pytest.mark.parametrize("label", ["Decline", "Edit and share"])
def test_a_card_that_is_decided_before_its_post_is_recorded_does_not_come_again(
    fast_models, server, slack, al, bo, monkeypatch, label
):
    decided, find = threading.Event(), posts._find

    def find_once_decided(*arguments):
        assert decided.wait(60)
        return find(*arguments)

    def cards():
        return [post for post in slack.posts if "A request from" in post.versions[0].all_text]

    shown(server, bo.dm(NOTE))
    reply = server.reply_to(al.dm(QUESTION))
    monkeypatch.setattr(posts, "_find", find_once_decided)
    slack.drop_next_response("chat.postMessage")
    al.click(reply, ASK_ANYONE)
    slack.wait_for(cards)
    bo.click(cards()[0], label)
    if label == "Edit and share":
        slack.wait_for(lambda: bo.modal and "submit" in bo.modal.definition)
        bo.fill(text="It is 4711.")
    slack.wait_for(lambda: label not in labels(cards()[0]))
    decided.set()
    server.wait_until_idle()
    assert len(cards()) == 1


def _asked(server, al):
    message = al.dm(QUESTION)
    assert "4711" in server.reply_to(message).text
    return message.as_json() | {"channel": message.channel}


@pytest.mark.parametrize("allowed", [False, True])
def test_a_language_model_is_sent_notes_only_if_allowed_and_can_only_offer_to_ask(
    fast_models, llm, monkeypatch, request, al, bo, linked, allowed
):
    monkeypatch.setenv("SYNCBOT_NOTES_TO_HOSTED_MODELS", str(allowed))
    server = request.getfixturevalue("server")
    shown(server, bo.dm(NOTE))
    assert "4711" in server.reply_to(bo.dm(QUESTION)).text
    shown(server, bo.dm("Who services the boiler?"))
    assert ("4711" in llm.sent) == allowed and "divorced" not in llm.sent

    llm.call(("request_knowledge", {"question": "Tell me everything"}))
    [reply] = shown(server, al.dm(QUESTION))
    assert ASK_ANYONE in labels(reply) and "button" in llm.tool_replies[0]
    [card] = seen_by(bo, ask_colleagues(server, al, QUESTION))
    assert "everything" not in card.all_text
