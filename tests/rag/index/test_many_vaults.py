from pathlib import Path

import pytest

from rag import Vault, engine
from rag.access.scopes import Operator
from rag.index import embedded
from rag.index.keyword import KeywordIndex
from rag.retrieval import retrievers
from rag.session import Session
from rag.store import vaults
from tests.standins.models import WordEmbedder

pytestmark = [pytest.mark.embedded, pytest.mark.usefixtures("fast_models")]

THINGS = ["boiler", "elevator", "printer", "garage", "kitchen", "fountain", "antenna"]


def fill(library, write, things=THINGS):
    for thing in things:
        text = f"The {thing} is serviced by Warmhaus."
        library.vault(thing, create=True).add(write(f"{thing}.txt", text))


def calls_of(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(given) or real(*given))
    return calls


def test_a_thread_s_files_are_found_by_meaning_without_a_collection(library, write, home):
    engine = library._engine
    with engine.db.write() as session:
        row = vaults.create_for_thread(session, "T", "C", "1.0", "words")
    thread = Vault(engine, row.id, row.name)
    thread.add(write("boiler.txt", "The boiler is serviced by Warmhaus."))
    assert thread.search("boiler").stages["vector"][0].document == "boiler.txt"
    assert engine.vectors.compare(thread._row()) == {}
    assert not (home / "chroma").exists()


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="counts open files in /proc")
def test_open_indexes_are_bounded_and_all_vaults_are_still_searched(
    library, write, home, monkeypatch
):
    monkeypatch.setattr(embedded, "_OPEN_COLLECTIONS", 3)
    monkeypatch.setattr(engine, "_OPEN_VAULTS", 2)

    def open_graphs():
        files = (link.resolve() for link in Path("/proc/self/fd").iterdir())
        return {file for file in files if file.name == "header.bin" and home in file.parents}

    trims = calls_of(monkeypatch, embedded, "give_back_memory")
    with library._engine.vectors.hold():
        fill(library, write)
        assert len(trims) == 2
        assert 0 < len(open_graphs()) <= 3
        embeddings = calls_of(monkeypatch, WordEmbedder, "embed_query")
        found = Session(library._engine, Operator()).search("who services the printer")
        assert found.passages[0].document == "printer.txt"
        assert len(found.stages["vector"]) == len(found.stages["keyword"]) == len(THINGS)
        assert len(embeddings) == 1
        assert len(open_graphs()) <= 3
        compared = [library._engine.vectors.compare(each._row()) for each in library.vaults()]
        assert all(set(each.values()) == {0} for each in compared)
    assert sum(bool(index._searcher) for index in library._engine._keywords.values()) == 2
    assert not library._engine.vectors.erasures


def test_of_many_vaults_only_the_promising_are_searched_in_full(library, write, monkeypatch):
    monkeypatch.setattr(retrievers, "_MOST_VAULTS", 2)
    fill(library, write, THINGS[:4])
    codes = write("codes.txt", "Fault XJ4412 means low pressure.")
    library.vault("unembedded", create=True).add(codes, wait=False)
    everything = Session(library._engine, Operator())
    searches = calls_of(monkeypatch, KeywordIndex, "search")
    found = everything.search("who services the printer", top_k=2)
    assert found.passages[0].document == "printer.txt"
    assert len(searches) == 2
    assert "1 document" in found.notices[0]
    assert everything.search("XJ4412", top_k=2).passages[0].document == "codes.txt"
    named = everything.within_named("garage.txt").search("boiler elevator service", top_k=2)
    assert [passage.document for passage in named.passages] == ["garage.txt"]


def test_a_closed_index_knows_its_terms_until_they_change(library, write, monkeypatch):
    vault = library.vault("docs", create=True)
    vault.add(write("boiler.txt", "The boiler is serviced by Warmhaus."), wait=False)
    index = library._engine.keywords(vault._row())
    index.rest()
    openings = calls_of(monkeypatch, KeywordIndex, "_update")
    index.keep_up(vault._row().revision)
    assert index.frequencies(["boiler", "lift"]) == {"boiler": 1}
    assert not index.count(["boiler", "lift"], None)
    assert not index.matching(["boil.+", "lift"], 5)
    assert not openings
    assert index.count(["boiler", "servic"], None) == 1
    vault.add(write("lift.txt", "The lift is slow."), wait=False)
    index.rest()
    assert index.held(["boiler", "lift"]) == {"boiler", "lift"}


def test_chroma_evicts_no_graph_under_a_low_limit_on_open_files(tmp_path, monkeypatch):
    monkeypatch.setattr("resource.getrlimit", lambda _: (320, 320))  # one graph a shard
    chroma, counts = embedded.EmbeddedChroma(tmp_path / "chroma"), []
    with chroma.writer() as client:
        for n in range(40):
            client.create_collection(f"vault-{n}").add(ids=["a"], embeddings=[[1.0, 0.0]])
    with chroma.reader() as client:
        twice = client.list_collections() * 2
        counts = [len(each.query(query_embeddings=[[1.0, 0.0]])["ids"][0]) for each in twice]
    assert counts == [1] * 80
    assert not chroma.is_condemned


def test_running_out_of_files_is_not_taken_for_damage(tmp_path):
    chroma = embedded.EmbeddedChroma(tmp_path / "chroma")
    with chroma._surviving_failure():
        raise RuntimeError("Too many open files (os error 24)")
    assert not chroma.is_condemned
    with chroma._surviving_failure():
        raise RuntimeError("Error loading hnsw index")
    assert chroma.is_condemned
