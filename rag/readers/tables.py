"""Writes tables in the layout of `rag.core.text.units`, with each column's names in one row."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from rag.core.text.encoding import clean

Cells = dict[int, str]
"""One row's filled cells, by column."""

SAMPLED_ROWS = 30
_MOST_HEADER_ROWS = 4
_YEAR = re.compile(r"(?:19|20)\d\d")
_VALUE = re.compile(
    r"(?:[A-Z]{3} ?|[A-Z]{1,4}-)?[^\w]*\d[\d\W]*(?:[^\W\d]{1,3}\W?)?|\S+@\S+\.\w+|https?://\S+|[ivx]{2,4}|i"
)
_PLACEHOLDER = re.compile(r"[-–—?.]+|n/?a|n\.a\.|tb[acd]|none|null|nan|unknown", re.IGNORECASE)
_NAMES_UNITS = re.compile(r"\W*(?:units?|einheit(?:en)?|unité|unidad)\W*", re.IGNORECASE)
_LONGEST_UNIT = 20


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def table_text(rows: Iterable[Iterable[str]]) -> str:
    """Rows of equal width, without the rows and columns that are empty throughout."""
    filled = [cells for row in rows if (cells := filled_cells(row))]
    columns = columns_of(filled)
    if filled:
        count, names = header(filled)
        filled[:count] = [names]
    return "\n".join(row_text(cells, columns) for cells in filled)


def filled_cells(row: Iterable[str]) -> Cells:
    return {column: text for column, cell in enumerate(row) if cell and (text := one_line(cell))}


def columns_of(rows: Iterable[Cells]) -> list[int]:
    return sorted({column for cells in rows for column in cells})


def row_text(cells: Cells, columns: list[int]) -> str:
    return "\t".join(cells.get(column, "") for column in columns)


def is_value(cell: str) -> bool:
    """An amount, date, code or address, which is not what a column is called."""
    return bool(_VALUE.fullmatch(cell))


def are_names(cells: Cells) -> bool:
    """Years name columns too, but a lone one among words is a row's value."""
    values = [cell for cell in cells.values() if is_value(cell)]
    return not values or (len(values) > 1 and all(map(_YEAR.fullmatch, values)))


def value_columns(rows: Sequence[Cells]) -> set[int]:
    found = set()
    for column in columns_of(rows):
        cells = [row[column] for row in rows if not _PLACEHOLDER.fullmatch(row.get(column, "-"))]
        if cells and sum(map(is_value, cells)) >= 0.8 * len(cells):
            found.add(column)
    return found


def named_values(names: Cells, rows: Sequence[Cells]) -> set[int]:
    """The columns in which `names` is of another kind than `rows`: the mark of a header."""
    return {
        column
        for column in value_columns(rows) & names.keys()
        if not _PLACEHOLDER.fullmatch(names[column])
        and not (is_value(names[column]) and any(_YEAR.search(r.get(column, "")) for r in rows))
    }


def header(rows: Sequence[Cells]) -> tuple[int, Cells]:
    """How many of a table's rows name its columns, and each column's whole name."""
    rows = rows[:SAMPLED_ROWS]
    columns = columns_of(rows)
    count = next((n for n in range(_MOST_HEADER_ROWS - 1, 1, -1) if _has_groups(rows, n)), 1)
    levels = [_spread(row, rows[at + 1], columns) for at, row in enumerate(rows[: count - 1])]
    levels.append(rows[count - 1])
    names = {
        column: " ".join(dict.fromkeys(level[column] for level in levels if column in level))
        for column in columns_of(levels)
    }
    if len(names) > 1 and are_names(rows[count - 1]) and (units := _units(rows[count:], names)):
        return count + 1, names | {at: f"{names[at]} ({unit})" for at, unit in units.items()}
    return count, names


def _has_groups(rows: Sequence[Cells], count: int) -> bool:
    """Whether the first `count` rows are groups of columns, and then the columns' own names."""
    if len(rows) <= count or len(rows[count - 1]) < 2 or not are_names(rows[count - 1]):
        return False
    *groups, names = rows[:count]
    columns = columns_of(rows)
    first = columns[0]
    spanned: set[int] = set()
    for row, below in pairwise(rows[:count]):
        if any(is_value(cell) and not _YEAR.fullmatch(cell) for cell in row.values()):
            return False
        spread = _spread(row, below, columns)
        pairs = [(a, b) for a, b in pairwise(columns) if spread.get(a, 1) == spread.get(b, 2)]
        spanned = {column for pair in pairs for column in pair}
        is_title = first in row and first in below and row[first] != below[first]
        if not spanned or (is_title and len({spread[column] for column in spanned}) < 2):
            return False
    if not spanned <= names.keys():
        return False
    under = [names[column] for column in spanned]
    repeats = len(set(under)) > 1 and all(under.count(name) > 1 for name in under)
    shares_corner = first in groups[0] and names.get(first, groups[0][first]) == groups[0][first]
    return repeats or shares_corner or bool(spanned & named_values(names, rows[count:]))


def _spread(groups: Cells, names: Cells, columns: list[int]) -> Cells:
    """A merged cell is saved in its first column alone. This repeats it in the others."""
    if any(groups.get(a, 1) == groups.get(b, 2) for a, b in pairwise(columns)):
        return groups  # the file told which cells are merged
    starts = [at for at, column in enumerate(columns) if column in groups]
    widest = max((b - a for a, b in pairwise(starts)), default=1)
    # A "Total" after the last of several groups is no part of it.
    end = starts[-1] + widest if widest > 1 else len(columns)
    spread = dict(groups)
    for start, stop in pairwise([*starts, end]):
        if names.get(columns[start], groups[columns[start]]) != groups[columns[start]]:
            spread |= dict.fromkeys(columns[start:stop], groups[columns[start]])
    return spread


def _units(rows: Sequence[Cells], names: Cells) -> Cells:
    """The first row, if it only says what the figures below it are measured in."""
    if len(rows) < 2:
        return {}
    units = {
        column: cell[1:-1] if re.fullmatch(r"\(.*\)|\[.*\]", cell) else cell
        for column, cell in rows[0].items()
        if not _PLACEHOLDER.fullmatch(cell) and not _NAMES_UNITS.fullmatch(cell)
    }
    measured = value_columns(rows[1:]) & names.keys()
    fits = all(
        column in measured and len(unit) <= _LONGEST_UNIT and not is_value(unit.replace("000", ""))
        for column, unit in units.items()
    )
    is_label = units.keys() == {min(names)} and len(rows[0]) == 1
    return units if fits and not is_label else {}
