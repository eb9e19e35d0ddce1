"""Drift between SQL and the indexes, a full disk, and the data folder's privacy."""

import subprocess
import sys

import pytest
import tantivy
from sqlalchemy import delete, event, select

from rag import Library
from rag.core.errors import StorageUnavailable
from rag.index.chroma import collection_name
from rag.index.queries import SCHEMA
from rag.operations import drift
from rag.store.tables import ChangeRow, VaultRow, VectorRow


def row_of(engine):
    with engine.db.read() as session:
        return session.scalar(select(VaultRow))


def lose_keywords(engine):
    index = tantivy.Index(SCHEMA, str(engine.keyword_root / row_of(engine).token))
    writer = index.writer(heap_size=15_000_000, num_threads=1)
    writer.delete_documents_by_term("document", 2)
    stray = tantivy.Document()
    stray.add_integer("chunk", 999)
    writer.add_document(stray)
    writer.commit()
    writer.wait_merging_threads()
    with engine.db.write() as session:  # so that replaying the changes would not mend it
        session.execute(delete(ChangeRow))


def spoil_chroma(engine):
    with engine.vectors._writer() as client:
        collection = client.get_collection(collection_name(row_of(engine)))
        first, second = collection.get()["ids"]
        collection.delete([second])
        collection.upsert([first, "999:0:5"], [[1.0] + [0.0] * 383] * 2)


def lose_vectors(engine):
    with engine.db.write() as session:
        session.execute(delete(VectorRow))


@pytest.mark.parametrize(
    ("harm", "expected"),
    [
        (lose_keywords, ["missing from the keyword index: 1", "stray chunks in the keyword"]),
        (spoil_chroma, ["missing from Chroma: 1", "stray vectors in Chroma: 1", "wrong vectors"]),
        (lose_vectors, ["documents that have lost vectors: 2"]),
    ],
)
def test_doctor_finds_drift_and_mends_it(syncbot, library, filled, monkeypatch, harm, expected):
    monkeypatch.setattr("bot.doctor._models", lambda engine: iter(()))
    harm(library._engine)
    said = syncbot("doctor").out
    assert all(each in said for each in expected) and "No drift" not in said
    assert syncbot("index", "docs").ok
    assert "No drift. The keyword and vector indexes agree" in syncbot("doctor").out
    stages = filled.search("Who inspects the lift?").stages  # in a library that was open throughout
    assert stages["keyword"][0].document == stages["vector"][0].document == "lift.txt"


def test_an_index_that_is_behind_has_not_drifted(library, filled, write):
    filled.add(write("roof.txt", "The roof was repaired by Dachfix."), wait=False)
    [found] = drift.compare_and_mend(library._engine)
    assert found.vectors_compared and not found.differences


def test_reindex_builds_anew_and_leaves_nothing_of_the_old(syncbot, library, filled):
    engine = library._engine
    lose_keywords(engine)
    old = row_of(engine)
    assert "Reindexed docs" in syncbot("reindex").out
    assert filled.search("Hochwerk").stages["keyword"][0].document == "lift.txt"
    assert not list(engine.keyword_root.glob(f"{old.token}*"))
    with engine.vectors._writer() as client:
        present = [each.name for each in client.list_collections()]
    assert collection_name(old) not in present and collection_name(row_of(engine)) in present
    assert "no vault named" in syncbot("reindex", "other").err


@pytest.mark.embedded
def test_a_document_that_the_disk_has_no_room_for_leaves_the_old_one(library, filled, write):
    def no_more_pages(connection, *_):
        connection.execute("PRAGMA max_page_count = 1")

    db, longer = library._engine.db, write("lift.txt", "Aufzug AG inspects the lift. " * 5000)
    event.listen(db.engine, "checkout", no_more_pages)
    with pytest.raises(StorageUnavailable, match="disk is full"):
        filled.add(longer)
    assert db.is_failing and "Hochwerk" in filled.read("lift.txt")[0].text
    event.remove(db.engine, "checkout", no_more_pages)
    db.close()
    assert filled.add(longer, wait=False)[0].status == "replaced"


@pytest.mark.embedded
def test_the_data_folder_is_closed_to_others_even_if_it_was_open(home):
    home.mkdir(mode=0o755)
    with Library() as library:
        library.vault("docs", create=True)
        for path in (home, *home.glob("syncbot.db*")):
            assert not path.stat().st_mode & 0o077, path


def test_a_filter_of_very_many_documents_is_no_damage(library, filled, caplog):
    engine, row = library._engine, row_of(library._engine)
    query = engine.embedder(row.embedding_model).embed_query("lift")
    few = engine.vectors.search(row, query, [1, 2], 2)
    assert engine.vectors.search(row, query, [1, *range(3, 40_000), 2], 2) == few
    assert "Chroma failed" not in caplog.text


def test_a_process_whose_chroma_never_closes_ends_itself():
    program = """
import ctypes, time, types
from rag.index import embedded

embedded._CLOSING_SECONDS = 0.2
embedded._close(types.SimpleNamespace(close=lambda: None))
time.sleep(0.4)
print("closed", flush=True)
embedded._close(types.SimpleNamespace(close=ctypes.PyDLL(None).pause))  # keeps the interpreter
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert (ended.returncode, ended.stdout) == (1, b"closed\n") and b"_close" in ended.stderr
