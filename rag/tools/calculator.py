"""Arithmetic for a model: on numbers that the sources or the asker gave, and on whole tables."""

import ast
import operator
import re
from collections.abc import Callable
from decimal import Decimal, DecimalException, localcontext
from difflib import get_close_matches

from pydantic import BaseModel, Field

from rag.citations.exact import numbers_in
from rag.citations.extracts import part_of
from rag.core.errors import SyncBotError
from rag.core.results import Passage
from rag.core.text.units import units
from rag.tables import catalog, working
from rag.tables.plan import Filter, Plan, column_named, run
from rag.tables.table import Table
from rag.tables.values import amount, folded, moment
from rag.tools.base import Tool, ToolContext, ToolResult

_OPERATORS: dict[type[ast.operator], Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
_SPELLINGS = str.maketrans({"×": "*", "÷": "/", "−": "-", "^": "**"})
_UNITS = frozenset(map(Decimal, (1, 2, 3, 4, 5, 7, 12, 24, 52, 60, 100, 365, 1000, 10**6, 10**9)))
"""Per cent, averages, the calendar and the clock need no source."""
_FORM = "Use numbers without separators, + - * / ^ and brackets, such as (1200.50 - 200) * 12."


class Calculation(BaseModel, coerce_numbers_to_str=True):
    expression: str = Field(max_length=300, description=_FORM)
    passages: list[str] = Field(default=[], description="Keys of the passages with the numbers.")


def evaluate(expression: str) -> tuple[Decimal, list[Decimal]]:
    """The result, and the numbers that went in. The text is parsed, and never run."""
    source, inputs = " ".join(expression.translate(_SPELLINGS).split()), []

    def value(node: ast.expr) -> Decimal:
        digits = ast.get_source_segment(source, node) or ""
        match node:
            case ast.Constant() if re.fullmatch(r"\d*\.?\d+", digits):
                inputs.append(Decimal(digits))
                return inputs[-1]
            case ast.UnaryOp(ast.USub(), operand):
                return -value(operand)
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](value(left), value(right))
        raise SyntaxError

    try:
        with localcontext(prec=28, Emax=30, Emin=-30):
            result = value(ast.parse(source, mode="eval").body)
    except (SyntaxError, ValueError, RecursionError):
        raise SyncBotError(f"That is not arithmetic. {_FORM}") from None
    except DecimalException:
        result = Decimal("NaN")
    if not result.is_finite():
        raise SyncBotError("That divides by zero, or is too large. Check the expression.")
    return result, inputs


def _calculate(context: ToolContext, arguments: Calculation) -> ToolResult:
    result, inputs = evaluate(arguments.expression)
    if len(inputs) < 2:
        raise SyncBotError(f"There is nothing to calculate. {_FORM}")
    asked = numbers_in(" ".join(context._given))
    sources: list[Passage] = []
    has_a_source = False
    for number in dict.fromkeys(inputs):
        # A small number is somewhere in most passages by chance, so only a named one counts.
        is_free = number in _UNITS or number in asked
        keys = [*arguments.passages, *(() if is_free else context._shown)]
        found = _source_of(number, [context._shown[k] for k in keys if k in context._shown])
        if found is None and not is_free:
            raise SyncBotError(
                f"{number} is in no passage and not in the question. Use the numbers as they "
                "are written there, and write 15% as 15 / 100."
            )
        has_a_source |= found is not None or number in asked
        sources += [each for each in found or () if each not in sources]
    if not has_a_source:
        raise SyncBotError("Name the passages that the numbers come from, in `passages`.")
    working = " ".join(arguments.expression.split()).replace("**", "^").replace("*", "×")
    rounded = Decimal(f"{result:.4f}" if abs(result) >= 1 else f"{result:.4g}")
    digits = f"{rounded:f}".rstrip("0").rstrip(".") if rounded != int(rounded) else f"{rounded:.0f}"
    return ToolResult(f"{working} {'=' if rounded == result else '≈'} {digits}", sources)


def _source_of(number: Decimal, shown: list[ToolResult]) -> list[Passage] | None:
    """The sentence or row that has the number; for an earlier result, what that rests on."""
    for each in shown:
        if number in numbers_in(each.text):
            return list(each.passages)
        for passage in () if each.text else each.passages:
            for span in units(passage.text):
                if number in numbers_in(span.of(passage.text)):
                    return [part_of(passage, span)]
    return None


CALCULATE = Tool(
    "calculate",
    "Does arithmetic exactly. Use it for every sum, difference, product, share or average.",
    Calculation,
    _calculate,
)


class Computation(Plan):
    document: str = Field(description="Its whole name.")
    page: int | None = Field(default=None, description="A page that the table is on.")
    heading: str | None = Field(default=None, description="The table's sheet or heading.")


def _compute(context: ToolContext, plan: Computation) -> ToolResult:
    results, problems = [], []
    for source in catalog.sources(context._engine, context._narrowed(plan.document), ""):
        places = [source.places[at] for at in {line.section for line in source.table.lines}]
        if not any(
            plan.page in (None, e.page) and plan.heading in (None, e.heading) for e in places
        ):
            continue
        try:
            for each in (*plan.filters, *plan.this.filters, *plan.base.filters):
                _check_values(source.table, each)
            if not (result := run(source.table, plan)).entries:
                raise SyncBotError(working.why_empty(source, result))
            results.append((source, result, working.working(source.table, result)))
        except SyncBotError as error:
            problems.append(str(error))
    if not results:
        raise SyncBotError(
            " ".join(list(dict.fromkeys(problems))[:3]) or "There is no table there."
        )
    if len({(said.result, *said.lines) for *_, said in results}) > 1:
        where = "; ".join(each.place.source for each, *_ in results[:10])
        raise SyncBotError(f"Several tables fit. Give the page or heading of one: {where}.")
    source, result, said = results[0]
    lines = [" ".join([f"{said.how}: {said.result}.", *said.remarks]), *said.lines]
    return ToolResult("\n".join(lines), working.cited(source, result))


def _check_values(table: Table, wanted: Filter) -> None:
    """The working repeats them, and counts as evidence. So they must be the table's own words."""
    column = column_named(table, wanted.column)
    cells = set(map(folded, column.distinct))
    for value in wanted.values:
        is_figure = re.fullmatch(r"[-\d.,:% ]+", value) and (amount(value) or moment(value))
        is_held = folded(value) in cells or (
            wanted.test == "contains" and any(folded(value) in cell for cell in cells)
        )
        if not is_held and not (is_figure and column.kind != "text"):
            near = get_close_matches(value, column.distinct[:2000], 5, 0) or ["nothing"]
            raise SyncBotError(f"{column.name} has no such cell. The nearest: {'; '.join(near)}.")


COMPUTE = Tool(
    "compute_table",
    "Looks up, lists, counts, sums, ranks or compares over ALL rows of a table. Passages show only "
    "some rows, so use it for every question about many. Name columns as the header does.",
    Computation,
    _compute,
)
