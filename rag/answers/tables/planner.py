"""Turns a question's mentions into a plan, and refuses unless every word is accounted for."""

from collections.abc import Collection
from itertools import pairwise

from rag.answers.tables import vocabulary
from rag.answers.tables.columns import ASKS
from rag.answers.tables.comparisons import Comparisons
from rag.answers.tables.mentions import Mention, Wording
from rag.answers.tables.reading import (
    ALL_ROWS,
    AVERAGE,
    DIFFERENT,
    SUM,
    Unaccounted,
    adds_up,
    is_flag,
    may_be_money,
)
from rag.answers.tables.vocabulary import CONCEPTS, LIGHT, MONEY, PERIOD_NOUNS, ROW_NOUNS
from rag.tables.plan import Filter, Operation, Plan
from rag.tables.table import Column
from rag.tables.values import spaced, stems

_OPENS_A_YES_OR_NO = ("is", "are", "does", "do", "did", "has", "have", "was", "were", "can")


def plan_for(wording: Wording, hints: Collection[str]) -> Plan:
    """Raises `Unaccounted` or `Unclear`."""
    return _Planner(wording, hints).plan()


class _Planner(Comparisons):
    def plan(self) -> Plan:
        is_yes_or_no = self.wording.tokens[0].text in _OPENS_A_YES_OR_NO
        if is_yes_or_no and not self.has("or", "which", "count", "amount"):
            raise Unaccounted
        self.read_conditions()
        if self.draft.step:
            self.take("after", "before")
        self._read_sides()
        self.draft.filters = self._merged(self.conditions)
        self._read_group()
        if self.draft.compare or not self._read_ranking():
            self._read_operation()
        self._check()
        return self.draft

    def _read_operation(self) -> None:
        draft = self.draft
        has_columns = bool(draft.this.column)
        stated: list[Operation] = ["average", "median"]
        said = next((each for each in stated if self.take(each)), None)
        count, is_sum = self.has("count"), bool(self.has("sum"))
        if has_columns:
            self.take("count", "sum")
            is_statement = not self.wording.source.is_the_document
            draft.operation = said or ("list" if is_statement else "sum")
        elif said:
            self.take("count")
            draft.operation, draft.column = said, self._measure().name
            self.take("sum")
        elif count:
            self._read_count(count)
        elif draft.compare == "percentage" and not self._says_measure():
            draft.operation = "count"
            for noun in self.free("unknown")[:1]:
                self._take_for_rows(noun)
        elif is_sum or draft.compare or draft.group_by or self.has("amount") or self.has("times"):
            self._read_amount(is_sum)
        else:
            self._read_lookup()

    def _read_amount(self, is_sum: bool) -> None:
        draft = self.draft
        nouns = [
            m for m in self.mentions if m.text.endswith("s") and m.kind in ("subject", "column")
        ]
        if (
            nouns
            and not self._says_measure()
            and not self.free("unknown")
            and not self.has("amount")
        ):
            # "Total orders" and "orders per country" count rows, unless the table counts for them.
            is_tally = self._tally(nouns[0]) or any(
                {*each.words} <= vocabulary.BARE_COUNTS for each in self.table.measures
            )
            if not is_tally and nouns[0].is_subject and not nouns[0].stems & MONEY:
                draft.operation = "count"
                self.take("sum")
                return
        measure = self._measure()
        self.take("sum")
        draft.times = draft.times or self._quantity_for(measure, is_sum)
        draft.column = measure.name
        is_sum |= any("total" in m.stems and m.kind == "column" for m in self.mentions)
        is_single = bool(self.take("single", "each")) and not is_sum
        if not is_sum and not self.wording.source.is_the_document:
            draft.operation = "list"
        elif is_sum or draft.times or (adds_up(measure) and not is_single):
            draft.operation = "sum"
        elif draft.group_by:
            draft.operation = "sum" if self._hint(AVERAGE, SUM) == SUM else "average"

    def _quantity_for(self, price: Column, is_sum: bool) -> str | None:
        """What was spent, or what the goods are worth, is no sum of prices for one."""
        asked = {token.stem for token in self.wording.tokens}
        is_outlay = asked & vocabulary.OUTLAY or (is_sum and not asked & {*price.words})
        if adds_up(price) or not {*price.words} & CONCEPTS["price"] or not is_outlay:
            return None
        kinds = CONCEPTS["quantity"] | CONCEPTS["stock"]
        counts = [c for c in self.table.measures if {*c.words} & kinds and not may_be_money(c)]
        return self.use(self.choose({c: self.named(c) for c in counts})).name if counts else None

    def _read_count(self, count: Mention) -> None:
        draft, noun = self.draft, self._noun_after(count)
        self.take("count")
        is_distinct, is_sum = bool(self.has("distinct")), bool(self.take("sum"))
        is_rows = bool(self.take("times")) or count.text in ("how often", "wie oft")
        is_rows |= bool(noun and not is_distinct and self._is_a_word_for_rows(noun))
        if not is_rows and not is_distinct and (measure := self._counted_measure(noun)):
            draft.operation = "sum" if is_sum or draft.plus or adds_up(measure) else "list"
            draft.column = measure.name
            # "How many wards?" of a column Ward, whose numbers may be names.
            may_be_names = noun and noun.is_exact and noun.text == f"{measure.name.lower()}s"
            if may_be_names and not self._filtered and self._hint(SUM, DIFFERENT) == DIFFERENT:
                draft.operation = "count distinct"
            return
        draft.operation = "count"
        if is_rows or not noun or noun.used:
            return
        has_a_key = any(each.is_key and not each.is_unique for each in noun.columns)
        if noun.is_subject and not (noun.is_exact or is_distinct or has_a_key):
            column = None
        elif not (column := self._thing(noun)) and noun.kind == "unknown":
            column = self._text_by_meaning(noun)
        if column and draft.group_dates_by and not draft.group_by:
            if not column.is_unique or draft.group_dates_by != "day":
                raise Unaccounted(noun)
        elif is_distinct or (column and self._counts_different(column)):
            draft.operation, draft.column = "count distinct", (column or self.table.label).name
        elif self.table.label.is_unique and self.table.label.name in self._pinned:
            raise Unaccounted(noun)  # nobody asks how many rows one row is

    def _is_a_word_for_rows(self, noun: Mention) -> bool:
        before = self.wording.tokens[noun.start - 1]
        noun.used |= (
            is_it := bool(noun.stems & ROW_NOUNS)
            and (noun.kind == "light" or before.stem in ROW_NOUNS)
        )
        return is_it

    def _counts_different(self, column: Column) -> bool:
        """Where few values repeat, a repeated one may or may not be the same thing again."""
        if len(column.distinct) == sum(cell in column.typed for cell in column.cells):
            return False
        is_clear = column.is_key or 2 * len(column.distinct) < len(column.cells)
        return is_clear or self._hint(DIFFERENT, ALL_ROWS) == DIFFERENT

    def _counted_measure(self, noun: Mention | None) -> Column | None:
        """The column that holds the number asked for, where the rows are not what is counted."""
        if noun and noun.kind == "column":
            is_thing = noun.is_exact and not noun.is_subject and not self._measures_of(noun)
            if noun.used or is_thing:
                return None
        is_named = bool(noun and noun.is_exact and self._measures_of(noun))
        for each in self.free("column"):
            # The "paid" of "how many women paid cash" asks for no price.
            each.used = each is not noun and each.stems <= LIGHT and not each.is_exact
        if is_named or self._says_measure():
            measure = self._named_measure()
            if measure and noun and noun.stems & CONCEPTS["people"] and not measure.decimals:
                noun.used = True
            return measure
        if not noun:
            return None
        quantities = [c for c in self.table.measures if {*c.words} & CONCEPTS["quantity"]]
        about = next((each.about for each in self.conditions if each.mention is noun), "")
        is_goods = about == self.table.label.name or {*stems(spaced(about))} & vocabulary.GOODS
        if is_goods and quantities:
            return self.choose(dict.fromkeys(quantities, 1.0))
        return self._bare_count(noun) or self._tally(noun)

    def _read_lookup(self) -> None:
        draft, ask = self.draft, self.has(*ASKS)
        noun = self._noun_after(ask) if ask else None
        asks_for_text = ask and (
            ask.cue in ("who", "when", "where") or (noun and not self._measures_of(noun))
        )
        column = None if asks_for_text else self._named_measure()
        column = column or self._asked_for()
        if (
            ask and ask.cue == "list" and column and column.is_unique and not column.is_measure
        ) or (
            column
            and noun
            and noun.is_subject
            and column.kind == "date"
            and ask
            and ask.cue == "list"
        ):
            column = None
        if not column and ask and ask.cue != "list":
            if self.table.label.name in self._pinned or not noun:
                raise Unaccounted(*self.free("unknown"))
            column = self.table.label
        if not draft.filters and not (ask and (ask.cue == "list" or (noun and noun.is_plural))):
            raise Unaccounted(*self.free("unknown"))
        if (not ask and not column) or (column and column.name in self._pinned):
            raise Unaccounted(*self.free("unknown"))
        draft.column = column.name if column else None
        if draft.plus:
            draft.operation = "sum"
        elif column and any("total" in m.stems and column in m.columns for m in self.mentions):
            draft.operation = "sum" if column.is_measure else "list"
        elif column and self._is_booked(column) and not (ask and ask.cue == "list"):
            draft.operation = "sum"

    def _is_booked(self, column: Column) -> bool:
        """Money on dated rows, as in a ledger: "the revenue in March" is a sum."""
        is_dated = any(each.kind == "date" for each in self.table.columns)
        is_money = column.is_measure and adds_up(column) and may_be_money(column)
        return is_dated and is_money and not self.draft.step and not self.has("single", "each")

    def _check(self) -> None:
        draft, left = self.draft, []
        involved = self._filtered | {draft.column, draft.order_by, draft.group_by, draft.times}
        for mention in self.mentions:
            if mention.used or mention.kind == "subject" or mention.cue in vocabulary.HARMLESS_CUES:
                continue
            if mention.text == "people" and draft.operation in ("average", "median"):
                continue
            if (
                mention.stems <= CONCEPTS["wins"]
                and involved & {c.name for c in self.table.measures} - self._filtered
            ):
                continue
            if mention.stems <= CONCEPTS["dollars"] | {"price"} and self._may_be_in_dollars():
                continue
            if any(column.name in involved for column in mention.columns):
                continue
            if mention.kind == "column" and self._is_harmless(mention):
                continue
            if mention.kind in ("cue", "number") and mention.is_subject:
                continue
            left.append(mention)
        if left:
            raise Unaccounted(*left)
        for ask, noun in pairwise(self.wording.mentions):
            if ask.cue == "which" and noun.stems & PERIOD_NOUNS.keys() and not noun.used:
                raise Unaccounted(noun)
        if draft.group_by and draft.group_by == draft.column:
            raise Unaccounted
        if self.places and not draft.order:
            raise Unaccounted(*self.places)
        if draft.step and (draft.operation != "list" or draft.order):
            raise Unaccounted
        if (
            any(each.columns for each in self.conditions)
            and draft.operation.startswith("count")
            and not self._filtered & {c.name for each in self.conditions for c in each.columns}
        ):
            raise Unaccounted(*(each.mention for each in self.conditions if each.columns))

    def _may_be_in_dollars(self) -> bool:
        names = (self.draft.column, self.draft.order_by, *self._filtered)
        return any(
            may_be_money(column)
            and not self.table.currencies_of(column)
            and {each.unit for each in column.amounts.values()} <= {"", "$", "USD"}
            and not {*column.words} & CONCEPTS["euros"]
            for column in self.table.measures
            if column.name in names
        )

    def _is_harmless(self, mention: Mention) -> bool:
        """A word for what the rows are, or for how they stand to a value, says nothing more."""
        if mention.is_subject or mention.stems <= LIGHT | ROW_NOUNS:
            return True
        best = max(mention.columns, key=mention.columns.__getitem__)
        is_of_all_rows = self.draft.operation == "count" and not self._filtered
        if best.is_measure or is_flag(best) or (is_of_all_rows and best.kind != "date"):
            return False
        is_always_filled = all(cell in best.typed for cell in best.cells)
        if (
            not is_always_filled
            and self.draft.operation in ("count", "sum")
            and best.kind == "date"
        ):
            self.draft.filters.append(Filter(column=best.name, test="is filled"))
            return True
        return is_always_filled
