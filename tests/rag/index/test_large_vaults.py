"""A large vault is never read whole for one change. The limits are lowered to make one."""

import pytest

from rag import Library
from rag.index import exact, vector
from rag.index.catalog import Catalog, Label
from rag.index.chroma import VaultCollection
from rag.ingest import indexer
from rag.store import vectors
from tests.rag.index.test_many_vaults import THINGS, calls_of

pytestmark = pytest.mark.usefixtures("fast_models")


@pytest.fixture
def vault(library, write, monkeypatch):
    monkeypatch.setattr(vector, "_SMALL_VAULT", 2)
    monkeypatch.setattr(vector, "_LARGE_VAULT", 5)
    monkeypatch.setattr(exact, "_VECTORS_PER_BLOCK", 3)
    made = library.vault("docs", create=True)
    with made.batch():
        made.add(*[write(f"{thing}.txt", f"The {thing} is serviced weekly.") for thing in THINGS])
        yield made


@pytest.fixture
def read(monkeypatch):
    """The number of vectors in each block that is read from SQL."""
    sizes, real = [], vectors._as_vectors
    monkeypatch.setattr(vectors, "_as_vectors", lambda rows: sizes.append(len(rows)) or real(rows))
    return sizes


def by_meaning(vault, query, document_ids=None):
    engine, row = vault._engine, vault._row()
    asked = engine.embedder(row.embedding_model).embed_query(query)
    found = engine.vectors.search(row, asked, document_ids, 20)
    return sorted((key, round(cosine, 4)) for key, cosine in found)


def change_behind_chroma(vault, write, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(vector.VectorIndex, "catch_up", lambda *_: None)
        vault.add(write("boiler.txt", "The boiler was replaced by a heat pump."))
        vault.add(write("roof.txt", "The roof leaks above the printer."))
        vault.remove("garage.txt")


def test_while_chroma_lags_only_the_changed_documents_are_read(vault, write, monkeypatch, read):
    change_behind_chroma(vault, write, monkeypatch)
    meanwhile = by_meaning(vault, "garage roof boiler")
    assert read == [2]
    vault.index()
    assert meanwhile == by_meaning(vault, "garage roof boiler")
    assert len(meanwhile) == len(THINGS)
    assert not vault._engine.vectors._exact._copies


@pytest.mark.embedded
def test_without_chroma_the_vault_is_read_once_and_then_its_changes(vault, write, read):
    with Library() as second:
        other = second.vault("docs")
        assert by_meaning(other, "boiler") == by_meaning(vault, "boiler")
        assert read == [3, 3, 1]
        vault.add(write("boiler.txt", "The boiler was replaced by a heat pump."))
        vault.remove("garage.txt")
        read.clear()
        assert by_meaning(other, "garage boiler") == by_meaning(vault, "garage boiler")
        assert read == [1]


def test_a_few_documents_of_a_large_vault_are_searched_without_chroma(vault, monkeypatch):
    some = [vault.document(name).id for name in ("boiler.txt", "kitchen.txt")]
    searches = calls_of(monkeypatch, VaultCollection, "search")
    from_sql = by_meaning(vault, "boiler", some)
    assert len(from_sql) == 2 and not searches
    monkeypatch.setattr(vector, "_SMALL_PART", 2)
    assert by_meaning(vault, "boiler", some) == from_sql and searches


def test_chroma_follows_a_long_import_as_it_goes(vault, write, monkeypatch):
    monkeypatch.setattr(indexer, "_CHUNKS_PER_GROUP", 1)
    monkeypatch.setattr(indexer, "_CHUNKS_AHEAD_OF_CHROMA", 2)
    vault.add(*[write(f"{n}.txt", f"Room {n} is free.") for n in range(6)], wait=False)
    catch_ups = calls_of(monkeypatch, VaultCollection, "catch_up")
    vault.index()
    assert len(catch_ups) == 3
    assert not any(vault._engine.vectors.compare(vault._row()).values())


def test_the_catalogue_reads_only_what_has_changed(vault, write, monkeypatch):
    engine = vault._engine
    long = "\n\n".join(f"## Part {n}\n\nIt covers the year." for n in range(8))
    vault.add(write("old report.md", long), write("last report.md", long))
    engine.catalog(vault._row())
    vault.remove("old report.md")
    vault.add(write("new report.md", long), wait=False)
    vault.add(write("boiler.txt", "Die Heizung ist in dem Keller, und sie ist neu."), wait=False)
    labelled = calls_of(monkeypatch, Label, "of")
    updated = engine.catalog(vault._row())
    assert [name for _, name, *_ in labelled] == ["new report.md"]
    with engine.db.read() as session:
        assert updated == Catalog.read(session, vault._row(), None)
    assert updated.languages == ("english", "german") and len(updated.without_vectors) == 2
