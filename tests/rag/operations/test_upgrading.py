"""Data of every schema version, from scripts/save_schema_fixture.py."""

import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from rag import Library, SyncBotError
from rag.core.settings import Settings
from rag.operations import backups, drift, restoration
from rag.store import installation, schema, snapshots
from rag.store.database import Database
from rag.store.tables import JobRow

pytestmark = pytest.mark.embedded

OLDEST, NEWEST = schema.versions()[0], schema.versions()[-1]


def unpack(version, home):
    with tarfile.open(Path(__file__).with_name("schemas") / f"{version}.tar.xz") as archive:
        archive.extractall(home, filter="data")
    return home / "syncbot.db"


def rows_in(file, like=None):
    """By table. With `like`, only the tables and columns that that file has."""
    with closing(sqlite3.connect(like or file)) as db:
        tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        columns = {
            name: ", ".join(f'"{row[1]}"' for row in db.execute(f'PRAGMA table_info("{name}")'))
            for (name,) in tables
            if name not in ("alembic_version", "sqlite_sequence")
        }
    with closing(sqlite3.connect(file)) as db:
        return {t: set(db.execute(f'SELECT {names} FROM "{t}"')) for t, names in columns.items()}


def assert_in_working_order(library):
    assert "Firm7x" in library.vault("docs").ask("Who services the machine7x?").text
    found = list(drift.compare_and_mend(library._engine))
    assert found and all(each.vectors_compared and not each.differences for each in found)


@pytest.mark.parametrize("version", schema.versions())
def test_each_version_is_backed_up_and_upgraded_without_loss(home, tmp_path, version):
    original, file = unpack(version, tmp_path / "original"), unpack(version, home)
    with Library() as library:
        upgraded = rows_in(file, like=original)
        assert all(rows <= upgraded[name] for name, rows in rows_in(original).items())
        if version in (OLDEST, NEWEST):
            assert_in_working_order(library)
    saved = list(home.glob("backups/*.db"))
    assert [snapshots.check(each) for each in saved] == [version] * (version != NEWEST)
    assert all(rows_in(each) == rows_in(original) for each in saved)


KILLED_AT_A_STATEMENT = """
import os, shutil, signal, sys
from pathlib import Path
from sqlalchemy import Engine, event
from rag.store.database import Database

def open_until(last, home):
    seen = []
    @event.listens_for(Engine, "after_cursor_execute")
    def count(connection, cursor, statement, *_):
        if statement.strip().startswith(("CREATE", "ALTER", "UPDATE", "PRAGMA integrity")):
            seen.append(statement)
        if len(seen) == last:
            os.kill(os.getpid(), signal.SIGKILL)
    Database(None, home)
    os._exit(0)

for last in (1, 2, 12, 40):
    home = shutil.copytree(sys.argv[1], Path(f"killed-{last}"))
    if not (child := os.fork()):
        open_until(last, home)
    assert os.waitpid(child, 0)[1] == signal.SIGKILL
"""


@pytest.mark.slow
def test_an_upgrade_that_is_killed_leaves_the_old_version_whole(home, tmp_path):
    original, root = unpack(OLDEST, home), Path(__file__).parents[3]
    program = f"import sys; sys.path.insert(0, {str(root)!r})\n{KILLED_AT_A_STATEMENT}"
    subprocess.run([sys.executable, "-c", program, home], check=True)
    killed = list(tmp_path.glob("killed-*"))
    assert len(killed) == 4
    for each in killed:
        assert rows_in(each / "syncbot.db") == rows_in(original)
        Database(None, each).close()
        assert snapshots.check(each / "syncbot.db") == NEWEST
        assert [rows_in(saved) for saved in each.glob("backups/*.db")] == [rows_in(original)]
        assert not (each / "backups" / ".syncbot-draft").exists()


def test_without_a_backup_there_is_no_upgrade(home):
    file = unpack(OLDEST, home)
    (home / "backups").write_text("in the way")
    with pytest.raises(SyncBotError, match=r"not upgraded.*SYNCBOT_BACKUP_FOLDER"):
        Library()
    assert snapshots.check(file) == OLDEST


def test_newer_data_is_refused_untouched_and_a_restore_leads_back(syncbot, home, tmp_path):
    older, file = unpack(OLDEST, tmp_path / "older"), unpack(NEWEST, home)
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("UPDATE alembic_version SET version_num = '9999'")

    def state():
        return {p: (p.stat().st_mode, p.is_file() and p.read_bytes()) for p in home.rglob("*")}

    before = state()
    for command in (["doctor"], ["backup"], ["reindex"], ["jobs"], ["ask", "docs", "Who?"]):
        assert "newer SyncBot (schema 9999)" in syncbot(*command).err
    assert state() == before
    assert syncbot("restore", older, "--replace").ok
    [newer] = home.glob("backups/*.db")
    assert "newer SyncBot" in syncbot("restore", newer, "--replace").err
    with Library() as library:
        assert_in_working_order(library)


def test_every_row_and_id_survives_the_way_to_postgres_and_back(postgres_url, home, tmp_path):
    file = unpack(NEWEST, tmp_path / "sqlite")
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("UPDATE sqlite_sequence SET seq = 5000 WHERE name = 'jobs'")
    settings = Settings.load(syncbot_database_url=postgres_url)
    restoration.restore(settings, file)
    copy = backups.back_up(settings, tmp_path / "copy.db")

    before, after = rows_in(file), rows_in(copy)
    # A restore gives each vault new indexes, and records that it took place.
    assert {name for name in before if before[name] != after[name]} == {
        "vaults",
        "changes",
        "facts",
    }
    with closing(sqlite3.connect(copy)) as db:
        assert dict(db.execute("SELECT * FROM sqlite_sequence"))["jobs"] == 5000
    with Library(syncbot_database_url=postgres_url) as library:
        assert_in_working_order(library)
        with library._engine.db.write() as session:
            session.add(job := JobRow(key="new", kind="new", lane="quick", payload={}))
        assert job.id == 5001


def test_postgres_is_backed_up_before_its_upgrade(postgres_url, home, tmp_path, monkeypatch):
    file, settings = unpack(OLDEST, tmp_path / "old"), Settings.load()
    with monkeypatch.context() as old_release:
        old_release.setattr(schema, "upgrade", lambda c, up=schema.upgrade: up(c, OLDEST))
        old_release.setattr(installation, "establish", lambda connection: "")
        server = Database(postgres_url, home)
    with server.engine.begin() as target, snapshots.opened(file) as source:
        snapshots.copy_rows(source, target)
    server.close()
    with Library(syncbot_database_url=postgres_url) as library:
        assert_in_working_order(library)
    [(_, saved)] = backups.listing(settings)
    assert snapshots.check(saved) == OLDEST and rows_in(saved) == rows_in(file)
