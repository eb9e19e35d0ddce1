"""Kills SyncBot at random moments of answering, adding, refreshing, tuning, upgrading, restoring.

    python scripts/check_crashes.py --kills 100 [--servers] [--without GUARD]

It starts the Slack stand-in, and uses the fast models and a data folder that is thrown away. It
fails if anything acknowledged is lost or done twice, if a document or tuning is there in
part, if a restore revives a token, or if `syncbot doctor` finds drift. The seed fixes the choices,
but not what a kill happens to hit.
"""

import argparse
import contextlib
import os
import random
import shutil
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from sqlalchemy import func, select

from bot.slack.client.manifest import app_manifest
from rag import Library, SyncBotError
from rag.store import snapshots
from rag.store.tables import ChunkRow, DocumentRow, JobRow
from rag.store.tables.learning import TermRow, TuningRow
from rag.store.tables.vaults import TokenRow
from tests import guards
from tests.crashing.processes import Command, Releases, install_releases
from tests.crashing.stories import FACTS, Stories, fact
from tests.replicas import use_only
from tests.servers import Chroma, Postgres
from tests.standins import models
from tests.standins.slack import FakeSlack

_PATIENCE_SECONDS = 240
_OPEN_STORIES = 8
_NO_DRIFT = "No drift. The keyword and vector indexes agree"


class Run:
    def __init__(self, folder, slack, chance):
        self.folder, self.slack, self.chance = folder, slack, chance
        self.releases, self.log = Releases(folder / "releases"), folder / "log"
        self.channel = slack.channel("team")
        self.stories, self.open, self.checks = Stories(slack, self.channel, chance), {}, {}
        self.kills, self.faults = Counter(), []
        self.seconds = defaultdict(lambda: 0.02, starting=1.0, adding=1.0, restoring=0.5)
        """How long each phase last took, so that a kill can fall anywhere in it."""
        self.versions = defaultdict(list)
        """For each file, the texts that it may have: None for none."""
        self.commands, self.repository, self.tokens = [], folder / "repository", 0

    def start(self, *arguments, log=None):
        self.commands.append(Command(self.releases, log or self.log, *arguments))
        return self.commands[-1]

    def prepare(self):
        (facts := self.folder / "facts").mkdir()
        for n in range(FACTS):
            (facts / f"{n}.txt").write_text(fact(n))
        self.must("add", "docs", facts)
        self.must("link", "docs", self.channel.id)
        subprocess.run(["git", "init", "-q", self.repository], check=True)
        self.commit()
        self.must("add", "wiki", f"git+{self.repository.as_uri()}")

    def must(self, *arguments):
        """Runs a command to its end, and notes how long its phases took."""
        command = self.start(*arguments)
        assert command.wait(_PATIENCE_SECONDS) == 0, self.log.read_text()[-3000:]
        for phase, at in command.phases.items():
            if ended := command.phases.get(f"after {phase}"):
                self.seconds[phase] = ended - at

    def interrupt(self, phase, *arguments):
        """Kills a command at a random moment of the phase, unless it has ended by then."""
        command = self.start(*arguments)
        self.wait_for(command, lambda: phase in command.phases)
        moment = command.phases[phase] + self.chance.uniform(0, self.seconds[phase])
        time.sleep(max(0, moment - time.monotonic()))
        if command.kill():
            self.kills[f"{arguments[0]}, {[*command.phases][-1]}"] += 1

    def commit(self):
        """Pages are written, renamed and deleted. Each defines a term for tuning to find."""
        for n in self.chance.sample(range(24), 10):
            page, letter = self.repository / f"{n}.md", chr(ord("A") + n)
            if page.exists() and self.chance.random() < 0.3:
                other = self.repository / f"{self.chance.randrange(24)}.md"
                page.unlink() if other.exists() else page.rename(other)
            else:
                term = f"The Joint {letter}ork Review (J{letter}R)"
                page.write_text(f"{term} met {len(self.commands)} times in room {n}.")
        for step in (["add", "-A"], ["commit", "-qm", "Edit"]):
            author = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
            subprocess.run(["git", *author, *step], cwd=self.repository, check=True)

    def crash_while_refreshing(self):
        self.commit()
        self.interrupt("refreshing", "refresh", "wiki")
        self.must("refresh", "wiki")
        pages = {page.name: page.read_text() for page in self.repository.glob("*.md")}
        with self.library() as library:
            wiki = library.vault("wiki")
            held = sorted((each.name, wiki.read(each.id)[0].text) for each in wiki.documents())
        if held != sorted(pages.items()):
            self.faults.append(f"the wiki differs: {set(held) ^ set(pages.items())}")

    def crash_while_tuning(self):
        self.interrupt("tuning", "tune", "wiki")
        self.must("tune", "wiki")
        terms = select(func.count()).where(TermRow.tuning_id == TuningRow.id).scalar_subquery()
        with self.library() as library, library._engine.db.read() as session:
            found = session.scalars(select(terms).select_from(TuningRow)).all()
        if len(found) != 1 or not found[0]:
            self.faults.append(f"the tunings have {found} terms")
        self.must("tune", "wiki", "--undo")

    def crash_while_restoring(self):
        """The bot is down, so the backup lacks nothing but the revocation."""
        self.tokens += 1
        backup = self.folder / f"backup{self.tokens}.db"
        self.must("token", "create", "UNOBODY00")
        self.must("backup", backup)
        self.must("token", "revoke", self.tokens)
        self.interrupt("restoring", "restore", backup, "--replace")
        self.check_tokens()
        self.must("restore", backup, "--replace")
        self.check_tokens()
        self.must("jobs", "retry", "all")

    def check_tokens(self):
        with self.library() as library, library._engine.db.read() as session:
            revoked = session.scalars(select(TokenRow.revoked_at)).all()
        if len(revoked) != self.tokens or not all(revoked):
            self.faults.append(f"of {self.tokens} revoked tokens, the database has {revoked}")

    def library(self):
        install_releases(self.releases.folder)
        return Library()

    def serve(self):
        bot = self.start("serve")
        self.wait_for(bot, lambda: self.slack._socket.connected)
        self.seconds["starting"] = time.monotonic() - bot.started
        return bot

    def wait_for(self, command, condition):
        self.slack.wait_for(lambda: condition() or command.status is not None, _PATIENCE_SECONDS)
        assert condition(), f"It ended by itself:\n{self.log.read_text()[-3000:]}"

    def kill(self, command, phase):
        assert command.kill(), f"It ended by itself:\n{self.log.read_text()[-3000:]}"
        self.kills[phase] += 1
        self.slack.wait_for(lambda: not self.slack._socket.connected)

    def live(self, seconds, *, new_stories=True):
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            # With no limit a slow machine would only pile them up, and never get to their ends.
            if (
                new_stories
                and self.chance.random() < 0.3 / (1 + max(0, len(self.open) - _OPEN_STORIES)) ** 2
            ):
                self.open.update([self.stories.begin()])
            for name, story in list(self.open.items()):
                try:
                    next(story)
                except StopIteration as end:
                    self.checks[name] = end.value
                    del self.open[name]
            time.sleep(0.05)

    def crash_while_starting(self):
        bot = self.start("serve")
        self.live(self.chance.uniform(0, self.seconds["starting"]))
        self.kill(bot, "serve, starting")

    def crash_while_serving(self):
        bot = self.serve()
        if self.chance.random() < 0.4:
            self.add(killed=self.chance.random() < 0.7)
        # Counted in calls to Slack, a bot's life is as eventful on a slow machine as on a fast one.
        calls = len(self.slack.calls) + self.chance.randrange(40)
        while len(self.slack.calls) < calls and bot.status is None:
            self.live(0.05)
        time.sleep(self.chance.uniform(0, 0.05))
        self.kill(bot, "serve, at work")

    def add(self, *, killed):
        """A new long file, or a new version of one, from the command line beside the bot."""
        file, mark = self.folder / f"manual{self.chance.randrange(12)}.txt", len(self.commands)
        text = "\n\n".join(f"Step {n} of edition {mark} tightens bolt {n}." for n in range(400))
        file.write_text(text)
        self.versions[file.name] = [*(self.versions[file.name] or [None]), text]
        adding = self.start("add", "docs", file)
        if killed:
            self.live(self.chance.uniform(0, self.seconds["adding"]))
            if adding.kill():
                self.kills["add"] += 1
                return
        while adding.status is None:
            self.live(0.05)
        assert adding.status == 0, self.log.read_text()[-3000:]
        self.seconds["adding"], self.versions[file.name] = time.monotonic() - adding.started, [text]
        self.stories.counts["long files added"] += 1

    def crash_while_upgrading(self):
        self.releases.publish()
        self.interrupt(self.chance.choice(["backing up", "migrating"]), "serve")
        self.must("jobs")

    def finish(self, library):
        """Lets a last bot do all that is left."""
        bot, deadline = self.serve(), time.monotonic() + _PATIENCE_SECONDS
        while (self.open or _jobs(library, "open")) and time.monotonic() < deadline:
            self.live(1, new_stories=False)
        self.faults += [f"{name} never ended" for name in self.open]
        if bot.wait(_PATIENCE_SECONDS, stop=True) != 0:
            self.faults.append("SIGTERM did not end the bot in good order")

    def verify(self, library):
        for name, check in self.checks.items():
            try:
                check(library)
            except (AssertionError, SyncBotError) as error:
                self.faults.append(f"{name}: {error}")
        for name, allowed in self.versions.items():
            if _whole_text(library, name) not in allowed:
                self.faults.append(f"{name} is lost, out of date or there in part")
        for version in self.releases.upgraded_from:
            backup = self.folder / "home" / "backups" / f"before-upgrade-from-{version}.db"
            if snapshots.check(backup) != version:
                self.faults.append(f"{backup.name} is of another version")
        self.faults += [f"{n} jobs are {s}" for s in ("open", "failed") if (n := _jobs(library, s))]
        self.start("doctor", log=self.folder / "doctor").wait(_PATIENCE_SECONDS)
        if _NO_DRIFT not in (said := (self.folder / "doctor").read_text()) or "problem" in said:
            self.faults.append(f"doctor says:\n{said}")


def _jobs(library, state):
    with library._engine.db.read() as session:
        return session.scalar(select(func.count()).where(JobRow.state == state))


def _whole_text(library, name):
    """None if it is absent, and empty if its chunks lack a line of it."""
    chunks = select(ChunkRow.text).join(DocumentRow, DocumentRow.version_id == ChunkRow.version_id)
    with library._engine.db.read() as session:
        if not session.scalar(select(DocumentRow.id).filter_by(name=name)):
            return None
        chunked = "\n".join(session.scalars(chunks.where(DocumentRow.name == name)))
    text = "\n\n".join(section.text for section in library.vault("docs").read(name))
    return text if set(filter(None, text.split("\n"))) <= set(chunked.split("\n")) else ""


def check(folder, arguments, stack):
    slack = stack.enter_context(FakeSlack(app_manifest(), page_size=1000))
    slack.rate_limits.enabled = False  # a day's restarts are squeezed into minutes
    settings = slack.env | {"SYNCBOT_HOME": str(folder / "home")}
    if arguments.servers:
        settings["SYNCBOT_DATABASE_URL"] = stack.enter_context(Postgres()).new_database()
        settings["SYNCBOT_CHROMA_URL"] = stack.enter_context(Chroma()).url
    use_only(settings | {guards.VARIABLE: arguments.without, "GIT_CONFIG_GLOBAL": os.devnull})
    models.install()
    stack.enter_context(contextlib.chdir(folder))
    run = Run(folder, slack, random.Random(arguments.seed))
    stack.callback(lambda: [command.kill() for command in run.commands])
    run.prepare()
    run.crash_while_serving()  # only a bot that has run before looks for what it missed
    crashes = [*[run.crash_while_serving] * 3, run.crash_while_starting, run.crash_while_upgrading]
    crashes += [run.crash_while_refreshing, run.crash_while_tuning, run.crash_while_restoring]
    turns = []
    while run.kills.total() < arguments.kills and not run.faults:
        turns = turns or run.chance.sample(crashes, len(crashes))
        turns.pop()()
        print(f"{run.kills.total()} kills, {len(run.open)} stories under way", flush=True)
    if run.faults:
        return run.faults
    with run.library() as library:
        run.finish(library)
        run.verify(library)
    for title, counts in (("Kills", run.kills), ("Work", run.stories.counts)):
        print(f"{title}: " + "; ".join(f"{count} {what}" for what, count in sorted(counts.items())))
    return run.faults


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--servers", action="store_true", help="on PostgreSQL and a Chroma server")
    parser.add_argument("--without", choices=["closures", "catching-up", "looking"], default="")
    arguments, folder = parser.parse_args(), Path(tempfile.mkdtemp(prefix="syncbot-crashes-"))
    with contextlib.ExitStack() as stack:
        faults = check(folder, arguments, stack)
    if faults:
        raise SystemExit("\n".join([*faults, f"The data and the log are in {folder}."]))
    shutil.rmtree(folder)
    print("Nothing was lost or done twice, and doctor finds no drift.")


if __name__ == "__main__":
    main()
