"""What an older release read is read again, and nothing that hangs on it is lost."""

import time
from contextlib import contextmanager
from dataclasses import replace

import pytest
from sqlalchemy import func, select

from rag import readers
from rag.core.errors import NotFoundError
from rag.operations import purge, rereading
from rag.operations.upkeep import Upkeep
from rag.proof.citations import Cited
from rag.store.tables import VersionRow
from tests.pdfs import make_pdf

pytestmark = pytest.mark.usefixtures("fast_models")
slow = pytest.mark.slow
RULES = "Claims are due within ~~60~~21 days."


@pytest.fixture
def older_release(monkeypatch):
    """Its readers take "60" for a part of every "21"."""
    read = readers.read

    def misread(upload, **_):
        reading = read(upload, is_isolated=True)
        wrong = [replace(each, text=each.text.replace("21", "6021")) for each in reading.sections]
        return replace(reading, sections=wrong)

    @contextmanager
    def running():
        with monkeypatch.context() as patch:
            patch.setattr(readers, "READER_VERSION", 1)
            patch.setattr(readers, "read", misread)
            yield

    return running


def versions(library):
    with library._engine.db.read() as session:
        return session.scalar(select(func.count()).select_from(VersionRow))


@pytest.mark.parametrize(
    "how", ["asked", *(pytest.param(n, marks=slow) for n in ("added", "serving"))]
)
def test_ids_annotations_and_proofs_outlast_it(library, vault, write, older_release, how):
    path = write("rules.md", RULES)
    with older_release():
        vault.add(path, write("same.txt", "The lift is blue."))
    before, [citation] = vault.document("rules.md"), vault.ask("When are claims due?").citations
    note = vault.annotate("Ask Bo.", document="rules.md", author="Al")
    if how == "asked":
        assert [each.status for each in vault.read_again()] == ["unchanged", "replaced"]
        assert vault.read_again() == []
    elif how == "added":
        assert vault.add(path)[0].status == "replaced"
    else:
        (upkeep := Upkeep(library._engine)).start()
        deadline = time.monotonic() + 30
        while "6021" in vault.read("rules.md")[0].text and time.monotonic() < deadline:
            time.sleep(0.02)
        upkeep.stop()
    purge.purge(library._engine)
    assert vault.document("rules.md") == before
    assert vault.document(note.id).parent_id == before.id
    assert "within 21 days" in vault.ask("When are claims due?").text
    assert all("6021" not in each.text for each in vault.search("6021 claims").passages)
    assert vault.session().proof(Cited.of(citation)).citation.quote == citation.quote
    assert library.vault("other", create=True).session().proof(Cited.of(citation)) is None

    vault.add(write("rules.md", "Claims have ended."))
    assert vault.session().proof(Cited.of(citation)) is None
    assert versions(library) == 3


@slow
def test_a_cited_page_is_still_drawn_until_its_file_is_removed(vault, write, older_release):
    with older_release():
        vault.add(write("rules.pdf", make_pdf(["Claims are due within 21 days."])))
    [citation] = vault.ask("When are claims due?").citations
    assert vault.read_again()[0].status == "replaced"
    assert vault.draw(citation).startswith(b"\x89PNG")
    vault.remove("rules.pdf")
    with pytest.raises(NotFoundError):
        vault.draw(citation)


def test_a_file_that_cannot_be_read_now_keeps_its_text(vault, write, older_release, monkeypatch):
    with older_release():
        vault.add(write("rules.md", RULES))
    monkeypatch.setattr(readers, "MAX_FILE_BYTES", 1)
    [result] = vault.read_again()
    assert result.status == "skipped" and "keeps its earlier reading" in result.message
    assert "6021" in vault.read("rules.md")[0].text


def test_a_file_that_is_removed_meanwhile_stays_removed(vault, write, older_release, monkeypatch):
    with older_release():
        vault.add(write("rules.md", RULES))
    read = readers.read
    monkeypatch.setattr(readers, "read", lambda upload: vault.remove("rules.md") and read(upload))
    assert list(rereading.read_again(vault._engine)) == []
    assert vault.documents() == []
