"""Two replicas on PostgreSQL and a Chroma server take questions while one of them is killed.

    python scripts/check_replicas.py --questions 500

It starts its own servers and the Slack stand-in, with Slack's rate limits, and uses the fast
models. Events are delivered twice, and some posts get no response. It fails unless each question
gets exactly one reply, with the right fact, and no job is set aside.
"""

import argparse
import contextlib
import random
import tempfile
import time
from collections import Counter
from pathlib import Path

from sqlalchemy import func, select

from bot.slack.client.manifest import app_manifest
from rag import Library
from rag.store.tables import JobRow
from tests.replicas import Replica, use_only
from tests.servers import Chroma, Postgres
from tests.standins import models
from tests.standins.slack import FakeSlack

_PEOPLE, _CHANNELS, _MACHINES = 50, 20, 100
_IN_FLIGHT = 16
_PATIENCE_SECONDS = 3600


def fill(library, slack, folder):
    people = [slack.user(f"person{n}") for n in range(_PEOPLE)]
    channels = [slack.channel(f"team{n}", members=people) for n in range(_CHANNELS)]
    vault = library.vault("machines", create=True)
    folder.mkdir()
    for n in range(_MACHINES):
        (folder / f"{n}.txt").write_text(f"The machine{n}x is serviced by Firm{n}x every spring.")
    vault.add(folder)
    for channel in channels:
        vault.link(channel.id)
    return people, channels


def count_jobs(library, *conditions):
    with library._engine.db.read() as session:
        return session.scalar(select(func.count()).select_from(JobRow).where(*conditions))


def unanswered(slack, asked):
    return len({message.ts for message, _ in asked} - {post.thread_ts for post in slack.posts})


def ask(slack, people, channels, victim, count, chance):
    """Gives each question with the fact that answers it."""
    asked, kill_at = [], chance.randrange(count // 3, 2 * count // 3)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    for n in range(count):
        machine = chance.randrange(_MACHINES)
        question = f"Who services the machine{machine}x?"
        message = people[n % _PEOPLE].mention(chance.choice(channels), question)
        asked.append((message, f"Firm{machine}x"))
        slack.redeliver(chance.choice(asked[-3:])[0])
        if n % 25 == 0:
            slack.drop_next_response("chat.postMessage")
        if n == kill_at:
            victim.kill()
            print(f"Killed one replica at question {n}, with {unanswered(slack, asked)} under way.")
        # Both replicas always have work, however fast or slow the machine is.
        while unanswered(slack, asked) >= _IN_FLIGHT and time.monotonic() < deadline:
            time.sleep(0.2)
        if n % 50 == 49:
            print(f"{n + 1} asked", flush=True)
    return asked


def check(count, seed, stack):
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    postgres, chroma = stack.enter_context(Postgres()), stack.enter_context(Chroma())
    slack = stack.enter_context(FakeSlack(app_manifest(), page_size=1000))
    shared = {"SYNCBOT_DATABASE_URL": postgres.new_database(), "SYNCBOT_CHROMA_URL": chroma.url}
    use_only(slack.env | shared)
    stack.enter_context(contextlib.chdir(folder))
    models.install()
    replicas = [stack.enter_context(Replica(folder / name, "serve")) for name in "ab"]
    library = stack.enter_context(Library(folder / "operator"))
    people, channels = fill(library, slack, folder / "files")
    for replica in replicas:
        replica.wait_ready()

    started = time.monotonic()
    asked = ask(slack, people, channels, replicas[0], count, random.Random(seed))
    slack.settle(_PATIENCE_SECONDS)
    unfinished = JobRow.state == "open", JobRow.kind.in_(["receive", "reply"])
    while count_jobs(library, *unfinished) and time.monotonic() < started + _PATIENCE_SECONDS:
        time.sleep(0.5)
    seconds = time.monotonic() - started

    replies = Counter(len(slack.replies(message)) for message, _ in asked)
    right = sum(any(fact in post.all_text for post in slack.replies(m)) for m, fact in asked)
    sent = sum(len(delivery.attempts) for delivery in slack.deliveries if delivery.is_event)
    print(f"{count} questions, {sent} deliveries of events, {seconds:.0f} s")
    print(f"  answered once         {replies[1]}")
    print(f"  not answered          {replies[0]}")
    print(f"  answered repeatedly   {count - replies[0] - replies[1]}")
    print(f"  with the right fact   {right}")
    print(f"  jobs tried again      {count_jobs(library, JobRow.attempts > 1)}")
    print(f"  jobs set aside        {(failed := count_jobs(library, JobRow.state == 'failed'))}")
    if not (passed := replies[1] == right == count and not failed):
        print(*(replica.log for replica in replicas), sep="\n")
    return passed


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--questions", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if arguments.questions < 3:
        parser.error("--questions must be at least 3")
    with contextlib.ExitStack() as stack:
        raise SystemExit(0 if check(arguments.questions, arguments.seed, stack) else 1)


if __name__ == "__main__":
    main()
