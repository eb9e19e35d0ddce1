from types import SimpleNamespace

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

from rag import readers
from rag.core.errors import UnreadableError
from rag.readers import image, ocr, pdf
from rag.readers.base import NoTextError
from tests.rag.readers.reading import drawn, picture, read, read_here, saved, text_of

needs_ocr = pytest.mark.skipif(not ocr.is_installed(), reason="needs the ocr extra")
TYPED = [(72, 400, "Typed text.")]


def scan(*lines, stamp=None):
    def draw(canvas):
        canvas.drawImage(ImageReader(picture(*lines)), 0, 0, *canvas._pagesize)
        if stamp:
            canvas.drawString(*stamp)

    return draw


@pytest.fixture
def recognised(monkeypatch):
    """Stands in for the models: every image gives the pieces in this list."""
    pieces = [ocr.Piece("Scanned text.", 100, 400, -500, 20)]
    monkeypatch.setattr(ocr, "is_installed", lambda: True)
    monkeypatch.setattr(ocr, "recognise", lambda _: pieces)
    return pieces


@pytest.mark.slow
@needs_ocr
def test_a_scanned_page_is_read_among_typed_ones(monkeypatch):
    monkeypatch.setattr(ocr, "LONGEST_SIDE", 760)
    reading = read_here("a.pdf", drawn(TYPED, scan("The door code is 4711."), size=(760, 740)))
    assert [section.text for section in reading.sections] == [
        "Typed text.",
        "The door code is 4711.",
    ]
    assert reading.warnings == []


@needs_ocr
@pytest.mark.parametrize("turn", [90, 183])
@pytest.mark.slow
def test_a_photo_may_be_sideways_or_upside_down(turn):
    photo = picture("The door code is 4711.", "Lunch is at noon.").rotate(turn, fillcolor="white")
    found = text_of(read_here("a.jpg", saved(photo, format="JPEG")))
    assert " ".join(found.split()) == "The door code is 4711. Lunch is at noon."


def test_without_ocr_the_pages_and_the_command_are_named(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    stamped, slide = scan(stamp=(72, 770, "Received 1 May")), scan(stamp=TYPED[0])
    [warning] = read_here("a.pdf", drawn(scan(), stamped, slide, scan())).warnings
    assert "pages 1-2, 4 " in warning
    assert 'pip install ".[ocr]"' in warning
    with pytest.raises(NoTextError, match="pip install"):
        read("a.png", saved(picture("Hello"), format="PNG"))

    assert not readers.should_read_again(warning)
    monkeypatch.setattr(ocr, "is_installed", lambda: True)
    assert readers.should_read_again(warning)
    assert not readers.should_read_again("Hidden sheets were left out: Pay.")


def test_a_text_layer_of_garbage_is_replaced(recognised):
    def draw(canvas):
        canvas._code.append(f"BT /F1 10 Tf 72 400 Td <{'03040506070e0f10' * 8}> Tj ET")

    assert text_of(read_here("a.pdf", drawn(draw))) == "Scanned text."


def test_a_long_scan_keeps_what_was_read_in_time(recognised, monkeypatch):
    clock = iter(range(10))
    monkeypatch.setattr(pdf, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    reading = read_here("a.pdf", drawn(scan(), scan(), scan(), TYPED), ocr_seconds=2)
    assert [section.page for section in reading.sections] == [1, 4]
    assert reading.warnings[0].startswith(f"{ocr.OUT_OF_TIME} before pages 2-3.")


def test_an_illegible_page_is_named(recognised):
    recognised.clear()
    assert "found nothing on page 2" in read_here("a.pdf", drawn(TYPED, scan())).warnings[0]


def test_recognised_cells_become_rows(recognised):
    cells = [("Team", 0, 0), ("City", 1, 0), ("Desks", 2, 0), ("12", 2, 1), ("Ops", 0, 1)]
    recognised[:] = [ocr.Piece(text, 200 * x, 200 * x + 60, -30 * y, 20) for text, x, y in cells]
    found = text_of(read_here("a.png", saved(picture(), format="PNG")))
    assert found == "Team\tCity\tDesks\nOps\t\t12"


def test_each_frame_of_a_tiff_is_a_page(recognised):
    data = saved(picture(), format="TIFF", save_all=True, append_images=[picture()])
    assert [section.page for section in read_here("a.tiff", data).sections] == [1, 2]


@needs_ocr
def test_an_icon_holds_no_text():
    with pytest.raises(NoTextError):
        read("bullet.gif", saved(Image.new("P", (8, 8)), format="GIF"))


def test_damaged_and_oversized_images_are_refused(monkeypatch):
    with pytest.raises(UnreadableError, match="damaged"):
        read_here("a.png", b"not a picture")
    monkeypatch.setattr(image, "MAX_PIXELS", 100)
    with pytest.raises(UnreadableError, match="megapixels"):
        read_here("a.png", saved(picture(), format="PNG"))
