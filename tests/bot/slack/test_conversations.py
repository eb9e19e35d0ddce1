"""Threads, lists, buttons and forms in Slack, with no language model."""

import pytest

from rag.sample import SAMPLE_DOCS

pytestmark = pytest.mark.slow

LEAVE = "Employees get 28 days of paid holiday a year. Contractors get no paid holiday."
HOLIDAY = "How many days of paid holiday do employees get?"


@pytest.fixture
def leave(linked, write):
    linked.add(write("leave.txt", LEAVE))
    return linked


def press(server, slack, person, post, label):
    before = slack.mark()
    person.click(post, label)
    return server.reply_to(before)


def test_follow_ups_go_by_the_channel_s_rule_and_chatter_gets_no_reply(
    server, slack, al, bo, channel, leave
):
    first = al.mention(channel, HOLIDAY)
    server.reply_to(first)
    assert (
        "Contractors" in server.reply_to(al.say(channel, "and for contractors?", thread=first)).text
    )
    bo.say(channel, "And for interns?", thread=first)
    server.wait_until_idle()
    assert len(slack.posts) == 2

    assert "mentions only" in server.reply_to(al.command(channel, "/syncbot replies mentions")).text
    server.reply_to(unheard := al.mention(channel, HOLIDAY))
    al.say(channel, "And for contractors?", thread=unheard)
    server.wait_until_idle()
    assert len(slack.replies(unheard)) == 1

    assert "owner" in server.reply_to(bo.command(channel, "/syncbot replies threads")).text
    assert "follows" in server.reply_to(al.command(channel, "/syncbot replies threads")).text
    second = al.mention(channel, HOLIDAY)
    server.reply_to(second)
    assert (
        "Contractors"
        in server.reply_to(bo.say(channel, "And for contractors?", thread=second)).text
    )
    for person, chatter in [
        (al, "Are you coming to lunch?"),
        (al, f"<@{bo.id}> is that enough?"),
        (bo, "Thanks, that helps."),
        (al, "When is the party?"),
    ]:
        person.say(channel, chatter, thread=second)
    al.say(channel, HOLIDAY)
    server.wait_until_idle()
    assert len(slack.replies(second)) == 2 and slack.posts[-1] in slack.replies(second)


def test_people_s_own_thread_is_context_and_never_evidence(server, al, bo, channel, leave):
    parent = bo.say(channel, "The boiler is 99 years old.")
    bo.say(channel, "How is the boiler?", thread=parent)
    assert (
        "Warmhaus" in server.reply_to(al.mention(channel, "Who services it?", thread=parent)).text
    )
    assert "99" not in server.reply_to(al.mention(channel, "How old is it?", thread=parent)).text


def test_a_suggestion_is_added_to_the_answer_and_asked_as_whoever_presses_it(
    server, slack, al, bo, channel, linked
):
    linked.add(SAMPLE_DOCS / "office-faq.txt")
    reply = server.reply_to(al.mention(channel, "How many spaces does the car park have?"))
    assert len(reply.blocks) == len(reply.versions[0].blocks) + 1  # a row of their own, later
    assert 2 <= len(reply.blocks[-1]["elements"]) <= 4
    assert not any("dog" in button.value for button in reply.buttons)
    dogs = press(server, slack, bo, reply, "Can I bring my dog?")
    assert (
        "bo asked" in dogs.text and "Thursdays" in dogs.text and dogs.thread_ts == reply.thread_ts
    )

    guest = slack.user("gus", guest=True)
    guest.join(channel)
    assert "Tuesday" not in press(server, slack, guest, reply, "Is there lunch?").text
    assert press(server, slack, bo, reply, "Is there lunch?").readers == {bo.id}
    linked.remove("office-faq.txt")
    assert "no longer here" in press(server, slack, bo, reply, "Is there lunch?").text


def test_starters_come_with_a_bare_mention_and_count_against_the_limit(
    monkeypatch, request, slack, al, channel, linked
):
    monkeypatch.setenv("SYNCBOT_QUESTIONS_PER_MINUTE", "2")
    server = request.getfixturevalue("server")
    reply = server.reply_to(al.mention(channel, ""))
    assert "Warmhaus" in press(server, slack, al, reply, "Summarize building.txt").text
    assert "more than 2" in press(server, slack, al, reply, "Summarize building.txt").text


def test_a_list_asks_which_person_and_comes_in_pages(server, slack, al, channel, linked):
    khan = slack.user("Ahmed Khan")
    with linked.batch():
        for n in range(9):
            linked.annotate(f"Valve {n} leaks.", author=khan.name, author_id=khan.id)
        linked.annotate("The roof is fine.", author="Ahmed Ali")
    asked = server.reply_to(al.mention(channel, "What did Ahmed annotate?"))
    page = press(server, slack, al, asked, "Ahmed Khan")
    assert "9 annotations" in page.text and "1 to 8" in page.text and "roof" not in page.text
    assert "Valve 0" in press(server, slack, al, page, "Show more").text
    by_mention = server.reply_to(al.mention(channel, f"What did <@{khan.id}> annotate?"))
    assert "9 annotations by Ahmed Khan" in by_mention.text and not by_mention.pings


def test_a_person_lists_exports_and_clears_their_conversations(
    server, slack, al, bo, channel, leave
):
    first = al.mention(channel, HOLIDAY)
    server.reply_to(first)
    server.reply_to(al.mention(channel, "Who services the boiler?", thread=first))
    assert "no conversations" in server.reply_to(bo.command(channel, "/syncbot history")).text
    listing = server.reply_to(al.command(channel, "/syncbot history"))
    assert HOLIDAY in listing.text and "2 questions" in listing.text
    leave.remove("leave.txt")
    exported = press(server, slack, al, listing, "Export 1")
    assert exported.readers == {al.id} and f"# {HOLIDAY}" in exported.text
    assert "Warmhaus" in exported.text and "28 days" not in exported.text

    al.click(press(server, slack, al, listing, "Clear 1"), "Clear it")
    al.wait_for_text("forgotten")
    assert "no conversations" in server.reply_to(al.command(channel, "/syncbot history")).text


def test_a_tool_runs_as_a_form_that_survives_a_restart(
    server, slack, al, bo, channel, linked, crates
):
    message = al.mention(channel, "run crates")
    size = server.reply_to(message)
    assert "someone else" in press(server, slack, bo, size, "large").text
    assert "Count?" in press(server, slack, al, size, "large").text
    server.restart()
    assert "Count should" in server.reply_to(al.mention(channel, "0", thread=message)).text
    spare = server.reply_to(al.mention(channel, "3", thread=message))
    summary = press(server, slack, al, spare, "Skip")
    press(server, slack, al, summary, "Change Count")
    summary = server.reply_to(al.mention(channel, "count: 4, spare: 1", thread=message))
    assert "50 kg" in press(server, slack, al, summary, "Run").text
    assert "closed" in press(server, slack, al, summary, "Cancel").text
