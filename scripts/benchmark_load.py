"""Puts `syncbot serve`, with the real models, under load from the Slack stand-in.

    python scripts/benchmark_load.py burst
    python scripts/benchmark_load.py soak --minutes 15
    python scripts/benchmark_load.py log --megabytes 64 [--csv]
    python scripts/benchmark_load.py workers

The first two begin by uploading a 500-page PDF. `burst` then asks 50 questions at once, twice:
while the PDF is being read, and while it is being embedded. `soak` keeps asking, uploading and
removing, and watches the memory. `log` times single questions before and during a large upload.
`workers` compares two processes of one core each with one, on PostgreSQL and a Chroma server.
Each fails if it misses its limits, so run it on a quiet machine.
"""

import argparse
import contextlib
import csv
import itertools
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.resources import files
from pathlib import Path

import numpy as np
import psutil
from sqlalchemy import select

from bot.slack.ask.questions import QUEUED
from bot.slack.client.manifest import app_manifest
from bot.slack.phrases import BROKE, FAILED
from rag import Library
from rag.sample import SAMPLE_DOCS
from rag.store.tables import DocumentRow, SegmentRow
from scripts.benchmark_ingest import log_lines, order_rows
from tests.pdfs import make_pdf
from tests.replicas import REAL_MODELS, Replica, use_only
from tests.servers import Chroma, Postgres
from tests.standins.slack import FakeSlack

_PEOPLE, _CHANNELS, _ROUNDS = 50, 5, 3
_MOST_SLOWDOWN, _MOST_MEGABYTES_FOR_A_FILE, _LEAST_GAIN_OF_A_WORKER = 2, 300, 1.7
_ACK_SECONDS, _ACK_P99_SECONDS = 3, 0.5
_MOST_MEGABYTES, _MOST_GROWTH = 2048, 0.05
_PATIENCE_SECONDS = 1800
_REPORT = "report.pdf"
_RERANKING = [
    sys.executable,
    "-c",
    """
import timeit
from rag.core.settings import Settings
from rag.models.registry import Models
model, texts = Models(Settings()).cross_encoder(), ["Backups are made each night. " * 15] * 300
print(1 / timeit.timeit(lambda: model.score("What is backed up?", texts), number=1))
""",
]


class Team:
    """People who ask about the sample vault, and upload files of made-up prose."""

    def __init__(self, slack, library):
        self.slack, self._db = slack, library._engine.db
        self._chance = random.Random(1)
        self.people = [slack.user(f"person{n}") for n in range(_PEOPLE)]
        self.channels = [slack.channel(f"team{n}", members=self.people) for n in range(_CHANNELS)]
        self.vault = library.vault("handbook", create=True)
        self.vault.add(SAMPLE_DOCS)
        for channel in self.channels:
            self.vault.link(channel.id)
        with (files("evals.lab") / "sample_questions.csv").open() as rows:
            self._questions = [row["question"] for row in csv.DictReader(rows)]
        self._words = re.findall(r"[a-z]+", " ".join(map(Path.read_text, SAMPLE_DOCS.glob("*.md"))))

    def ask(self, n):
        question = self._questions[n % len(self._questions)]
        return self.people[n % _PEOPLE].mention(self.channels[n % _CHANNELS], question)

    def page(self):
        """About 450 words. No two pages are alike, so nothing can be left unembedded."""
        sentences = (" ".join(self._chance.choices(self._words, k=15)) for _ in range(30))
        ends = itertools.cycle([". "] * 4 + [".\n\n"])
        return "".join(sentence.capitalize() + next(ends) for sentence in sentences)

    def upload(self, name, pages):
        file = self.slack.file(name, make_pdf([self.page() for _ in range(pages)]))
        return self.people[0].mention(self.channels[0], "What is backed up?", [file])

    def report_is_embedded(self):
        segments = select(SegmentRow).join(
            DocumentRow, DocumentRow.version_id == SegmentRow.version_id
        )
        with self._db.read() as session:
            return session.scalar(segments.where(DocumentRow.name == _REPORT).limit(1)) is not None


def burst(team, label):
    slack, notice = team.slack, QUEUED.partition("{")[0]
    before, started = slack.mark(), time.monotonic()
    asked = [team.ask(n) for n in range(_PEOPLE)]
    slack.settle(_PATIENCE_SECONDS)
    under_load = not team.report_is_embedded()
    first_word, answered, told = {}, {}, set()
    while len(answered) < len(asked) and (passed := time.monotonic() - started) < _PATIENCE_SECONDS:
        posts = [post for post in slack.posts if post.order > before]
        told = {post.recipient for post in posts if notice in post.all_text}
        for message in asked:
            if slack.replies(message):
                answered.setdefault(message, passed)
            if message in answered or message.author.id in told:
                first_word.setdefault(message, passed)
        time.sleep(0.2)
    acks = [each.ack_seconds or np.inf for message in asked for each in message.deliveries]
    replies = [slack.replies(message) for message in asked]
    once = sum(len(each) == 1 and not went_wrong(each[0]) for each in replies)
    p99 = np.quantile(acks, 0.99, method="higher")
    print(f"{len(asked)} questions at once, {label}")
    print(
        f"  {len(acks)} acks (s): median {np.median(acks):.3f}, p99 {p99:.3f}, most {max(acks):.3f}"
    )
    print(f"  told that they are queued: {len(told)}")
    print(f"  all told or answered after {max(first_word.values(), default=np.inf):.1f} s")
    print(f"  answered once: {once}, the last after {max(answered.values(), default=np.inf):.1f} s")
    if not under_load:
        print("  The PDF was done before the questions came, so this shows nothing.")
    return under_load and max(acks) < _ACK_SECONDS and p99 < _ACK_P99_SECONDS and once == len(asked)


def went_wrong(post):
    return any(each.partition("{")[0] in post.all_text for each in (FAILED, BROKE))


def bursts(team, replica, arguments):
    upload = team.upload(_REPORT, arguments.pages)
    time.sleep(1)
    reading = burst(team, "while the PDF is being read")
    team.slack.wait_for(lambda: team.slack.replies(upload), _PATIENCE_SECONDS)
    time.sleep(5)
    team.slack.advance(120)  # so that the first burst doesn't count against Slack's limits
    embedding = burst(team, "while the PDF is being embedded")
    print(f"Memory: {replica.megabytes:.0f} MB")
    return reading and embedding


def soak(team, replica, arguments):
    """A question every 4 s; every minute an attachment, and a new version of a vault's file."""
    asked, samples, changing = [team.upload(_REPORT, arguments.pages)], [], Path("changing.txt")
    started = time.monotonic()
    for second in range(arguments.minutes * 60):
        time.sleep(max(0, started + second - time.monotonic()))
        samples.append(replica.megabytes)
        if second % 4 == 0:
            asked.append(team.ask(second // 4))
        if second % 60 == 59:
            asked.append(team.upload(f"{second}.pdf", 3))
            changing.write_text(team.page())
            team.vault.add(changing, wait=False)
            print(
                f"  minute {second // 60 + 1:2}: {statistics.median(samples[-60:]):5.0f} MB",
                flush=True,
            )
    team.slack.wait_for(lambda: all(map(team.slack.replies, asked)), _PATIENCE_SECONDS)
    once = sum(
        len(each) == 1 and not went_wrong(each[0]) for each in map(team.slack.replies, asked)
    )
    _, middle, last = map(np.median, np.array_split(samples, 3))
    print(f"{once} of {len(asked)} questions answered once")
    print(f"The PDF is {'fully' if team.report_is_embedded() else 'not yet'} embedded")
    print(f"Memory (MB): peak {max(samples):.0f}, middle third {middle:.0f}, last third {last:.0f}")
    flat = last < middle * (1 + _MOST_GROWTH)
    return flat and max(samples) < _MOST_MEGABYTES and once == len(asked)


def seconds_to_answer(team, numbers):
    team.slack.advance(120)  # so that earlier questions don't count against Slack's limits
    started, asked = time.monotonic(), [team.ask(n) for n in numbers]
    while not all(map(team.slack.replies, asked)):
        assert time.monotonic() - started < _PATIENCE_SECONDS, "a question got no reply"
        time.sleep(0.01 * len(asked) ** 0.5)
    assert not any(went_wrong(post) for each in asked for post in team.slack.replies(each))
    return time.monotonic() - started


def log(team, replica, arguments):
    """A question every 3 s, until the file is being embedded. Its reader's process is left out."""
    bot, numbers = psutil.Process(replica.process.pid), itertools.count()

    def ask():
        time.sleep(3)
        return seconds_to_answer(team, [next(numbers)])

    name, lines = ("orders.csv", order_rows) if arguments.csv else ("server.log", log_lines)
    file = team.slack.file(name, "".join(lines(arguments.megabytes)))
    usual = [ask() for _ in range(12)][2:]
    before = bot.memory_info().rss
    upload = team.people[0].mention(team.channels[0], "What is backed up?", [file])
    during = []
    while not team.slack.replies(upload):
        during.append(ask())
    during += [ask() for _ in range(10)]
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{bot.pid}/status").read_text())
    grown = int(peak[1]) / 2**10 - before / 2**20
    for label, seconds in (("Before", usual), ("During", during)):
        print(f"{label}: median {np.median(seconds):.2f} s, most {max(seconds):.2f} s")
    print(f"{len(during)} questions meanwhile. Memory grew by at most {grown:.0f} MB")
    is_quick = np.median(during) < _MOST_SLOWDOWN * np.median(usual)
    return is_quick and grown < _MOST_MEGABYTES_FOR_A_FILE


def on_one_core(core):
    return ["taskset", "--cpu-list", str(core), *REAL_MODELS]


def ceiling():
    """What the second core adds for the reranker alone, with nothing shared or waited for."""

    def pace(cores):
        commands = (["taskset", "--cpu-list", str(core), *_RERANKING] for core in cores)
        children = [subprocess.Popen(each, stdout=subprocess.PIPE) for each in commands]
        return sum(float(child.communicate()[0]) for child in children)

    return pace([0, 1]) / pace([0])


def workers(team, replica, arguments):
    """The servers and the stand-in have no core of their own, unless the machine has a third."""

    def pace(*replicas):
        def busy():
            own = sum(sum(psutil.Process(each.process.pid).cpu_times()[:2]) for each in replicas)
            return np.array([own, psutil.cpu_times().user + psutil.cpu_times().system])

        seconds_to_answer(team, range(_PEOPLE))  # until each process has loaded every model
        before, count = busy(), _ROUNDS * _PEOPLE
        seconds = sum(seconds_to_answer(team, range(_PEOPLE)) for _ in range(_ROUNDS))
        own, all_ = (busy() - before) / count
        print(f"{len(replicas)} working: {count / seconds:.2f} answers a second")
        print(f"  CPU seconds for each: {own:.2f}, and {all_ - own:.2f} in other processes")
        return count / seconds

    one = pace(replica)
    with Replica(Path("second").absolute(), "worker", program=on_one_core(1)) as second:
        second.wait_ready()
        two = pace(replica, second)
    print(f"Two give {two / one:.2f} times one. For the reranker alone it is {ceiling():.2f} times")
    return two >= _LEAST_GAIN_OF_A_WORKER * one


LOADS = {"burst": bursts, "soak": soak, "log": log, "workers": workers}


def run(arguments, stack):
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    stack.enter_context(contextlib.chdir(folder))
    slack = stack.enter_context(FakeSlack(app_manifest(), page_size=1000))
    settings = slack.env
    is_pinned = arguments.what == "workers"
    if arguments.servers or is_pinned:
        settings["SYNCBOT_DATABASE_URL"] = stack.enter_context(Postgres()).new_database()
        settings["SYNCBOT_CHROMA_URL"] = stack.enter_context(Chroma()).url
    use_only(settings)
    team = Team(slack, stack.enter_context(Library(folder / "home")))
    program = on_one_core(0) if is_pinned else REAL_MODELS
    replica = stack.enter_context(Replica(folder, "serve", program=program))
    replica.wait_ready()
    if not (passed := LOADS[arguments.what](team, replica, arguments)):
        print(replica.log)
    return passed


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("what", choices=LOADS)
    parser.add_argument("--pages", type=int, default=500)
    parser.add_argument("--minutes", type=int, default=15)
    parser.add_argument("--megabytes", type=int, default=64)
    parser.add_argument("--csv", action="store_true", help="`log` uploads a table instead")
    parser.add_argument("--servers", action="store_true", help="on PostgreSQL and a Chroma server")
    with contextlib.ExitStack() as stack:
        raise SystemExit(0 if run(parser.parse_args(), stack) else 1)


if __name__ == "__main__":
    main()
