import threading
from pathlib import Path

import pytest

from rag import readers
from rag.connectors.threads import Post, Thread, save_thread
from rag.core.errors import StorageUnavailable
from rag.core.text.terms import terms
from rag.index import keyword
from rag.index.chroma import TextFreeStore
from rag.index.keyword import KeywordIndex
from rag.index.queries import KeywordQuery
from rag.ingest import intake
from rag.operations import drift
from rag.readers import isolation, plain
from rag.readers.base import Upload
from tests.rag.index.test_many_vaults import calls_of


def test_a_full_disk_is_not_taken_for_damage(fast_models, library, vault, write, monkeypatch):
    def no_room(*arguments):
        raise ValueError("An IO error occurred: 'No space left on device (os error 28)'")

    vault.add(write("boiler.txt", "The boiler is serviced by Warmhaus."))
    files = set(library._engine.keyword_root.rglob("*"))
    with monkeypatch.context() as full, pytest.raises(StorageUnavailable, match="disk is full"):
        full.setattr(KeywordIndex, "_write", no_room)
        vault.add(write("lift.txt", "The lift is inspected by Hochwerk."))
    assert files <= set(library._engine.keyword_root.rglob("*"))
    assert vault.search("lift").stages["keyword"][0].document == "lift.txt"


def zero_some(file):
    with file.open("r+b") as opened:
        opened.write(bytes(12))


def halve(file):
    kept = file.read_bytes()[: file.stat().st_size // 2]
    file.unlink()
    file.write_bytes(kept)


@pytest.mark.parametrize("harm", [zero_some, halve, Path.unlink])
def test_any_damaged_file_is_made_again(fast_models, library, vault, write, harm):
    vault.add(write("lift.txt", "The goods lift is inspected by Hochwerk."), wait=False)
    engine, row = library._engine, vault._row()
    query = KeywordQuery([terms("goods lift")])
    expected = engine.keywords(row).search(query, None, 5)
    assert expected
    for ending in ("pos", "idx", "term", "fast", "fieldnorm", "store", "json", "v1"):
        [file] = (engine.keyword_root / row.token).glob(f"[!.]*.{ending}")
        harm(file)
        opened_later = KeywordIndex(engine.db, engine.keyword_root, row)
        assert opened_later.search(query, None, 5) == expected, ending
        assert opened_later.is_whole()


def test_damage_to_an_open_index_is_mended_and_doctor_names_it(fast_models, library, vault, write):
    vault.add(write("lift.txt", "The goods lift is inspected by Hochwerk."))
    root = library._engine.keyword_root
    zero_some(next(root.rglob("*.pos")))
    assert vault.search("goods lift").stages["keyword"][0].document == "lift.txt"
    zero_some(next(root.rglob("*.pos")))
    [found] = drift.compare_and_mend(library._engine)
    assert found.differences == ["damaged keyword indexes: 1"]
    [found] = drift.compare_and_mend(library._engine)
    assert not found.differences


def test_a_question_does_not_wait_for_a_large_file(fast_models, vault, write, monkeypatch):
    monkeypatch.setattr(keyword, "_SECONDS_OF_A_SHORT_UPDATE", 0)
    vault.add(write("lift.txt", "The lift is inspected by Hochwerk."), wait=False)
    writing, may_go_on, real = threading.Event(), threading.Event(), KeywordIndex._write

    def slowly(*arguments):
        writing.set()
        may_go_on.wait(120)
        real(*arguments)

    monkeypatch.setattr(KeywordIndex, "_write", slowly)
    log = write("boiler.log", "The boiler started.")
    adding = threading.Thread(target=vault.add, args=[log], kwargs={"wait": False})
    adding.start()
    assert writing.wait(120)
    meanwhile = vault.search("lift boiler")
    may_go_on.set()
    adding.join()
    assert [passage.document for passage in meanwhile.passages] == ["lift.txt"]
    assert len(vault.search("lift boiler").passages) == 2


def test_a_removed_document_s_words_are_no_longer_had(fast_models, library, vault, write):
    texts = {"a.txt": "The boiler is old.", "b.txt": "The lift is old.", "c.txt": "An old lift."}
    vault.add(*(write(name, text) for name, text in texts.items()), wait=False)
    vault.remove("a.txt")
    index = library._engine.keywords(vault._row())
    index.keep_up(vault._row().revision)
    assert index.frequencies(["boiler"]) == {"boiler": 1}
    asked = (["boiler"], ["lift"], ["old", "lift"], ["lift", "boiler"], [])
    assert [index.has(run) for run in asked] == [False, True, True, False, False]


def test_a_long_log_is_several_sections_and_no_table_is_cut(fast_models, vault, write, monkeypatch):
    monkeypatch.setattr(plain, "_LONGEST_SECTION", 100)
    events = "\n".join(f"12:00:{n:02} Worker {n} started" for n in range(20))
    table = "\n".join(f"Worker {n}\t{n}" for n in range(30))
    vault.add(write("run.log", f"{events}\n{table}\n{events}"), wait=False)
    texts = [section.text for section in vault.read("run.log")]
    assert "\n".join(texts) == f"{events}\n{table}\n{events}"
    assert len(texts) > 5
    assert any(table in text for text in texts)


def test_a_large_file_is_stored_the_same_from_packed_sections(
    fast_models, library, write, monkeypatch
):
    text = "".join(f"# Day {n}\n\n{'Größe und Maß. ' * 200}\n\n" for n in range(90))
    usual, packed = (library.vault(name, create=True) for name in ("usual", "packed"))
    usual.add(write("diary.md", text), wait=False)
    monkeypatch.setattr(isolation, "_LARGE_FILE", 0)
    sections = readers.read(Upload("diary.md", text.encode())).sections
    assert sum(map(len, sections._packed)) < len(text) / 10
    packed.add(write("diary.md", text), wait=False)
    for view in (lambda it: it.read("diary.md"), lambda it: it.search("Day 77").passages):
        one, other = ([(each.heading, each.text) for each in view(it)] for it in (usual, packed))
        assert one and one == other


def test_a_reply_writes_its_own_chunk_and_vector_alone(fast_models, library, vault, monkeypatch):
    engine, thread = library._engine, Thread("T", "https://example.slack.com", "C", "ops", "1.0")
    cut, written, chunk_sections, add = [], [], intake.chunk_sections, TextFreeStore.add
    analysed = calls_of(monkeypatch, keyword, "_searchable")

    def note_cut(*arguments):
        cut.extend(found := chunk_sections(*arguments))
        return found

    def save(*texts):
        cut.clear(), analysed.clear(), written.clear()
        posts = [
            Post(f"{n}.0", "1.0", "U", "Ann", t, (), False, False) for n, t in enumerate(texts, 1)
        ]
        save_thread(engine, vault._id, thread, posts, automatic=False)
        vault.index()
        assert not drift.compare(engine, vault._id).differences
        assert vault.documents()[0].chunks == len(texts)
        return len(cut), len(analysed), len(written)

    monkeypatch.setattr(intake, "chunk_sections", note_cut)
    monkeypatch.setattr(TextFreeStore, "add", lambda to, new: written.extend(new) or add(to, new))
    with vault.batch():
        assert save("Who has the key?", "Ask Bo.", "It is lost.") == (3, 3, 3)
        assert save("Who has the key?", "Ask Bo.", "It is lost.", "Found it.") == (1, 1, 1)
        assert save("Who has the key?", "Ask Bo.", "Found it.") == (1, 3, 1)
        found = vault.search("key lost").passages
        assert {each.text for each in found} == {"Who has the key?", "Ask Bo.", "Found it."}
