import csv
import io

import pytest

from tests.rag.readers.reading import read, text_of

ROWS = [["Name", "Pay", "Note"], ["Müller, Jo", "1,5", 'The "lead"\nof ops'], ["Ana", "", "a; b"]]
TABLE = 'Name\tPay\tNote\nMüller, Jo\t1,5\tThe "lead" of ops\nAna\t\ta; b'


def written(rows, **dialect):
    output = io.StringIO()
    csv.writer(output, **dialect).writerows(rows)
    return output.getvalue()


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_table_is_the_same_however_it_was_saved(separator, quoting, encoding):
    data = written(ROWS, delimiter=separator, quoting=quoting).encode(encoding)
    [section] = read("pay.csv", data).sections
    assert (section.text, section.first_row) == (TABLE, 1)


def test_a_declared_separator_is_used_and_takes_no_row():
    [section] = read("pay.csv", "sep=^\r\n" + written(ROWS, delimiter="^")).sections
    assert (section.text, section.first_row) == (TABLE, 1)


@pytest.mark.parametrize("padding", [[], ["", ""]])
def test_each_line_is_one_row_and_a_title_is_not_the_header(padding):
    reading = read("pay.csv", written([[], ["Pay 2024", *padding], ["", "", ""], *ROWS, [], []]))
    [section] = reading.sections
    assert (reading.title, section.first_row) == ("Pay 2024", 2)
    assert section.text == f"Pay 2024\n\n{TABLE}"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a;b\n1,5;2,5\n3,5;4,5", "a\tb\n1,5\t2,5\n3,5\t4,5"),
        (",a,b,\n,1,2,", "a\tb\n1\t2"),
        ('a, b\n1, "x, y"', "a\tb\n1\tx, y"),
        ('id,zip\n1,="01234"', "id\tzip\n1\t01234"),
        ("```csv\na,b\n1,2\n```\n", "a\tb\n1\t2"),
        ("Motto\nBe kind\nWork, then rest\nSleep", "Motto\nBe kind\nWork, then rest\nSleep"),
        ('a,b\n1,"open\n2,x\n3,"y, z"', 'a\tb\n1\t"open\n2\tx\n3\ty, z'),
        ("a,b\n1," + "x" * 200_000, "a\tb\n1\t" + "x" * 200_000),
    ],
    ids=["decimals", "margins", "spaces", "formula", "fence", "one column", "stray quote", "long"],
)
def test_untidy_tables(content, expected):
    assert text_of(read("a.csv", content)) == expected
