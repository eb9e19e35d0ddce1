"""Files that can't be read, and readers that fail."""

import pytest

from rag import readers
from rag.core.errors import UnreadableError
from rag.readers import isolation
from rag.readers.base import MAX_FILE_BYTES, Upload
from tests.rag.readers.reading import read, read_here, text_of, zipped

COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", b"", "empty"),
        ("a.txt", " \n", "holds no text"),
        ("a.csv", ",,\n,,", "holds no text"),
        ("a.exe", "x", "Save it as one of"),
        ("a.doc", "x", "Save it as .docx"),
        ("a.XLS", "x", "Save it as .xlsx"),
        ("a.ppt", "x", "Save it as .pptx"),
        ("a.zip", "x", "several documents"),
        ("a.pdf", "%PDF-1.7 and no more", "damaged"),
        ("a.pdf", "<!DOCTYPE html><p>Sign in", "login page"),
    ],
)
def test_a_refusal_names_the_cause(name, content, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(name, content)


@pytest.mark.parametrize("name", ["a.docx", "a.pptx", "a.xlsx"])
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (COMPOUND_FILE + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        (COMPOUND_FILE, "97-2003"),
        (b"PK\x03\x04 cut short", "damaged"),
        (zipped({"other.txt": "x"}), "not what its name says"),
    ],
    ids=["encrypted", "legacy", "cut short", "another ZIP"],
)
def test_a_bad_office_file(name, data, cause):
    with pytest.raises(UnreadableError, match=cause):
        read_here(name, data)


def test_size_is_checked_without_the_bytes():
    readers.check_readable("a.pdf", MAX_FILE_BYTES)
    with pytest.raises(UnreadableError, match="over the limit of 200 MB"):
        readers.check_readable("a.pdf", 2 * MAX_FILE_BYTES)


@pytest.fixture
def read_with(tmp_path, monkeypatch):
    """Reads a file in a child process, with a reader that consists of this statement."""

    def run(statement):
        (tmp_path / "odd.py").write_text(
            f"import os, time\nfrom rag.readers.base import *\ndef read(upload): {statement}"
        )
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))
        return isolation.read_in_child("odd", Upload("a", b"bytes"))

    return run


def test_a_reader_that_hangs_is_stopped(read_with, monkeypatch):
    monkeypatch.setattr(isolation, "TIME_LIMIT_SECONDS", 1)
    with pytest.raises(UnreadableError, match="took more than 1 s"):
        read_with("time.sleep(600)")


def test_a_reader_that_crashes_costs_one_file(read_with):
    with pytest.raises(UnreadableError, match="crashed"):
        read_with("os.kill(os.getpid(), 9)")


def test_what_a_reader_prints_is_not_its_reply(read_with):
    reading = read_with("os.write(1, b'noise'); return Reading([Section(upload.data.decode())])")
    assert text_of(reading) == "bytes"


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.csv", "a.html"])
def test_only_large_text_files_get_a_process(name, monkeypatch):
    monkeypatch.setattr(isolation, "TIME_LIMIT_SECONDS", 0)
    assert text_of(read(name, "Hello")) == "Hello"
    with pytest.raises(UnreadableError, match="took more than"):
        read(name, "Hello\n" * 100_000)
