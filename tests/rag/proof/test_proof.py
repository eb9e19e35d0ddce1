"""Where the highlight lands. Each page is drawn here, so the test knows where its words are."""

import io

import numpy as np
import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from rag import SyncBotError
from rag.core.errors import UnreadableError
from rag.proof import pages
from rag.proof.highlights import QUOTE, paint
from rag.proof.pages import Marks
from tests.pdfs import make_pdf, rewritten

SIZE = (600, 800)
PIXELS_PER_POINT = 2


def page_of(*texts, ground=None):
    """Each text is (x, y from the top, words)."""
    output = io.BytesIO()
    canvas = Canvas(output, pagesize=SIZE)
    if ground:
        canvas.setFillColor(ground)
        canvas.rect(0, 0, *SIZE, fill=True)
        canvas.setFillColor("white")
    for x, y, words in texts:
        canvas.drawString(x, SIZE[1] - y, words)
    canvas.save()
    return output.getvalue()


def marked(pdf, texts, *marks):
    """The texts whose first letters are under the pen."""
    reply, png = paint({"page": 1, "marks": Marks(*marks), "recognise": False}, pdf)
    ink = (np.asarray(Image.open(io.BytesIO(png))) == QUOTE).all(axis=2)
    assert reply["highlighted"] == ink.any()

    def is_inked(x, y):
        left, bottom = x * PIXELS_PER_POINT, y * PIXELS_PER_POINT
        return ink[bottom - 12 : bottom, left : left + 12].any()

    return [at for at, (x, y, _) in enumerate(texts) if is_inked(x, y)]


@pytest.mark.parametrize("turn", [0, 90, 180])
def test_a_quote_keeps_to_its_column_on_a_page_that_is_turned_upright(turn):
    texts = [
        (50, 100, "Leave has to be app-"),
        (320, 100, "Parking is free for"),
        (50, 116, "roved by a manager."),
        (320, 116, "all of our visitors."),
    ]
    pdf = rewritten(page_of(*texts), lambda writer: writer.pages[0].rotate(turn))
    assert marked(pdf, texts, "Leave has to be approved by a manager.") == [0, 2]
    assert marked(pdf, texts, "Words from somewhere else entirely") == []


@pytest.mark.parametrize("ground", [None, "black"])
def test_repeated_words_are_told_apart_by_their_surroundings(ground):
    lines = ["Berlin", "The office closes at six.", "Hamburg", "The office closes at six."]
    texts = [(50, 100 + 30 * n, line) for n, line in enumerate(lines)]
    pdf = page_of(*texts, ground=ground)
    assert marked(pdf, texts, lines[1], "Berlin\n", "\nHamburg") == [1]
    assert marked(pdf, texts, lines[1], "Hamburg\n") == [3]


def test_a_row_is_found_in_a_table_that_is_drawn_column_by_column():
    columns = [("Spring", "Summer", "Autumn"), ("12", "12", "12"), ("7", "12", "30")]
    texts = [
        (50 + 200 * x, 100 + 20 * y, cell)
        for x, column in enumerate(columns)
        for y, cell in enumerate(column)
    ]
    assert marked(page_of(*texts), texts, "Summer\t12\t12") == [1, 4, 7]


def test_a_locked_pdf_says_why_it_has_no_image():
    locked = rewritten(make_pdf(["Secret."]), lambda writer: writer.encrypt("word"))
    with pytest.raises(SyncBotError, match="has a password"):
        pages.draw(locked, 1, Marks("Secret."))


def test_a_scan_whose_recognition_times_out_comes_unmarked(monkeypatch):
    def without_time_to_recognise(function, request, pdf, seconds):
        if request["recognise"]:
            raise UnreadableError("too slow")
        return paint(request, pdf)

    monkeypatch.setattr(pages, "call_in_child", without_time_to_recognise)
    image = pages.draw(page_of(ground="grey"), 1, Marks("Scanned words."))
    assert image.png.startswith(b"\x89PNG")
    assert not image.highlighted


def test_superseded_documents_make_way_however_well_they_match(fast_models, vault, write):
    old = "\n\n".join(f"# Rule {n}\n\nThe travel allowance is {n} euros." for n in range(45))
    current = "Much else is said here, and then that the allowance has become 90 euros."
    vault.add(write("old.md", old), write("new.txt", current))
    assert vault.search("travel allowance").passages[0].document == "old.md"
    assert vault.supersede("old.md").superseded
    assert [each.document for each in vault.search("travel allowance").passages] == ["new.txt"]
    by_name = vault.search("travel allowance", document="old.md").passages[0]
    assert by_name.source.startswith("old.md (superseded)")
    vault.supersede("old.md", undo=True)
    assert vault.search("travel allowance").passages[0].document == "old.md"


@pytest.mark.slow
def test_the_command_line_saves_the_page_and_supersedes(
    fast_models, syncbot, vault, write, tmp_path
):
    vault.add(write("manual.pdf", make_pdf(["The boiler is serviced by Warmhaus in October."])))
    ask = ("ask", "docs", "Who services the boiler?", "--json", "--proof")
    [record] = syncbot(*ask, "page.png").records
    [citation] = vault.ask(ask[2]).citations
    assert record["status"] == "answered"
    assert (tmp_path / "page.png").read_bytes() == vault.draw(citation)
    assert not syncbot(*ask, "no-such-folder/page.png").ok

    assert syncbot("supersede", "docs", "manual.pdf").ok
    assert syncbot(*ask, "none.png").records[0]["status"] == "not_found"
    assert not (tmp_path / "none.png").exists()
    assert syncbot("supersede", "docs", "manual.pdf", "--undo").ok
    assert not vault.document("manual.pdf").superseded


def test_every_row_of_a_computed_figure_is_marked():
    rows = [("Oslo", "120"), ("Lima", "45"), ("Bergen", "80")]
    texts = [
        (x, 100 + 20 * n, cell)
        for n, row in enumerate(rows)
        for x, cell in zip((50, 200), row, strict=True)
    ]
    assert marked(page_of(*texts), texts, "Oslo\t120", "", "", None, "", ["Bergen\t80"]) == [
        0,
        1,
        4,
        5,
    ]
