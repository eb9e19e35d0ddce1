"""PDF: one section for each page, with its position and its printed label."""

import re
import time
from contextlib import closing
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from rag.core.errors import UnreadableError
from rag.core.text.encoding import clean
from rag.readers import ocr
from rag.readers.base import Reading, Section, Upload, check_page_count
from rag.readers.pdf import annotations, appearance, plumber
from rag.readers.pdf.arrange import (
    arranged,
    in_columns,
    with_scattered_rows_joined,
    with_values_beside_labels,
)
from rag.readers.pdf.lines import Box, Line, PageText
from rag.readers.pdf.reflow import (
    printed_numbers,
    reflow,
    with_hyphens_resolved,
    with_splits_mended,
    without_line_numbers,
    without_running_lines,
)
from rag.readers.pdf.scans import is_scan, scanned_lines
from rag.readers.pdf.tables import (
    with_empty_cells,
    with_headers_repeated,
    with_late_cells_in_their_rows,
)

# At up to half a second each, more would put the whole file at risk of the time limit.
MAX_TABLE_PAGES = 200


def read(upload: Upload) -> Reading:
    try:
        pdf = pdfium.PdfDocument(upload.data, password=upload.password)
    except pdfium.PdfiumError as error:
        return _read_damaged(upload, error)
    with closing(pdf):
        check_page_count(len(pdf))
        pages, warnings = read_pages(pdf, upload.ocr_seconds)
        labels = [clean(pdf.get_page_label(index)).strip() for index in range(len(pdf))]
        return _reading(pages, labels, clean(pdf.get_metadata_value("Title")), warnings)


def _read_damaged(upload: Upload, error: pdfium.PdfiumError) -> Reading:
    if error.err_code == raw.FPDF_ERR_PASSWORD and upload.password:
        cause = "the password does not open it. Check the password."
    elif error.err_code == raw.FPDF_ERR_PASSWORD:
        cause = "it is locked with a password. Add an unlocked copy, or use --password."
    elif error.err_code == raw.FPDF_ERR_SECURITY:
        cause = "it is protected by a certificate or rights management. Add an unprotected copy."
    elif any(pages := plumber.salvaged_pages(upload)):
        warning = "The file is damaged, so text may be missing. Download or export it again."
        return _reading(pages, [""] * len(pages), "", [warning])
    else:
        cause = "it is damaged, or not a PDF. Download or export it again."
    raise UnreadableError(cause) from None


def _reading(
    pages: list[list[Line]], labels: list[str], recorded_title: str, warnings: list[str]
) -> Reading:
    pages = with_splits_mended(with_hyphens_resolved(pages))
    printed = printed_numbers(pages)
    # Many programs label the pages 1, 2, 3 whatever is printed on them.
    if all(label in ("", str(position)) for position, label in enumerate(labels, 1)):
        labels = [number or label for number, label in zip(printed, labels, strict=True)]
    sections = [
        Section(reflow(lines), page=index + 1, page_label=labels[index] or None)
        for index, lines in enumerate(with_headers_repeated(without_running_lines(pages, printed)))
        if lines
    ]
    return Reading(sections, _title(recorded_title, pages[0]), len(pages), warnings)


def _title(recorded: str, first_page: list[Line]) -> str | None:
    """The recorded title, unless it is a file name or a serial number; else the largest print."""
    recorded = " ".join(recorded.split())
    is_file_name = re.search(
        r"\.[a-z]{3,4}$|^\(?(?:untitled|anonymous)|^microsoft word|^\S+_\S+$",
        recorded,
        re.IGNORECASE,
    )
    if re.search(r"[^\W\d_]{3}", recorded) and not is_file_name:
        return recorded[:300]
    worded = [line for line in first_page if line.upright and re.search(r"[^\W\d_]{3}", line.text)]
    if not worded:
        return None
    sizes = sorted(line.size for line in worded)
    if sizes[-1] < 1.2 * sizes[len(sizes) // 3]:
        return None
    largest = [line.text for line in worded if line.size > 0.95 * sizes[-1]]
    return " ".join(" ".join(largest[:3]).split())[:300]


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
