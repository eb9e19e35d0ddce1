"""Decoding, plain text, Markdown and BEIR records."""

import pytest
import webencodings
from hypothesis import given
from hypothesis import strategies as st

from rag.core.errors import UnreadableError
from rag.core.text.encoding import clean, decode
from rag.ingest.files import read_record
from tests.rag.readers.reading import read, text_of

GERMAN = "Jürgen öffnet das Café um acht.\nGrüße aus Köln"


@pytest.mark.parametrize(
    "encoding",
    ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_is_the_same_however_it_was_saved(encoding, line_end):
    assert decode(GERMAN.replace("\n", line_end).encode(encoding)) == GERMAN


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("员工每年有二十五天带薪假期，请提前两周向经理申请。", "gb18030"),
        ("Сотрудники получают двадцать пять дней отпуска в год.", "cp1251"),
    ],
)
def test_other_scripts_are_told_from_their_bytes(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("word", ["José", "£45", "€45", "20°C", "it’s", "Åsa"])
def test_one_accent_or_sign_is_western(word):
    text = f"Name,Team,Days\nAnna,Ops,25\n{word},Sales,30\nBob,IT,28\n"
    assert decode(text.encode("cp1252")) == text


@pytest.mark.parametrize("label", sorted(set(webencodings.LABELS.values())))
def test_any_charset_of_the_web_may_be_declared(label):
    assert decode(GERMAN.encode(), label) == GERMAN


def test_the_first_accent_may_come_late_in_a_file():
    assert decode(("plain line\n" * 30_000 + GERMAN).encode("cp1252")).endswith(GERMAN)


@pytest.mark.parametrize("declared", ["iso-8859-1", "utf-16", "no-such-charset", "hex"])
def test_a_wrong_declaration_does_no_harm(declared):
    assert decode(GERMAN.encode(), declared) == GERMAN
    assert decode(GERMAN.encode("cp1252"), declared) == GERMAN


def test_what_looks_the_same_is_spelled_the_same():
    assert clean("of\ufb01ce\xa0cafe\u0301 co\xadop \x1b[32mok\x1b[0m") == "office café coop ok"


@given(st.binary(min_size=1), st.sampled_from(["a.txt", "a.md", "a.csv", "a.html"]))
def test_any_bytes_give_storable_text_or_a_refusal(data, name):
    try:
        assert b"\x00" not in text_of(read(name, data)).encode()
    except UnreadableError as error:
        assert error.__cause__ is None


def test_a_binary_file_is_refused():
    with pytest.raises(UnreadableError, match="binary file"):
        read("notes.txt", bytes(range(256)) * 4)


def test_wrapped_prose_is_joined_and_lists_are_not():
    text = (
        "The office on the third floor opens at eight and closes when the\n"
        "last person has left.\n\n- Wash your cup\n- Lock the door"
    )
    assert text_of(read("a.txt", text)) == text.replace("the\nlast", "the last")


def test_a_table_in_plain_text_keeps_its_empty_cells():
    table = "Team\tName\tFloor\n\tAna\t3\nOps\tBo\t4"
    assert text_of(read("a.txt", table)) == table


def test_markdown_has_a_section_for_each_heading():
    reading = read("a.md", "# Guide\n\nHi.\n\n## Leave\n\n### Sick\n\nCall **your\nmanager**.")
    assert reading.title == "Guide"
    assert [(section.heading, section.text) for section in reading.sections] == [
        (None, "Guide\n\nHi."),
        ("Leave > Sick", "Leave\n\nSick\n\nCall your manager."),
    ]


def test_front_matter_gives_the_title():
    reading = read("a.md", "--- \ntitle: 'Rules' \n--- \nBe kind.")
    assert (reading.title, text_of(reading)) == ("Rules", "Be kind.")


@pytest.mark.parametrize(
    "table",
    [
        "| Item | Note | Price |\n|-|-|-|\n| Green<br>tea | | 2 |",
        "<table><tr><th>Item<th>Note<th>Price<tr><td>Green tea<td><td>2</table>",
    ],
)
def test_markdown_tables_become_rows(table):
    assert text_of(read("a.md", table)) == "Item\tNote\tPrice\nGreen tea\t\t2"


def test_a_beir_record_is_named_by_its_id():
    name, reading = read_record('{"_id": 7, "title": "Tea", "text": "It is hot."}')
    assert (name, reading.title, text_of(reading)) == ("7", "Tea", "Tea\n\nIt is hot.")


@pytest.mark.parametrize("line", ["{", "[]", '{"text": "x"}', '{"_id": "a"}'])
def test_a_bad_beir_record_is_told_the_form(line):
    with pytest.raises(UnreadableError, match="Each line needs the form"):
        read_record(line)
