import struct
import zipfile

import docx
import pytest

from rag.core.errors import UnreadableError
from rag.readers import ocr
from rag.readers import zipped as limits
from rag.readers.archive import Failed, Skipped, members
from rag.readers.base import Upload
from tests.rag.readers.reading import read_here, saved, unzipped, zipped

FLAGS, SIZE = 8, 24  # offsets into an entry of the central directory


def listed(data):
    return [(type(member), member.name) for member in members(Upload("wiki.zip", data))]


def with_last_entry_changed(data, offset, form, value):
    changed = bytearray(data)
    struct.pack_into(form, changed, data.rindex(b"PK\x01\x02") + offset, value)
    return bytes(changed)


def test_members_come_with_their_paths_and_without_clutter(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    names = ["IT/", "IT/VPN.md", "__MACOSX/IT/._VPN.md", "IT/.DS_Store", "site.css", "old.doc"]
    names += ["logo.png", "HR\\Pay.csv", "../IT/VPN.md"]
    assert listed(zipped(dict.fromkeys(names, "x"))) == [
        (Upload, "IT/VPN.md"),
        (Skipped, "site.css"),
        (Failed, "old.doc"),
        (Skipped, "logo.png"),
        (Upload, "HR/Pay.csv"),
        (Upload, "IT/VPN (2).md"),
    ]


def test_one_level_of_nested_zip_is_opened():
    part = zipped({"Page.md": "Hello", "deeper.zip": zipped({"a.md": "x"})})
    page, deeper, broken = members(Upload("a.zip", zipped({"Part-1.zip": part, "b.zip": "x"})))
    assert page == Upload("Part-1.zip/Page.md", b"Hello")
    assert (type(deeper), type(broken)) == (Skipped, Failed)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Übersicht Größe.md", "cp850"),
        ("Menü.md", "cp850"),
        ("Übersicht.md", "utf-8"),
        ("员工手册和休假制度说明.md", "gbk"),
    ],
)
def test_names_in_an_undeclared_encoding(name, encoding):
    stored = name.encode(encoding)
    stand_in = "x" * len(stored)
    assert listed(zipped({stand_in: "a"}).replace(stand_in.encode(), stored)) == [(Upload, name)]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"not a zip", "damaged"),
        (zipped({}), "holds no files"),
        (with_last_entry_changed(zipped({"a.md": "x"}), SIZE, "<I", 2**31), "unpacks to 2,048 MB"),
    ],
    ids=["damaged", "empty", "too large"],
)
def test_a_bad_archive_is_refused_before_any_member(data, cause):
    with pytest.raises(UnreadableError, match=cause):
        members(Upload("a.zip", data))


def test_nested_zips_share_the_member_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_MEMBERS", 3)
    part = zipped({"a.md": "x", "b.md": "x"})
    *_, last = members(Upload("a.zip", zipped({"c.md": "x", "part.zip": part})))
    assert "more than the limit of 3 files" in last.reason


@pytest.mark.parametrize(
    ("offset", "form", "value", "cause"),
    [
        (SIZE, "<I", 10, "damaged"),
        (SIZE, "<I", 2**28, "over the limit"),
        (FLAGS, "<H", 1, "locked"),
    ],
)
def test_a_bad_member_costs_only_itself(offset, form, value, cause):
    data = zipped({"good.md": "x", "bad.md": "x" * 2**22})
    good, bad = members(Upload("a.zip", with_last_entry_changed(data, offset, form, value)))
    assert good.data == b"x"
    assert cause in bad.reason


def test_a_method_that_unpacks_without_bound_is_refused():
    [member] = members(Upload("a.zip", zipped({"a.md": "x"}, zipfile.ZIP_BZIP2)))
    assert "Unpack it" in member.reason


@pytest.mark.parametrize(("declared", "cause"), [(2**31, "over the limit"), (10, "damaged")])
def test_office_files_keep_the_same_limits(declared, cause):
    data = zipped({**unzipped(saved(docx.Document())), "word/media/big.bin": bytes(2**22)})
    with pytest.raises(UnreadableError, match=cause):
        read_here("a.docx", with_last_entry_changed(data, SIZE, "<I", declared))
