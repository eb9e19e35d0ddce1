"""Saves a small data folder of the current schema, which every later release has to open.

    python scripts/save_schema_fixture.py

Run it after adding a migration. It fills the folder through the bot and the Slack stand-in, with
the fast models. A version that has no folder yet gets the same rows, as far as its tables go.
Folders that exist are left alone, unless you pass --again: do so only for unreleased versions.
"""

import argparse
import contextlib
import random
import shutil
import sqlite3
import tarfile
import tempfile
import time
from pathlib import Path

from sqlalchemy import MetaData, func, select

from bot.slack.app.server import running
from bot.slack.client.manifest import app_manifest
from rag import Library
from rag.store import schema, snapshots
from rag.store.tables import JobRow
from tests.crashing.stories import FACTS, Stories, fact
from tests.replicas import use_only
from tests.standins import models
from tests.standins.slack import FakeSlack

FIXTURES = Path(__file__).resolve().parents[1] / "tests" / "rag" / "operations" / "schemas"


def fill(library, slack):
    channel, vault = slack.channel("team"), library.vault("docs", create=True)
    for name, text in {
        "machines.txt": "\n\n".join(map(fact, range(FACTS))),
        "rooms.csv": "Room,Seats\nAtlas,12\nBirch,4\n",
    }.items():
        Path(name).write_text(text)
        vault.add(name)
    vault.link(channel.id)
    vault.set_member(slack.user("owner").id, "owner")
    stories = Stories(slack, channel, random.Random(1))
    with running(library._engine):
        slack.wait_connected()
        for n, story in enumerate([stories.ask, stories.attach, stories.annotate, stories.approve]):
            for _ in story(n):
                time.sleep(0.05)
        slack.wait_for(lambda: is_idle(library), timeout=120)
    vault.index()


def is_idle(library):
    with library._engine.db.read() as session:
        return not session.scalar(select(func.count()).where(JobRow.state == "open"))


def write_as_of(version, newest, target):
    target.touch()
    with snapshots.opened(target, writable=True) as old, snapshots.opened(newest) as new:
        schema.upgrade(old, version)
        tables = MetaData()
        tables.reflect(old)
        for table in sorted(tables.sorted_tables, key=lambda each: each.name == "closures"):
            if table.name != "alembic_version":
                old.execute(table.delete())  # what triggers have put there
                names = ", ".join(f'"{column.name}"' for column in table.columns)
                blanks = ", ".join("?" for _ in table.columns)
                for row in new.exec_driver_sql(f'SELECT {names} FROM "{table.name}"'):
                    insert = f'INSERT INTO "{table.name}" ({names}) VALUES ({blanks})'
                    old.exec_driver_sql(insert, tuple(row))
    with contextlib.closing(sqlite3.connect(target)) as connection:
        connection.execute("PRAGMA journal_mode=WAL")


def pack(home, version):
    def anonymous(member):
        if member.name.endswith(".lock"):
            return None
        return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)

    with tarfile.open(FIXTURES / f"{version}.tar.xz", "w:xz") as archive:
        for name in ("syncbot.db", "keywords", "chroma"):
            archive.add(home / name, name, filter=anonymous)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--again", nargs="*", default=[], metavar="VERSION")
    again = parser.parse_args().again
    FIXTURES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        home, newest = Path(folder) / "home", Path(folder) / "newest.db"
        models.install()
        with FakeSlack(app_manifest(), page_size=100) as slack:
            use_only(slack.env)
            with Library(home) as library:
                fill(library, slack)
        shutil.move(home / "syncbot.db", newest)
        for version in schema.versions():
            if version in again or not (FIXTURES / f"{version}.tar.xz").exists():
                write_as_of(version, newest, home / "syncbot.db")
                pack(home, version)
                (home / "syncbot.db").unlink()
                print(f"Saved {version}.tar.xz")


if __name__ == "__main__":
    main()
