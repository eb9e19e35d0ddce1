"""Writes tables in the layout of `rag.text.units`."""

from collections.abc import Iterable

from rag.core.text.encoding import clean
from rag.readers.base import Section

Cells = dict[int, str]
"""One row's filled cells, by column."""

_MOST_ROWS_ABOVE_HEADER = 10


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def table_text(rows: Iterable[Iterable[str]]) -> str:
    """Rows of equal width, without the rows and columns that are empty throughout."""
    filled = [cells for row in rows if (cells := filled_cells(row))]
    columns = sorted({column for cells in filled for column in cells})
    return "\n".join(_row_text(cells, columns) for cells in filled)


def filled_cells(row: Iterable[str]) -> Cells:
    return {column: text for column, cell in enumerate(row) if cell and (text := one_line(cell))}


def sheet_section(rows: dict[int, Cells], name: str | None) -> tuple[Section, str | None]:
    """One line for each row number, and the title that stands above the header, if any.

    `rows` holds the rows that are not empty, by number and in order.
    """
    above = _rows_above_header(rows)
    columns = sorted({column for n, cells in rows.items() if n not in above for column in cells})
    lines = {
        n: " ".join(cells.values()) if n in above else _row_text(cells, columns)
        for n, cells in rows.items()
    }
    first = min(rows)
    text = "\n".join(lines.get(n, "") for n in range(first, max(rows) + 1))
    is_titled = above and len(rows[first]) == 1 and not lines[first].startswith("#")
    return Section(text, heading=name, first_row=first), lines[first][:300] if is_titled else None


def _rows_above_header(rows: dict[int, Cells]) -> list[int]:
    """A title or an export date, which must not be taken for the names of the columns."""
    width = max(map(len, rows.values()))
    above: list[int] = []
    for number, cells in rows.items():
        if len(cells) > (2 if width > 4 else 1):
            return above
        if len(above) == _MOST_ROWS_ABOVE_HEADER:
            break
        above.append(number)
    return []


def _row_text(cells: Cells, columns: list[int]) -> str:
    return "\t".join(cells.get(column, "") for column in columns)
