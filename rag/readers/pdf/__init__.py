"""PDF: one section for each page, with its position and its printed label."""

import re
from contextlib import closing

import pypdfium2 as pdfium
from pypdfium2 import raw

from rag.core.errors import UnreadableError
from rag.core.text.encoding import clean
from rag.readers.base import Reading, Section, Upload, check_page_count
from rag.readers.pdf import plumber
from rag.readers.pdf.lines import Line
from rag.readers.pdf.margins import printed_numbers, without_running_lines
from rag.readers.pdf.pages import read_pages
from rag.readers.pdf.reflow import reflow, with_hyphens_resolved, with_splits_mended
from rag.readers.pdf.tables import with_headers_repeated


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
