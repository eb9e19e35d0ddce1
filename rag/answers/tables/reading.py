"""A question being read against one table: which words are used up, and which column is meant."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

from rag.answers.tables import vocabulary
from rag.answers.tables.mentions import Mention, Wording
from rag.answers.tables.vocabulary import FILLERS, MONEY, ROW_NOUNS
from rag.tables.plan import Filter, Plan
from rag.tables.table import Column
from rag.tables.values import is_currency, spaced, stems

SUM, AVERAGE, EACH_ROW = "sum", "average", "single rows"
ALL_ROWS, DIFFERENT = "all rows", "different values"
"""Hints that settle how several rows are taken together."""

_TIE = 0.01
_BEFORE_A_NOUN = {"distinct", "sum", "more", "less", "of", "the", "our", "all", "other"}
_LIGHT_NOUNS = ROW_NOUNS | vocabulary.PERIOD_NOUNS.keys()
_ANY_FIGURE = frozenset(stems("amount number value figure"))


class Unaccounted(Exception):
    """Some of the question maps to nothing in the table. Without words, it is its form."""

    def __init__(self, *mentions: Mention) -> None:
        self.words = [mention.text for mention in mentions]


class Unclear(Exception):
    """Several readings fit. Each option is a hint that would settle it."""

    def __init__(self, options: Iterable[str]) -> None:
        self.options = list(options)


@dataclass(eq=False)
class Condition:
    mention: Mention
    filters: list[Filter]
    columns: list[Column]
    """Instead of filters, where the table has a column for each period."""

    @property
    def about(self) -> str:
        return self.filters[0].column if self.filters else ""


class Reading:
    """Uses up a question's mentions. One that is left over is a reason not to answer."""

    def __init__(self, wording: Wording, hints: Collection[str]) -> None:
        self.wording, self.table, self.hints = wording, wording.table, hints
        self.mentions = [each for each in wording.mentions if each.kind != "light"]
        for mention in wording.mentions:
            mention.used = False
        self.conditions: list[Condition] = []
        self.draft = Plan(operation="list")
        self.places: list[Mention] = []
        """The numbers in "top 3" and "2nd highest"."""

    def free(self, kind: str) -> list[Mention]:
        return [each for each in self.mentions if each.kind == kind and not each.used]

    def has(self, *cues: str) -> Mention | None:
        return next((each for each in self.free("cue") if each.cue in cues), None)

    def take(self, *cues: str) -> Mention | None:
        """The first of them. Saying it twice makes no difference."""
        found = [each for each in self.free("cue") if each.cue in cues]
        for mention in found:
            mention.used = True
        return next(iter(found), None)

    def beside(self, mention: Mention, step: int, *, within: int = 3) -> Mention | None:
        """The next mention to that side, if only a few light words come between."""
        at = self.mentions.index(mention) + step
        if not 0 <= at < len(self.mentions):
            return None
        other = self.mentions[at]
        gap = max(other.start - mention.end, mention.start - other.end)
        return other if gap <= within else None

    def cue_beside(self, mention: Mention, step: int, *cues: str) -> Mention | None:
        other = self.beside(mention, step)
        return other if other and other.cue in cues and not other.used else None

    def choose(self, fits: Mapping[Column, float]) -> Column:
        if hinted := [column for column in fits if column.name in self.hints]:
            fits = {column: fits[column] for column in hinted}
        best = [column for column, fit in fits.items() if fit >= max(fits.values()) - _TIE]
        if len(best) > 1 and not hinted:
            raise Unclear(column.name for column in best)
        return best[0]

    def _hint(self, *options: str) -> str:
        if chosen := [each for each in options if each in self.hints]:
            return chosen[0]
        raise Unclear(options)

    def named(self, column: Column) -> float:
        """How much the words that are still free speak for the column."""
        return sum(each.columns.get(column, 0) * len(each.stems) for each in self.free("column"))

    def use(self, column: Column) -> Column:
        for mention in self.free("column"):
            mention.used = mention.columns.get(column, 0) > 0 and not self._has_better(
                mention, column
            )
        return column

    def _has_better(self, mention: Mention, column: Column) -> bool:
        return mention.is_exact and mention.columns[column] < 2 and not mention.is_subject

    def _label_of(self, mention: Mention, column: Column) -> float:
        """How well a word beside a value names its column, as "county" does in "Allen county"."""
        others = [self.beside(mention, step, within=2) for step in (-1, 1)]
        if others[0] and others[0].cue in ("from", "to", "by", "exactly", "not"):
            others[0] = self.beside(others[0], -1, within=1)
        return max(
            (e.columns.get(column, 0) for e in others if e and e.kind == "column"), default=0
        )

    @property
    def _filtered(self) -> set[str]:
        return {each.column for each in self.draft.filters + self.draft.this.filters}

    @property
    def _pinned(self) -> set[str]:
        """The columns whose cell the question itself gives."""
        pinned = (e for e in self.draft.filters if e.test == "is" and len(e.values) == 1)
        return set() if self.draft.step else {each.column for each in pinned}

    def _noun_after(self, cue: Mention) -> Mention | None:
        """The last of a run of nouns, as the others only describe it: "Kansas counties"."""
        following = self.wording.mentions[self.wording.mentions.index(cue) + 1 :]
        run: list[Mention] = []
        for mention in following:
            is_noun = mention.kind not in ("cue", "light") or bool(mention.stems & _LIGHT_NOUNS)
            is_noun &= not (
                run and mention.text.endswith(("ed", "paid")) and mention.kind != "value"
            )
            if run and run[-1].is_plural and not (run[-1].is_subject and mention.is_plural):
                break
            if is_noun:
                run.append(mention)
            elif run or (mention.cue or mention.text) not in _BEFORE_A_NOUN:
                break
        named = [each for each in run if each.kind == "column" and not each.used]
        if cue.cue == "which" and (things := [e for e in named if not self._measures_of(e)]):
            return things[-1] if things[-1].is_plural else things[0]  # the rest may be a verb
        if run and (run[-1].is_plural or not named):
            return run[-1]
        return named[0] if named else None

    def measure_among(self, fits: Mapping[Column, float]) -> Column:
        """Of equals, a total goes before a unit's amount, and one currency before many."""
        is_single = bool(self.has("single", "each")) and not self.has("sum", "average")

        def leaning(column: Column) -> float:
            is_total = "total" in column.words
            is_mixed = (beside := self.table.currencies_of(column)) and len(beside.distinct) > 1
            is_set = beside and any(each.about == beside.name for each in self.conditions)
            return 0.05 * is_total * (-1 if is_single else 1) - 0.9 * bool(is_mixed and not is_set)

        return self.choose({column: fit + leaning(column) for column, fit in fits.items()})

    def unnamed_measure(self) -> Column:
        """What a question means that names no column: the period's, the total, or the only one."""
        if periods := [column for each in self.conditions for column in each.columns]:
            return periods[0]
        if said := [column for each in self.mentions if each.cue for column in each.columns]:
            return said[-1]
        for cue, word in pairwise(self.wording.mentions):
            # In "average hold time" or "lowest grade", the figure is named, and is not here.
            is_named = word.kind == "light" and not word.stems & (FILLERS | _ANY_FIGURE | MONEY)
            is_named |= cue.text in ("highest", "lowest") and word.kind == "column"
            if cue.cue in ("sum", "average", "median", "highest", "lowest") and is_named:
                raise Unaccounted(word)
        options = [each for each in self.table.measures if not is_flag(each)]
        asked = {token.stem for token in self.wording.tokens} & self.wording.subject
        alike = [each for each in options if asked & {*each.words}]
        totals = [each for each in options if is_the_total(each)]
        if not (options := alike or totals or options):
            raise Unaccounted
        return self.measure_among(dict.fromkeys(options, 1.0))

    def date_among(self, options: list[Column], near: Mention | None = None) -> Column:
        """The one that the question names, or else the one that the table is named after."""

        def fit(column: Column) -> float:
            said = [m for m in self.mentions if m.kind == "column" and column in m.columns]
            own = {*column.words} - vocabulary.PERIOD_NOUNS.keys()
            return (
                sum(0.3 if m.is_subject else m.columns[column] for m in said if m.stems & own)
                + 0.2 * (not own or bool(own & self.wording.subject))
                + (self._label_of(near, column) * 0.1 if near else 0)
                + 0.02 * column.is_year
            )

        column = self.choose({column: fit(column) for column in options})
        for label in (self.beside(near, step) for step in (-1, 1)) if near else ():
            if label and label.kind == "column" and column in label.columns:
                label.used |= not self.cue_beside(label, -1, "which", "count", "each", "by")
        return column

    def _measures_of(self, mention: Mention) -> dict[Column, float]:
        """A word that is the whole name of a column of text is not about a measure."""
        best = max(mention.columns.values(), default=0)
        return {c: fit for c, fit in mention.columns.items() if c.is_measure and fit > best - 0.55}

    def _check_unknown(self) -> None:
        if unknown := self.free("unknown"):
            raise Unaccounted(*unknown)


def is_the_total(column: Column) -> bool:
    return column.words in (["total"], ["amount"], ["gesamt"], ["betrag"])


def is_flag(column: Column) -> bool:
    cells = {cell.lower() for cell in column.distinct[:5]}
    is_plural = column.kind == "number" and column.name.lower().endswith("s")
    is_long = len(column.cells) > 20 or column.kind == "text"
    return (
        bool(cells & vocabulary.YES)
        and cells <= vocabulary.YES | vocabulary.NO
        and (is_long and not is_plural)
    )


def adds_up(column: Column) -> bool:
    is_percent = any(each.unit == "%" for each in list(column.amounts.values())[:5])
    is_percent |= bool(re.search(r"(?<!\d)%", column.name))
    is_for_one = "unit" in spaced(column.name).lower().split()
    return "total" in column.words or not (
        is_percent or is_for_one or {*column.words} & vocabulary.NOT_ADDED_UP
    )


def has_currency(column: Column) -> bool:
    units = [each.unit for each in list(column.amounts.values())[:20]]
    return any(
        map(is_currency, [*units, *column.name.upper().replace("(", " ").strip(")").split()])
    )


def may_be_money(column: Column) -> bool:
    return (
        column.decimals == 2
        or (column.decimals > 0 and is_the_total(column))
        or bool({*column.words} & MONEY)
        or has_currency(column)
    )


def scale_of_a_percentage(column: Column, mention: Mention) -> float:
    """A rate may be written as 0.1 or as 10. Anything else can't be tested against 10%."""
    amounts = column.amounts.values()
    if "%" in column.name or any(each.unit == "%" for each in amounts):
        return 1
    if all(abs(each.value) <= 1 for each in amounts):
        return 0.01
    if not {*column.words} & vocabulary.RATES:
        raise Unaccounted(mention)
    return 1
