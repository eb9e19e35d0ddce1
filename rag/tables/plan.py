"""What to compute from a table, and its run in SQLite.

The SQL is made of fixed words and numbered columns. Every value is bound.
"""

import json
import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from statistics import median
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field

from rag.core.errors import SyncBotError
from rag.core.i18n import Phrase
from rag.readers.base import MAX_TABLE_CHARACTERS
from rag.tables.table import Column, Table
from rag.tables.values import NO_YEAR, amount, folded, is_blank, moment

NO_COLUMN = Phrase("The table has no such column. It has: {columns}.")
NOT_NUMBERS = Phrase("{column} does not hold numbers.")
NOT_DATES = Phrase("{column} does not hold dates.")
WRONG_VALUE = Phrase("A condition on {column} needs a value like those in it, such as {example}.")
NOT_ALIKE = Phrase("{column} can't be compared with {other}.")
MIXED_UNITS = Phrase("{column} mixes {units} in these rows. Ask about one of them.")
NOT_ONE_CELL = Phrase(
    "Each side of that comparison needs one figure, and {count} fit. Ask for their sum or average."
)
NO_BASE = Phrase(
    "The figure to compare with is zero or negative, so only a difference can be given."
)
TOO_LARGE = Phrase(
    "The table is too large to compute with: the limits are {characters} million characters and "
    "{seconds} seconds. Split the file."
)

_SECONDS = 10
_MOST_PAGES = 2**16  # of 4 KiB
_AGGREGATES = {
    "count": "count(*)",
    "count distinct": "count(DISTINCT x)",
    "sum": "total(x)",
    "average": "avg(x)",
    "median": "median(x)",
    "minimum": "min(x)",
    "maximum": "max(x)",
}
_LENGTHS = {"year": 4, "month": 7, "day": 10}

Operation = Literal[
    "list", "count", "count distinct", "sum", "average", "median", "minimum", "maximum"
]
Test = Literal["is", "is not", "contains", "<", "<=", ">", ">=", "is empty", "is filled"]
Comparison = Literal["difference", "gap", "ratio", "percentage", "percentage change"]


class _Model(BaseModel, coerce_numbers_to_str=True, extra="forbid"):
    pass


class Filter(_Model):
    column: str
    test: Test = "is"
    values: list[str] = Field(
        default=[], description="Any of these. Dates as 2024, 2024-03 or 2024-03-31."
    )
    other: str | None = Field(default=None, description="A column to test against, instead.")


class Side(_Model):
    filters: list[Filter] = Field(default=[], max_length=10)
    column: str | None = None


class Plan(_Model):
    operation: Operation = Field(description="list looks up cells or rows.")
    column: str | None = Field(default=None, description="What to compute with, or to look up.")
    times: str | None = Field(default=None, description="A column to multiply it by, row by row.")
    plus: list[str] = Field(default=[], max_length=100, description="Columns to add to it.")
    each_column: bool = Field(default=False, description="A figure for each, instead of their sum.")
    filters: list[Filter] = Field(default=[], max_length=20, description="All must hold.")
    group_by: str | None = None
    group_dates_by: Literal["year", "month", "day"] | None = None
    order: Literal["highest", "lowest"] | None = Field(
        default=None, description="Keeps only the top groups, or the top rows by order_by."
    )
    order_by: str | None = Field(default=None, description="Leave out for the table's own order.")
    limit: int = Field(default=1, ge=1, le=1000, description="How many to keep, with order.")
    skip: int = Field(default=0, ge=0, le=1000, description="1 for the second highest.")
    step: int = Field(default=0, ge=-1, le=1, description="1 for the row after, -1 before.")
    compare: Comparison | None = Field(
        default=None, description="Computes `this` and `base`, and compares the first with that."
    )
    this: Side = Side()
    base: Side = Side()

    def of(self, side: Side) -> "Plan":
        filters, column = [*self.filters, *side.filters], side.column or self.column
        return self.model_copy(update={"compare": None, "filters": filters, "column": column})


class Entry(NamedTuple):
    label: str
    """A group's name, or a cell that was looked up."""
    figure: float | None


@dataclass
class Result:
    plan: Plan
    entries: list[Entry]
    """Empty if no row matches."""
    rows: list[int]
    """Those that went in. Of a ranking, those that came out on top."""
    matched: int
    skipped: int = 0
    """Rows that match, but whose cell is empty or unreadable."""
    totals_left_out: int = 0
    unit: str = ""
    sides: list["Result"] = field(default_factory=list)


def column_named(table: Table, name: str | None) -> Column:
    exact = [each for each in table.columns if each.name == name]
    alike = [each for each in table.columns if folded(each.name) == folded(name or "")]
    if not exact and not alike:
        names = ", ".join(each.name for each in table.columns)
        raise SyncBotError(NO_COLUMN.filled(columns=names))
    return [*exact, *alike][0]


def the_limits() -> str:
    return TOO_LARGE.filled(characters=MAX_TABLE_CHARACTERS // 10**6, seconds=_SECONDS)


def run(table: Table, plan: Plan) -> Result:
    too_large = SyncBotError(the_limits())
    if not table.is_whole:
        raise too_large
    for name in filter(None, [plan.column, plan.times, plan.order_by, plan.group_by, *plan.plus]):
        column_named(table, name)
    if plan.compare:
        return _compared(plan, run(table, plan.of(plan.this)), run(table, plan.of(plan.base)))
    if plan.each_column:
        return _for_each_column(table, plan)
    deadline = time.monotonic() + _SECONDS
    with closing(sqlite3.connect(":memory:")) as db:
        db.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        db.executescript(f"PRAGMA temp_store = MEMORY; PRAGMA max_page_count = {_MOST_PAGES}")
        db.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
        db.create_aggregate("median", 1, _Median)  # type: ignore[arg-type]
        try:
            return _Run(db, table, plan).result()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode in (sqlite3.SQLITE_INTERRUPT, sqlite3.SQLITE_FULL):
                raise too_large from None
            raise


class _Median(list[float]):
    step = list.append

    def finalize(self) -> float | None:
        return median(self) if self else None


class _Run:
    """Only the columns that the plan names are loaded, each in the form that it needs."""

    def __init__(self, db: sqlite3.Connection, table: Table, plan: Plan) -> None:
        self._db, self._table, self._plan = db, table, plan
        self._loaded: dict[tuple[Column, bool], str] = {}
        self._bound: list[Any] = []

    def result(self) -> Result:
        plan, table = self._plan, self._table
        where = " AND ".join(map(self._condition, plan.filters)) or "1"
        figure, group = self._figure(), self._group()
        self._load()
        self._db.execute(
            f"CREATE TABLE hits AS SELECT n, is_total, {figure} AS x, {group} AS g "
            f"FROM cells WHERE {where}",
            self._bound,
        )
        # A total that was asked for by name is all that matches, and stays.
        totals = self._db.execute(
            "DELETE FROM hits WHERE is_total AND EXISTS (SELECT 1 FROM hits WHERE NOT is_total)"
        ).rowcount
        skipped = self._db.execute("DELETE FROM hits WHERE x IS NULL OR g IS NULL").rowcount
        rows = self._rows("SELECT n FROM hits")
        result = Result(plan, [], rows, len(rows), skipped, totals)
        if rows and plan.operation == "list":
            self._list(result)
        elif rows:
            self._aggregate(result)
        measured = plan.order_by if plan.operation == "list" else plan.column
        if measured and not plan.operation.startswith("count"):
            result.unit = _unit(table, column_named(table, measured), rows)
        return result

    def _rows(self, query: str, *bound: object) -> list[int]:
        return [row for (row,) in self._db.execute(query, bound)]

    def _cells(self, column: Column, *, as_text: bool = False) -> str:
        return self._loaded.setdefault((column, as_text), f"c{len(self._loaded)}")

    def _load(self) -> None:
        count = len(self._table.lines)
        data: list[Any] = [range(count), map(self._table.totals.__contains__, range(count))]
        for column, as_text in self._loaded:
            meaning = {c: folded(c) for c in column.distinct} if as_text else column.typed
            data.append(map(meaning.get, column.cells))
        names = ["n", "is_total", *self._loaded.values()]
        self._db.execute(f"CREATE TABLE cells ({', '.join(names)})")
        marks = ", ".join("?" * len(names))
        self._db.executemany(f"INSERT INTO cells VALUES ({marks})", zip(*data, strict=True))

    def _numbers(self, name: str | None) -> str:
        if (column := column_named(self._table, name)).kind != "number":
            raise SyncBotError(NOT_NUMBERS.filled(column=column.name))
        return self._cells(column)

    def _figure(self) -> str:
        plan = self._plan
        if plan.operation == "count":
            return "1"
        if plan.operation == "count distinct":
            return self._cells(column_named(self._table, plan.column), as_text=True)
        if plan.operation == "list":
            if not plan.order or not plan.order_by:
                return "n"
            column = column_named(self._table, plan.order_by)
            figure = self._cells(column) if column.kind == "date" else self._numbers(column.name)
        else:
            figure = " + ".join(map(self._numbers, [plan.column, *plan.plus]))
        return f"({figure}) * {self._numbers(plan.times)}" if plan.times else figure

    def _group(self) -> str:
        plan = self._plan
        if not plan.group_by or plan.operation == "list":
            return "1"
        column = column_named(self._table, plan.group_by)
        if not plan.group_dates_by:
            return self._cells(column, as_text=column.kind == "number" and not column.is_year)
        if column.kind != "date":
            raise SyncBotError(NOT_DATES.filled(column=column.name))
        return f"substr({self._cells(column)}, 1, {_LENGTHS[plan.group_dates_by]})"

    def _condition(self, wanted: Filter) -> str:
        column, test = column_named(self._table, wanted.column), wanted.test
        if test in ("is empty", "is filled"):
            return f"{self._cells(column, as_text=True)} IS {'NOT ' * (test == 'is filled')}NULL"
        if wanted.other:
            other = column_named(self._table, wanted.other)
            if test == "contains" or other.kind != column.kind:
                raise SyncBotError(NOT_ALIKE.filled(column=column.name, other=other.name))
            sign = {"is": "=", "is not": "!="}.get(test, test)
            return f"{self._cells(column)} {sign} {self._cells(other)}"
        typed = [_typed(column, value) for value in wanted.values]
        is_typed = None not in typed and column.kind != "text" and test != "contains"
        if not typed or (test[0] in "<>" and not is_typed):
            example = next(iter(column.distinct), "")
            raise SyncBotError(WRONG_VALUE.filled(column=column.name, example=example))
        cells = self._cells(column, as_text=not is_typed and column.kind != "text")
        if not is_typed:
            typed = [folded(value) for value in wanted.values]
        elif column.kind == "date":
            start = len(NO_YEAR) if str(typed[0]).startswith(NO_YEAR) else 0
            cells = f"substr({cells}, {start + 1}, {len(str(typed[0])) - start})"
            typed = [str(each)[start:] for each in typed]
        self._bound.append(typed[0] if test[0] in "<>" else json.dumps(typed))
        if test == "contains":
            return f"EXISTS (SELECT 1 FROM json_each(?) WHERE instr({cells}, value))"
        among = f"coalesce({cells} IN (SELECT value FROM json_each(?)), 0)"
        return {"is": among, "is not": f"NOT {among}"}.get(test, f"{cells} {test} ?")

    def _ranked(self, query: str) -> str:
        """Those that tie are all kept."""
        plan = self._plan
        rank = "dense_rank" if plan.skip else "rank"
        direction = "DESC" if plan.order == "highest" else "ASC"
        return (
            f"SELECT * FROM (SELECT *, {rank}() OVER (ORDER BY x {direction}) AS place "
            f"FROM ({query})) WHERE place > {plan.skip:d} AND place <= {plan.skip + plan.limit:d} "
            "ORDER BY place, n"
        )

    def _list(self, result: Result) -> None:
        plan, table = self._plan, self._table
        if plan.order:
            result.rows = self._rows(f"SELECT n FROM ({self._ranked('SELECT n, x FROM hits')})")
        if plan.step:
            moved = (row + plan.step for row in result.rows)
            passed = table.totals | {*result.rows}
            result.rows = [n for n in moved if 0 <= n < len(table.lines) and n not in passed]
        shown = column_named(table, plan.column) if plan.column else table.label
        if plan.column and all(is_blank(shown.cells[row]) for row in result.rows):
            return
        amounts = shown.amounts if shown.kind == "number" else {}
        for cell in (shown.cells[row] for row in result.rows):
            result.entries.append(Entry(cell, amounts[cell].value if cell in amounts else None))
        if plan.column and amounts:
            result.unit = next((amounts[e.label].unit for e in result.entries if e.figure), "")

    def _aggregate(self, result: Result) -> None:
        plan = self._plan
        # Rounding keeps sums that are equal on paper from differing in their last bit.
        query = f"SELECT g, round({_AGGREGATES[plan.operation]}, 9) AS x, min(n) AS n FROM hits"
        query += " GROUP BY g"
        if not plan.group_by:
            result.entries = [Entry("", self._db.execute(query).fetchone()[1])]
            if plan.operation in ("minimum", "maximum"):
                extreme = f"SELECT {_AGGREGATES[plan.operation]} FROM hits"
                result.rows = self._rows(f"SELECT n FROM hits WHERE x = ({extreme})")
            return
        column = column_named(self._table, plan.group_by)
        order = "g" if column.kind == "date" or column.is_year else "x DESC"
        query = self._ranked(query) if plan.order else f"{query} ORDER BY {order}"
        for key, figure, row, *_ in self._db.execute(query).fetchall():
            is_period = plan.group_dates_by and not key.startswith(NO_YEAR)
            result.entries.append(Entry(key if is_period else column.cells[row], figure))


def _typed(column: Column, text: str) -> float | str | None:
    if column.kind == "date":
        return text if text[:4].isdigit() and text[4:5] in ("", "-") else moment(text)
    found = amount(text)
    return found.value if found else None


def _unit(table: Table, column: Column, rows: Sequence[int]) -> str:
    """Raises if the rows have several, in their cells or in a column of currencies beside them."""
    if column.kind != "number":
        return ""
    cells = {column.cells[row] for row in rows}
    units = {column.amounts[cell].unit for cell in cells if cell in column.amounts} - {""}
    if beside := table.currencies_of(column):
        units = {beside.cells[row] for row in rows} - {""}
    if len({unit.lower().rstrip("s.") for unit in units}) > 1:
        some = ", ".join(sorted(units)[:5]) + ", …" * (len(units) > 5)
        raise SyncBotError(MIXED_UNITS.filled(column=column.name, units=some))
    return min(units, default="")


def _for_each_column(table: Table, plan: Plan) -> Result:
    alone = {"each_column": False, "plus": [], "order": None, "group_by": None}
    names = filter(None, [plan.column, *plan.plus])
    results = {name: run(table, plan.model_copy(update=alone | {"column": name})) for name in names}
    if plan.operation == "list" or not results:
        raise SyncBotError(NOT_ONE_CELL.filled(count=len(table.lines)))
    entries = [Entry(name, e.entries[0].figure) for name, e in results.items() if e.entries]
    if plan.order:
        entries.sort(key=lambda entry: entry.figure or 0, reverse=plan.order == "highest")
        kept = {entry.figure for entry in entries[plan.skip : plan.skip + plan.limit]}
        entries = [entry for entry in entries if entry.figure in kept]
    fullest = max(results.values(), key=lambda result: result.matched)
    return replace(fullest, plan=plan, entries=entries)


def _compared(plan: Plan, this: Result, base: Result) -> Result:
    for side in (this, base):
        if not side.entries:
            return side
        figures = {entry.figure for entry in side.entries}
        if len(figures) > 1 or None in figures:
            raise SyncBotError(NOT_ONE_CELL.filled(count=len(figures - {None})))
    if this.unit and base.unit and this.unit != base.unit and plan.compare != "ratio":
        units = f"{this.unit}, {base.unit}"
        raise SyncBotError(MIXED_UNITS.filled(column=this.plan.column, units=units))
    a, b, unit = this.entries[0].figure or 0, base.entries[0].figure or 0, this.unit or base.unit
    if plan.compare == "gap" and a < b:
        a, b, this, base = b, a, base, this
    if plan.compare in ("difference", "gap"):
        figure = a - b
    elif b == 0 or (b < 0 and plan.compare == "percentage change" and a > 0):
        raise SyncBotError(NO_BASE.filled())
    elif plan.compare == "ratio":
        figure, unit = a / b, ""
    else:
        figure, unit = 100 * (a / b - (plan.compare == "percentage change")), "%"
    rows = sorted({*this.rows, *base.rows})
    skipped = (sum if plan.base.filters else max)([this.skipped, base.skipped])
    totals = max(this.totals_left_out, base.totals_left_out)
    return Result(plan, [Entry("", figure)], rows, len(rows), skipped, totals, unit, [this, base])
