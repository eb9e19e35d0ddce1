"""The ways to an answer besides a public mention, and who then sees it."""

import pytest

from bot.slack.ask import unprompted
from bot.slack.client.manifest import AGENT_SCOPE

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("fast_models")]

QUESTION = "Who services the boiler?"


def run(server, slack, person, channel, line):
    mark = slack.mark()
    person.command(channel, line)
    return server.reply_to(mark)


def test_a_channel_chooses_what_is_answered_and_who_sees_it(
    linked, server, slack, channel, al, bo, monkeypatch
):
    def is_met_with_silence(text, person=bo):
        before = len(slack.posts)
        said = person.say(channel, text)
        server.wait_until_idle()
        return len(slack.posts) == before and not said.reactions_seen

    monkeypatch.setattr(unprompted, "SURE", 0)
    assert is_met_with_silence(QUESTION)
    assert "owner" in run(server, slack, bo, channel, "/syncbot replies questions").text
    assert "nothing has changed" in run(server, slack, al, channel, "/syncbot replies all").text
    assert "when I am sure" in run(server, slack, al, channel, "/syncbot replies questions").text

    asked = bo.say(channel, QUESTION)
    answer = server.reply_to(asked)
    assert "Warmhaus" in answer.text
    assert (answer.thread_ts, answer.ephemeral) == (asked.ts, False)
    server.reply_to(bo.mention(channel, QUESTION))  # one answer, not two
    assert is_met_with_silence("Where shall we have lunch today?")
    assert is_met_with_silence("The boiler is serviced soon.")
    assert is_met_with_silence("Who services your boiler?")
    assert is_met_with_silence(f"<@{al.id}> {QUESTION}")
    monkeypatch.setattr(unprompted, "SURE", 1)
    assert is_met_with_silence(QUESTION)
    monkeypatch.setattr(unprompted, "SURE", 0)

    settings = run(server, slack, al, channel, "/syncbot replies private").text
    assert "when I am sure" in settings
    assert "Only the person who asked" in settings
    for ask in (bo.say, bo.mention):
        answer = server.reply_to(ask(channel, QUESTION))
        assert "Warmhaus" in answer.text
        assert answer.readers == {bo.id}
    bo.click(answer, "Retract")
    server.wait_until_idle()
    bo.fill()
    server.wait_until_idle()
    assert (answer.text, answer.readers) == ("bo retracted this answer.", {bo.id})

    guest = slack.user("gus", guest=True)
    guest.join(channel)
    assert is_met_with_silence(QUESTION, guest)


def test_a_private_question_searches_all_ones_vaults_or_the_one_named(
    linked, library, write, server, slack, channel, al, bo
):
    depot = library.vault("Old Depot", create=True)
    depot.add(*(write(f"{n}.txt", f"Gate {n} is painted by Farbwerk every May.") for n in range(9)))
    depot.set_member(al.id, "viewer")
    without_the_bot = slack.channel("random", members=[al, bo], with_bot=False)

    answer = run(server, slack, al, without_the_bot, f"/syncbot ask {QUESTION}")
    assert QUESTION in answer.text
    assert "Warmhaus" in answer.text
    assert (answer.conversation, answer.readers) == (without_the_bot, {al.id})
    al.click(answer, "Show proof")
    server.wait_until_idle()
    assert "Warmhaus" in al.modal.all_text

    listing = run(server, slack, al, channel, "/syncbot ask in old depot: list all documents")
    mark = slack.mark()
    al.click(listing, "Show more")
    rest = server.reply_to(mark)
    assert "I found 9 documents. These are 9 to 9." in rest.text
    assert (rest.conversation, rest.readers) == (channel, {al.id})

    assert "Warmhaus" not in server.reply_to(al.dm(f"In vault Old Depot: {QUESTION}")).all_text
    assert "Warmhaus" in server.reply_to(al.dm(f"in docs: {QUESTION}")).text
    refused = server.reply_to(bo.dm("in vault Old Depot: who paints gate 1?")).text
    assert "You have no vault named *Old Depot*. Yours are: docs." in refused
    assert "/syncbot ask QUESTION" in run(server, slack, al, channel, "/syncbot ask").text
    guest = slack.user("gus", guest=True)
    guest.join(channel)
    assert "full members" in run(server, slack, guest, channel, f"/syncbot ask {QUESTION}").text


def test_the_agent_view_gets_prompts_and_a_status(linked, write, server, slack, al, bo, channel):
    slack.grant_scope(AGENT_SCOPE)
    linked.add(write("faq.txt", "Where are the keys kept?\n\nAt the front desk, in a box."))
    bo.leave(channel)
    for person in (al, bo):
        person.open_home("messages")
        server.wait_until_idle()
    for_al, for_bo = (
        str(call.args) for call in slack.calls_to("assistant.threads.setSuggestedPrompts")
    )
    assert "Where are the keys kept?" in for_al
    assert "keys" not in for_bo

    asked = al.dm(QUESTION)
    assert server.reply_to(asked).thread_ts == asked.ts
    statuses = slack.calls_to("agents.sessions.setStatus")
    assert [call.args["status"] for call in statuses] == ["processing", "active"]
    assert all(call.response["ok"] for call in statuses)
