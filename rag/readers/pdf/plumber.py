"""What pdfplumber is used for. It is about a hundred times slower than PDFium."""

import io
import re
from collections import defaultdict
from contextlib import closing
from ctypes import c_float, c_int, c_uint
from dataclasses import replace
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from rag.core.errors import UnreadableError
from rag.core.text.units import is_row
from rag.readers.base import Upload, check_page_count
from rag.readers.pdf.appearance import Shape
from rag.readers.pdf.arrange import arranged, with_table
from rag.readers.pdf.lines import Box, Line
from rag.readers.tables import filled_cells, header, one_line, row_text

_STACKED_FIGURES = re.compile(r"[\d.,$%() -]+(?:\n[\d.,$%() -]+)+")
_WORD_GAP = {"x_tolerance_ratio": 0.15}


def needs_table_finder(page: pdfium.PdfPage, lines: list[Line], paths: list[Shape]) -> bool:
    """Whether the page has a ruled table that its lines do not give row by row."""
    if any(line.is_filled_in for line in lines):  # it would not see the fields' values
        return False
    upright = [line for line in lines if line.upright]
    steps = [(b.top_baseline - a.baseline) / a.size for a, b in pairwise(upright)]
    # A wrapped cell sends the next one back up; a table drawn by columns goes further still.
    goes_back = sum(step > -0.5 for step in steps) > 1 or any(0.3 < step < 6 for step in steps)
    widths = {line.text.count("\t") for line in upright if is_row(line.text)}
    wraps = any(
        is_row(a.text) and not is_row(b.text) and a.left + 3 * a.size < b.left < a.right
        for a, b in pairwise(upright)
    )
    return (goes_back or wraps or len(widths) > 1) and _has_column_rules(page, paths)


def _has_column_rules(page: pdfium.PdfPage, paths: list[Shape]) -> bool:
    """Three rules of one length side by side. Shading and most drawings have none."""
    rules: dict[tuple[int, int], set[int]] = defaultdict(set)
    for path in paths:
        box = path.box
        if box.height > 6 and (edges := _upright_edges(path.handle, box.left, box.right)):
            # Long ones begin lower where a header stands over several columns.
            top = round(box.top / 3) if box.height < 40 else -1
            rules[round(box.bottom / 3), top].update(round(x / 12) for x in edges)
    widest = [edges for edges in rules.values() if len(edges) > 2]
    return any(12 * (max(edges) - min(edges)) > page.get_width() / 5 for edges in widest)


def _upright_edges(shape: Any, left: float, right: float) -> list[float]:
    filled, stroked = c_int(), c_int()
    raw.FPDFPath_GetDrawMode(shape, filled, stroked)
    if stroked.value and right - left < 5:
        return [left]
    if stroked.value:
        count = raw.FPDFPath_CountSegments(shape)
        if count < 4 or not _is_square_cornered(shape, min(count, 20)):
            return []
        is_whole_grid = count > 11
        return [left, (left + right) / 2, right] if is_whole_grid else [left, right]
    if right - left > 2:
        return []
    red, green, blue, alpha = (c_uint() for _ in range(4))
    raw.FPDFPageObj_GetFillColor(shape, red, green, blue, alpha)
    is_shading = max(red.value, green.value, blue.value) > 235
    return [] if is_shading else [left]


def _is_square_cornered(shape: Any, count: int) -> bool:
    x, y, previous = c_float(), c_float(), (0.0, 0.0)
    for index in range(count):
        segment = raw.FPDFPath_GetPathSegment(shape, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        slanted = x.value != previous[0] and y.value != previous[1]
        if slanted and raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_MOVETO:
            return False
        previous = x.value, y.value
    return True


def with_ruled_tables(
    pdf: pdfium.PdfDocument, index: int, lines: list[Line], changes: list[tuple[Box, str]]
) -> list[Line]:
    import pdfplumber

    try:
        with pdfplumber.open(_single_page(pdf, index)) as copy:
            page = copy.pages[0]
            _change(page, changes)
            for number, table in enumerate(page.filter(_is_not_shading).find_tables(), 1):
                lines = _with_rows(lines, page, table, number)
    except Exception:  # it fails in many ways, and the lines are a fair reading already
        return lines
    return lines


def _change(page: Any, changes: list[tuple[Box, str]]) -> None:
    """Gives pdfplumber's characters what was found out about PDFium's."""
    shift, height = page.bbox[0], page.bbox[3]
    by_place = defaultdict(list)
    for char in page.chars if changes else []:
        by_place[round((char["x0"] + char["x1"]) / 2 - shift)].append(char)
    for box, shown in changes:
        x, y = box.middle
        for char in (char for step in (0, -1, 1) for char in by_place[round(x) + step]):
            if char["top"] < height - y < char["bottom"] and not char["text"].isspace():
                char["text"], char["is_changed"] = shown, True
                break
    for before, char in pairwise(page.chars if changes else []):
        if char.get("is_changed") and abs(char["x0"] - before["x1"]) < 2:
            # Or a raised mark would be taken for a line of its own.
            char.update({key: before[key] for key in ("top", "bottom", "doctop")})


def _is_not_shading(shape: dict[str, Any]) -> bool:
    """Word shades a cell's padding apart from its text, which would give three cells for one."""
    if shape["object_type"] not in ("rect", "curve"):
        return True
    return bool(shape["stroke"] or min(shape["width"], shape["height"]) < 3)


def _single_page(pdf: pdfium.PdfDocument, index: int) -> io.BytesIO:
    """A copy that is decrypted, turned upright and cropped, so both libraries measure alike."""
    output = io.BytesIO()
    with closing(pdfium.PdfDocument.new()) as copy:
        copy.import_pages(pdf, [index])
        with closing(copy[0]) as page:
            page.set_mediabox(*page.get_bbox())
        copy.save(output)
    return output


def _with_rows(lines: list[Line], page: Any, table: Any, number: int) -> list[Line]:
    shift, height = page.bbox[0], page.bbox[3]
    left, top, right, bottom = table.bbox
    inside = [
        line
        for line in lines
        if left < (line.left + line.right) / 2 + shift < right
        and top < height - line.baseline - line.size / 2 < bottom
    ]
    cells = table.extract(use_text_flow=True, **_WORD_GAP)
    grid = [[one_line(cell or "") for cell in row] for row in cells]
    if not inside or not _is_table(cells) or not _has_same_text(grid, inside):
        return lines
    columns = [n for n in range(len(grid[0])) if any(row[n] for row in grid)]
    filled = [(filled_cells(row), at) for row, at in zip(grid, table.rows, strict=True) if any(row)]
    count, names = header([row for row, _ in filled])
    filled[:count] = [(names, filled[0][1])]
    edges = [column.bbox[0] - shift for column in table.columns] + [right - shift]
    places = tuple((edges[n], edges[n + 1]) for n in columns)
    rows = []
    for row, place in filled:
        text, at = row_text(row, columns), height - place.bbox[1] - inside[0].size
        line = Line(text, left - shift, right - shift, at, at, inside[0].size, 0)
        rows.append(replace(line, table=number, cells=places))
    return with_table(lines, inside, rows)


def _is_table(cells: list[list[str | None]]) -> bool:
    """Not a frame or a chart, and not ruled only around groups of rows or columns."""
    filled = [[cell for cell in row if cell] for row in cells]
    if any(sum(bool(_STACKED_FIGURES.fullmatch(cell)) for cell in row) > 1 for row in filled):
        return False
    if any(re.search(r"\d\)? +[$(]? ?\d{1,3}[.,]\d", cell) for row in filled for cell in row):
        return False
    return sum(len(row) > 1 for row in filled) >= max(2, sum(map(bool, filled)) / 2)


def _has_same_text(grid: list[list[str]], lines: list[Line]) -> bool:
    """No word may be lost or doubled where a line reaches beyond the table."""
    found = sum(char.isalnum() for row in grid for cell in row for char in cell)
    known = sum(char.isalnum() for line in lines for char in line.text)
    return abs(found - known) <= known / 200


def salvaged_pages(upload: Upload) -> list[list[Line]]:
    """What can be read of a file that PDFium does not open."""
    import pdfplumber

    pages = []
    try:
        with pdfplumber.open(io.BytesIO(upload.data), password=upload.password) as pdf:
            check_page_count(len(pdf.pages))
            for page in pdf.pages:
                pages.append(_lines(page))
                page.close()
    except UnreadableError:
        raise
    except Exception:  # keep the pages that came before the damage
        return pages
    return pages


def _lines(page: Any) -> list[Line]:
    pieces = []
    for word in page.extract_words(keep_blank_chars=True, **_WORD_GAP):
        baseline, size = page.height - word["bottom"], max(1.0, word["bottom"] - word["top"])
        if text := one_line(word["text"]):
            pieces.append(Line(text, word["x0"], word["x1"], baseline, baseline, size, 0))
    return arranged(pieces)
