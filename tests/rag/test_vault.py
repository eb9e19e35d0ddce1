"""Adding, replacing and removing, through the public API with the real models."""

import json

import pytest

from rag import Library, SyncBotError
from rag.ingest import indexer
from rag.models.embedder import LocalEmbedder
from rag.store import documents
from tests.pdfs import make_pdf


@pytest.fixture
def embedded(monkeypatch):
    """Every text that the real embedder is given."""
    texts, real = [], LocalEmbedder.embed
    monkeypatch.setattr(
        LocalEmbedder, "embed", lambda self, new: texts.extend(new) or real(self, new)
    )
    return texts


def found(vault, query):
    """The documents that each index gives."""
    stages = vault.search(query).stages
    return [{passage.document for passage in stages[name]} for name in ("keyword", "vector")]


def test_the_same_content_again_is_free(vault, library, write, embedded):
    path = write("a.txt", "The boiler is serviced by Warmhaus.")
    assert [result.status for result in vault.add(path) + vault.add(path)] == ["added", "unchanged"]
    library.vault("other", create=True).add(path)
    assert len(embedded) == 1


def test_a_changed_file_replaces_the_old_one_and_embeds_only_what_changed(vault, write, embedded):
    [first] = vault.add(write("a.pdf", make_pdf(["The lift is new.", "Warmhaus does the boiler."])))
    [second] = vault.add(write("a.pdf", make_pdf(["The lift is new.", "Glowfix does the boiler."])))
    assert (second.status, second.document_id) == ("replaced", first.document_id)
    assert "Warmhaus" not in str(vault.search("Warmhaus boiler"))
    assert len(embedded) == 3


def test_a_replacement_that_fails_midway_leaves_the_old_version_whole(vault, write, monkeypatch):
    vault.add(write("a.txt", "The boiler is serviced by Warmhaus."))
    monkeypatch.setattr(documents, "_BYTES_PER_TRANSACTION", 8)
    monkeypatch.setattr(documents, "_switch", lambda *arguments: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        vault.add(write("a.txt", "The boiler is serviced by Glowfix."))
    assert [passage.text for passage in vault.search("boiler Glowfix").passages] == [
        "The boiler is serviced by Warmhaus."
    ]
    assert vault.original("a.txt") == b"The boiler is serviced by Warmhaus."


def test_bad_files_are_named_and_harm_nothing(vault, write, tmp_path):
    vault.add(write("a.pdf", make_pdf(["The boiler is serviced by Warmhaus."])))
    paths = [write("a.pdf", b"%PDF-1.4 torn"), write("empty.txt", ""), tmp_path / "missing.txt"]
    results = vault.add(*paths, write("b.txt", "The lift is new."))
    assert [result.status for result in results] == ["failed", "failed", "failed", "added"]
    for result, cause in zip(results, ["damaged", "empty", "no such file"], strict=False):
        assert cause in result.message
    assert "Warmhaus" in vault.ask("Who services the boiler?").text


def test_equal_names_never_replace_each_other(vault, write):
    vault.add(write("a/notes.txt", "Alpha."), write("b/notes.txt", "Beta."))
    with pytest.raises(SyncBotError, match="Use an id"):
        vault.remove("notes.txt")
    first, second = vault.documents()
    vault.remove(first.id)
    assert vault.documents() == [second]


def test_ids_are_not_reused(vault, write):
    [first] = vault.add(write("a.txt", "Alpha."))
    vault.remove("a.txt")
    assert vault.add(write("b.txt", "Beta."))[0].document_id > first.document_id


def test_a_document_is_found_by_keyword_before_its_vectors_and_the_answer_says_so(
    vault, write, embedded
):
    vault.add(write("a.txt", "The boiler is serviced by Warmhaus."), wait=False)
    answer = vault.ask("Who services the boiler?")
    assert "Warmhaus" in answer.text and "Still indexing 1 document" in answer.notices[0]
    assert embedded == []
    vault.index()
    assert vault.ask("Who services the boiler?").notices == []
    assert found(vault, "boiler") == [{"a.txt"}, {"a.txt"}]


def test_a_document_that_changes_while_it_is_embedded_ends_with_its_new_vectors(vault, write):
    vault.add(write("a.txt", "The boiler is serviced by Warmhaus."), wait=False)
    work = indexer.steps(vault._engine, vault._id)
    next(work), next(work)
    vault.add(write("a.txt", "The lift is inspected by Hochwerk."), wait=False)
    list(work)
    vault.index()
    assert [hit.text for hit in vault.search("elevator").stages["vector"]] == [
        "The lift is inspected by Hochwerk."
    ]


def test_a_rare_keyword_is_found_after_a_restart(write, embedded):
    with Library() as before:
        before.vault("docs", create=True).add(write("a.txt", "The part number is ZX9031Q."))
    with Library() as after:
        assert found(after.vault("docs"), "zx9031q")[0] == {"a.txt"}
    assert len(embedded) == 1


@pytest.mark.slow
def test_a_document_of_6000_chunks_goes_in_and_out_whole(vault, write, monkeypatch):
    import chromadb

    # Repeated texts keep the embedding short. Each chunk still gets its own entries.
    line = "The quick brown fox number {} jumps over the lazy dog and then runs far into the woods."
    paragraphs = [line.format(n % 150) for n in range(5999)] + [line.format("zebra")]
    vault.configure(chunk_size=32, chunk_overlap=0)
    vault.add(write("big.txt", "\n\n".join(paragraphs)))

    def entries():
        engine, row = vault._engine, vault._row()
        with chromadb.PersistentClient(engine.vectors.folder) as client:
            in_chroma = sum(collection.count() for collection in client.list_collections())
        return engine.keywords(row).catch_up(row.revision).num_docs, in_chroma

    assert vault.document("big.txt").chunks == 6000 and entries() == (6000, 6000)
    assert "zebra" in vault.search("zebra").passages[0].text
    vault.remove("big.txt")
    assert entries() == (0, 0)


@pytest.mark.parametrize("damage", ["deleted", "garbled"])
def test_a_lost_keyword_index_is_rebuilt(write, home, damage):
    with Library() as before:
        before.vault("docs", create=True).add(write("a.txt", "The boiler is old."))
    for path in (home / "keywords").glob("*/*"):
        if not path.name.startswith("revision"):
            path.unlink() if damage == "deleted" else path.write_bytes(b"garbage")
    with Library() as after:
        assert found(after.vault("docs"), "boiler")[0] == {"a.txt"}


@pytest.mark.embedded
def test_the_indexes_hold_no_text(vault, write, home):
    vault.add(write("a.txt", "The boiler is serviced by Warmhaus."))
    files = [path for name in ("keywords", "chroma") for path in (home / name).rglob("*")]
    assert any(path.name == "chroma.sqlite3" for path in files)
    assert not any(b"by Warmhaus" in path.read_bytes() for path in files if path.is_file())


def test_a_vault_keeps_its_model_whatever_the_settings_say(vault, write, monkeypatch):
    vault.add(write("a.txt", "The boiler is old."))
    recorded = vault.embedding_model
    monkeypatch.setenv("EMBEDDING_MODEL", "someone/another-model")
    with Library() as later:
        same = later.vault("docs")
        same.add(write("b.txt", "The furnace is new."))
        assert same.embedding_model == recorded
        assert found(same, "heating")[1] == {"a.txt", "b.txt"}


def test_other_weights_under_the_same_name_are_refused(vault, write, monkeypatch):
    vault.add(write("a.txt", "The boiler is old."))
    monkeypatch.setattr(vault._engine.embedder(vault.embedding_model), "fingerprint", "other")
    with Library() as later:
        with pytest.raises(SyncBotError, match="not those that made the stored vectors"):
            later.vault("docs").add(write("b.txt", "The furnace is new."))
        assert "keywords alone" in " ".join(later.vault("docs").search("boiler").notices)


def test_a_new_chunk_size_splits_again_and_can_be_undone(vault, write):
    vault.add(write("a.txt", "\n\n".join(f"Room {n} has a window and a door." for n in range(30))))
    undo = vault.configure(chunk_size=40)
    assert vault.search("window").passages
    vault.index()
    assert vault.document("a.txt").chunks > 5 and vault.search("window").notices == []
    vault.configure(**undo)
    vault.index()
    assert vault.document("a.txt").chunks == 1


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"top_k": 0}, "top_k"),
        ({"topk": 3}, "no setting topk"),
        ({"chunk_overlap": 900}, "smaller"),
    ],
)
def test_a_bad_setting_is_refused_and_not_stored(vault, settings, cause):
    with pytest.raises(SyncBotError, match=cause):
        vault.configure(**settings)
    assert vault.settings.top_k == 8


def test_a_beir_corpus_is_one_document_a_line_and_a_bad_line_is_named(vault, write):
    lines = [json.dumps({"_id": 7, "title": "Boilers", "text": "They heat water."}), "{oops"]
    results = vault.add(write("set/corpus.jsonl", "\n".join(lines)).parent)
    assert [(result.name, result.status) for result in results] == [
        ("7", "added"),
        ("corpus.jsonl, line 2", "failed"),
    ]
    assert vault.read("7")[0].text == "Boilers\n\nThey heat water."
