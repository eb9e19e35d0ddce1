"""Removal really erases, and what is derived heals."""

import hashlib
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from rag import Library
from rag.ingest import indexer
from rag.jobs.queue import DRAFT_NOTE, JobQueue, Lane
from rag.operations import purge
from rag.operations.upkeep import Upkeep
from rag.store import offers, vectors
from rag.store.tables import Base

pytestmark = pytest.mark.embedded
SECRET = "The password is zqxjkvwmarkings, as agreed."
STEM = b"qxjkvwmark"
# tantivy's dictionary spells a term backwards, each letter by its rank in this list.
_RANKS = b"te/oasripcnw.hlm-du012g=:bf3y5&_4v9678k%?xCDASFIBEjPTzRNM+LOqHG"
STEM_IN_TANTIVY = bytes(0xC1 + _RANKS.index(letter) for letter in reversed(STEM[:-2]))


def places(home, *needles):
    """The top-level names in the data folder under which any of these bytes are."""
    files = (path for path in home.rglob("*") if path.is_file())
    found = (path for path in files if any(needle in path.read_bytes() for needle in needles))
    return {path.relative_to(home).parts[0].removesuffix("-wal") for path in found}


def vector_of(vault, name):
    with vault._engine.db.read() as session:
        ids = [vault.document(name).id]
        return vectors.load(session, vault._id, vault.embedding_model, ids).matrix[0]


def near_copies(vector):
    """Chroma scales a vector to length 1 again, which can change its last bits."""
    scales = (np.float32(1) + np.float32(2.0**-24) * step for step in range(-4, 5))
    return [(vector * scale).astype("<f4")[:8].tobytes() for scale in scales]


@pytest.fixture
def traces(vault, write):
    """Adds the secret beside a document that stays, and gives what to scan for."""
    vault.add(write("secret.txt", SECRET), write("stays.txt", "The boiler is in the cellar."))
    fingerprint = hashlib.sha256(SECRET.encode()).hexdigest().encode()
    return {
        "text": [SECRET.encode(), fingerprint],
        "term": [STEM, STEM_IN_TANTIVY],
        "vector": near_copies(vector_of(vault, "secret.txt")),
    }


@pytest.mark.parametrize("how", ["removed", "replaced"])
def test_after_the_purge_no_byte_of_it_is_left(home, library, vault, write, traces, how):
    queue = JobQueue(vault._engine.db)
    for key in ("failed", "waiting"):
        queue.add(key, "reply", Lane.QUICK, {})
        job = queue.claim(Lane.QUICK, ["reply"], [])
        queue.note(job, **{DRAFT_NOTE: SECRET})
        queue.set_aside(job, "error") if key == "failed" else queue.retry(job, 60, "error")
    with vault._engine.db.write() as session:
        offers.make(session, "annotate", {"text": SECRET})
    if how == "removed":
        vault.remove("secret.txt")
    else:
        vault.add(write("secret.txt", "Ask the front desk."))
    assert places(home, *traces["text"]) == {"syncbot.db"}
    assert places(home, *traces["term"]) == {"syncbot.db", "keywords"}
    assert places(home, *traces["vector"]) == {"syncbot.db", "chroma"}

    purge.purge(vault._engine, only_if_due=True)
    assert places(home, *traces["text"], *traces["term"], *traces["vector"]) == set()
    found = vault.search("boiler").stages
    assert found["keyword"][0].document == found["vector"][0].document == "stays.txt"


@pytest.mark.slow
def test_another_process_purges_while_this_one_serves(home, vault, traces, cli):
    upkeep = Upkeep(vault._engine)
    with vault.batch():
        upkeep.start()
        try:
            assert vault.search("zqxjkvwmarkings").passages[0].document == "secret.txt"
            vault.remove("secret.txt")
            assert "chroma" in places(home, *traces["vector"])
            assert cli("purge").ok
            assert places(home, *traces["text"], *traces["term"], *traces["vector"]) == set()
            found = vault.search("boiler").stages
            assert found["keyword"][0].document == found["vector"][0].document == "stays.txt"
        finally:
            upkeep.stop()


def test_chroma_leaves_none_of_this_process_s_memory_on_disk(home, vault, traces):
    for _ in range(2):  # as it was made, and as a search has opened it again
        files = [*home.glob("chroma/*/data_level0.bin"), *home.glob("chroma/*/length.bin")]
        assert len(files) == 2 and not any(any(file.read_bytes()) for file in files)
        assert vault.search("boiler").stages["vector"][0].document == "stays.txt"


def test_a_purge_in_the_midst_of_embedding_loses_no_vector(library, vault, write, monkeypatch):
    monkeypatch.setattr(indexer, "_SEGMENTS_PER_STEP", 1)
    vault.add(write("a.md", "# A\n\nApples.\n\n# B\n\nBees.\n\n# C\n\nCats."), wait=False)
    work = indexer.steps(vault._engine, vault._id)
    while not next(work)[0]:
        pass
    library.purge()
    list(work)
    with vault._engine.db.read() as session:
        assert len(vectors.load(session, vault._id, vault.embedding_model).keys) == 3


def test_a_damaged_chroma_folder_is_rebuilt(home, vault, traces):
    (home / "chroma" / "chroma.sqlite3").write_bytes(b"not a database" * 500)
    vault.index()
    with closing(sqlite3.connect(home / "chroma" / "chroma.sqlite3")) as chroma:
        assert chroma.execute("SELECT count(*) FROM embeddings").fetchone() == (2,)
    assert vault.search("boiler").stages["vector"][0].document == "stays.txt"


def test_a_filled_folder_of_the_first_schema_upgrades_whole(tmp_path, home, library, vault, write):
    vault.add(write("pay.csv", "Group,Pay\nE 1,2355\n"))
    vault.link("C1")
    old = tmp_path / "old"
    old.mkdir()
    config = Config()
    config.set_main_option("script_location", "rag.store:migrations")
    with create_engine(f"sqlite:///{old}/syncbot.db").begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "0001")
    with closing(sqlite3.connect(old / "syncbot.db")) as db:
        db.execute("ATTACH ? AS filled", [str(home / "syncbot.db")])
        tables = [
            t for t in Base.metadata.tables if db.execute(f"PRAGMA main.table_info({t})").fetchall()
        ]
        for table in tables:
            columns = ", ".join(f'"{c[1]}"' for c in db.execute(f"PRAGMA main.table_info({table})"))
            db.execute(f"INSERT INTO main.{table} SELECT {columns} FROM filled.{table}")
        db.commit()
        counting = ", ".join(f"(SELECT count(*) FROM main.{t})" for t in tables if t != "facts")
        before = db.execute(f"SELECT {counting}").fetchone()
        with Library(old) as upgraded:
            assert db.execute(f"SELECT {counting}").fetchone() == before
            with upgraded._engine.db.engine.connect() as connection:
                assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []
            assert upgraded.vault("docs").search("2355").passages[0].document == "pay.csv"
