"""Tables that are too large to hold in memory at once, with the limits turned down."""

import pytest

from rag.access import rows
from rag.readers import sheets
from rag.readers.base import Upload
from rag.tables import catalog

CITIES = ["Oslo", "Rome", "Lima"]
HEADER = "order,city,price"
ORDERS = [f"{7000 + n},{CITIES[n % 3]},{100 + 7 * n}" for n in range(300)] + ["7300,Quito,5"]
SHEET = "\n".join(["Orders of the year", "", HEADER, *ORDERS])


@pytest.fixture
def small_limits(monkeypatch):
    for module in (sheets, catalog):
        monkeypatch.setattr(module, "MAX_TABLE_CHARACTERS", 2000)
    monkeypatch.setattr(sheets, "_PART_CHARACTERS", 1000)
    monkeypatch.setattr(rows, "_CHARACTERS_PER_STEP", 500)


@pytest.fixture
def orders(small_limits, vault, write):
    vault.add(write("orders.csv", SHEET), wait=False)
    return vault


def found(vault, *cells):
    with vault._engine.db.read() as session:
        return rows.find(session, vault.session().scope, cells, limit=1000)


def test_each_part_has_the_header_and_each_row_keeps_its_number(small_limits):
    sections = sheets.read(Upload("orders.csv", SHEET.encode())).sections
    numbered = [
        (section.first_row + n, line.replace("\t", ","))
        for section in sections
        for n, line in enumerate(section.text.split("\n"))
    ]
    assert len(sections) == [line for _, line in numbered].count(HEADER) == 5
    assert [each for each in numbered if each[1] != HEADER][2:] == list(enumerate(ORDERS, 4))


def test_rows_are_unseen_until_all_are_stored_and_a_second_try_doubles_none(orders):
    def store():
        return rows.store_missing(orders._engine.db, orders._id)

    first = store()
    next(first), next(first)
    assert not found(orders, "Oslo")
    assert len(list(store())) > 5
    list(first)
    assert len(found(orders, "Oslo")) == 100
    [last] = found(orders, "7299")
    assert (last.header, last.passage.source) == ("order\tcity\tprice", "orders.csv, row 303")


def test_a_table_that_is_removed_meanwhile_gets_no_more_rows(orders):
    storing = rows.store_missing(orders._engine.db, orders._id)
    next(storing)
    orders.remove("orders.csv")
    assert not list(storing)


@pytest.mark.parametrize(
    "question",
    ["total price for Oslo", "total price for Quito", "price of order 7001", "price of order 7300"],
)
def test_a_table_over_the_limit_says_so_and_not_that_nothing_is_there(orders, write, question):
    orders.add(write("lift.txt", "The lift is in the hall."), wait=False)
    answer = orders.ask(question)
    assert answer.status == "not_found" and "too large to compute with" in answer.text
    assert orders.ask("Where is the lift?").status == "answered"
