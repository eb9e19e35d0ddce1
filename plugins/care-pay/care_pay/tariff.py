"""Gross pay from a tariff table in the vault."""

import re
from decimal import Decimal
from itertools import dropwhile, takewhile
from typing import Literal

from pydantic import BaseModel, Field

from care_pay.money import amount_in, euros
from rag import Passage, SyncBotError, Tool, ToolContext, ToolResult

_TARIFFS = {"TVöD": r"tv[ _-]?(?:ö|oe|o)d", "TV-L": r"tv[ _-]?l", "AVR": "avr"}
_STEP = re.compile(r"(?:stufe|step)?\s*([1-6])", re.IGNORECASE)
_CAPTION_LINES = 4


class Position(BaseModel, coerce_numbers_to_str=True, str_strip_whitespace=True):
    tariff: Literal["TVöD", "TV-L", "AVR"]
    group: str = Field(min_length=1, max_length=12, description="Such as P 7, KR 8 or E 9a.")
    step: Literal[1, 2, 3, 4, 5, 6]
    year: int = Field(ge=2005, le=2100)
    weekly_hours: Decimal | None = Field(
        default=None, gt=0, le=60, description="Only for part time."
    )
    full_time_hours: Decimal = Field(
        default=Decimal(39), ge=30, le=48, description="A full week at this employer."
    )


def tariff_pay(context: ToolContext, position: Position) -> ToolResult:
    found: dict[Decimal, tuple[Passage, str]] = {}
    for row in _rows(context, position.group):
        above = _lines_above(context, row)
        caption = _caption(above)
        if _applies(position, [*caption, row.heading or "", row.title or "", row.document]):
            amount = _amount(row, above, position.step)
            found |= {amount: (row, next(filter(_years, caption), row.source))} if amount else {}
    if not found:
        raise SyncBotError(
            f"No {position.tariff} table for {position.year} here has an amount for that group "
            f"in step {position.step}. Check the group and step, or add the table to the vault."
        )
    lines = []
    for amount, (row, caption_line) in found.items():
        group = row.text.split("\t")[0]
        where = f"{position.tariff} group {group}, step {position.step}, in {position.year}"
        which = f" ({caption_line})" if len(found) > 1 else ""
        lines.append(f"Full-time gross pay for {where} is {euros(amount)} a month{which}.")
        if hours := position.weekly_hours:
            full = position.full_time_hours
            lines.append(
                f"At {hours} of {full} weekly hours, part-time gross pay is "
                f"{euros(amount * hours / full)} a month ({amount:,.2f} × {hours} / {full})."
            )
    if len(found) > 1:
        lines.insert(0, f"{len(found)} tables match, with different amounts.")
    return ToolResult("\n".join(lines), [row for row, _ in found.values()])


def _rows(context: ToolContext, group: str) -> list[Passage]:
    """Tables write "P 7" or "P7", and "E 9a", "EG 9a" or just "9a"."""
    parts = re.fullmatch(r"(?:eg ?(?=[a-z]))?([a-z]*)[ -]?(\d+) ?(\w?)", group.lower())
    spellings = [group.lower()]
    if parts:
        scales = ("", "e", "eg") if parts[1] in ("", "e", "eg") else (parts[1], f"eg {parts[1]}")
        number = parts[2] + parts[3]
        spellings = sorted({f"{s}{gap}{number}".strip() for s in scales for gap in ("", " ")})
    return [
        row
        for spelling in spellings
        for row, _ in context.rows(spelling)
        if " ".join(row.text.split("\t")[0].lower().split()) == spelling
    ]


def _lines_above(context: ToolContext, row: Passage) -> list[str]:
    """On its page, the nearest first."""
    pages = context.read(row.document_id, page=row.page)
    text = next((page.text for page in pages if page.section == row.section), "")
    return [line for line in reversed(text[: row.start].split("\n")) if line.strip()]


def _caption(above: list[str]) -> list[str]:
    before_table = dropwhile(lambda line: "\t" in line, above)
    return list(takewhile(lambda line: "\t" not in line, before_table))[:_CAPTION_LINES]


def _years(text: str) -> list[int]:
    return [int(year) for year in re.findall(r"(?<!\d)20\d\d(?!\d)", text)]


def _tariffs(text: str) -> list[str]:
    return [
        name
        for name, pattern in _TARIFFS.items()
        if re.search(rf"(?<![a-z]){pattern}(?![a-z])", text.lower())
    ]


def _applies(position: Position, labels: list[str]) -> bool:
    """The nearest label that names a tariff decides, and so does the nearest with a year."""
    tariffs = next(filter(None, map(_tariffs, labels)), [])
    years = next(filter(None, map(_years, labels)), [0])
    return position.tariff in tariffs and min(years) <= position.year <= max(years)


def _amount(row: Passage, above: list[str], step: int) -> Decimal | None:
    cells = row.text.split("\t")[1:]
    for line in takewhile(lambda line: "\t" in line, above):
        names = [_STEP.fullmatch(cell.strip()) for cell in line.split("\t")]
        steps = [int(name[1]) if name else None for name in (names if names[0] else names[1:])]
        if sum(map(bool, steps)) < 2:
            continue
        # Outside a sheet, an empty cell may have been lost, which would shift the others.
        if len(cells) != len(steps) and row.first_row is None:
            raise SyncBotError(
                f"In {row.source}, that row's cells don't line up with the steps. "
                "Read it there, or add the table as a spreadsheet."
            )
        return amount_in(dict(zip(steps, cells, strict=False)).get(step, ""))
    return None


TARIFF_PAY = Tool(
    "tariff_pay",
    "Looks up monthly gross pay in a TVöD, TV-L or AVR table, for full or part time.",
    Position,
    tariff_pay,
)
