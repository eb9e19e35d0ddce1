"""Several processes of one bot, and a bot with more to do than it can."""

import signal
import threading

import pytest
from filelock import FileLock
from sqlalchemy import select

from bot.slack.app import dispatch
from bot.slack.client.directory import SharedDirectory
from bot.slack.runtime import tasks
from bot.slack.vaults import sources
from bot.slack.vaults.tasks import RefreshSource
from rag.jobs import workers
from rag.jobs.queue import JobQueue, Lane, RetryLater
from rag.store.tables import JobRow, SourceRow
from tests.replicas import Replica

pytestmark = pytest.mark.usefixtures("fast_models")
QUESTION = "Who services the boiler?"


def answers(slack, message):
    return ["Warmhaus" in post.all_text for post in slack.replies(message)]


def excuse_missing_acks(slack):
    slack.settle()
    slack.violations[:] = [each for each in slack.violations if "no ack" not in each]


def test_a_change_that_one_process_hears_of_empties_the_caches_of_all(
    server, slack, al, bo, channel
):
    other = SharedDirectory(server.bot.client, server.bot.me, server.engine.db)
    assert other.member(bo.id).channels == {channel.id}
    assert not other.has_guests(other.channel(channel.id))
    bo.leave(channel)
    slack.make_guest(al)
    slack.settle()
    slack.wait_for(lambda: not other.member(bo.id).channels)
    assert other.has_guests(other.channel(channel.id))


def test_those_in_a_long_queue_are_told_privately_and_stopping_answers_them_all(
    server, slack, al, channel, linked, monkeypatch
):
    reply, busy, free = dispatch.HANDLERS[tasks.Reply], threading.Semaphore(0), threading.Event()

    def slow_reply(*arguments):
        busy.release()
        free.wait()
        reply(*arguments)

    monkeypatch.setitem(dispatch.HANDLERS, tasks.Reply, slow_reply)
    monkeypatch.setattr(workers, "PATIENCE_SECONDS", 300)
    asked = [al.mention(channel, QUESTION) for _ in range(3)]
    try:
        assert all(busy.acquire(timeout=60) for _ in asked)
        asked += [al.mention(channel, QUESTION) for _ in range(4)]
        slack.redeliver(asked[-1])
        notice = al.wait_for_text("in the queue, with 3 ahead of it")
    finally:
        free.set()
    server.stop()
    assert notice.readers == {al.id}
    assert [post for post in slack.posts if "in the queue" in post.all_text] == [notice]
    assert [answers(slack, message) for message in asked] == [[True]] * 7


def test_questions_outlast_a_dead_database(server, slack, al, channel, linked, postgres):
    slack.fail_next("chat.postMessage", status=429, retry_after=2)
    before = al.mention(channel, QUESTION)
    slack.wait_for(lambda: slack.calls_to("chat.postMessage"))
    postgres.stop()
    during = al.mention(channel, QUESTION)
    slack.wait_for(lambda: any(post.ephemeral for post in slack.posts))
    postgres.start()
    slack.wait_for(lambda: slack.replies(before) and slack.replies(during), 120)
    server.wait_until_idle()
    assert answers(slack, before) == answers(slack, during) == [True]
    excuse_missing_acks(slack)


def test_a_folder_on_another_machine_is_left_to_that_one(server, vault, write, postgres):
    folder = write("roof/a.txt", "The roof is flat.").parent
    vault.add(folder, sync=True)
    folder.rename(folder.with_name("elsewhere"))
    queue = JobQueue(server.engine.db)
    queue.add("k", "by hand", Lane.BULK, {})
    with server.engine.db.read() as session:
        task = RefreshSource(source_id=session.scalar(select(SourceRow.id)), run="")
    with pytest.raises(RetryLater):
        sources.refresh_where_it_is(server.bot, queue.claim(Lane.BULK, ["by hand"], []), task)
    assert not vault.sources()[0].failure


def test_a_worker_on_another_machine_takes_over_from_a_frozen_one_which_then_stays_silent(
    slack, al, channel, linked, tmp_path, postgres
):
    def replying():
        with linked._engine.db.read() as session:
            return session.scalar(select(JobRow.holder).filter_by(kind="reply"))

    with Replica(tmp_path / "a", "serve") as frozen:
        frozen.wait_ready()
        with FileLock(frozen.home / "keywords" / f"{linked._row().token}.lock"):
            linked.annotate(
                "The boiler is in the cellar.", author="al"
            )  # a's search now waits for its index
            message = al.mention(channel, QUESTION)
            slack.wait_for(replying)
            slack.settle()
            frozen.process.send_signal(signal.SIGSTOP)
        with Replica(tmp_path / "b", "worker") as worker:
            worker.wait_ready()
            al.wait_for_text("Warmhaus", timeout=120)
            frozen.process.send_signal(signal.SIGCONT)
            slack.wait_for(lambda: "was taken over" in frozen.log, 60)
            worker.process.terminate()
            assert worker.process.wait(60) == 0
    assert answers(slack, message) == [True]
    excuse_missing_acks(slack)
