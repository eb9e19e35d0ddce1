"""CSV and TSV files, and the tables on any sheet. Each table is a section, with a line a row."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice, pairwise

from rag.core.text.encoding import decode
from rag.readers import tables
from rag.readers.base import MAX_FILE_BYTES, MAX_TABLE_CHARACTERS, Reading, Section, Upload
from rag.readers.tables import SAMPLED_ROWS, Cells, columns_of, filled_cells

Rows = dict[int, Cells]
"""The rows that are not empty, by number and in order."""

_MOST_ROWS_ABOVE_HEADER = 10
_MOST_NAMED = 8
# On a tie the earlier one wins, because commas also stand inside numbers and names.
_SEPARATORS = "\t;|,"
_SEPARATOR_LINE = re.compile(r'\s*"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
_TEXT_FORMULA = re.compile(r'^="(.*)"$')  # how exports keep a leading zero from Excel
_CODE_FENCE = re.compile(r"\A\s*```\w* *$|^```\s*\Z", re.MULTILINE)  # pasted from a chat
_SAMPLED_ROWS = 200
_PART_CHARACTERS = 2**21

csv.field_size_limit(MAX_FILE_BYTES)


def sheet_sections(
    rows: Rows, name: str | None, left_out: Collection[int] = (), bold: Collection[int] = ()
) -> tuple[list[Section], str | None]:
    """The sections, and the title above the first header. Rows `left_out` are no gap."""
    found = [
        _sections(table, name)
        for side in _side_by_side(rows)
        for stacked in _stacked(side, left_out, bold)
        for table in _side_by_side(stacked)
    ]
    return [part for parts, _ in found for part in parts], found[0][1] if found else None


def fill_merged(rows: Rows, top: int, left: int, bottom: int, right: int) -> None:
    """Repeats a merged label in the rows and columns that it names, so each stands alone."""
    text = rows.get(top, {}).get(left)
    if text is None:
        return
    below = rows.get(bottom + 1, {})
    is_name = any(map(str.isalpha, text)) or (len(text) == 4 and tables.are_names(below))
    is_title = len(rows[top]) == 1 and left <= min(below, default=left)
    columns = range(left, right + 1) if is_name and not is_title and right - left < 50 else [left]
    for number in range(top, bottom + 1):
        if number in rows:
            rows[number].update(dict.fromkeys(columns, text))


def without(rows: Rows, numbers: Collection[int], columns: Collection[int]) -> Rows:
    if not numbers and not columns:
        return rows
    kept = {
        n: {at: text for at, text in row.items() if at not in columns} for n, row in rows.items()
    }
    return {n: row for n, row in kept.items() if row and n not in numbers}


def hidden_warning(sheet: str, rows: list[int], columns: list[int]) -> list[str]:
    parts = [
        f"{kind}{'s' * (len(names) > 1)} {', '.join(map(str, names[:_MOST_NAMED]))}"
        + f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
        for kind, names in (("row", rows), ("column", list(map(_letters, columns))))
        if names
    ]
    warning = f"Left out of {sheet}, because hidden by hand: {'; '.join(parts)}."
    return [f"{warning} To include them, unhide them and add the file again."] if parts else []


def hidden_sheets(names: list[str]) -> list[str]:
    return [f"Hidden sheets were left out: {', '.join(names)}."] if names else []


def _letters(column: int) -> str:
    rounds, letter = divmod(column - 1, 26)
    return (_letters(rounds) if rounds else "") + chr(ord("A") + letter)


def _side_by_side(rows: Rows) -> Iterator[Rows]:
    """An empty column parts two tables only if each has its own labels and its own rows."""
    for last, first in pairwise(columns_of(rows.values())):
        if first - last > 1:
            left, right = _columns(rows, range(first)), _columns(rows, range(first, 2**31))
            if _are_apart(left, right):
                yield left
                yield from _side_by_side(right)
                return
    if rows:
        yield rows


def _columns(rows: Rows, wanted: range) -> Rows:
    cut = {n: {at: text for at, text in row.items() if at in wanted} for n, row in rows.items()}
    return {n: row for n, row in cut.items() if row}


def _are_apart(left: Rows, right: Rows) -> bool:
    sides = [[n for n, cells in side.items() if len(cells) > 1] for side in (left, right)]
    if min(map(len, sides)) < 2:
        return False
    names = [side[numbers[0]] for side, numbers in zip((left, right), sides, strict=True)]
    body = [right[n] for n in sides[1][1:SAMPLED_ROWS]]
    if not all(map(tables.are_names, names)) or min(names[1]) in tables.value_columns(body):
        return False
    if names[0][min(names[0])] == names[1][min(names[1])] or min(names[1]) - max(names[0]) > 2:
        return True
    # Columns that few rows fill in have gaps, where a shorter table just ends.
    is_solid = sides[1][-1] - sides[1][0] == len(sides[1]) - 1
    return sides[0] != sides[1] and is_solid and bool(tables.named_values(names[1], body))


def _stacked(rows: Rows, left_out: Collection[int], bold: Collection[int]) -> Iterator[Rows]:
    """After a gap or a title, a new table begins if a row reads as a header."""
    numbers = list(rows)
    gaps = [0, *(sum(n not in left_out for n in range(a + 1, b)) for a, b in pairwise(numbers))]
    start = 0
    wide: list[int] = []  # where the current table has rows of more than one cell
    for at, number in enumerate(numbers):
        if len(rows[number]) < 2:
            continue
        after = wide[-1] + 1 if wide else at
        gap = max(gaps[after : at + 1])
        if wide and (gap or after < at) and tables.are_names(rows[number]):
            end = at + 1
            while end < min(len(numbers), at + SAMPLED_ROWS) and not gaps[end]:
                end += 1
            above = [rows[numbers[n]] for n in wide[:SAMPLED_ROWS]]
            stands_out = gap > 1 or (number in bold and numbers[wide[-1]] not in bold)
            if _is_new_table(above, [rows[n] for n in numbers[at:end]], stands_out):
                cut = next((n for n in range(after, at + 1) if gaps[n]), after)
                yield {n: rows[n] for n in numbers[start:cut]}
                start, wide = cut, []
        wide.append(at)
    yield {n: rows[n] for n in numbers[start:]}


def _is_new_table(above: list[Cells], block: list[Cells], stands_out: bool) -> bool:
    (old_names, *old), (names, *body) = above, block
    if not body or (not old and len(old_names) >= len(names)):
        return False
    if any(row.get(column) == name for row in old for column, name in names.items()):
        return False
    if any(old_names.get(column) == name for column, name in names.items()):
        return True
    old_values = tables.value_columns(old)
    renamed = tables.named_values(names, old)
    if (renamed and renamed == old_values & names.keys()) or (
        tables.named_values(names, body) - old_values
    ):
        return True
    columns = set(columns_of(block))
    always_filled = {column for column in old_names if all(column in row for row in old)}
    has_other_columns = not always_filled <= columns or not names.keys() <= set(columns_of(above))
    return names.keys() == columns and (stands_out or has_other_columns)


def _sections(rows: Rows, name: str | None) -> tuple[list[Section], str | None]:
    numbers = list(rows)
    above = _rows_above_header(rows)
    lines = {n: " ".join(rows[n].values()) for n in numbers[:above]}
    table = [rows[n] for n in numbers[above:]]
    count, table[0] = tables.header(table)
    columns = columns_of(table)
    # The whole header stands in the last of its rows, so that every row keeps its number.
    for n, cells in zip(numbers[above + count - 1 :], [table[0], *table[count:]], strict=True):
        lines[n] = tables.row_text(cells, columns)
    first = min(lines)
    text = "\n".join(lines.get(n, "") for n in range(first, numbers[-1] + 1))
    is_titled = above and len(rows[first]) == 1 and not lines[first].startswith("#")
    sections = [Section(text, heading=name, first_row=first)]
    if len(text) > MAX_TABLE_CHARACTERS:
        sections = list(_parts(text, name, first, header=lines[numbers[above + count - 1]]))
    return sections, lines[first][:300] if is_titled else None


def _parts(text: str, name: str | None, row: int, header: str) -> Iterator[Section]:
    """A section is loaded whole. Each further one has the header in place of the row before it."""
    start, lead = 0, ""
    while start < len(text):
        end = text.find("\n", start + _PART_CHARACTERS) + 1 or len(text)
        part = lead + text[start:end].removesuffix("\n")
        yield Section(part, heading=name, first_row=row - bool(lead))
        start, row, lead = end, row + text.count("\n", start, end), f"{header}\n"


def _rows_above_header(rows: Rows) -> int:
    """How many are a title or an export date, which must not be taken for columns' names."""
    table = list(rows.values())
    width = max(map(len, table))
    for at, cells in enumerate(table[: _MOST_ROWS_ABOVE_HEADER + 1]):
        if len(cells) > (2 if width > 4 else 1) or (
            (len(cells) > 1 or min(cells) > min(columns_of(table[:SAMPLED_ROWS])))
            and tables.header(table[at:])[0] > 1
        ):
            return at
    return 0


def read(upload: Upload) -> Reading:
    text = _CODE_FENCE.sub("", decode(upload.data, upload.encoding))
    declared = _SEPARATOR_LINE.match(text)
    # A spreadsheet does not show that line, so it has no row number.
    lines = text[declared.end() if declared else 0 :].split("\n")
    separator = declared[1] if declared else max(_SEPARATORS, key=lambda s: _fit(lines, s))
    if not declared and not _fit(lines, separator):
        separator = "\t"  # one column: a comma in it is punctuation
    rows = {
        number: cells
        for number, record in enumerate(_records(lines, separator), 1)
        if (cells := filled_cells(_TEXT_FORMULA.sub(r"\1", field) for field in record))
    }
    return Reading(*sheet_sections(rows, name=None))


def _fit(lines: list[str], separator: str) -> int:
    """How many of the first rows this separator cuts into the same number of cells."""
    records = (record for record in _records(lines[:5000], separator) if any(record))
    widths = Counter(map(len, islice(records, _SAMPLED_ROWS)))
    agreeing = max((count for width, count in widths.items() if width > 1), default=0)
    # Titles and notes have no separator, but a table has more rows than they do.
    return agreeing if widths[1] <= max(agreeing, 5 if agreeing > 1 else 0) else 0


def _records(lines: list[str], separator: str) -> Iterator[list[str]]:
    done = 0
    while done < len(lines):
        start = done
        rest = (lines[index].rstrip(" ") + "\n" for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for record in reader:
                done = start + reader.line_num
                yield record
            return
        except csv.Error:  # a stray quote must not swallow the rows after it
            yield _loosely_split(lines[done], separator)
            done += 1


def _loosely_split(line: str, separator: str) -> list[str]:
    mark = re.escape(separator)
    fields = re.findall(rf'(?: *"((?:[^"]|"")*)" *|([^{mark}]*)){mark}', line + separator)
    return [quoted.replace('""', '"') or bare for quoted, bare in fields]
