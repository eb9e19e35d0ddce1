"""Backing up and restoring. With --servers, most of it also runs on PostgreSQL."""

import os
import shutil
import sqlite3
import threading
from contextlib import closing
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import pytest
from sqlalchemy import select

from rag import Library, SyncBotError
from rag.jobs.queue import JobQueue, Lane
from rag.operations import backups, checkup, incidents
from rag.store import folder, locks
from rag.store.tables import JobRow


def names(library):
    return sorted(each.name for each in library.vault("docs").documents())


def test_a_restore_brings_back_that_moment_and_keeps_what_it_replaces(
    syncbot, library, filled, write, tmp_path
):
    JobQueue(library._engine.db).add("reply:1", "reply", Lane.ANSWER, {"text": "x"})
    assert syncbot("backup", "copy.db").ok
    assert (tmp_path / "copy.db").stat().st_mode & 0o777 == 0o600
    assert syncbot("backup", "new/").ok and list(tmp_path.glob("new/manual-*.db"))
    assert "exists already" in syncbot("backup", "copy.db").err
    filled.remove("lift.txt")
    [later] = filled.add(write("roof.txt", "The roof was repaired by Dachfix."))

    assert "Stop the bot" in syncbot("restore", "copy.db", "--replace").err
    library.close()
    assert "Add --replace" in syncbot("restore", "copy.db").err
    restored = syncbot("restore", "copy.db", "--replace")
    assert restored.ok and "set aside: 1" in restored.out and "lift.txt in docs" in restored.out
    with Library() as reopened:
        vault = reopened.vault("docs")
        assert names(reopened) == ["boiler.txt", "lift.txt"]
        stages = vault.search("Who inspects the lift?").stages
        assert stages["keyword"][0].document == stages["vector"][0].document == "lift.txt"
        assert vault.add(write("new.txt", "Words."))[0].document_id > later.document_id
        with reopened._engine.db.read() as session:
            assert session.scalar(select(JobRow.state)) == "failed"

    replaced = syncbot("backup", "--list").out.split()[-1]
    assert syncbot("restore", replaced, "--replace").ok
    with Library() as reopened:
        assert names(reopened) == ["boiler.txt", "roof.txt"]


def test_a_backup_beside_a_writer_holds_whole_documents(library, filled, write, tmp_path):
    stop = threading.Event()

    def keep_replacing():
        for n in range(10_000):
            filled.add(write("lift.txt", f"The lift was inspected {n} times."), wait=False)
            if stop.is_set():
                return

    writer = threading.Thread(target=keep_replacing)
    writer.start()
    try:
        made = [backups.back_up(library._engine.settings, tmp_path / f"{n}.db") for n in range(3)]
    finally:
        stop.set()
        writer.join()
    for file in made:
        with closing(sqlite3.connect(file)) as copy:
            whole = "SELECT count(*) FROM documents JOIN chunks USING (version_id)"
            assert copy.execute(whole).fetchall() == [(2,)]


@pytest.mark.embedded
def test_a_damaged_database_is_replaced_but_never_by_a_damaged_backup(
    syncbot, library, filled, home, tmp_path
):
    syncbot("backup", "good.db")
    library.close()
    good = (tmp_path / "good.db").read_bytes()
    for bad in (b"", b"words" * 999, good[: len(good) // 2], good[:8192] + bytes(len(good) - 8192)):
        (tmp_path / "bad.db").write_bytes(bad)
        before = (home / "syncbot.db").read_bytes()
        assert "is damaged, or is no backup" in syncbot("restore", "bad.db", "--replace").err
        assert (home / "syncbot.db").read_bytes() == before
    assert "the database itself" in syncbot("restore", home / "syncbot.db", "--replace").err

    (home / "syncbot.db").write_bytes(b"noise" * 999)
    assert "syncbot restore" in syncbot("backup").err
    assert syncbot("restore", "good.db", "--replace").ok
    assert [path.read_bytes()[:5] for path in (home / "backups").glob("before-*.db")] == [b"noise"]
    with Library() as reopened:
        assert "Warmhaus" in reopened.vault("docs").ask("Who services the boiler?").text


def test_nightly_backups_rotate_only_after_a_good_one(monkeypatch, home):
    with Library(syncbot_backups_kept=2) as library:
        engine, within = library._engine, home / "backups"
        by_hand = backups.back_up(engine.settings)
        safety_copy = shutil.copy(by_hand, within / "before-upgrade-from-0001.db")
        for path in (safety_copy, by_hand, within / "notes.txt"):
            path.touch()
            os.utime(path, (1, 1))
        backups.back_up_nightly(engine, date(2030, 1, 1))
        assert safety_copy.exists()
        backups.back_up_nightly(engine, date(2030, 1, 2))
        backups.back_up_nightly(engine, date(2030, 1, 3))

        with monkeypatch.context() as patch, pytest.raises(SyncBotError, match="MB are free"):
            patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2**20))
            backups.back_up_nightly(engine, date(2030, 1, 4))
        assert "MB are free" in backups.failure(engine)
        kept = {path.name for path in within.glob("[!.c]*")}
        assert kept == {"nightly-2030-01-02.db", "nightly-2030-01-03.db", by_hand.name, "notes.txt"}

        backups.back_up_nightly(engine, backups.night_due(engine))
        assert not backups.failure(engine) and not backups.night_due(engine)


def test_there_is_no_backup_of_nothing(syncbot, home):
    assert "There is no data" in syncbot("backup").err and not home.exists()


@pytest.mark.embedded
@pytest.mark.parametrize("lose", [Path.unlink, lambda file: file.write_bytes(b"")])
def test_a_lost_database_is_not_begun_anew_unasked(syncbot, library, filled, home, lose):
    newest = backups.back_up_nightly(library._engine, date(2030, 1, 1))
    library.close()
    lose(home / "syncbot.db")
    for command in (["doctor"], ["jobs"], ["serve", "--http", "127.0.0.1:0"]):
        refusal = syncbot(*command)
        assert refusal.status == 1 and f"syncbot restore {newest}" in refusal.err
        assert "syncbot start-afresh" in refusal.err
    assert syncbot("restore", newest).ok
    assert "has a database" in syncbot("start-afresh").err
    with Library() as reopened:
        assert names(reopened) == ["boiler.txt", "lift.txt"]


@pytest.mark.embedded
def test_either_folder_alone_shows_that_there_was_a_database(tmp_path):
    with Library(tmp_path / "a"):
        pass
    (tmp_path / "a" / "syncbot.db").unlink()
    with pytest.raises(SyncBotError, match="There is no backup in"):
        Library(tmp_path / "a")
    with Library(tmp_path / "b", syncbot_backup_folder=tmp_path / "safe") as library:
        made = backups.back_up(library._engine.settings)
    with pytest.raises(SyncBotError, match=made.name):
        Library(tmp_path / "new disk", syncbot_backup_folder=tmp_path / "safe")


@pytest.mark.embedded
def test_no_backup_replaces_or_rotates_out_another_databases(syncbot, library, filled, home):
    old = [backups.back_up_nightly(library._engine, date(2030, 1, day)) for day in (1, 2)]
    old.append(shutil.copy(old[0], home / "backups" / "before-upgrade-from-0001.db"))
    before = [file.read_bytes() for file in old]
    library.close()
    (home / "syncbot.db").unlink()
    assert syncbot("start-afresh").ok
    with Library(syncbot_backups_kept=1) as fresh:
        new = [backups.back_up_nightly(fresh._engine, date(2030, 1, day)) for day in (2, 3, 4)]
        said = " ".join(line for _, line in checkup.backup(fresh._engine))
    assert [file.read_bytes() for file in old] == before
    assert [file.exists() for file in new] == [False, False, True]
    assert "3 are damaged or of another database" in said


def test_a_folder_that_is_gone_or_dead_fails_a_backup_at_once(
    syncbot, library, home, monkeypatch, tmp_path
):
    if Path("/proc").is_dir():  # a folder in which no file can be made
        assert "can't be written" in syncbot("backup", "/proc/x.db").err
    engine, revived, usage = library._engine, threading.Event(), shutil.disk_usage
    monkeypatch.setattr(folder, "_ANSWER_SECONDS", 0.2)
    with monkeypatch.context() as dead:
        dead.setattr(
            shutil, "disk_usage", lambda path: (path == home or revived.wait()) and usage(home)
        )
        with pytest.raises(SyncBotError, match="does not answer"):
            backups.back_up_nightly(engine, date(2030, 1, 1))
        assert "does not answer" in syncbot("backup", "--list").err
        assert incidents.Kind.BACKUP in {each.kind for each in incidents.current_troubles(engine)}
        revived.set()


def test_every_wait_for_a_lock_ends(syncbot, library, home, monkeypatch):
    monkeypatch.setattr(folder, "LOCK_SECONDS", 0.1)
    with folder.locked(home / "migration.lock"):
        assert "has not been free" in syncbot("jobs").err
    with locks.hold(library._engine.db, "purge"):
        assert "has not been free" in syncbot("purge").err
