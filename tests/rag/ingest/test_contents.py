"""Annotations, ZIPs, table rows, exports and long imports."""

import io
import json
import shutil
import threading
import zipfile
from types import SimpleNamespace

import pytest

from rag import SyncBotError, readers
from rag.access import rows
from rag.connectors import sync
from rag.core.people import Person
from rag.ingest import annotations, files, indexer, intake
from rag.jobs.queue import JobQueue, Lane
from rag.store import vectors
from tests.pdfs import make_pdf


def zipped(members):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return output.getvalue()


def test_an_annotation_says_whose_note_on_what_it_is_and_goes_with_its_document(
    vault, write, syncbot
):
    vault.add(write("crane.pdf", make_pdf(["A manual.", "The crane lifts 18 tonnes."])))
    note = vault.annotate("Rust on the hook.", author="Ada", document="crane.pdf", page=2)
    alone = vault.annotate("Fridays are quiet.", author="Bo")
    assert vault.search("rust").passages[0].source.startswith("Note by Ada on crane.pdf, p. 2, 20")
    edited = vault.edit_annotation(note.id, "The hook was replaced.")
    assert (edited.id, edited.author_name, edited.parent_page) == (note.id, "Ada", 2)
    assert vault.read(note.id)[0].text == "The hook was replaced."
    with pytest.raises(SyncBotError, match="pages 1 to 2"):
        vault.annotate("Text.", author="Ada", document="crane.pdf", page=3)
    with pytest.raises(SyncBotError, match="not an annotation"):
        vault.edit_annotation("crane.pdf", "Text.")
    assert "1 annotation goes with crane.pdf" in syncbot("remove", "docs", "crane.pdf").out
    assert [document.id for document in vault.documents()] == [alone.id]


def test_one_annotation_is_one_hit(vault):
    vault.annotate("The gate code changes monthly.", author="Ada")
    assert len(vault.search("gate code", top_k=20).passages) == 1


def test_a_zip_is_one_document_a_member_and_adding_it_again_follows_its_changes(
    vault, write, text_of
):
    first = {"a/page.md": "Apples.", "b/page.md": "Bees.", "c.txt": "Cats.", "style.css": "p {}"}
    results = vault.add(write("wiki.zip", zipped(first)), wait=False)
    assert [result.status for result in results] == ["added", "added", "added", "skipped"]
    second = {"a/page.md": "Apples.", "b/page.md": "Beetles."}
    results = vault.add(write("wiki.zip", zipped(second)), wait=False)
    assert [result.status for result in results] == ["unchanged", "replaced", "removed"]
    assert vault.add(write("wiki.zip", b"PK broken"), wait=False)[0].status == "failed"
    assert text_of(vault) == "Apples.\nBeetles."


def test_a_file_is_read_again_once_that_would_give_more(vault, write, monkeypatch):
    path = write("a.txt", "Apples.")
    vault.add(path, wait=False)
    monkeypatch.setattr(intake.readers, "should_read_again", lambda warning: True)
    assert vault.add(path, wait=False)[0].status == "replaced"


def test_a_row_is_found_by_whole_cells_within_the_scope(library, vault, write):
    vault.add(write("pay.csv", "Group,Step,Pay\nE 1,2,2355\nE 10,2,4191\nE 10,3,4528\n"))
    with vault._engine.db.read() as session:
        [found] = rows.find(session, vault.session().scope, ["e  10", "2"])
        assert not rows.find(session, vault.session().scope, ["E 1%"])
        assert not rows.find(session, library.vault("other", create=True).session().scope, ["E 10"])
    assert (found.header, found.passage.text) == ("Group\tStep\tPay", "E 10\t2\t4191")
    assert found.passage.source == "pay.csv, row 3"


@pytest.fixture
def export(write):
    def said(ts, text, **more):
        return {"type": "message", "user": "U1", "ts": f"{ts}.000100", "text": text} | more

    day = 1772445600
    own = {"bot_id": "B1", "blocks": [{"block_id": "syncbot-1"}], "thread_ts": f"{day}.000100"}
    files = {
        "users.json": [{"id": "U1", "real_name": "Ada Byron"}],
        "groups.json": [{"id": "G1", "name": "board"}],
        "dms.json": [{"id": "D1"}],
        "büro/2026-03-02.json": [
            said(day, "When is the plant watered, <@U1>?"),
            said(day + 1, "An answer of the bot's.", **own),
            said(day + 2, "<@U1> has joined the channel", subtype="channel_join"),
        ],
        "büro/2026-03-03.json": [said(day + 86400, "On Fridays.", thread_ts=f"{day}.000100")],
        "board/2026-03-02.json": [said(day, "The merger is on.")],
        "D1/2026-03-02.json": [said(day, "A secret.")],
        "channels.json": [{"id": "C1", "name": "büro"}],
    }
    return [write(f"export/{name}", json.dumps(value)) for name, value in files.items()][-1].parent


@pytest.mark.parametrize("as_zip", [False, True])
def test_an_export_gives_whole_threads_and_nothing_private(vault, export, text_of, as_zip):
    path = shutil.make_archive(export, "zip", export.parent, export.name) if as_zip else export
    vault.add(path, wait=False)
    assert text_of(vault) == "When is the plant watered, @Ada Byron?\nOn Fridays."
    [reply] = [hit for hit in vault.search("plant watered").passages if "Fridays" in hit.text]
    assert reply.source.startswith("#büro, Ada Byron, 2026-03-03, replying to “When is the plant")
    assert "/archives/C1/p1772532000000100?thread_ts=" in reply.url
    results = vault.add(path, private_channels=["#board", "bored"], wait=False)
    assert [r.status for r in results] == ["failed", "skipped", "unchanged", "added"]
    assert "merger" in text_of(vault) and "secret" not in text_of(vault)


def test_a_damaged_day_costs_that_day(vault, export, text_of):
    (export / "büro/2026-03-03.json").write_text("[{")
    failed = [r.name for r in vault.add(export, wait=False) if r.status == "failed"]
    assert failed == ["büro/2026-03-03.json"] and "plant" in text_of(vault)


def test_an_interrupted_import_is_searchable_resumes_and_ends_with_its_failures(
    vault, write, syncbot, monkeypatch
):
    for n in range(6):
        write(f"many/{n}.txt", f"Fact number{n}.")
    folder = write("many/1-broken.pdf", b"").parent
    monkeypatch.setattr(sync, "_KEYWORD_SECONDS", 0)

    def interrupt(stage, done, total):
        if done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        vault.add(folder, progress=interrupt)
    assert vault._engine.keywords(vault._row()).catch_up(0).num_docs == 3
    outcome = syncbot("add", "docs", folder, "--no-wait")
    assert outcome.status == 1 and outcome.err.count("1-broken.pdf") == 1
    assert "3 unchanged, 1 failed, 3 added" in outcome.out and "under a minute" in outcome.out


def test_an_import_waits_while_the_bot_reads_an_upload(vault, write, monkeypatch):
    queue = JobQueue(vault._engine.db)
    queue.add("upload", "read", Lane.READ, {})
    upload = queue.claim(Lane.READ, ["read"], [])
    held_when_pausing = []

    def pause(seconds):
        held_when_pausing.append(len(vault.documents()))
        queue.finish(upload)

    monkeypatch.setattr("rag.jobs.queue.time", SimpleNamespace(monotonic=lambda: 0, sleep=pause))
    vault.add(write("a.txt", "Apples."), write("b.txt", "Bees."), wait=False)
    assert held_when_pausing == [1]


def test_what_a_person_adds_is_embedded_before_the_rest_of_a_long_import(vault, write, monkeypatch):
    monkeypatch.setattr(indexer, "_CHUNKS_PER_GROUP", 1)
    vault.add(*(write(f"{n}.txt", f"Fact number {n}.") for n in range(5)), wait=False)
    engine = vault._engine
    work = indexer.steps(engine, vault._id)
    while not next(work)[1]:
        pass
    note = annotations.add(engine, vault._id, "Urgent.", "Al", Person("T1", "U1"))
    while next(work)[0] < 2:
        pass
    with engine.db.read() as session:
        waiting = set(session.scalars(vectors.waiting(vault._id, vault.embedding_model)))
    assert waiting and note.id not in waiting


def test_a_long_document_is_embedded_while_it_is_cut_into_segments(vault, write, monkeypatch):
    paragraph = (
        "Berth {} has its own crane, which is serviced by the harbour office in each spring."
    )
    vault.add(write("a.txt", "\n\n".join(map(paragraph.format, range(140)))), wait=False)
    cut, cut_when_embedding, shares = [], [], []
    segments_of, embed = indexer.segments_of, indexer._embed_new
    monkeypatch.setattr(indexer, "_SEGMENTS_PER_READ", 8)
    monkeypatch.setattr(
        indexer, "segments_of", lambda *given: (cut.append(s) or s for s in segments_of(*given))
    )
    monkeypatch.setattr(
        indexer, "_embed_new", lambda *given: cut_when_embedding.append(len(cut)) or embed(*given)
    )
    vault.index(progress=lambda stage, done, total: shares.append(done / total))
    assert cut_when_embedding[:2] == [8, 16] and shares == sorted(shares) and shares[-1] == 1
    with vault._engine.db.read() as session:
        stored = vectors.load(session, vault._id, vault.embedding_model)
    assert sorted(stored.keys) == [segment.key for segment in cut]


def test_new_files_are_read_side_by_side_and_stored_in_order(vault, write, monkeypatch):
    together, read, names = threading.Barrier(2, timeout=60), readers.read, []

    def read_together(upload, **options):
        names.append(upload.name)
        if upload.name in ("a.pdf", "b.pdf"):
            together.wait()
        return read(upload, **options)

    monkeypatch.setattr(files, "CORES", 2)
    monkeypatch.setattr(readers, "read", read_together)
    write("a.pdf", make_pdf(["The crane lifts 18 tonnes."]))
    write("b.pdf", b"no PDF")
    write("c.txt", "The gate is green.")
    folder = write("d.pdf", make_pdf(["The barge draws two metres."])).parent
    added = vault.add(folder, wait=False)
    assert [each.status for each in added] == ["added", "failed", "added", "added"]
    assert added[0].document_id < added[2].document_id < added[3].document_id
    assert vault.read("d.pdf")[0].text == "The barge draws two metres."
    (folder / "b.pdf").unlink()
    assert {each.status for each in vault.add(folder, wait=False)} == {"unchanged"}
    assert sorted(names) == ["a.pdf", "b.pdf", "c.txt", "d.pdf"]
