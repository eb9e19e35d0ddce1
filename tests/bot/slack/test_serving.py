"""`syncbot serve` as a process of its own, and over HTTP."""

import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest

from bot.slack.app.server import running
from rag import SyncBotError
from rag.core.settings import Settings
from rag.engine import Engine
from rag.store import membership

QUESTION = "Who services the boiler?"


@contextmanager
def served():
    command = [sys.executable, "-m", "bot", "serve"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.slow
def test_serve_and_a_notebook_share_a_data_folder_and_see_each_other_s_changes(
    slack, al, channel, linked, write
):
    with linked.batch(), served() as process:
        assert linked.ask(QUESTION).status == "answered"  # this process now has Chroma
        slack.wait_connected(timeout=90)

        linked.add(write("lift.txt", "The lift is inspected by Hochwerk."))
        al.mention(channel, "Who inspects the lift?")
        al.wait_for_text("Hochwerk", timeout=90)

        file = slack.file("roof.txt", b"The roof was repaired by Dachfix.")
        al.mention(channel, "", files=[file])
        al.click(al.wait_for_text("I've read roof.txt"), "Add to docs")
        al.wait_for_text("Added roof.txt")
        slack.wait_for(lambda: not linked.search("roof").notices)
        result = linked.ask("Who repaired the roof?")
        assert "Dachfix" in result.text and result.stages["vector"][0].document == "roof.txt"

        slack.settle()
        process.send_signal(signal.SIGTERM)
        log = process.communicate(timeout=60)[1]
    assert process.returncode == 0
    assert "Nothing else leaves this machine" in log
    assert not any(private in log for private in ("lift", "Dachfix", slack.bot_token))


@pytest.mark.slow
def test_a_question_that_was_acknowledged_is_answered_once_after_a_kill(slack, al, channel, linked):
    slack.fail_next("chat.postMessage", status=429, retry_after=2)
    with served():
        slack.wait_connected(timeout=90)
        message = al.mention(channel, QUESTION)
        slack.settle()
    assert slack.replies(message) == []
    with running(Engine(Settings.load())):
        al.wait_for_text("Warmhaus", timeout=90)
        slack.wait_for(lambda: message.reactions_seen and not message.reactions)
        slack.settle()
    assert len(slack.replies(message)) == 1


@pytest.mark.slow
def test_a_dropped_socket_is_reconnected(server, slack, al, channel, linked):
    slack.drop_connection()
    slack.wait_connected()
    assert "Warmhaus" in server.reply_to(al.mention(channel, QUESTION)).text


def test_over_http_only_signed_requests_count(slack, al, channel, linked):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()
    url = f"http://{address[0]}:{address[1]}/slack/events"
    slack.deliver_over_http(url)
    with running(Engine(Settings.load()), address):
        forged = {"type": "url_verification", "challenge": "x"}
        headers = {"x-slack-signature": "v0=0", "x-slack-request-timestamp": "1"}
        assert httpx.post(url, json=forged, headers=headers).status_code == 401
        assert httpx.post(url, content=b"\xff").status_code == 400
        al.mention(channel, QUESTION)
        al.wait_for_text("Warmhaus", timeout=90)
        assert al.command(channel, "/syncbot status").acked
        al.wait_for_text("1 document")
        slack.settle()


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("SLACK_BOT_TOKEN", "", "syncbot slack manifest"),
        ("SLACK_BOT_TOKEN", "xoxb-wrong", "refused the token"),
        ("SLACK_APP_TOKEN", "", "connections:write"),
        ("SLACK_APP_TOKEN", "xapp-wrong", "SLACK_APP_TOKEN does not work"),
    ],
)
def test_a_bad_token_stops_the_start_with_its_remedy(slack, monkeypatch, name, value, expected):
    monkeypatch.setenv(name, value)
    with pytest.raises(SyncBotError, match=expected), running(Engine(Settings.load())):
        pass


def test_another_workspace_s_token_gets_none_of_the_data(slack):
    engine = Engine(Settings.load())
    with engine.db.write() as session:
        membership.claim_workspace(session, "TOTHER")
    with pytest.raises(SyncBotError, match="belongs to the workspace TOTHER"), running(engine):
        pass
