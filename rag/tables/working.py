"""A result in words: the figure, how it was worked out, and the rows to cite."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from rag.core.i18n import Noun, Phrase, in_english, number
from rag.core.results import Passage
from rag.core.text.units import MAX_UNIT
from rag.tables.catalog import Source
from rag.tables.plan import Entry, Filter, Plan, Result, column_named
from rag.tables.table import Line, Table
from rag.tables.values import NO_YEAR, is_currency, without_footnote

ROWS = Noun("row", "rows")
GROUPS = Noun("group", "groups")
_OPERATIONS = {
    "count": Phrase("Count of the {rows}"),
    "count distinct": Phrase("Different values of {column} in the {rows}"),
    "sum": Phrase("Sum of {column} over the {rows}"),
    "average": Phrase("Average of {column} over the {rows}"),
    "median": Phrase("Median of {column} over the {rows}"),
    "minimum": Phrase("Lowest {column} in the {rows}"),
    "maximum": Phrase("Highest {column} in the {rows}"),
    "list": Phrase("{column} in the {rows}"),
}
_TESTS = {
    "is": Phrase("{column} is {values}"),
    "is not": Phrase("{column} is not {values}"),
    "contains": Phrase("{column} contains {values}"),
    "is empty": Phrase("{column} is empty"),
    "is filled": Phrase("{column} is filled in"),
}
_COMPARISONS = {
    "difference": Phrase("{this} minus {base}"),
    "ratio": Phrase("{this} divided by {base}"),
    "percentage": Phrase("{this} as a share of {base}"),
    "percentage change": Phrase("Change from {base} to {this}"),
}
_ENDS = {"highest": Phrase("highest"), "lowest": Phrase("lowest")}
_ENDS_IN_ORDER = {"highest": Phrase("last"), "lowest": Phrase("first")}
_STEPS = {
    1: Phrase("{column} in the row after the {rows}"),
    -1: Phrase("{column} in the row before the {rows}"),
}
WHERE = Phrase("{rows} where {conditions}")
AND, OR = Phrase(" and "), Phrase(" or ")
ANY_YEAR = Phrase("YYYY")
THE_ROWS = Phrase("The {rows}")
OTHERS = Phrase("{count} others")
FOR_EACH = Phrase("{working}, for each {group}")
RANKED = Phrase("{working}: the {end}")
RANKED_BY = Phrase("{working}: the {end} by {column}")
NO_ROWS = Phrase("{document} has no {rows}.")
NO_FIGURES = Phrase("{document} gives no figure for that in the {rows}.")
SKIPPED = Phrase("Skipped for an empty or unreadable cell: {rows}.")
TOTALS_LEFT_OUT = Phrase("Left out as totals: {rows}.")
SCALED = Phrase("The table says “{words}”.")
MONTH_FIRST = Phrase("The dates in {column} were read month first.")
_PERIODS = {"year": Phrase("year"), "month": Phrase("month")}
_PERIODS |= {"day": Phrase("day")}

_SCALE = re.compile(
    r"[^\t\n.]*\bin (?:thousands|millions|billions|tausend|tsd|mio|mrd)\b[^\t\n:]{0,40}", re.I
)
_VALUES_NAMED = 4
_ROWS_CITED_SINGLY = 3
_PAGES_CITED_SINGLY = 4
_CELLS_SHOWN = 8
_LONGEST_VALUE = 60
_LONGEST_LINE = 300


class Working(NamedTuple):
    """All plain text."""

    result: str
    how: str
    lines: list[str]
    """Of a result that is a list."""
    remarks: list[str]


def working(table: Table, result: Result) -> Working:
    plan, entries = result.plan, result.entries
    how, remarks = _how(table, result), _remarks(table, result)
    labels = list(dict.fromkeys(entry.label for entry in entries))
    if plan.operation == "list" and not plan.compare:
        if plan.column and len(labels) == 1:
            return Working(without_footnote(labels[0]), how, [], remarks)
        lines = [_row(table, plan, row) for row in result.rows]
        return Working(ROWS.counted(len(lines)), how, lines, remarks)
    if plan.compare or not (plan.group_by or plan.each_column):
        return Working(_figure(result, entries[0]), how, [], remarks)
    if plan.order and plan.limit == 1 and len(entries) <= _VALUES_NAMED:
        tied = AND.filled().join(labels)
        return Working(tied, f"{how} ({_figure(result, entries[0])})", [], remarks)
    lines = [f"{entry.label}: {_figure(result, entry)}" for entry in entries]
    return Working(GROUPS.counted(len(lines)), how, lines, remarks)


def why_empty(source: Source, result: Result) -> str:
    matched = result.matched + result.skipped
    rows = _where(ROWS.counted(matched) if matched else ROWS.plural(), result.plan.filters)
    return (NO_FIGURES if matched else NO_ROWS).filled(document=source.document.name, rows=rows)


def _figure(result: Result, entry: Entry) -> str:
    figure, unit = entry.figure or 0.0, result.unit
    is_whole = abs(figure - round(figure)) < 1e-7
    digits = f"{abs(figure):,.{0 if is_whole else 2}f}"
    if not is_whole and abs(figure) < 1:
        digits = f"{abs(figure):.7f}"[:6] if abs(figure) < 0.001 else f"{abs(figure):.4g}"
        digits = f"{abs(figure):.3g}" if not float(digits) else digits
    elif result.plan.operation in ("sum", "minimum", "maximum") and unit != "%":
        exact = f"{abs(figure):,.4f}".rstrip("0")
        is_exact = abs(figure - round(figure, 4)) < 1e-7
        digits = exact if is_exact and len(exact) > len(digits) and not is_whole else digits
    digits = number(digits)
    sign = "-" if figure < 0 else ""
    if is_currency(unit) and not unit.isalpha() and in_english():
        return f"{sign}{unit}{digits}"
    return f"{sign}{digits}{' ' * (unit not in ('', '%'))}{unit}"


def _how(table: Table, result: Result) -> str:
    plan = result.plan
    if plan.compare:
        this, base = (
            f"{_figure(side, side.entries[0])} ({_how(table, side)})" for side in result.sides
        )
        return _COMPARISONS[plan.compare.replace("gap", "difference")].filled(this=this, base=base)
    rows = _where(ROWS.counted(result.matched), plan.filters)
    if in_english():
        rows = rows.removeprefix("1 ")
    names = [name for name in (plan.column, *plan.plus) if name]
    names = [names[0], "…", names[-1]] if len(names) > _VALUES_NAMED else names
    column = (", " if plan.each_column else " + ").join(names)
    times = f" × {plan.times}" if plan.times else ""
    if plan.operation != "list":
        column += times
    is_one_cell = result.matched == 1 and not plan.operation.startswith("count")
    phrase = (
        _STEPS[plan.step] if plan.step else _OPERATIONS["list" if is_one_cell else plan.operation]
    )
    how = phrase.filled(column=column, rows=rows)
    if plan.operation == "list" and not column and not plan.step:
        how = THE_ROWS.filled(rows=rows)
    if plan.group_by and plan.operation != "list":
        period = f" ({_PERIODS[plan.group_dates_by].filled()})" if plan.group_dates_by else ""
        how = FOR_EACH.filled(working=how, group=plan.group_by + period)
    if plan.order:
        by = column_named(table, plan.order_by) if plan.order_by else None
        is_in_order = plan.operation == "list" and (not by or by.kind == "date" or by.is_year)
        end = (_ENDS_IN_ORDER if is_in_order else _ENDS)[plan.order].filled()
        end = f"{plan.skip + 1}. {end}" if plan.skip else end
        end = f"{end} {plan.limit}" if plan.limit > 1 else end
        if not by:
            return RANKED.filled(working=how, end=end)
        cell = f" ({by.cells[result.rows[0]]})" * (plan.limit == 1 and not times)
        return RANKED_BY.filled(working=how, end=end, column=by.name + times + cell)
    if plan.operation in ("minimum", "maximum") and len(result.rows) == 1 and not plan.group_by:
        how += f" ({table.label.name}: {table.label.cells[result.rows[0]]})"
    return how


def _where(rows: str, filters: Sequence[Filter]) -> str:
    conditions = []
    for each in filters:
        values = [_value(value) for value in each.values[:_VALUES_NAMED]]
        if more := len(each.values) - len(values):
            values.append(OTHERS.filled(count=more))
        said = each.other or OR.filled().join(values)
        sign = each.test.replace("<=", "≤").replace(">=", "≥")
        phrase = _TESTS.get(each.test)
        conditions.append(
            phrase.filled(column=each.column, values=said)
            if phrase
            else f"{each.column} {sign} {said}"
        )
    return WHERE.filled(rows=rows, conditions=AND.filled().join(conditions)) if filters else rows


def _value(value: str) -> str:
    if value.startswith(f"{NO_YEAR}-"):
        return value.replace(NO_YEAR, ANY_YEAR.filled())
    return value if len(value) <= _LONGEST_VALUE else f"{value[:_LONGEST_VALUE]}…"


def _row(table: Table, plan: Plan, row: int) -> str:
    if plan.column:
        named = [column_named(table, name) for name in (plan.column, plan.order_by) if name]
        columns = [table.label, *named] if named[0].is_measure else named
    else:
        tested = [column_named(table, each.column) for each in plan.filters if each.test != "is"]
        ranked = [column_named(table, plan.order_by)] if plan.order_by else []
        columns = [table.label, *ranked, *tested, *table.columns]
    shown = list(dict.fromkeys(columns))[:_CELLS_SHOWN]
    rest = [f"{each.name}: {each.cells[row]}" for each in shown[1:] if each.cells[row]]
    line = " · ".join([shown[0].cells[row], *rest])
    return line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…"


def _remarks(table: Table, result: Result) -> list[str]:
    remarks = [SKIPPED.filled(rows=ROWS.counted(result.skipped))] if result.skipped else []
    if result.totals_left_out:
        remarks.append(TOTALS_LEFT_OUT.filled(rows=ROWS.counted(result.totals_left_out)))
    plan = result.plan
    is_amount = not plan.operation.startswith("count") and plan.compare in (
        None,
        "difference",
        "gap",
    )
    if is_amount and (scale := _SCALE.search(f"{table.header}\n{table.caption}")):
        remarks.append(SCALED.filled(words=scale[0].strip()))
    names = [plan.group_by, plan.order_by, *(e.column for e in plan.filters + plan.this.filters)]
    for column in dict.fromkeys(column_named(table, name) for name in names if name):
        if column.kind == "date" and column.day_first is None:
            remarks.append(MONTH_FIRST.filled(column=column.name))
    return remarks


def cited(source: Source, result: Result) -> list[Passage]:
    """A few rows one by one. Many by the first, on each of a few pages, which marks them all."""
    lines = [source.table.lines[row] for row in sorted(result.rows)]
    if len(lines) <= _ROWS_CITED_SINGLY and all(len(line.text) <= MAX_UNIT for line in lines):
        return [_passage(source, line, None) for line in lines]
    by_section = defaultdict(list)
    for line in lines:
        by_section[line.section].append(line)
    marks = {section: _as_bits(held) for section, held in by_section.items()}
    if len(marks) > _PAGES_CITED_SINGLY:
        return [_passage(source, lines[0], marks)]
    return [_passage(source, held[0], {at: marks[at]}) for at, held in by_section.items()]


def _as_bits(lines: list[Line]) -> str:
    bits = bytearray(b"0" * (lines[-1].number + 1))
    for line in lines:
        bits[-1 - line.number] = ord("1")
    return f"{int(bits, 2):x}"


def _passage(source: Source, line: Line, rows: dict[int, str] | None) -> Passage:
    place, document, text = source.places[line.section], source.document, line.text
    if len(text) > MAX_UNIT:
        text = text[:MAX_UNIT].rpartition("\t")[0] or text[:MAX_UNIT]
    update = {
        "document": document.name,
        "author": document.author,
        "date": document.date,
        "superseded": document.superseded,
        "official": document.official,
        "first_row": None if place.first_row is None else place.first_row + line.number,
        "start": line.start,
        "end": line.start + len(text),
        "text": text,
        "score": 1.0,
        "rows": rows,
    }
    return place.model_copy(update=update)
