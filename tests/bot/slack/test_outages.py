"""Downtime, a lost connection, a failing Slack, a full disk, and what the operator is told."""

import resource
import shutil
import signal
import subprocess
import sys
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest
from sqlalchemy import select, update

from bot.slack.ops import alerts, catch_up, queue_backup_if_due
from rag.core import health
from rag.jobs.queue import JobQueue, Lane
from rag.operations import incidents
from rag.store.tables import FactRow, JobRow, now
from rag.store.tables.activity import IncidentRow
from rag.store.tables.notes import NoteRow

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("fast_models")]

QUESTION = "Who services the boiler?"


@pytest.fixture(autouse=True)
def _brisk(slack, monkeypatch):
    monkeypatch.setattr(health, "_failing", {})
    monkeypatch.setattr(catch_up, "LOOK_SECONDS", 0.02)
    monkeypatch.setattr(catch_up, "BETWEEN_SEARCHES_SECONDS", 0.5)
    slack._courier._retry_delays = ()  # what isn't taken at once is lost, as in a long outage


@pytest.fixture
def operator(slack, monkeypatch):
    person = slack.user("op")
    monkeypatch.setenv("SYNCBOT_OPERATOR", person.id)
    return person


def answers(slack):
    return [post for post in slack.posts if "Warmhaus" in post.text]


def told(slack, operator):
    return [post.text for post in slack.posts if post.conversation is operator.dm_channel]


def test_what_was_asked_during_downtime_is_answered_once(server, slack, al, bo, channel, linked):
    earlier = al.mention(channel, QUESTION)
    chat = bo.say(channel, "Lunch?")
    server.wait_until_idle()
    server.stop()
    slack.wait_for(lambda: not slack._socket.connected)
    missed = [
        al.mention(channel, QUESTION),
        bo.mention(channel, QUESTION, thread=chat),
        al.dm(QUESTION),
    ]
    bo.say(channel, QUESTION)
    al.delete(al.mention(channel, QUESTION))
    slack.fail_next("conversations.history", status=429, retry_after=0)
    slack.fail_next("conversations.replies", status=503)
    for _ in range(2):
        server.start()
        server.wait_until_idle()
        threads = sorted(post.thread_ts or "" for post in answers(slack))
        assert threads == ["", earlier.ts, chat.ts, missed[0].ts]
        server.stop()


def test_notes_follow_what_was_edited_and_deleted_during_downtime(server, slack, al):
    aged, first, edited, kept = (
        al.dm(f"Remember: door {n} has the code 471{n}.") for n in range(4)
    )
    in_thread = al.dm("Remember: the safe is in room 5.", thread=kept)
    server.wait_until_idle()
    server.stop()
    slack.wait_for(lambda: not slack._socket.connected)
    with server.bot.engine.db.write() as session:  # as if a retention policy had taken it
        old = f"{aged.conversation.id}:{float(aged.ts) - 86400:.6f}"
        session.execute(
            update(NoteRow).where(NoteRow.message.endswith(aged.ts)).values(message=old)
        )
    al.delete(aged)
    al.delete(first)
    al.edit(edited, "Remember: door 2 has the code 9999.")
    al.edit(in_thread, "Remember: the safe is in room 6.")
    server.start()
    server.wait_until_idle()
    with server.bot.engine.db.read() as session:
        assert sorted(session.scalars(select(NoteRow.text))) == [
            "door 0 has the code 4710.",
            "door 2 has the code 9999.",
            "door 3 has the code 4713.",
            "the safe is in room 6.",
        ]


def test_only_the_last_day_is_caught_up_on(server, slack, al, channel, linked, monkeypatch):
    server.stop()
    slack.wait_for(lambda: not slack._socket.connected)
    too_old, recent = al.mention(channel, QUESTION), al.mention(channel, QUESTION)
    too_old.ts = f"{float(too_old.ts) - 25 * 3600:.6f}"
    recent.ts = f"{float(recent.ts) - 23 * 3600:.6f}"
    with linked._engine.db.write() as session:
        session.merge(FactRow(name=catch_up.HEARD_UNTIL, value="1000"))
    server.start()
    server.wait_until_idle()
    assert [post.thread_ts for post in answers(slack)] == [recent.ts]


def test_after_a_restore_only_the_unanswered_is_answered(
    syncbot, server, slack, al, channel, library, linked
):
    assert syncbot("backup", "copy.db").ok
    answered = al.mention(channel, QUESTION)
    server.wait_until_idle()
    server.stop()
    library.close()
    slack.wait_for(lambda: not slack._socket.connected)
    missed = al.mention(channel, QUESTION)
    assert syncbot("restore", "copy.db", "--replace").ok
    server.start()
    server.wait_until_idle()
    assert [post.thread_ts for post in answers(slack)] == [answered.ts, missed.ts]


def test_a_gap_in_the_connection_is_logged_and_searched(server, slack, al, channel, linked, caplog):
    connection = SimpleNamespace(up=True)
    with catch_up.watched(server.bot, lambda: connection.up):
        server.wait_until_idle()
        connection.up, active = False, slack._socket._active
        slack._socket._active = []
        message = al.mention(channel, QUESTION)
        slack.settle()
        slack.wait_for(lambda: "connection to Slack is lost" in caplog.text)
        assert not slack.replies(message)
        connection.up, slack._socket._active = True, active
        al.wait_for_text("Warmhaus")


def test_a_long_fault_of_slack_s_sets_no_question_aside(server, slack, al, channel, linked):
    slack.fail_next("chat.postMessage", status=503, times=12)
    message = al.mention(channel, QUESTION)

    def answered_without_waiting():
        with server.engine.db.write() as session:
            waiting = update(JobRow).where(JobRow.error.is_not(None), JobRow.state == "open")
            session.execute(waiting.values(run_at=now(), error=None))
        server.bot.queue.arrived[Lane.ANSWER].release()
        return answers(slack)

    slack.wait_for(answered_without_waiting, timeout=90)
    server.wait_until_idle()
    assert len(slack.replies(message)) == 1


def test_the_operator_hears_of_each_incident_once(
    operator, llm, server, slack, al, channel, linked, home, syncbot, monkeypatch
):
    bot, db = server.bot, server.engine.db
    monkeypatch.setattr(incidents, "TIME_TO_TELL", timedelta(0))
    monkeypatch.setattr(incidents, "LOW_DISK_BYTES", 0)
    watches = [alerts.Watch(bot), alerts.Watch(bot)]  # as in two processes

    def news():
        before = len(told(slack, operator))
        for watch in watches * 2:
            watch.look()
        return told(slack, operator)[before:]

    assert news() == []

    shutil.rmtree(home / "backups")
    (home / "backups").write_text("in the way")
    queue_backup_if_due(bot)
    server.wait_until_idle()
    slack.drop_next_response("chat.postMessage")
    [text] = news()
    assert "nightly backup failed" in text and "SYNCBOT_BACKUP_FOLDER" in text

    llm.fail(429, times=3)
    assert "Warmhaus" in server.reply_to(al.mention(channel, QUESTION)).text
    slack.fail_next("chat.postMessage", status=503)
    [text] = news()
    assert "quota" in text

    queue = JobQueue(db)
    for key in ("stuck", "failing"):
        queue.add(key, "unknown-kind", Lane.QUICK, {"a": 1})
    with db.write() as session:
        session.execute(
            update(JobRow).filter_by(key="failing").values(state="failed", error="Boom")
        )
        long_ago = now() - timedelta(hours=1)
        session.execute(update(JobRow).filter_by(key="stuck").values(created_at=long_ago))
    stuck, set_aside = news()
    assert "Work is stuck" in stuck and "Boom" in set_aside
    [listed] = syncbot("jobs", "--json").records
    assert [job["state"] for job in listed] == ["set aside", "overdue"]

    monkeypatch.setattr(incidents, "LOW_DISK_BYTES", 2**60)
    assert len(news()) == 1
    monkeypatch.setattr(incidents, "LOW_DISK_BYTES", 0)
    assert news() == []
    monkeypatch.setattr(incidents, "LOW_DISK_BYTES", 2**60)
    assert news() == []  # it flickered
    monkeypatch.setattr(incidents, "LOW_DISK_BYTES", 0)
    with db.write() as session:
        session.execute(update(IncidentRow).values(seen_at=long_ago))
    assert news() == []
    monkeypatch.setattr(incidents, "QUIET", timedelta(seconds=-5))
    monkeypatch.setattr(incidents, "LOW_DISK_BYTES", 2**60)
    watches[0].look()
    assert sum("MB free" in text for text in told(slack, operator)) == 2


def test_a_job_that_was_set_aside_is_retried_or_dismissed(
    server, slack, al, channel, linked, syncbot, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr("rag.jobs.workers.MAX_ATTEMPTS", 1)
        patch.setattr("bot.slack.ask.welcome.answer_courtesy", lambda *_: 1 / 0)
        first, _ = al.mention(channel, QUESTION), al.mention(channel, QUESTION)
        server.wait_until_idle()
    shown = syncbot("jobs").out
    assert shown.count("ZeroDivisionError") == 2 and "boiler" not in shown
    [listed] = syncbot("jobs", "--json").records
    [chosen] = [job["id"] for job in listed if job["key"].endswith(first.ts)]
    assert syncbot("jobs", "retry", "first").status == 2
    assert "No job 999" in syncbot("jobs", "retry", 999).err
    assert syncbot("jobs", "retry", chosen).ok and syncbot("jobs", "dismiss", "all").ok
    server.wait_until_idle()
    assert [post.thread_ts for post in answers(slack)] == [first.ts]
    assert "No job is set aside" in syncbot("jobs").out


BRISK_BOT = """
from bot.cli import main
from bot.slack import ops
from tests.standins import models
ops.catch_up.LOOK_SECONDS = ops.catch_up.BETWEEN_SEARCHES_SECONDS = ops.LOOK_SECONDS = 0.2
models.install()
main()
"""


@pytest.mark.embedded
@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="it limits a running process")
def test_a_full_disk_is_told_and_outlived_and_a_stop_drains(operator, slack, al, channel, linked):
    root = Path(__file__).parents[3]
    command = [sys.executable, "-c", f"import sys; sys.path.insert(0, {str(root)!r})\n{BRISK_BOT}"]
    with subprocess.Popen([*command, "serve"], stderr=subprocess.PIPE, text=True) as process:
        try:
            slack.wait_connected(timeout=120)
            al.wait_for_text("Warmhaus", after=al.mention(channel, QUESTION), timeout=90)

            usual = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (0, usual[1]))
            during = al.mention(channel, QUESTION)
            al.wait_for_text("no need to repeat it")
            al.command(channel, "/syncbot status")
            al.wait_for_text("has not been done")
            operator.wait_for_text("disk is full")
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, usual)
            al.wait_for_text("Warmhaus", after=during, timeout=90)
            slack.settle()
            slack.violations.clear()  # what it could not store, it did not acknowledge

            for _ in range(5):
                al.mention(channel, QUESTION)
            slack.settle()
            process.send_signal(signal.SIGTERM)
            log = process.communicate(timeout=90)[1]
        finally:
            process.kill()
    assert process.returncode == 0 and "boiler" not in log and "Traceback" not in log
    assert len({post.thread_ts for post in answers(slack)}) == len(answers(slack)) == 7
    assert sum("database" in text for text in told(slack, operator)) == 1
