"""Reads each page in the cheapest way that gets it right."""

import time
from contextlib import closing
from typing import NamedTuple

import pypdfium2 as pdfium

from rag.readers import ocr
from rag.readers.pdf import annotations, appearance, plumber
from rag.readers.pdf.arrange import (
    arranged,
    in_columns,
    with_scattered_rows_joined,
    with_values_beside_labels,
)
from rag.readers.pdf.lines import Box, Line, PageText
from rag.readers.pdf.margins import without_line_numbers
from rag.readers.pdf.scans import is_scan, scanned_lines
from rag.readers.pdf.tables import with_empty_cells, with_late_cells_in_their_rows

# At up to half a second each, more would put the whole file at risk of the time limit.
MAX_TABLE_PAGES = 200


def read_pages(pdf: pdfium.PdfDocument, ocr_seconds: float) -> tuple[list[list[Line]], list[str]]:
    """Each page's lines, and warnings about the pages that were not read."""
    pages: list[list[Line]] = []
    scans, damaged, tables_left = [], [], MAX_TABLE_PAGES
    left_out: set[str] = set()
    pdf.init_forms()
    for index in range(len(pdf)):
        try:
            with closing(pdf[index]) as page:
                lines, is_garbage, changes, paths = _text_layer(page, left_out)
                if is_garbage or is_scan(page, lines):
                    scans.append(index + 1)
                elif tables_left and plumber.needs_table_finder(page, lines, paths):
                    lines = plumber.with_ruled_tables(pdf, index, lines, changes)
                    tables_left -= 1
        except pdfium.PdfiumError:
            lines = []
            damaged.append(index + 1)
        lines = with_scattered_rows_joined(with_values_beside_labels(without_line_numbers(lines)))
        pages.append(with_empty_cells(with_late_cells_in_their_rows(lines)))
    warnings = _recognise(pdf, scans, pages, ocr_seconds) if scans else []
    if damaged:
        warnings.append(
            f"No text could be read on {ocr.name_pages(damaged)} (damaged). "
            "Download or export the file again."
        )
    return pages, warnings + sorted(left_out)


class _TextLayer(NamedTuple):
    lines: list[Line]
    is_garbage: bool
    changes: list[tuple[Box, str]]
    """The characters that are written otherwise than the PDF has them."""
    paths: list[appearance.Shape]


def _text_layer(page: pdfium.PdfPage, left_out: set[str]) -> _TextLayer:
    with closing(PageText(page)) as text:
        if text.is_garbage():
            return _TextLayer([], True, [], [])
        paths = appearance.apply(page, text, left_out)
        loose = annotations.apply(page, text, left_out)
        if text.runs_across_columns() and len(in_columns(pieces := text.pieces())) > 1:
            lines = arranged(pieces)
        else:
            lines = text.lines()
        for line in loose:
            below = (at for at, other in enumerate(lines) if other.baseline < line.baseline)
            lines.insert(next(below, len(lines)), line)
        changes = [(text.box(index), shown) for index, shown in text.shown.items()]
        return _TextLayer(lines, False, changes, paths)


def _recognise(
    pdf: pdfium.PdfDocument, scans: list[int], pages: list[list[Line]], seconds: float
) -> list[str]:
    """Puts the text of the scanned pages into `pages`, and warns of what is still missing."""
    if not ocr.is_installed():
        return [ocr.unread_warning(scans, out_of_time=False)]
    deadline = time.monotonic() + seconds
    illegible, warnings = [], []
    for done, number in enumerate(scans):
        if time.monotonic() >= deadline:
            warnings.append(ocr.unread_warning(scans[done:], out_of_time=True))
            break
        with closing(pdf[number - 1]) as page:
            if lines := scanned_lines(page):
                pages[number - 1] = lines
            else:
                illegible.append(number)
    if illegible:
        warnings.append(
            f"Text recognition found nothing on {ocr.name_pages(illegible)}. "
            "If there is text, add a clearer scan."
        )
    return warnings
