"""A mention's way to its answer, through Socket Mode, with the real local models."""

import threading

import pytest
from sqlalchemy import select

from rag.answers import dialogue
from rag.store.tables import JobRow, TurnRow
from tests.pdfs import make_pdf

QUESTION = "Who services the boiler?"


@pytest.fixture
def held(monkeypatch):
    """Answers wait until `held.set()`. `held.waiting` lists those that have begun."""
    release, real = threading.Event(), dialogue.answer
    release.waiting = []

    def slow(request):
        release.waiting.append(request.question)
        assert release.wait(60)
        return real(request)

    monkeypatch.setattr(dialogue, "answer", slow)
    yield release
    release.set()


def test_a_mention_gets_a_sign_of_work_and_then_the_quote_with_its_page(
    server, slack, al, channel, linked, write
):
    pages = ["Welcome to the company.", "We make rope. The company employs 412 people. It is old."]
    linked.add(write("report.pdf", make_pdf(pages)))
    message = al.mention(channel, "How many people does the company employ?")
    reply = server.reply_to(message)
    assert slack.replies(message) == [reply] and not reply.ephemeral
    assert "We make rope. The company employs *412* people. It is old. [1]" in reply.text
    assert "[1] report.pdf, p. 2" in reply.text
    assert message.reactions_seen == {"eyes"} and not message.reactions


@pytest.mark.slow
def test_what_the_vault_does_not_say_is_declined(server, al, channel, linked):
    reply = server.reply_to(al.mention(channel, "What is the capital of Peru?"))
    assert "couldn't find an answer" in reply.text and "[1]" not in reply.text


@pytest.mark.slow
def test_a_mention_in_a_thread_is_answered_in_that_thread(server, al, bo, channel, linked):
    parent = bo.say(channel, "It is cold in here.")
    assert server.reply_to(al.mention(channel, QUESTION, thread=parent)).thread_ts == parent.ts


@pytest.mark.slow
def test_chatter_and_other_bots_get_no_reply(server, slack, al, channel, linked):
    robot = slack.user("robot", bot=True)
    robot.join(channel)
    al.say(channel, QUESTION)
    robot.mention(channel, QUESTION)
    server.wait_until_idle()
    assert slack.posts == []


def test_a_bare_mention_is_asked_for_a_question(server, al, channel, linked):
    assert "What would you like to know" in server.reply_to(al.mention(channel, "")).text


def test_an_empty_vault_says_how_to_add(server, al, channel, vault):
    vault.link(channel.id)
    assert "attach it to a message" in server.reply_to(al.mention(channel, QUESTION)).text


def test_a_failure_after_the_ack_is_seen_in_the_thread(
    server, slack, al, channel, linked, monkeypatch, caplog
):
    def broken(request):
        raise RuntimeError(f"could not look up {request.question}")

    monkeypatch.setattr(dialogue, "answer", broken)
    message = al.mention(channel, QUESTION)
    reply = server.reply_to(message)
    assert slack.replies(message) == [reply] and "syncbot doctor" in reply.text
    assert "RuntimeError" in caplog.text
    assert "boiler" not in caplog.text + reply.text


@pytest.mark.slow
def test_an_edited_mention_gets_one_answer(server, slack, al, channel, linked):
    message = al.mention(channel, QUESTION)
    server.wait_until_idle()
    al.edit(message, "Who services our boiler?")
    server.wait_until_idle()
    assert len(slack.posts) == 1


def test_a_redelivery_during_a_slow_answer_gets_one_answer(
    server, slack, al, channel, linked, held
):
    message = al.mention(channel, QUESTION)
    slack.wait_for(lambda: held.waiting)
    slack.redeliver(message)
    slack.settle()
    held.set()
    assert "Warmhaus" in server.reply_to(message).text
    assert held.waiting == [QUESTION]


@pytest.mark.slow
def test_ten_slow_answers_hold_up_no_command_button_or_sign(
    server, slack, al, channel, linked, held
):
    other = slack.channel("new", members=[al], with_bot=False)
    al.invite_bot(other)
    greeting = al.wait_for_text("no vault of documents")
    asked = [al.mention(channel, f"{QUESTION} ({n})") for n in range(10)]
    slack.wait_for(lambda: held.waiting and all(message.reactions for message in asked))

    assert al.command(channel, "/syncbot status").acked
    assert al.click(greeting, "Create a vault for this channel").acked
    al.wait_for_text("1 document")
    al.wait_for_text("Created the vault")
    assert not any(slack.replies(message) for message in asked)

    held.set()
    server.wait_until_idle()
    assert [len(slack.replies(message)) for message in asked] == [1] * 10


@pytest.mark.slow
def test_a_post_whose_response_is_lost_is_not_sent_again(server, slack, al, channel, linked):
    slack.drop_next_response("chat.postMessage")
    assert "Warmhaus" in server.reply_to(al.mention(channel, QUESTION)).text
    slack.drop_next_response("chat.postMessage")
    assert "Warmhaus" in server.reply_to(al.dm(QUESTION)).text


@pytest.mark.slow
@pytest.mark.parametrize("method", ["chat.postMessage", "conversations.members"])
@pytest.mark.parametrize("status", [429, 500])
def test_slack_s_passing_faults_only_delay_the_answer(
    server, slack, al, channel, linked, method, status
):
    slack.fail_next(method, status=status)
    assert "Warmhaus" in server.reply_to(al.mention(channel, QUESTION)).text


def test_a_missing_scope_is_named_and_nothing_is_quoted(server, slack, al, channel, linked):
    slack.revoke_scope("users:read")
    reply = server.reply_to(al.mention(channel, QUESTION))
    assert "users:read" in reply.text and "Warmhaus" not in reply.text


@pytest.mark.slow
def test_the_asker_hears_of_it_when_the_channel_can_t_be_posted_to(
    server, slack, al, channel, linked, held
):
    message = al.mention(channel, QUESTION)
    slack.wait_for(lambda: held.waiting)
    slack.archive(channel)
    held.set()
    reply = server.reply_to(message)
    assert reply.channel == al.dm_channel.id and "is_archived" in reply.text


def test_a_guest_who_joins_during_an_answer_does_not_see_it(
    server, slack, al, channel, linked, held
):
    guest = slack.user("gus", guest=True)
    message = al.mention(channel, QUESTION)
    slack.wait_for(lambda: held.waiting)
    guest.join(channel)
    slack.settle()
    held.set()
    assert "Warmhaus" in server.reply_to(message).text
    assert "Warmhaus" not in guest.seen_text()


@pytest.mark.slow
def test_the_twenty_first_question_in_a_minute_gets_a_polite_note(server, slack, al, bo, channel):
    slack.rate_limits.enabled = False
    for n in range(21):
        al.mention(channel, f"Question {n}?")
    other = bo.mention(channel, "Mine?")
    server.wait_until_idle()
    [note] = [post for post in slack.posts if "more than 20 questions" in post.text]
    assert note.readers == {al.id}
    assert sum("in the queue" not in post.text for post in slack.posts) == 22
    assert slack.replies(other)


def test_a_document_pings_nobody_and_links_nowhere(server, al, bo, channel, linked, write):
    trap = f"The gate code is 7731 <!channel> @here <@{bo.id}> <https://example.com/x|here> *now*."
    linked.add(write("<!everyone> & co.txt", trap))
    reply = server.reply_to(al.mention(channel, "What is the gate code?"))
    texts = [block for block in reply.blocks if block["type"] == "rich_text"]
    runs = [run for block in texts for run in block["elements"][0]["elements"]]
    assert trap in "".join(run["text"] for run in runs)
    assert {run["type"] for run in runs} == {"text"}
    assert not reply.pings and not reply.unfurls


@pytest.mark.slow
def test_the_next_answer_sees_what_another_process_changed(server, al, channel, linked, write, cli):
    assert "Warmhaus" in server.reply_to(al.mention(channel, QUESTION)).text
    assert cli("add", "docs", write("new.txt", "The boiler is serviced by Glowfix.")).ok
    assert cli("remove", "docs", "building.txt").ok
    reply = server.reply_to(al.mention(channel, QUESTION))
    assert "Glowfix" in reply.text and "Warmhaus" not in reply.text


@pytest.mark.slow
def test_the_conversation_is_stored_and_finished_jobs_keep_no_words(server, al, channel, linked):
    server.reply_to(al.mention(channel, QUESTION))
    with server.engine.db.read() as session:
        [turn] = session.scalars(select(TurnRow))
        jobs = session.execute(select(JobRow.payload, JobRow.notes)).all()
    assert (turn.asker, turn.question, turn.answer["status"]) == (al.id, QUESTION, "answered")
    assert jobs and "boiler" not in str(jobs) + str(turn.answer)
