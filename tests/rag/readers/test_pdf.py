import sys
from pathlib import Path

import pytest
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfbase import pdfmetrics, ttfonts
from reportlab.platypus import Paragraph, Table

from rag.core.errors import UnreadableError
from rag.readers import base
from rag.readers.pdf import plumber
from tests.pdfs import make_pdf, rewritten
from tests.rag.readers.reading import drawn, read, read_here, text_of

LEFT = [
    "Staff who travel for work may book",
    "a train in second class and claim",
    "the fare within thirty days of the",
    "journey by sending the ticket to",
    "the finance team on the top floor.",
]
RIGHT = [
    "Guests who visit the office have",
    "to sign the book at the front desk",
    "and wear a badge for as long as",
    "they stay in any of the rooms that",
    "lie behind the second glass door.",
]
ROWS = [
    ["Team", "City", "Desks"],
    ["Ops", "Leeds", "12"],
    ["Legal", "", "3"],
    ["Sales", "San Jose", "40"],
    ["IT", "Bonn", "7"],
]


def column(lines, x=72, y=600):
    return [(x, y - 12 * index, line) for index, line in enumerate(lines)]


def text(data):
    return text_of(read_here("a.pdf", data))


def labels(data):
    return [section.page_label for section in read_here("a.pdf", data).sections]


def test_each_page_is_a_section_and_blank_pages_count():
    reading = read("no suffix", drawn(column(LEFT), [], column(RIGHT)))
    assert (reading.page_count, reading.warnings) == (3, [])
    assert [(section.page, section.text) for section in reading.sections] == [
        (1, " ".join(LEFT)),
        (3, " ".join(RIGHT)),
    ]


@pytest.mark.parametrize("order", [list, lambda lines: sorted(lines, key=lambda line: -line[1])])
def test_columns_are_read_in_order_even_if_drawn_line_by_line(order):
    data = drawn(order(column(LEFT) + column(RIGHT, x=260)))
    assert text(data) == f"{' '.join(LEFT)}\n\n{' '.join(RIGHT)}"


@pytest.mark.parametrize("drawn_at", [0, 90, 180, 270])
@pytest.mark.parametrize("shown_at", [0, 90])
def test_rotated_pages(drawn_at, shown_at):
    def draw(canvas):
        canvas.translate(306, 396)
        canvas.rotate(drawn_at)
        for line in [*column(LEFT, -100, 100), (-100, 0, "Fare"), (50, 0, "20")]:
            canvas.drawString(*line)

    data = rewritten(drawn(draw), lambda writer: writer.pages[0].rotate(shown_at))
    assert text(data) == f"{' '.join(LEFT)}\n\nFare\t20"


def test_ligatures_become_letters():
    def draw(canvas):
        pdfmetrics.registerFont(ttfonts.TTFont("Vera", "Vera.ttf"))
        canvas.setFont("Vera", 10)
        canvas.drawString(72, 600, "The \ufb01rst \ufb02oor")

    assert text(drawn(draw)) == "The first floor"


def test_a_hyphen_at_a_line_end_stays_only_in_a_compound():
    lines = ["We pay for the whole accommo-", "dation and report some non-", "GAAP figures."]
    assert text(drawn(column(lines))) == (
        "We pay for the whole accommodation and report some non-GAAP figures."
    )


def test_a_stray_last_letter_rejoins_a_word_that_the_document_knows():
    lines = ["Balance Shee t", "This sheet and that sheet.", "The point s of all points, points."]
    found = text(drawn([(72, 600 - 50 * n, line) for n, line in enumerate([*lines, "A point."])]))
    assert found.startswith("Balance Sheet\n")
    assert "point s of" in found


def test_words_spaced_by_position_alone_are_separate():
    def draw(canvas):
        x = 72
        for word in LEFT[0].split():
            canvas.drawString(x, 600, word)
            x += canvas.stringWidth(word) + 2.8

    assert text(drawn(draw)) == LEFT[0]


@pytest.mark.skipif(sys.platform != "linux", reason="reads the memory in use from /proc")
@pytest.mark.slow
def test_memory_stays_flat_over_many_long_pdfs():
    def resident_pages():
        return int(Path("/proc/self/statm").read_text().split()[1])

    data = drawn(*[column(LEFT * 8)] * 40)
    read_here("a.pdf", data)
    before = resident_pages()
    for _ in range(10):
        assert read_here("a.pdf", data).page_count == 40
    assert resident_pages() - before < 2_500  # 10 MB


def test_running_headers_and_page_numbers_are_dropped():
    bodies = ["Apples.", "Pears.", "Plums.", "Figs."]
    pages = [
        [(72, 760, "Acme handbook"), (72, 600, body), (300, 30, f"Page {number}")]
        for number, body in enumerate(bodies, 11)
    ]
    sections = read_here("a.pdf", drawn(*pages)).sections
    assert [section.page_label for section in sections] == ["11", "12", "13", "14"]
    assert [section.text for section in sections[1:]] == bodies[1:]


def test_page_numbers_are_not_invented():
    rows = [[(72 + 90 * n, 60, cell) for n, cell in enumerate(f"abc{end}")] for end in "678"]
    assert labels(drawn(*rows)) == [None] * 3
    assert labels(drawn(*[[(72, 760, f"Invoice {n}")] for n in (41, 42, 43)])) == [None] * 3


def test_position_and_label_are_both_right():
    def label(writer):
        writer.set_page_label(0, 3, style="/r")
        writer.set_page_label(4, 5, style="/D", start=1)

    reading = read("a.pdf", rewritten(make_pdf([f"Part {c}." for c in "ABCDEF"]), label))
    places = [(section.page, section.page_label) for section in reading.sections]
    assert places == [(1, "i"), (2, "ii"), (3, "iii"), (4, "iv"), (5, "1"), (6, "2")]


def test_a_transcripts_line_numbers_are_dropped():
    assert text(drawn(column(map(str, range(1, 26)), x=40) + column(LEFT))) == " ".join(LEFT)


@pytest.mark.parametrize("ruled", [True, False])
@pytest.mark.parametrize("turn", [0, 90])
def test_a_table_drawn_column_by_column_gives_rows(ruled, turn):
    def draw(canvas):
        canvas.translate(100, 100)
        canvas.rotate(turn)
        for x, cells in enumerate(zip(*ROWS, strict=True)):
            for y, cell in enumerate(cells):
                canvas.drawString(5 + 100 * x, 6 - 20 * y, cell)
        canvas.drawString(0, 50, "Desks by team")
        if ruled:
            canvas.grid([0, 100, 200, 300], range(20, -81, -20))

    assert text(drawn(draw)) == "Desks by team\n\n" + "\n".join(map("\t".join, ROWS))


def test_wrapped_cells_stay_in_their_row():
    style = getSampleStyleSheet()["BodyText"]
    rows = [["Rule", "Text", "Owner"], ["Travel", " ".join(LEFT), "Ana"], ["Guests", RIGHT[0], ""]]
    cells = [[Paragraph(cell, style) for cell in row] for row in rows]
    table = Table(cells, [80, 150, 80], style=[("GRID", (0, 0), (-1, -1), 0.5, "black")])
    data = make_pdf([[Paragraph("Before.", style), table, Paragraph("After.", style)]])
    assert text(data) == "Before.\n\n" + "\n".join(map("\t".join, rows)) + "\n\nAfter."


def test_a_financial_statement_needs_no_table_finder(monkeypatch):
    monkeypatch.delattr(plumber, "with_ruled_tables")
    first = [(72, 600, "Net sales"), (300, 600, "$"), (330, 600, "1,200"), (420, 600, "900")]
    second = [(72, 588, "Loss"), (330, 588, "(35)")]
    assert text(drawn(first + second)) == "Net sales\t$ 1,200\t900\nLoss\t(35)"


@pytest.mark.parametrize(
    ("recorded", "expected"),
    [("Travel policy", "Travel policy"), ("draft_v2.docx", "Big print"), ("", "Big print")],
)
def test_the_title_is_the_recorded_one_or_the_largest_print(recorded, expected):
    def draw(canvas):
        canvas.setTitle(recorded)
        for line in column(LEFT):
            canvas.drawString(*line)
        canvas.setFont("Helvetica", 24)
        canvas.drawString(72, 700, "Big print")

    assert read_here("a.pdf", drawn(draw)).title == expected


def locked(user_password):
    return rewritten(make_pdf(["Secret plan."]), lambda w: w.encrypt(user_password, "owner"))


def test_an_owner_password_alone_does_not_lock_a_pdf():
    assert text_of(read("a.pdf", locked(""))) == "Secret plan."


def test_a_locked_pdf_opens_with_its_password_only():
    assert text_of(read("a.pdf", locked("key"), password="key")) == "Secret plan."
    with pytest.raises(UnreadableError, match="use --password"):
        read_here("a.pdf", locked("key"))
    with pytest.raises(UnreadableError, match="does not open it"):
        read_here("a.pdf", locked("key"), password="wrong")


def test_the_fallback_reads_what_pdfium_does_not_open():
    reading = read_here("a.pdf", drawn(column(LEFT)).replace(b"%PDF-", b"%XXX-"))
    assert text_of(reading) == " ".join(LEFT)
    assert "damaged" in reading.warnings[0]


def test_too_many_pages(monkeypatch):
    monkeypatch.setattr(base, "MAX_PAGES", 2)
    with pytest.raises(UnreadableError, match="3 pages, over the limit of 2"):
        read_here("a.pdf", drawn([], [], []))
