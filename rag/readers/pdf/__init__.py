"""PDF: one section for each page, with its position and its printed label."""

import re
from contextlib import closing
from itertools import groupby

import pypdfium2 as pdfium
from pypdfium2 import raw

from rag.errors import UnreadableError
from rag.readers.base import MAX_PAGES, Reading, Section, Upload
from rag.readers.pdf.hyphens import with_hyphens_resolved
from rag.readers.pdf.lines import Line, page_lines
from rag.readers.pdf.margins import printed_numbers, without_running_lines
from rag.readers.pdf.reflow import reflow
from rag.text.decoding import clean


def read(upload: Upload) -> Reading:
    with closing(_open(upload)) as pdf:
        if len(pdf) > MAX_PAGES:
            raise UnreadableError(
                f"it has {len(pdf):,} pages, over the limit of {MAX_PAGES:,}. "
                "Split it into smaller files."
            )
        pages, unread = _read_pages(pdf)
        pages = with_hyphens_resolved(pages)
        labels = [clean(pdf.get_page_label(index)).strip() for index in range(len(pdf))]
        title = _title(clean(pdf.get_metadata_value("Title")), pages[0])
    printed = printed_numbers(pages)
    # Many programs label the pages 1, 2, 3 whatever is printed on them.
    if all(label in ("", str(position)) for position, label in enumerate(labels, 1)):
        labels = [number or label for number, label in zip(printed, labels, strict=True)]
    sections = [
        Section(reflow(lines), page=index + 1, page_label=labels[index] or None)
        for index, lines in enumerate(without_running_lines(pages, printed))
        if lines
    ]
    return Reading(sections, title, len(pages), [_unread_warning(unread)] if unread else [])


def _open(upload: Upload) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(upload.data, password=upload.password)
    except pdfium.PdfiumError as error:
        if error.err_code != raw.FPDF_ERR_PASSWORD:
            cause = "it is damaged, or not a PDF. Download or export it again."
        elif upload.password:
            cause = "the password does not open it. Check the password."
        else:
            cause = "it is locked with a password. Add an unlocked copy, or use --password."
        raise UnreadableError(cause) from None


def _read_pages(pdf: pdfium.PdfDocument) -> tuple[list[list[Line]], list[int]]:
    """Each page's lines, and the positions of the pages that show something but gave no text."""
    pages: list[list[Line]] = []
    unread = []
    for index in range(len(pdf)):
        try:
            with closing(pdf[index]) as page:
                lines = page_lines(page)
                if not lines and next(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]), None):
                    unread.append(index + 1)
        except pdfium.PdfiumError:
            lines = []
            unread.append(index + 1)
        pages.append(lines)
    return pages, unread


def _unread_warning(pages: list[int]) -> str:
    runs = [
        [page for _, page in run] for _, run in groupby(enumerate(pages), lambda p: p[1] - p[0])
    ]
    listed = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return (
        f"No text could be read on {'pages' if pages[1:] else 'page'} {listed} "
        "(scanned or damaged). Add a copy that has been through text recognition (OCR)."
    )


def _title(recorded: str, first_page: list[Line]) -> str | None:
    """The recorded title, unless it is a file name or a serial number; else the largest print."""
    recorded = " ".join(recorded.split())
    is_file_name = re.search(r"\.[a-z]{3,4}$|^untitled|^microsoft word", recorded, re.IGNORECASE)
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
