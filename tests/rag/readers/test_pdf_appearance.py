"""A PDF reads as its page looks: marks, strikes, forms, links and tables that go on."""

import pytest
from pypdf.annotations import FreeText, Highlight, Text
from pypdf.generic import ArrayObject, FloatObject, NameObject
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import PageBreak, Paragraph, Table

from rag.readers import marks
from tests.pdfs import make_pdf, rewritten
from tests.rag.readers.reading import drawn, read_here, text_of

BODY = getSampleStyleSheet()["BodyText"]
GRID = [("GRID", (0, 0), (-1, -1), 0.5, "black")]


def read(data):
    return read_here("a.pdf", data)


def typeset(markup):
    return read(make_pdf([[Paragraph(markup, BODY)]]))


def form(*labels, **fields):
    """Each label is (x, y, text). Each keyword is a kind of field, with the options of each."""

    def draw(canvas):
        for label in labels:
            canvas.drawString(*label)
        for kind, each in fields.items():
            for options in each:
                size = {"size": 10} if kind in ("checkbox", "radio") else {"height": 14}
                getattr(canvas.acroForm, kind)(**size, **options)

    return text_of(read(drawn(draw)))


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("It is $450<super>2</super> now.", "It is $450² now."),
        ("106<super>12</super> or 10<super>-6</super> g CO<sub>2</sub>e", "106¹² or 10⁻⁶ g CO₂e"),
        ("Sales<super>(1)</super> were 1,200<super>a</super>.", "Sales⁽¹⁾ were 1,200ᵃ."),
        ("On the 1<super>st</super> at 10.", "On the 1st at 10."),
        ("<super>2</super>2019 figures", "²2019 figures"),
        ("Due in <u>21</u> days.", "Due in 21 days."),
        ("Use <a href='https://a.example/f'>the form</a>.", "Use the form (https://a.example/f)."),
        ("See <a href='https://a.example/'>a.example</a> now.", "See a.example now."),
        ("<font backColor=navy color=white>Fee 7</font>", "Fee 7"),
    ],
)
def test_marks_and_links(markup, expected):
    reading = typeset(markup)
    assert (text_of(reading), reading.warnings) == (expected, [])


@pytest.mark.parametrize(
    ("markup", "warning"),
    [
        ("Due in <strike>60</strike>21 <strike>full working</strike> days.", marks.STRUCK),
        ("Due in <font color=white>60 not</font> 21 days.", marks.HIDDEN),
    ],
)
def test_struck_and_white_text_is_left_out(markup, warning):
    reading = typeset(markup)
    assert (text_of(reading), reading.warnings) == ("Due in 21 days.", [warning])


def test_annotations_strike_add_and_comment():
    def annotate(writer):
        quad = ArrayObject(map(FloatObject, [103, 610, 115, 610, 103, 597, 115, 597]))
        strike = Highlight(rect=(103, 597, 115, 610), quad_points=quad)
        strike[NameObject("/Subtype")] = NameObject("/StrikeOut")
        typed = FreeText(text="Ana", rect=(120, 496, 200, 510))
        for note in (strike, typed, Text(text="Too soon?", rect=(9, 9, 20, 20))):
            writer.add_annotation(0, note)

    data = drawn([(72, 600, "Due in 60 21 days."), (72, 500, "Signed:")])
    reading = read(rewritten(data, annotate))
    assert text_of(reading) == "Due in 21 days.\n\nSigned: Ana"
    assert reading.warnings == [marks.COMMENTS, marks.STRUCK]


def test_a_cell_that_is_drawn_last_is_in_its_row():
    rows = [("Item", "Fee", "Days"), ("Tea", "2", "10"), ("", "30", "20"), ("Pie", "4", "30")]
    cells = [
        (72 + 90 * x, 700 - 14 * y, text)
        for y, row in enumerate(rows)
        for x, text in enumerate(row)
    ]
    text = text_of(read(drawn([*cells, (72, 672, "Cake")])))
    assert text == "Item\tFee\tDays\nTea\t2\t10\nCake\t30\t20\nPie\t4\t30"


def test_marks_and_strikes_hold_in_a_ruled_table():
    rows = [["Plan", "Terms", "Fee"], ["Pro", "word " * 12, "<strike>9</strike>7<super>2</super>"]]
    cells = [[Paragraph(cell, BODY) for cell in row] for row in rows]
    text = text_of(read(make_pdf([[Table(cells, [80, 100, 80], style=GRID)]])))
    assert text == f"Plan\tTerms\tFee\nPro\t{'word ' * 11}word\t7²"


def test_each_value_of_a_form_stands_beside_its_label():
    text = form(
        (72, 700, "Name:"),
        (320, 700, "Site"),
        (72, 660, "Cost centre"),
        (320, 660, "Manager"),
        (72, 590, "I will stay ______________ nights."),
        textfield=[
            {"name": "a", "value": "Ana", "x": 110, "y": 696},
            {"name": "b", "value": "CC-7", "x": 72, "y": 640},
            {"name": "c", "value": "Bo", "x": 320, "y": 640},
            {"name": "d", "value": "3", "x": 118, "y": 586, "width": 76},
            {"name": "e", "value": "Late", "x": 72, "y": 300, "tooltip": "Remarks"},
            {"name": "f", "value": "x", "x": 72, "y": 200, "annotationFlags": "hidden"},
        ],
        choice=[
            {
                "name": "g",
                "value": "G",
                "options": [("Cork", "C"), ("Graz", "G")],
                "x": 350,
                "y": 696,
            }
        ],
    )
    assert list(filter(None, text.split("\n"))) == [
        "Name: Ana",
        "Site: Graz",
        "Cost centre: CC-7",
        "Manager: Bo",
        "I will stay 3 nights.",
        "Remarks: Late",
    ]


def test_a_grid_of_fields_is_a_table():
    cells = {(72, 680): "Taxi", (200, 680): "12", (72, 664): "Hotel", (200, 664): "90"}
    fields = [{"name": v, "value": v, "x": x, "y": y} for (x, y), v in cells.items()]
    text = form((72, 698, "Item"), (200, 698, "Amount"), textfield=fields)
    assert text == "Item\tAmount\nTaxi\t12\nHotel\t90"


@pytest.mark.parametrize("kind", ["checkbox", "radio"])
def test_a_forms_tick_boxes_show(kind):
    def box(name, x, is_ticked):
        if kind == "radio":
            return {"name": "r", "value": name, "selected": is_ticked, "x": x, "y": 698}
        return {"name": name, "checked": is_ticked, "x": x, "y": 698}

    labels = [(72, 700, "Decision:"), (135, 700, "Approved"), (205, 700, "Rejected")]
    text = form(*labels, **{kind: [box("a", 120, False), box("b", 190, True)]})
    assert text.split() == ["Decision:", "☐", "Approved", "☑", "Rejected"]


def test_drawn_tick_boxes_show():
    def draw(canvas):
        for y, label in [(700, "Approved"), (680, "Rejected")]:
            canvas.rect(72, y - 1, 9, 9)
            canvas.drawString(88, y, label)
        canvas.line(73, 680, 80, 687)

    assert text_of(read(drawn(draw))) == "☐ Approved\n☑ Rejected"


def test_a_flattened_forms_values_join_their_labels():
    labels = [(72, 700, "Name:"), (72, 670, "Site: ________"), (72, 600, "Hand it in.")]
    text = text_of(read(drawn([*labels, (110, 701, "Ana"), (100, 671, "Graz")])))
    assert text == "Name: Ana\n\nSite: Graz\n\nHand it in."


@pytest.mark.parametrize("style", [[], GRID], ids=["unruled", "ruled"])
@pytest.mark.parametrize("repeats", [0, 1])
def test_a_table_keeps_its_header_and_whole_rows_on_every_page(style, repeats):
    header = ["Course", "Fee", "Places", "Days"]
    rows = [[f"Topic {n}", f"{n}0", "" if n % 9 == 5 else "12", str(n % 7)] for n in range(10, 100)]
    sections = read(make_pdf([[Table([header, *rows], style=style, repeatRows=repeats)]])).sections
    pages = [[line.split("\t") for line in section.text.split("\n")] for section in sections]
    assert [page[0] for page in pages] == [header] * 3
    assert [row for page in pages for row in page[1:]] == rows


@pytest.mark.parametrize(
    "following",
    [
        [Table([["Van", "Miles"], ["Blue", "480"], ["Red", "176"]])],
        [Paragraph("Vans", BODY), Table([["Blue", "480"], ["Red", "176"]])],
    ],
)
def test_a_new_table_on_the_next_page_takes_no_header(following):
    rooms = Table([["Room", "Seats"], ["Oak", "14"], ["Elm", "16"]])
    assert "Room" not in read(make_pdf([[rooms, PageBreak(), *following]])).sections[1].text
