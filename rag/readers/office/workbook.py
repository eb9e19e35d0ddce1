"""XLSX: one section for each sheet, with the values that were last calculated."""

import re
from contextlib import closing
from typing import Any
from zipfile import ZipFile

import openpyxl
from openpyxl.utils.cell import coordinate_to_tuple

from rag.readers.base import Reading, Upload
from rag.readers.office.cells import displayed
from rag.readers.office.package import checked, own_title
from rag.readers.tables import Cells, one_line, sheet_section

# Streaming keeps memory low, but openpyxl then tells neither of these.
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+):([A-Z]+\d+)"')
_UNCALCULATED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def read(upload: Upload) -> Reading:
    file = checked(upload)
    sections, titles, hidden, uncalculated = [], [], [], []
    workbook = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
    with closing(workbook), ZipFile(file) as package:
        sheets: list[Any] = workbook.worksheets
        for sheet in sheets:
            name = one_line(sheet.title)
            if sheet.sheet_state != "visible":
                hidden.append(name)
                continue
            source = package.read(sheet._worksheet_path)
            if _UNCALCULATED.search(source):
                uncalculated.append(name)
            if rows := _rows(sheet):
                for first, last in _MERGED.findall(source):
                    _fill_merged(rows, first.decode(), last.decode())
                section, title = sheet_section(rows, name)
                sections.append(section)
                titles.append(title)
    warnings = [f"Hidden sheets were left out: {', '.join(hidden)}."] if hidden else []
    if uncalculated:
        warnings.append(
            f"Formulas have no saved result on {', '.join(uncalculated)}. "
            "Open the file in a spreadsheet program, save it, and add it again."
        )
    title = own_title(workbook.properties.title) or next(iter(titles), None)
    return Reading(sections, title, warnings=warnings)


def _rows(sheet: Any) -> dict[int, Cells]:
    sheet.reset_dimensions()  # the recorded size may be one cell, or a million rows
    rows = {}
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells = {
            column: text
            for column, cell in enumerate(row, 1)
            if cell.value is not None
            and (text := one_line(displayed(cell.value, cell.number_format)))
        }
        if cells:
            rows[number] = cells
    return rows


def _fill_merged(rows: dict[int, Cells], first: str, last: str) -> None:
    """Repeats a merged label in the rows and columns that it names, so each stands alone."""
    (top, left), (bottom, right) = coordinate_to_tuple(first), coordinate_to_tuple(last)
    text = rows.get(top, {}).get(left)
    if text is None:
        return
    names_columns = len(rows[top]) > 1 and right - left < 50 and any(map(str.isalpha, text))
    columns = range(left, right + 1) if names_columns else [left]
    for number in range(top, bottom + 1):
        if number in rows:
            rows[number].update(dict.fromkeys(columns, text))
