"""Computed answers, through the whole pipeline. The models here go by spelling alone."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag import Library
from rag.answers.pipeline import answer
from rag.answers.request import Request
from rag.answers.tables.answer import answer_from_a_table
from rag.query.message import read_message
from rag.tables.values import amount, moment, uses_decimal_comma
from tests.standins import models

FILES = {
    "invoices.csv": """Invoice No,Customer,Country,Issued,Net,Freight,Paid
1001,Acme,Sweden,2023-11-05,"$1,200.50",10,yes
1002,Acme,Sweden,2024-01-15,$300.00,20,no
1003,Borg,Norway,2024-01-20,($50.00),,yes
1004,Cole,Sweden,2024-03-02,$700.00,40,yes
1005,Borg,Norway,2024-03-09,$2000.00,ask Jo,no
1006,Dent*,Peru,2024-04-01,$100.00,5,yes
Total,,,,"$4,250.50",75,
""",
    "lager.csv": "Artikel;Bestand;Preis\nSchraube;1.200;0,05 €\nMutter;800;1,50 €\n",
    "stationery.csv": "Item,Unit price,Quantity\nPens,1.50,10\nPaper,4.00,3\n",
    "tickets.csv": "Ticket,Opened,Status\nT1,2025-01-02,Open\nT2,2025-01-03,Done\n",
    "shifts.csv": "Nurse,Ward,Day hours,Night hours\n"
    + "".join(f"Nurse{n},{'East' if n % 4 else 'West'},{n},{2 * n}\n" for n in range(1, 41)),
    "report.md": """# Annual report

The company had a good year, and opened two offices. Customers may return goods within 30 days.
Freight is paid by the customer unless the contract says otherwise. Revenue is booked on delivery.
The board met six times, and thanks all staff for their work in a year of many changes.

| | 2022 | 2021 |
|---|---|---|
| Revenue | 1,500 | 1,200 |
| Rent | 90 | 100 |
""",
}


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    folder = tmp_path_factory.mktemp("books")
    for name, text in FILES.items():
        (folder / name).write_text(text)
    with pytest.MonkeyPatch.context() as patch:
        models.install(patch.setattr)
        with Library(
            folder / "home", llm_model=None, llm_provider=None, co_api_key=None
        ) as library:
            vault = library.vault("books", create=True)
            vault.add(*(folder / name for name in FILES))
            yield vault


def respond(vault, question, **more):
    return answer(Request(vault._engine, vault.session().scope, question, **more))


def result_of(reply):
    assert reply.status == "answered", reply.text
    return re.match(r"\*\*(.+?)\*\*", reply.text)[1].replace("\\", "")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("$1,200.50", 1200.5),
        ("(3,400)", -3400),
        ("12 %", 12),
        ("1 250 000", 1_250_000),
        ("€2.5 million", 2_500_000),
        ("450²", 450),
        ("3-1", None),
        ("1,2,3", None),
    ],
)
def test_numbers_are_read_as_people_write_them(text, value):
    assert getattr(amount(text), "value", None) == value


def test_one_mistyped_cell_does_not_turn_thousands_into_decimals():
    assert uses_decimal_comma(["1,530", "2,004", "1,130", "3,250", "1,101", "1,1024"]) is False
    assert uses_decimal_comma(["1,530", "2,5", "1.130,25"]) is True


@pytest.mark.parametrize(
    ("text", "iso"),
    [
        ("10/22/12", "2012-10-22"),
        ("22.10.98", "1998-10-22"),
        ("Mon, 3 March 2025", "2025-03-03"),
        ("5/19/2006 1:05 pm", "2006-05-19 13:05"),
        ("2/30/2024", None),
    ],
)
def test_dates_are_read_as_people_write_them(text, iso):
    assert moment(text) == iso


@pytest.mark.parametrize(
    ("question", "result"),
    [
        ("total net?", "$4,250.50"),
        ("which country did invoice 1003 go to", "Norway"),
        ("how many invoices in 2024", "5"),
        ("how many invoices are not paid", "2"),
        ("how many invoices with net over 500", "3"),
        ("how many different customers", "4"),
        ("total net excluding sweden", "$2,050"),
        ("avg freight for acme", "15"),
        ("which customer has the highest total net", "Borg"),
        ("which country has the most invoices", "Sweden"),
        ("lowest net", "-$50"),
        ("how much more net for sweden than norway", "$250.50"),
        ("what percent of invoices went to sweden", "50%"),
        ("how many nurses have more night hours than day hours", "40"),
        ("which year had the highest rent between 2021 and 2022", "2021"),
        ("how much did we spend on stationery", "27"),
        ("how many tickets are open", "1"),
        ("Wie hoch ist der Bestand insgesamt?", "2,000"),
        ("how much did revenue grow from 2021 to 2022", "300"),
        ("percentage change in rent from 2021 to 2022", "-10%"),
    ],
)
def test_the_result_stands_alone_in_bold(books, question, result):
    assert result_of(books.ask(question)) == result


def test_the_working_says_what_went_in_and_what_did_not(books):
    reply = books.ask("total freight for sweden")
    assert reply.text == (
        "**70**\n\nSum of Freight over the 3 rows where Country is Sweden. [1] [2] [3]"
    )
    assert [each.first_row for each in reply.citations] == [2, 3, 5]
    assert books.ask("total freight").notices == [
        "Skipped for an empty or unreadable cell: 2 rows.",
        "Left out as totals: 1 row.",
    ]


def test_a_list_says_how_many_rows_match_and_is_paged(books):
    first = respond(books, "list all nurses in the east ward")
    assert result_of(first.answer) == "30 rows"
    [more] = first.choices
    rest = respond(books, more.question, skip=more.skip)
    assert [each.answer.text.count("\n- ") for each in (first, rest)] == [20, 10]


def test_a_word_that_matches_nothing_is_left_out_only_on_request(books):
    declined = respond(books, "total freight despatched to sweden")
    assert declined.answer.status == "not_found"
    [retry] = declined.choices
    assert (retry.label, result_of(books.ask(retry.question))) == ("Leave out “despatched”", "70")


_WORDS = (
    "total most than not between and per top 3 6,2003 -5 % march 2024 sweden net freight which "
)
_WORDS += (
    "how many more after first invoices paid day hours rent from to difference who or each , ?"
)


@given(st.lists(st.sampled_from(_WORDS.split()), min_size=1, max_size=9))
def test_any_jumble_of_words_is_answered_from_stored_rows_or_not_at_all(books, words):
    request = Request(books._engine, books.session().scope, " ".join(words))
    response = answer_from_a_table(
        request, read_message(request.engine, request.scope, request.question)
    )
    for each in response.answer.citations if response else ():
        assert books.read(each.document_id)[each.section].text[each.start : each.end] == each.quote


def test_two_columns_that_fit_equally_are_offered(books):
    asked = respond(books, "total hours in the west ward")
    assert asked.answer.status == "not_found"
    results = {e.label: result_of(books.ask(e.question)) for e in asked.choices}
    assert results == {"Day hours": "220", "Night hours": "440"}


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("invoice for Cole Sweden before Dent sold the shop", "I can't work that out"),
        ("my total freight for sweden", "nothing there matches “my”"),
        ("total freight for invoices to Chile", "nothing there matches “chile”. Its columns are"),
        ("total freight for sweden in 2019", "no rows where Country is Sweden and Issued is 2019"),
        ("which customer is in sweden", "3 rows of invoices.csv fit"),
        ("Nurse7 East night hours overtime", "nothing there matches “overtime”"),
    ],
)
def test_what_is_not_accounted_for_is_declined(books, question, said):
    reply = books.ask(question)
    assert (reply.status, reply.citations) == ("not_found", [])
    assert said in reply.text.replace("\\", "")


@pytest.mark.parametrize(
    "question",
    ["Is freight paid by the customer?", "Within how many days may customers return goods?"],
)
def test_prose_is_not_captured_by_a_table_that_shares_its_words(books, question):
    reply = books.ask(question)
    assert (reply.style, reply.citations[0].document) == ("quoted", "report.md")


@pytest.mark.usefixtures("fast_models")
def test_a_table_goes_and_changes_with_its_document(library, vault, write):
    vault.add(write("fees.csv", "Club,Fee\nChess,10\nRowing,30\n"))
    assert result_of(vault.ask("total fee")) == "40"
    vault.add(write("fees.csv", "Club,Fee\nChess,10\nRowing,35\n"))
    assert result_of(vault.ask("total fee")) == "45"
    assert library.vault("other", create=True).ask("total fee").status == "not_found"
    vault.remove("fees.csv")
    assert vault.ask("total fee").status == "not_found"


@pytest.mark.usefixtures("fast_models")
def test_a_subtotal_is_left_out_and_a_name_with_total_in_it_is_not(vault, write):
    rows = (
        "Oslo,Dune,Kim,1\nOslo,Total Recall,Lee,1\nOslo total,,,2\nLima,Up,Max,4\nLima total,,,4\n"
    )
    vault.add(write("rentals.csv", f"Shop,Film,Clerk,Copies\n{rows}"), wait=False)
    assert result_of(vault.ask("sum of copies")) == "6"
