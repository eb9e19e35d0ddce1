"""Each cell of a sheet stands under all of its own headers, and under no others."""

import io

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill
from openpyxl.worksheet.filters import AutoFilter
from openpyxl.worksheet.table import Table

from rag.readers import marks
from tests.rag.readers.reading import read_here, saved, text_of

ROOMS = "Room,Seats\nOak,14\nElm,6"


def workbook(csv):
    book = openpyxl.Workbook()
    for line in csv.split("\n"):
        book.active.append([int(c) if c.isdigit() else c or None for c in line.split(",")])
    return book


@pytest.fixture(params=["csv", "xlsx"])
def tables(request):
    def read(csv):
        data = csv.encode() if request.param == "csv" else saved(workbook(csv))
        sections = read_here(f"a.{request.param}", data).sections
        return [(section.first_row, section.text.replace("\t", ",")) for section in sections]

    return read


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        (",Day,,Night,\nHall,In,Out,In,Out", "Hall,Day In,Day Out,Night In,Night Out"),
        ("Hall,Day,,Night,\n,In,Out,In,Out", "Hall,Day In,Day Out,Night In,Night Out"),
        (",2023,2023,2024,2024\nHall,Q1,Q2,Q1,Q2", "Hall,2023 Q1,2023 Q2,2024 Q1,2024 Q2"),
        (",,Fee,,\nHall,Size,Low,Mid,Top", "Hall,Size,Fee Low,Fee Mid,Fee Top"),
        ("Hall,Size,Fee,,\n,,Low,Mid,Top", "Hall,Size,Fee Low,Fee Mid,Fee Top"),
        ("Hall,Area,Load,Fee,Doors\n,m2,(kg),EUR,", "Hall,Area (m2),Load (kg),Fee (EUR),Doors"),
        ("Hall,Area,Load,Fee,Use\nUnit,m²,kg,€,%", "Hall,Area (m²),Load (kg),Fee (€),Use (%)"),
    ],
)
def test_header_rows_become_one(tables, header, expected):
    body = "Oak,1,2,3,4\nElm,5,,7,8"
    assert tables(f"{header}\n{body}") == [(2, f"{expected}\n{body}")]


def test_a_total_is_no_part_of_the_last_group(tables):
    [(_, text)] = tables("Fees\n,Day,,Night,,\nHall,In,Out,In,Out,Total\nOak,1,2,3,4,10")
    assert text.split("\n")[:3] == ["Fees", "", "Hall,Day In,Day Out,Night In,Night Out,Total"]


@pytest.mark.parametrize(
    "csv",
    [
        f"{ROOMS}\n\nAsh,9\nFir,2",
        f"{ROOMS}\n\nAsh,n/a\nFir,2",
        f"{ROOMS}\n\nUpstairs,\nAsh,9\nFir,2",
        "Name,Team\nAna,Ops\n\nBo,Legal\n\nCy,Sales\nDi,IT",
        "Name,Team,Note\nAna,Ops,Lead\nEd,Ops,\n\nBo,Legal,\nCy,IT,",
        "Name,Days,Fee\nAna,sick,none\nBo,3,4\nCy,5,6",
        ",Team,Size\nAna,Ops,big\nBo,IT,small",
        "Name,Age,,City,Zip\nAna,30,,Graz,8010\nBo,41,,Cork,2200",
    ],
)
def test_one_table_stays_one(tables, csv):
    assert tables(csv) == [(1, csv.replace(",,", ","))]


@pytest.mark.parametrize(
    "second",
    [
        "Van,Miles\nBlue,480\nRed,176",
        "Vans\nVan,Miles,Age\nBlue,480,5",
        "Name,Team\nAna,Ops\nBo,Legal",
        "Site,2023,2024\nGraz,5,6",
    ],
)
def test_a_second_table_has_its_own_header_and_rows(tables, second):
    assert tables(f"{ROOMS}\n\n{second}") == [(1, ROOMS), (5, second)]


def test_tables_side_by_side_are_apart(tables):
    found = tables("Room,Seats,,Van,Miles\nOak,14,,Blue,480\nElm,6,,,")
    assert found == [(1, ROOMS), (1, "Van,Miles\nBlue,480")]


def test_what_is_hidden_by_hand_is_left_out_and_named():
    book = workbook("Item,Cost,Margin,Price\nOld,1,2,3\nNew,4,5,6")
    book.active.column_dimensions.group("B", "C", hidden=True)
    book.active.row_dimensions[2].hidden = True
    book.active.auto_filter.ref = "A1:D3"  # its arrows alone hide nothing
    reading = read_here("a.xlsx", saved(book))
    assert text_of(reading) == "Item\tPrice\n\nNew\t6"
    assert "Sheet, because hidden by hand: row 2; columns B, C." in reading.warnings[0]


@pytest.mark.parametrize("in_table", [False, True])
def test_rows_that_a_filter_hides_stay(in_table):
    book = workbook(f"{ROOMS}\nOak,99")
    rule = AutoFilter("A1:B4")
    rule.add_filter_column(0, ["Oak"])
    if in_table:
        book.active.add_table(Table(displayName="Rooms", ref="A1:B4", autoFilter=rule))
    else:
        book.active.auto_filter = rule
    book.active.row_dimensions[3].hidden = book.active.row_dimensions[4].hidden = True
    assert text_of(read_here("a.xlsx", saved(book))) == ROOMS.replace(",", "\t")


def test_a_cell_reads_as_it_looks():
    book = workbook("Plan,Old,Now,Note,Cost\nPro,9,,Terms,3")
    sheet = book.active
    sheet["A1"].font, sheet["A1"].fill = Font(color="FFFFFF"), PatternFill("solid", "000080")
    sheet["B2"].font, sheet["E2"].font = Font(strike=True), Font(color="FFFFFF")
    struck, raised = InlineFont(strike=True), InlineFont(vertAlign="superscript")
    sheet["C2"] = CellRichText("$", TextBlock(struck, "8"), "7", TextBlock(raised, "2"))
    sheet["D2"].hyperlink, sheet["A2"].comment = "https://a.example/t", Comment("Or 5?", "Bo")
    reading = read_here("a.xlsx", saved(book))
    assert text_of(reading).split("\n") == [
        "Plan\tOld\tNow\tNote\tCost",
        "Pro\t\t$7²\tTerms (https://a.example/t)\t",
    ]
    assert reading.warnings == [marks.COMMENTS, marks.HIDDEN, marks.STRUCK]


def test_a_text_box_on_a_sheet_is_read():
    import xlsxwriter  # python-pptx brings it

    with xlsxwriter.Workbook(output := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Fee", 7])
        sheet.insert_textbox("D2", "Prices exclude tax.")
    assert text_of(read_here("a.xlsx", output.getvalue())) == "Fee\t7\n\nPrices exclude tax."
