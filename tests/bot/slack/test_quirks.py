"""What Slack really does, beyond its reference."""

from types import SimpleNamespace

import pytest
from sqlalchemy import update

from bot.slack.client.api import Client, Identity, SlackUnavailable, _is_slack, download
from bot.slack.client.directory import Directory
from bot.slack.client.manifest import AGENT_SCOPE, app_manifest
from bot.slack.ops import catch_up
from bot.slack.ops.trial import Trial
from bot.slack.runtime import posts
from rag.core.errors import UnreadableError
from rag.core.settings import Settings
from rag.jobs.queue import Lane, LeaseLost, RetryLater
from rag.store.tables import JobRow, now

pytestmark = pytest.mark.usefixtures("fast_models")

QUESTION = "Who services the boiler?"


@pytest.fixture
def client(slack):
    return Client(Settings.load())


def test_an_edit_is_cut_to_4000_bytes(client, channel):
    ts = client.chat_postMessage(channel=channel.id, text="a")["ts"]
    assert client.chat_update(channel=channel.id, ts=ts, text="語" * 3000)["text"] == "語" * 1333


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("rate_limited", RetryLater),
        ("team_added_to_org", SlackUnavailable),
        ("org_login_required", SlackUnavailable),
    ],
)
def test_a_passing_error_is_not_final(client, slack, code, expected):
    slack.fail_next("auth.test", error=code)
    with pytest.raises(expected):
        client.auth_test()


def test_a_download_follows_slacks_own_redirects_and_no_others(client, slack):
    def fetched(**traits):
        return download(client, slack.file("a.txt", "Hello", given_to_bot=True, **traits).as_json())

    assert fetched(redirected=True).data == b"Hello"
    assert fetched(converted=b"Another size").data == b"Another size"
    with pytest.raises(UnreadableError, match="sign-in page"):
        fetched(login_page=True)
    hosts = ["files-origin.slack.com", "slack-files.com", "acme.slack.com", "files.slack.com.test"]
    trusted = [_is_slack(f"https://{host}/a", client.base_url) for host in hosts]
    assert trusted == [True, True, False, False]


def test_the_guest_check_goes_on_after_a_rate_limit_and_stops_when_it_knows(client, slack):
    people = [slack.user(f"p{n}", guest=n == 199) for n in range(400)]
    slack.directory.page_size = 5
    directory = Directory(client, Identity.of(client.auth_test()))
    members = {person.id for person in people[:200]}
    for _ in range(2):
        with pytest.raises(RetryLater):
            slack.rate_limits._buckets[("users.list", None)] = (12, slack.workspace.now())
            directory.prefetch(members)
    slack.advance(60)
    directory.prefetch(members)
    assert directory.is_guest(people[199].id) and not slack.calls_to("users.info")
    assert sum(call.response["ok"] for call in slack.calls_to("users.list")) == 41


@pytest.mark.slow
def test_catching_up_reaches_the_newest_end_of_a_busy_channel(server, slack, al, channel, linked):
    slack.workspace.manifest.events.clear()
    for n in range(5):
        al.say(channel, f"Chat {n}")
    missed = al.mention(channel, QUESTION)
    server.bot.enqueue(catch_up.CatchUp(since=float(missed.ts) - 60, run="gap"))
    assert "Warmhaus" in server.reply_to(missed).text


@pytest.mark.slow
def test_slacks_own_notices_are_no_questions(server, slack, al):
    notice = {"user": "USLACK", "text": "al archived the channel", "ts": "1.5"}
    slack.events.emit("message", al.dm_channel, **notice)
    server.wait_until_idle()
    assert not slack.posts
    assert not catch_up.put_to_us(server.bot, notice | {"channel": al.dm_channel.id})


@pytest.mark.slow
def test_what_cannot_be_said_in_place_is_said_otherwise(server, slack, al, channel, linked):
    slack.fail_next("chat.postMessage", error="restricted_action_thread_locked", times=2)
    told = server.reply_to(al.mention(channel, QUESTION))
    assert told.conversation is al.dm_channel and "thread_locked" in told.text
    for line, expected in (("status", "1 document"), (f"ask {QUESTION}", "Warmhaus")):
        slack.fail_next("response_url", error="expired_url", status=404)
        reply = server.reply_to(al.command(channel, f"/syncbot {line}"))
        assert expected in reply.text and reply.readers == {al.id}


@pytest.mark.slow
def test_stop_in_the_agent_view_ends_the_answer(server, slack, al, linked):
    slack.grant_scope(AGENT_SCOPE)
    events = app_manifest(agent_view=True)["settings"]["event_subscriptions"]["bot_events"]
    slack.workspace.manifest.events = set(events)
    slack.fail_next("chat.postMessage", status=429, retry_after=600)
    asked = al.dm(QUESTION)
    slack.wait_for(lambda: slack.calls_to("chat.postMessage"))
    where = {"channel": asked.channel, "thread_ts": asked.ts, "streaming_message_ts": []}
    slack.events.emit("agent_session_stopped", user=al.id, **where)
    slack.wait_for(lambda: slack.replies(asked), timeout=10)
    assert "Stopped" in server.reply_to(asked).text
    assert slack.calls_to("agents.sessions.setStatus")[-1].args["status"] == "active"


def standing_after_another_look(server, slack, asked):
    def hurried():
        with server.engine.db.write() as session:
            waiting = update(JobRow).filter_by(state="open", holder=None).values(run_at=now())
            session.execute(waiting)
        return len(slack.replies(asked)) == 1

    slack.wait_for(hurried, timeout=15)
    return slack.replies(asked)[0]


@pytest.mark.slow
def test_a_post_that_arrives_after_it_was_repeated_is_deleted(server, slack, al, channel, linked):
    arrive = slack.hold_next("chat.postMessage")
    asked = al.mention(channel, QUESTION)
    repeated = server.reply_to(asked)
    arrive()
    assert len(slack.replies(asked)) == 2
    assert standing_after_another_look(server, slack, asked) is repeated


@pytest.mark.slow
def test_a_stream_that_begins_late_is_deleted(llm, server, slack, al, channel, linked):
    llm.say("The boiler is serviced by Warmhaus [[Warmhaus]].")
    arrive = slack.hold_next("chat.startStream")
    asked = al.mention(channel, QUESTION)
    whole = server.reply_to(asked)
    arrive()
    assert standing_after_another_look(server, slack, asked) is whole


@pytest.mark.slow
def test_a_process_that_wakes_up_late_takes_its_post_back(server, slack, al, channel, monkeypatch):
    bot, asked, send = server.bot, al.say(channel, "Hello"), posts._send
    to, payloads = posts.Destination(channel.id, asked.ts), posts.messages([posts.say("Once.")])
    bot.queue.add("frozen", "frozen", Lane.QUICK, {})
    frozen = bot.queue.claim(Lane.QUICK, ["frozen"], [])

    def send_after_a_takeover(*arguments):
        monkeypatch.setattr(posts, "_send", send)
        with bot.engine.db.write() as session:
            session.execute(update(JobRow).filter_by(id=frozen.id).values(run_at=now()))
        posts.post(bot, other := bot.queue.claim(Lane.QUICK, ["frozen"], []), to, payloads)
        bot.queue.finish(other)
        with bot.engine.db.write() as session:  # its own looks were over long ago
            session.execute(update(JobRow).values(state="done"))
        return send(*arguments)

    monkeypatch.setattr(posts, "_send", send_after_a_takeover)
    with pytest.raises(LeaseLost):
        posts.post(bot, frozen, to, payloads)
    first, _ = slack.posts
    assert standing_after_another_look(server, slack, asked) is first


def live(channel):
    return [
        f"{health.value} {line}" for health, line in Trial(Client(Settings.load()), channel).run()
    ]


def test_a_live_trial_makes_each_kind_of_call_and_leaves_nothing(slack, channel):
    steps = ["Post", "Read back", "Edit", "React", "Stream", "Upload", "Download", "Delete"]
    slack.workspace.manifest.events.clear()
    assert live(channel.id) == [f"ok {step} works." for step in steps]
    assert len(slack.posts) == 3 and all(post.deleted for post in slack.posts)
    assert all(file.tombstone for file in slack.workspace.files.values())

    slack.revoke_scope("files:read")
    slack.fail_next("chat.appendStream", error="not_allowed")
    stream, download = (line for line in live(channel.id) if not line.startswith("ok"))
    assert "Stream" in stream and "lacks the scope files:read" in download
    assert all(post.deleted for post in slack.posts)
    [refusal] = live(slack.channel("other", with_bot=False).id)
    assert "invite the bot" in refusal


@pytest.mark.slow
def test_doctor_has_the_model_use_a_tool_only_when_asked(llm, syncbot, slack, channel, monkeypatch):
    monkeypatch.setattr("bot.doctor._models", lambda engine: iter(()))
    monkeypatch.setattr("bot.doctor.secrets", SimpleNamespace(token_hex=lambda size: "c0ffee"))
    slack.workspace.manifest.events.clear()
    assert "Live" not in syncbot("doctor").out and not slack.posts
    for last, expected in (("c0ffee", "uses its result"), ("No idea", "ignores its result")):
        llm.say("Yes.")
        llm.call(("ping", {}))
        llm.say(last)
        said = syncbot("doctor", "--live", channel.id)
        assert expected in said.out and said.ok == (last == "c0ffee") and "Delete works" in said.out
