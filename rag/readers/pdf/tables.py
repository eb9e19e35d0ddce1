"""Keeps a cell under its header: where cells are empty, and where a table goes on over a page."""

import re
from dataclasses import replace
from itertools import groupby

from rag.core.text.units import is_row
from rag.readers.pdf.lines import Line
from rag.readers.tables import Cells, are_names, filled_cells, named_values, value_columns

_CONTINUED = re.compile(r"\b(?:continued|cont\.|cont['’]d|fortsetzung|suite)", re.IGNORECASE)
_OPTIONS = re.compile(r"[^\t]*+(?:\t[☑☒☐] [^\t]+)+")
_MOST_LINES_BETWEEN = 3
_MOST_HEADER_ROWS = 3
_FOOT_OF_PAGE = 200  # points


def with_late_cells_in_their_rows(lines: list[Line]) -> list[Line]:
    """Spreadsheet programs draw a cell with a link or mixed styles after all the others."""
    mended: list[Line] = []
    lowest = float("inf")
    for line in lines:
        is_late = line.baseline > lowest - line.size / 2 and not is_row(line.text)
        lowest = min(lowest, line.baseline)
        at = _row_with_room(mended, line) if is_late and line.upright else None
        if at is None:
            mended.append(line)
            continue
        row = mended[at]
        cells = [*zip(row.places, row.text.split("\t"), strict=True), (line.places[0], line.text)]
        places, texts = zip(*sorted(cells), strict=True)
        mended[at] = replace(
            row, text="\t".join(texts), cells=places, left=places[0][0], right=places[-1][1]
        )
    return mended


def _row_with_room(lines: list[Line], cell: Line) -> int | None:
    """The line at the cell's height, if it has a gap where the rows around it have one cell."""
    place = cell.places[0]
    for at, row in enumerate(lines[:-1]):
        if abs(row.top_baseline - cell.top_baseline) < 0.4 * cell.size and len(
            row.places
        ) == _width(row):
            around = [each for each in lines[max(0, at - 3) : at + 4] if is_row(each.text)]
            under = [sum(_overlap(place, other) for other in each.places) for each in around]
            is_free = not any(_overlap(place, other) for other in row.places)
            return at if is_free and under.count(1) > 1 and max(under) == 1 else None
    return None


def with_empty_cells(lines: list[Line]) -> list[Line]:
    """Without rules, only its place says which column a cell of a short row is in."""
    mended: list[Line] = []
    lines = list(map(_with_options_in_one_cell, lines))
    for has_cells, group in groupby(lines, key=lambda line: is_row(line.text) and not line.table):
        rows = list(group)
        if has_cells and any(row.is_filled_in for row in rows):
            rows = list(map(_with_a_line_for_each_field, rows))
        elif has_cells and (columns := _columns(rows)):
            first = next(at for at, row in enumerate(rows) if _width(row) == len(columns))
            rows = [_padded(row, columns, is_header=at < first) for at, row in enumerate(rows)]
        mended += rows
    return mended


def _with_options_in_one_cell(line: Line) -> Line:
    """A question and its tick boxes are no table, however far apart they stand."""
    if line.table or line.text.isascii() or not _OPTIONS.fullmatch(line.text):
        return line
    return replace(line, text=line.text.replace("\t", " "), cells=())


def _with_a_line_for_each_field(row: Line) -> Line:
    are_fields = all(": " in cell or cell.endswith(":") for cell in row.text.split("\t"))
    return replace(row, text=re.sub(r" *\t *", "\n", row.text)) if are_fields else row


def _width(row: Line) -> int:
    return row.text.count("\t") + 1


def _columns(rows: list[Line]) -> list[tuple[float, float]]:
    width = max(map(_width, rows))
    full = [row.cells for row in rows if _width(row) == len(row.cells) == width]
    if len(full) < 2:
        return []
    return [
        (min(left for left, _ in cells), max(right for _, right in cells))
        for cells in zip(*full, strict=True)
    ]


def _padded(row: Line, columns: list[tuple[float, float]], is_header: bool) -> Line:
    if not len(row.cells) == _width(row) < len(columns):
        return row
    cells = [""] * len(columns)
    for text, place in zip(row.text.split("\t"), row.cells, strict=True):
        under = [at for at, column in enumerate(columns) if _overlap(column, place)]
        if len(under) != 1 or any(cells[under[0] :]):
            return row
        cells[under[0]] = text
    if is_header and not all(cells[1:]) and are_names(_cells(row)):
        return row  # these may each stand over several columns
    return replace(row, text="\t".join(cells), cells=tuple(columns))


def _overlap(a: tuple[float, float], b: tuple[float, float]) -> bool:
    return a[0] < b[1] and b[0] < a[1]


def with_headers_repeated(pages: list[list[Line]]) -> list[list[Line]]:
    done = pages[:1]
    for lines in pages[1:]:
        before = done[-1]
        start = next((at for at, line in enumerate(lines) if _is_in_table(line, lines, at)), None)
        if start is not None and _are_furniture(lines[:start], before):
            rows = [line for line in lines[start : start + 10] if is_row(line.text)]
            first = lines[start]
            header = [
                replace(first, text=row.text, cells=row.cells)
                for row in _missing_header(_last_table(before), rows)
            ]
            lines = [*lines[:start], *header, *lines[start:]]
        done.append(lines)
    return done


def _is_in_table(line: Line, lines: list[Line], at: int) -> bool:
    """A page's own header or footer may have cells too, but stands apart."""
    near = (other for other in lines[max(0, at - 1) : at + 2] if other is not line)
    return is_row(line.text) and (
        bool(line.table)
        or bool(value_columns([_cells(line)]) and _width(line) > 2)
        or any(is_row(o.text) and abs(o.baseline - line.baseline) < 3 * line.size for o in near)
    )


def _are_furniture(lines: list[Line], page_before: list[Line]) -> bool:
    known = {re.sub(r"\d+", "", line.text) for line in page_before}
    return len(lines) <= _MOST_LINES_BETWEEN and all(
        re.sub(r"\d+", "", line.text) in known or _CONTINUED.search(line.text) for line in lines
    )


def _last_table(lines: list[Line]) -> list[Line]:
    """The rows that end a page, with nothing but a footer or notes after them."""
    rows: list[Line] = []
    others = 0
    for at in reversed(range(len(lines))):
        if _is_in_table(lines[at], lines, at):
            rows.insert(0, lines[at])
            others = 0
        elif (others := others + 1) > _MOST_LINES_BETWEEN:
            break
    return rows


def _cells(row: Line) -> Cells:
    return filled_cells(row.text.split("\t"))


def _missing_header(table: list[Line], rows: list[Line]) -> list[Line]:
    """The header rows of `table`, if `rows` go on with it and have no header of their own."""
    like = next((row for row in reversed(table[-10:]) if _width(row) == _width(rows[0])), None)
    if like is None or not _line_up(table[-10:], rows[0]):
        return []
    first, body = _cells(rows[0]), [_cells(row) for row in table if _width(row) == _width(like)]
    values = value_columns(body[1:][-5:] or [first])
    if not values:  # all words: nothing but its place tells a header, or a table that goes on
        header = next(row for row in table if _width(row) == _width(like))
        goes_on = table[-1].baseline < _FOOT_OF_PAGE and rows[0].weight <= like.weight
        return [header] if goes_on and header.text != rows[0].text else []
    if are_names(first) and named_values(first, [*body[1:][-5:], *map(_cells, rows[1:])]):
        return []
    for at in reversed(range(len(table))):
        names = _cells(table[at])
        if are_names(names) and (named_values(names, [first]) or not at):
            above = table[max(0, at + 1 - _MOST_HEADER_ROWS) : at + 1]
            while not all(are_names(_cells(row)) for row in above):
                above = above[1:]
            return [] if any(row.text == rows[0].text for row in above) else above
    return []


def _line_up(table: list[Line], row: Line) -> bool:
    """Whether the row's cells stand in the table's columns, or nearly: widths may be fitted."""
    columns = _columns([each for each in table if _width(each) == _width(row)] * 2)
    if not columns or len(row.cells) != len(columns):
        return True
    near = [(left - 2 * row.size, right + 2 * row.size) for left, right in columns]
    return all(map(_overlap, near, row.cells))
