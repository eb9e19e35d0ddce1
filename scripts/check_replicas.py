"""Two replicas on PostgreSQL and a Chroma server take questions through kills or lost links.

    python scripts/check_replicas.py --questions 500
    sudo python scripts/check_replicas.py --cuts 30 [--without GUARD]

It starts its own servers and the Slack stand-in, with Slack's rate limits, and uses the fast
models. Events are delivered twice, and some posts get no response. It fails unless each question
gets exactly one reply, with the right fact, and no job is set aside.

With --cuts, which needs `ip` and `nft`, each replica has a network namespace, and the servers have
a third. None has a route out. A replica's packets to or from one server are then dropped for a
while, again and again. Meanwhile a vault is unlinked, whose secret must not be given away.
"""

import argparse
import contextlib
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from urllib.parse import urlsplit

from sqlalchemy import func, select

from bot.slack.client.manifest import app_manifest
from rag import Library
from rag.store.tables import JobRow
from tests import guards
from tests.replicas import Replica, use_only
from tests.servers import Chroma, Postgres
from tests.standins import fast_syncbot, loopback, models
from tests.standins.slack import FakeSlack

_PEOPLE, _CHANNELS, _MACHINES = 50, 20, 100
_IN_FLIGHT = 16
_PATIENCE_SECONDS = 3600
_SECONDS_TO_RECOVER = 300
# Shorter and longer than a lease, and than the waits for Slack and the database.
_SECONDS_CUT = (2, 2, 6, 6, 14, 14, 45)
_NETWORK, _INSIDE = "192.0.2", "CHECK_NAMESPACE"


def run(line):
    subprocess.run(line.split(), check=True)


def again_in_namespaces():
    """Runs this script in the servers' namespace. Gives its exit status."""
    hub = f"syncbot-{os.getpid()}"
    with contextlib.ExitStack() as stack:
        for name in (hub, f"{hub}-a", f"{hub}-b"):
            run(f"ip netns add {name}")
            stack.callback(run, f"ip netns delete {name}")
            run(f"ip -n {name} link set lo up")
        run(f"ip -n {hub} link add name net up type bridge")
        run(f"ip -n {hub} address add {_NETWORK}.1/24 dev net")
        for n, name in enumerate("ab", 2):
            run(f"ip -n {hub} link add to-{name} type veth peer name eth0 netns {hub}-{name}")
            run(f"ip -n {hub} link set to-{name} master net up")
            run(f"ip -n {hub}-{name} address add {_NETWORK}.{n}/24 dev eth0")
            run(f"ip -n {hub}-{name} link set eth0 up")
        command = ["ip", "netns", "exec", hub, sys.executable, *sys.orig_argv[1:]]
        return subprocess.run(command, env=os.environ | {_INSIDE: hub}).returncode


@contextlib.contextmanager
def cut(hosts, ports, *, replies_only):
    """Packets vanish without a word, as when a cable is pulled."""
    listed = "{ " + ", ".join(map(str, ports)) + " }"
    run("nft add table ip cut")
    for hook, address, port in [("output", "daddr", "sport"), ("input", "saddr", "dport")]:
        run(f"nft add chain ip cut {hook} {{ type filter hook {hook} priority 0 ; }}")
        for host in hosts if hook == "output" or not replies_only else ():
            packets = f"ip {address} {_NETWORK}.{host} tcp {port} {listed}"
            run(f"nft add rule ip cut {hook} {packets} drop")
    try:
        yield
    finally:
        run("nft delete table ip cut")


def ask_through_cuts(slack, library, people, channels, ports, count, chance):
    """Gives each question with the fact that answers it; the empty one if it must find nothing."""
    asked, board, tally = [], library.vault("board", create=True), Counter()
    board.annotate("The merger is with Secretcorp.", author="chair")

    def ask_one():
        machine = chance.randrange(_MACHINES)
        question = f"Who services the machine{machine}x?"
        message = chance.choice(people).mention(chance.choice(channels), question)
        asked.append((message, f"Firm{machine}x"))

    for n in range(count):
        server, hosts = list(ports)[n % len(ports)], chance.choice([[2], [3], [2, 3]])
        seconds, channel = chance.choice(_SECONDS_CUT), channels[n % _CHANNELS]
        board.link(channel.id)
        slack.drop_next_response("chat.postMessage")
        ask_one(), ask_one()
        time.sleep(chance.uniform(0, 0.5))
        with cut(hosts, ports[server], replies_only=chance.random() < 0.3):
            board.unlink(channel.id)
            asked.append((chance.choice(people).mention(channel, "Who is the merger with?"), ""))
            for _ in range(2):
                ask_one()
                time.sleep(seconds / 2)
        tally[server] += 1
        deadline = time.monotonic() + _SECONDS_TO_RECOVER
        # Not for all: the next cut may well fall into the recovery from this one.
        while unanswered(slack, asked) > _IN_FLIGHT / 2 and time.monotonic() < deadline:
            time.sleep(0.2)
        waiting = unanswered(slack, asked)
        print(f"Cut {n + 1}: {server} from {hosts} for {seconds} s, {waiting} waiting", flush=True)
    print("Cuts: " + ", ".join(f"{times} of {server}" for server, times in tally.items()))
    return asked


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


def check(arguments, stack):
    if hub := os.environ.get(_INSIDE):
        loopback.HOST = f"{_NETWORK}.1"
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    postgres, chroma = stack.enter_context(Postgres()), stack.enter_context(Chroma())
    slack = stack.enter_context(FakeSlack(app_manifest(), page_size=1000))
    shared = {"SYNCBOT_DATABASE_URL": postgres.new_database(), "SYNCBOT_CHROMA_URL": chroma.url}
    use_only(slack.env | shared | {guards.VARIABLE: arguments.without})
    stack.enter_context(contextlib.chdir(folder))
    models.install()
    replicas = []
    for name in "ab":
        program = (["ip", "netns", "exec", f"{hub}-{name}"] if hub else []) + fast_syncbot.COMMAND
        replicas.append(stack.enter_context(Replica(folder / name, "serve", program=program)))
    library = stack.enter_context(Library(folder / "operator"))
    people, channels = fill(library, slack, folder / "files")
    for replica in replicas:
        replica.wait_ready()

    started = time.monotonic()
    chance = random.Random(arguments.seed)
    if arguments.cuts:
        slacks = [urlsplit(slack.api_url).port, slack._socket._port]
        ports = {"PostgreSQL": [postgres.port], "Slack": slacks, "Chroma": [chroma.port]}
        asked = ask_through_cuts(slack, library, people, channels, ports, arguments.cuts, chance)
    else:
        asked = ask(slack, people, channels, replicas[0], arguments.questions, chance)
    slack.settle(_PATIENCE_SECONDS)
    unfinished = JobRow.state == "open", JobRow.kind.in_(["receive", "reply", "look-again"])
    deadline = time.monotonic() + _SECONDS_TO_RECOVER
    while time.monotonic() < deadline and (
        unanswered(slack, asked) or count_jobs(library, *unfinished)
    ):
        time.sleep(0.5)
    seconds, count = time.monotonic() - started, len(asked)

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
    print(f"  doubles deleted       {sum(post.deleted for post in slack.posts)}")
    print(
        f"  leaks                 {(leaks := sum('Secretcorp' in p.all_text for p in slack.posts))}"
    )
    if not (passed := replies[1] == right == count and not failed and not leaks):
        print(*(replica.log for replica in replicas), sep="\n")
    return passed


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--questions", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cuts", type=int, default=0, help="lost links, in place of the kill")
    parser.add_argument("--without", choices=["looking", "links", "catching-up"], default="")
    arguments = parser.parse_args()
    if arguments.cuts and _INSIDE not in os.environ:
        raise SystemExit(again_in_namespaces())
    if arguments.questions < 3:
        parser.error("--questions must be at least 3")
    with contextlib.ExitStack() as stack:
        raise SystemExit(0 if check(arguments, stack) else 1)


if __name__ == "__main__":
    main()
