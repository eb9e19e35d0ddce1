"""Finds the tables in a document's stored text, and what their columns hold."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar

from rag.core.results import Passage
from rag.tables import values
from rag.tables.values import amount, is_blank, moment, spaced, stems

_SAMPLE = 300
_SHARE_THAT_DECIDES = 0.7
_LONGEST_LABEL = 100
_PROSE_IN_A_CELL = 40
_MOST_HEADER_ROWS = 3
_LONGEST_TOTAL = 70
_LONGEST_SUMMED_RUN = 60
_YEAR = re.compile(r"(?<![\d,.])(?:19|20)\d\d(?![\d,.]?\d)")
_HAS_A_WORD = re.compile(r"[^\W\d_]{2}")
_CODE = re.compile(r"\S*\d{3}\S*")
_TOTAL = r"(?:grand |sub-? ?)?totals?|sum|(?:zwischen|gesamt)?summe|(?:ins)?gesamt"
_ONLY_TOTAL = re.compile(rf"\W*(?:{_TOTAL}|average|durchschnitt)\W*(?:\(.*\))?", re.IGNORECASE)
_WITH_TOTAL = re.compile(rf"^(?:{_TOTAL})\b|\b(?:{_TOTAL})\W*$", re.IGNORECASE)
_NAMES_A_KEY = re.compile(
    r"\b(?:id|code|zip|plz|phone|sku|key|ref|isbn)\b|#|(?:\bno|\bnr|\bnumber|nummer)\.?$", re.I
)
_NAMES_AN_AMOUNT = re.compile(r"rank|pos|pla[ct]|qty|quantity|count|amount|total|s$", re.I)

Value = float | str | None
_T = TypeVar("_T")


class Line(NamedTuple):
    section: int
    number: int
    start: int
    text: str


class Column:
    def __init__(self, name: str, cells: Sequence[str], *, decimal_comma: bool = False) -> None:
        self.name, self.cells = name, cells
        self.words = stems(spaced(name))
        self.written = values.WORD.findall(values.folded(spaced(name)))
        sample = [cell for cell in _sample(cells) if not is_blank(cell)]
        own = values.uses_decimal_comma(sample)
        self._decimal_comma = decimal_comma if own is None else own
        amounts = [a for cell in sample if (a := amount(cell, decimal_comma=self._decimal_comma))]
        enough = max(_SHARE_THAT_DECIDES * len(sample), 1)
        self.kind: Literal["number", "date", "text"] = "text"
        if sum(moment(cell) is not None for cell in sample) >= enough:
            self.kind = "date"
        elif len(amounts) >= enough:
            self.kind = "number"
        self.decimals = max((each.decimals for each in amounts), default=0)
        self.is_year = self.kind == "number" and (
            sum(bool(re.match(r"(?:1[6-9]|20)\d\d\b(?![.,]\d)", cell)) for cell in sample) >= enough
            and all(1600 <= each.value < 2100 for each in amounts)
        )
        first = [each.value for each in amounts[:1]]
        numbers_the_rows = (
            first in ([0], [1])
            and len(cells) > 3
            and all(cell == str(n) for n, cell in enumerate(cells[:-1][:50], int(first[0])))
        )
        is_named_so = bool(_NAMES_A_KEY.search(spaced(name))) and not self.decimals
        self.is_key = is_named_so or (numbers_the_rows and not _NAMES_AN_AMOUNT.search(name))

    @property
    def is_measure(self) -> bool:
        """Whether arithmetic on it means anything."""
        return self.kind == "number" and not self.is_year and not self.is_key

    @cached_property
    def distinct(self) -> list[str]:
        return [cell for cell in dict.fromkeys(self.cells) if not is_blank(cell)]

    @property
    def is_unique(self) -> bool:
        return len(self.distinct) >= 0.9 * len(self.cells)

    @property
    def is_name(self) -> bool:
        return self.kind == "text" and self.is_unique

    @cached_property
    def day_first(self) -> bool | None:
        return values.puts_day_first(self.distinct)

    @cached_property
    def amounts(self) -> dict[str, values.Amount]:
        read = ((cell, amount(cell, decimal_comma=self._decimal_comma)) for cell in self.distinct)
        return {cell: found for cell, found in read if found}

    @cached_property
    def typed(self) -> dict[str, Value]:
        """What each cell means. Blank and unreadable ones are missing."""
        if self.kind == "number":
            return {cell: found.value for cell, found in self.amounts.items()}
        if self.kind == "date":
            read = ((cell, moment(cell, day_first=bool(self.day_first))) for cell in self.distinct)
            return {cell: found for cell, found in read if found}
        return {cell: values.folded(cell) for cell in self.distinct}

    @cached_property
    def holders(self) -> dict[str, list[str]]:
        """For each word, the cells that have it. Numbers and dates have no words."""
        found = defaultdict(list)
        for cell in self.distinct:
            if self.kind == "text" or (_HAS_A_WORD.search(cell) and cell not in self.typed):
                for word in set(stems(cell)):
                    found[word].append(cell)
        return dict(found)

    @cached_property
    def period(self) -> str | None:
        """The year, month or day that the column is for, if its name gives one."""
        years = _YEAR.findall(spaced(self.name))
        return moment(self.name) or (years[0] if len(years) == 1 else None)


@dataclass(eq=False)
class Table:
    header: str
    caption: str
    """The lines just above it."""
    columns: list[Column]
    lines: list[Line]
    totals: frozenset[int]
    """The rows that sum up others."""
    is_whole: bool = True
    """False if its document is too large, so that only the beginning was read."""

    @cached_property
    def words(self) -> frozenset[str]:
        names = (word for column in self.columns for word in column.words)
        return frozenset([*names, *(word for column in self.columns for word in column.holders)])

    @cached_property
    def caption_words(self) -> frozenset[str]:
        return frozenset(stems(self.caption))

    @cached_property
    def characters(self) -> int:
        return sum(len(line.text) for line in self.lines)

    @property
    def has_prose(self) -> bool:
        """As a sheet of questions and answers has, which is better quoted."""
        return self.characters > _PROSE_IN_A_CELL * len(self.lines) * len(self.columns)

    @cached_property
    def measures(self) -> list[Column]:
        return [column for column in self.columns if column.is_measure]

    @cached_property
    def label(self) -> Column:
        """The column that best tells people which row is meant."""
        texts = [each for each in self.columns if each.kind == "text" and each.distinct]
        named = [each for each in texts if len(each.distinct) > 0.6 * len(self.lines)]
        named.sort(key=lambda each: all(map(_CODE.fullmatch, each.distinct[:5])))
        keys = [each for each in self.columns[:1] if not each.is_measure and each.is_unique]
        return [*(each for each in named if not each.is_key), *keys, *texts, *self.columns][0]

    def currencies_of(self, column: Column) -> Column | None:
        """The column that says, row by row, which currency this one's amounts are in."""
        if any(values.is_currency(word.upper()) for word in column.words):
            return None
        at, naming = self.columns.index(column), {*stems("currency währung ccy")}
        beside = self.columns[max(at - 1, 0) : at + 2]
        return next(
            (each for each in beside if each.kind == "text" and naming & {*each.words}), None
        )


@dataclass
class _Block:
    """Rows that stand together. A line without a tab among them names the rows after it."""

    caption: str
    lines: list[Line] = field(default_factory=list)

    @property
    def width(self) -> int:
        widths = Counter(line.text.count("\t") + 1 for line in self.lines[-50:])
        return max(widths, key=lambda width: (width > 1, widths[width], width))


def tables_in(sections: Sequence[Passage], *, is_whole: bool = True) -> list[Table]:
    blocks: list[_Block] = []
    open_page = None
    for section in sections:
        lines = list(_lines(section))
        is_sheet = section.first_row is not None
        found = list(_blocks(lines, section.heading or ""))
        for at, block in enumerate(found):
            after_a_gap = is_sheet and at > 0
            turns_the_page = not at and section.page == open_page and block.lines[0].number < 4
            if blocks and (after_a_gap or turns_the_page) and _goes_on(blocks[-1], block):
                blocks[-1].lines += block.lines
            else:
                blocks.append(block)
        ends_the_page = found and len(lines) - found[-1].lines[-1].number <= 5
        open_page = section.page + 1 if section.page and ends_the_page else -1
    sheets = {section.section for section in sections if section.first_row is not None}
    made = (_table(block, block.lines[0].section in sheets, is_whole) for block in blocks)
    return [table for table in made if table]


def _lines(section: Passage) -> Iterator[Line]:
    start = 0
    for number, text in enumerate(section.text.split("\n")):
        yield Line(section.section, number, start, text)
        start += len(text) + 1


def _blocks(lines: list[Line], heading: str) -> Iterator[_Block]:
    block, last = None, -1
    for line in lines:
        if "\t" not in line.text:
            continue
        between = lines[last + 1 : line.number]
        are_labels = len(between) <= 2 and all(0 < len(e.text) <= _LONGEST_LABEL for e in between)
        if block and are_labels:
            block.lines += between
        else:
            yield from [block] if block else []
            above = [each.text[-200:] for each in between if each.text][-4:]
            block = _Block("\n".join(dict.fromkeys(filter(None, [heading, *above]))))
        block.lines.append(line)
        last = line.number
    yield from [block] if block else []


def _figures(row: str) -> set[int]:
    """The places of the cells that hold an amount or a date. A year may well name a column."""
    return {
        at
        for at, cell in enumerate(row.split("\t"))
        if not _YEAR.fullmatch(cell)
        and (amount(cell) or amount(cell, decimal_comma=True) or moment(cell))
    }


def _goes_on(before: _Block, block: _Block) -> bool:
    first = block.lines[0].text
    if first == before.lines[0].text:
        # A report's statements all have the same years above them, and differ in their titles.
        titles = set(block.caption.split("\n")) - {"", *before.caption.split("\n")}
        return not _YEAR.search(first) or not titles or "continued" in block.caption.lower()
    if before.width != block.width or first.count("\t") + 1 != block.width:
        return False
    above = set[int]().union(*(_figures(line.text) for line in before.lines[1:][-5:]))
    here = _figures(first)
    return bool(here & above) if above else not here and not block.caption


def _table(block: _Block, is_sheet: bool, is_whole: bool) -> Table | None:
    width, lines = block.width, block.lines
    first = lines[0].text.split("\t")
    has_amounts = any(not moment(first[at]) for at in _figures(lines[0].text))
    if len(lines) < 2 or (has_amounts and not is_sheet):
        return None
    heads = lines[: _header_size(lines)]
    repeated = {line.text for line in heads}
    body, rows, groups, group = [], [], [], ""
    seen: dict[str, str] = {}  # most cells repeat, and each copy would take memory
    for line in lines[len(heads) :]:
        cells = [seen.setdefault(cell, cell) for cell in line.text.split("\t")]
        if len(cells) == 1:
            group = line.text.rstrip(":")
        elif line.text not in repeated:
            # With a cell missing, there is no telling which column the others belong to.
            rows.append(cells if len(cells) == width else [cells[0], *[""] * (width - 1)])
            body.append(line)
            groups.append(group)
            group = "" if group and _WITH_TOTAL.search(cells[0]) else group
    if not rows:
        return None
    comma = bool(values.uses_decimal_comma(cell for row in _sample(rows)[:50] for cell in row))
    names = _names([line.text.split("\t") for line in heads], width)
    by_column = zip(names, zip(*rows, strict=True), strict=True)
    columns = [Column(name, cells, decimal_comma=comma) for name, cells in by_column]
    totals = _totals(columns, body)
    if any(groups):
        columns.append(Column("Section" if "Section" not in names else "Subheading", groups))
    header = "\n".join(line.text for line in heads)
    return Table(header, block.caption, columns, body, totals, is_whole)


def _header_size(lines: list[Line]) -> int:
    """A further row belongs to the header if it has words or years where figures follow."""
    below = [_figures(line.text) for line in lines[_MOST_HEADER_ROWS - 1 :][:8]]
    numeric = {
        at for at in set[int]().union(*below) if sum(at in e for e in below) > len(below) / 2
    }
    for size, line in enumerate(lines[1:_MOST_HEADER_ROWS], 1):
        cells, above = line.text.split("\t"), lines[size - 1].text.split("\t")
        named = {at for at, cell in enumerate(cells) if not is_blank(cell)} & numeric
        is_spanned = len(set(filter(None, above))) < len(cells) or len(above) != len(cells)
        if _figures(line.text) or not is_spanned or 2 * len(named) <= len(numeric):
            return size
    return min(_MOST_HEADER_ROWS, len(lines) - 1)


def _names(heads: list[list[str]], width: int) -> list[str]:
    """A header often has no cell over the labels. Any other mismatch leaves a row unusable."""
    rows = [[""] * (width - len(row)) + row for row in heads if width - len(row) in (0, 1)]
    names: list[str] = []
    for at in range(width):
        name = " ".join(dict.fromkeys(row[at] for row in rows if row[at]))
        name = name or (f"Column {at + 1}" if at else "Label")
        names.append(f"{name} ({at + 1})" if name in names else name)
    return names


def _totals(columns: list[Column], lines: list[Line]) -> frozenset[int]:
    """By their label; or, as a film may be called "Total Recall", by label and arithmetic."""
    measures = [column for column in columns if column.is_measure]
    labels = [column for column in columns if not column.is_measure][:3] or columns[:1]
    found: set[int] = set()
    doubtful = {len(lines) - 1} if len(lines) > 3 else set()
    for column in labels:
        texts = list(filter(_HAS_A_WORD.search, column.distinct))
        plain = set(filter(_ONLY_TOTAL.fullmatch, texts))
        worded = {e for e in texts if len(e) <= _LONGEST_TOTAL and _WITH_TOTAL.search(e)}
        for row, cell in enumerate(column.cells if plain or worded else ()):
            is_a_grade = cell.lower() == "average" and column is not columns[0]
            if cell in plain and not is_a_grade:
                found.add(row)
            elif cell in worded:
                doubtful.add(row)
    for row in sorted(doubtful - found)[-200:]:
        said = [column.cells[row] for column in labels if column.cells[row]]
        is_marked = not said or any(map(_WITH_TOTAL.search, said))
        if not is_marked and len(lines) > _SAMPLE:
            continue  # a long list's total is labelled, or has no label at all
        sums = [_sums_up(column, row, found, whole=not is_marked) for column in measures[:8]]
        # An ordinary row, with all its labels, may equal those above it by chance.
        if sum(sums) >= (1 if is_marked and len(said) < 3 else 2):
            found.add(row)
    return frozenset(found) if len(found) < len(lines) else frozenset()


def _sums_up(column: Column, row: int, totals: set[int], *, whole: bool) -> bool:
    """Whether the cell is the sum of all the rows above it or, unless `whole`, of the last few."""
    if not (own := column.amounts.get(column.cells[row])) or not own.value:
        return False
    above = (column.amounts.get(column.cells[at]) for at in range(row)[::-1] if at not in totals)
    total, slack = 0.0, 0.51 * 0.1**own.decimals
    for count, found in enumerate(above, 1):
        total += found.value if found else 0
        if not whole and count <= _LONGEST_SUMMED_RUN and abs(total - own.value) < slack:
            return True
    return abs(total - own.value) < slack


def _sample(items: Sequence[_T]) -> Sequence[_T]:
    return items[:: len(items) // _SAMPLE + 1]
