"""Questions that compare: two figures with each other, or all rows to find the top ones."""

from itertools import pairwise

from rag.answers.tables import vocabulary
from rag.answers.tables.columns import ASKS, Columns
from rag.answers.tables.mentions import Mention, Wording
from rag.answers.tables.reading import AVERAGE, EACH_ROW, SUM, Condition, Unaccounted, adds_up
from rag.answers.tables.vocabulary import CONCEPTS, PERIOD_NOUNS, ROW_NOUNS
from rag.tables.plan import Comparison, Side
from rag.tables.table import Column
from rag.tables.values import NO_YEAR

_UP = ("highest", "most", "commonest", "more")
_DOWN = ("lowest", "least", "less")
_PERCENT = {"percent", "percentag", "pct", "prozent"}
_IN_ORDER = ("first", "last", "earliest", "latest")


class Comparisons(Columns):
    def _comparison(self) -> Comparison | None:
        for name, sign in pairwise(self.wording.mentions):
            sign.used |= sign.cue == "percent" and any("%" in each.name for each in name.columns)
        if percent := self.has("percent"):
            # "What percent were speeding" looks up "Percentage who were speeding".
            named = [self._measures_of(m) for m in self.free("column") if not m.is_subject]
            percent.used = (
                not self.has("change", "more", "less")
                and all({*column.words} & _PERCENT for fits in named for column in fits)
                and any(named)
            )
        more = self.has("more", "less")
        opening = more and self.beside(more, -1, within=0)
        by_how_much = opening and opening.cue in ("count", "amount", "percent", "times")
        is_asked = by_how_much or (more and self.has("than") and self.has("amount", "percent"))
        if self.has("ratio") or (opening and opening.cue == "times"):
            return "ratio"
        if is_asked or self.has("change"):
            return "percentage change" if self.has("percent") else "difference"
        if self.has("difference"):
            return "percentage change" if self.has("percent") else "gap"
        percent, count = self.has("percent"), self.has("count")
        return "percentage" if percent and not (count and count.start < percent.start) else None

    def _read_sides(self) -> None:
        if not (compare := self._comparison()):
            return
        is_change, is_less = bool(self.has("change")), bool(self.has("less"))
        self.draft.compare = compare
        cues = ("ratio", "change", "difference", "percent", "more", "less", "than", "between")
        self.take(*cues, *["times"] * (compare == "ratio"))
        if compare == "percentage":
            parts = [each for each in self.conditions if each.filters]
            parts = [each for each in parts if not each.mention.period] or parts
            if not parts:
                raise Unaccounted
            chosen = [each for each in parts if each.about == parts[-1].about]
            self.conditions = [each for each in self.conditions if each not in chosen]
            self.draft.this = Side(filters=self._merged(chosen))
            return
        this, base = self._two_sides(is_change)
        if is_less and compare == "difference":
            this, base = base, this
        self.draft.this, self.draft.base = this, base

    def _two_sides(self, is_change: bool) -> tuple[Side, Side]:
        pairs = [
            (a, b)
            for at, a in enumerate(self.conditions)
            for b in self.conditions[at + 1 :]
            if (a.about == b.about and all(f.test == "is" for f in a.filters + b.filters))
            or (a.about == b.about and a.mention.period and b.mention.period)
        ]
        if len(pairs) == 1:
            a, b = pairs[0]
            self.conditions = [each for each in self.conditions if each not in (a, b)]
            if a.mention.period and b.mention.period and is_change:
                a, b = (a, b) if a.mention.period > b.mention.period else (b, a)
            elif is_change:
                a, b = b, a
            return self._side(a), self._side(b)
        years = [each for each in self.conditions if each.mention.period and each.mention.number]
        if not pairs and is_change and len(years) == 1:
            self.conditions.remove(year := years[0])
            before = f"{(year.mention.number or 0) - 1:.0f}"
            wide = [each for each in self.table.columns if (each.period or "")[:4] == before]
            filters = [each.model_copy(update={"values": [before]}) for each in year.filters]
            if all(each.test == "is" for each in filters) and (filters or wide):
                base = Condition(year.mention, filters, [] if filters else wide)
                return self._side(year), self._side(base)
        named = [each for each in self.free("column") if self._measures_of(each)]
        named = [each for each in named if not each.is_subject or each.is_exact]
        if pairs or len(named) != 2:
            raise Unaccounted
        first, second = (self.measure_among(self._measures_of(each)) for each in named)
        named[0].used = named[1].used = True
        first, second = (second, first) if is_change else (first, second)
        return Side(column=first.name), Side(column=second.name)

    def _side(self, condition: Condition) -> Side:
        if not condition.columns:
            return Side(filters=condition.filters)
        column = self.choose({each: self.named(each) for each in condition.columns})
        for mention in self.mentions:
            mention.used |= mention.kind == "column" and column in mention.columns
        return Side(column=column.name)

    def _read_group(self) -> None:
        for cue in self.free("cue"):
            if cue.cue not in ("each", "by") and not (cue.cue == "after" and cue.text == "nach"):
                continue
            noun = self._noun_after(cue) or self.wording.mentions[-1]
            is_period = bool(noun.stems & PERIOD_NOUNS.keys()) and noun.start == cue.end
            if noun.used or noun.start < cue.start:
                continue
            is_measure = self._measures_of(noun) and (cue.cue == "by" and self.has(*_UP, *_DOWN))
            if noun.stems & ROW_NOUNS or is_measure or not (noun.kind == "column" or is_period):
                cue.used = True
            elif column := self._thing(noun):
                cue.used = True
                is_each_row = column.is_unique and self.draft.group_dates_by in (None, "day")
                if not (is_each_row and self.has("average", *_UP, *_DOWN)):
                    self.draft.group_by = column.name

    def _read_ranking(self) -> bool:
        draft = self.draft
        is_choice = any(each.test == "is" and len(each.values) == 2 for each in draft.filters)
        cues = [*_UP, *_DOWN] if is_choice else [*_UP[:-1], *_DOWN[:-1]]
        if not (end := self.has(*cues) or self.has(*_IN_ORDER)):
            return False
        end.used = True
        for place in self.places:
            is_ordinal = not place.text.isdigit() and place.text not in vocabulary.NUMBERS
            if not 1 <= (number := int(place.number or 0)) <= 1000:
                raise Unaccounted(place)
            draft.skip, draft.limit = (number - 1, 1) if is_ordinal else (0, number)
        opening = self.has("count", "amount", "sum", "average")
        opening = opening if opening and opening.start < end.start else None
        if opening and (draft.limit > 1 or opening.cue == "count"):
            raise Unaccounted  # it computes with the top rows
        if end.cue in _IN_ORDER:
            self._read_order(end)
            return True
        draft.order = "highest" if end.cue in _UP else "lowest"
        is_frequency = bool(self.take("often")) or end.cue == "commonest"
        count, noun = self.take("count"), self._noun_after(end)
        noun = self._noun_after(count) if count else noun
        ask = self.has(*ASKS)
        head = self._noun_after(ask) if ask else None
        head = head or (noun if noun and noun.stems & PERIOD_NOUNS.keys() else None)
        names = [each.stems for each in self.free("column") if self._measures_of(each)]
        # "How old is the oldest?" names the figure twice.
        wants_the_figure = len(names) > len({*names}) and (not head or head.stems in names)
        wants_the_figure |= bool(self.has("amount"))
        shown = None
        if head and not head.used and head is not noun and not wants_the_figure:
            shown = self._thing(head)
            if head.kind == "subject" and ask and ask.text == "which":
                shown = self.table.label
        is_frequency &= not (shown and shown.is_unique and draft.group_dates_by in (None, "day"))
        measure = None if is_frequency else self._named_measure()
        if measure and draft.plus and head and head.stems & PERIOD_NOUNS.keys():
            head.used = draft.each_column = True
            draft.operation, draft.column = "sum", measure.name
            return True
        counts = is_frequency or (
            not measure and (end.cue in ("most", "least", "more", "less") or count)
        )
        if counts and noun and not is_frequency:
            if measure := self._bare_count(noun) or self._tally(noun):
                counts = False
            elif noun.kind == "unknown":
                self._take_for_rows(noun)
            elif noun.kind == "column":
                noun.used = True
        if not counts and not measure:
            if noun and noun.stems & CONCEPTS["age"]:
                noun.used, end.cue = True, "earliest" if end.cue == "highest" else "latest"
                self._read_order(end, shown)
                return True
            measure = self._measure()
        if measure and {*measure.words} & CONCEPTS["rank"] and end.cue in ("highest", "lowest"):
            draft.order = "lowest" if draft.order == "highest" else "highest"
            if measure.cells[0] not in measure.typed:
                raise Unaccounted(end)  # the first places are marked in some other way
        if not wants_the_figure:
            shown = shown or self._shown_in_ranking(ask, head, is_choice)
        if shown and (draft.group_by or (shown is measure and head) or shown.name in self._pinned):
            raise Unaccounted
        if not measure:
            if (
                not shown
                or (shown.is_unique and not draft.group_dates_by)
                or (end.cue in ("more", "less") and not noun)
            ):
                raise Unaccounted
            self.take("times", "sum")
            draft.operation, draft.group_by = "count", shown.name
        elif draft.plus and not shown:
            raise Unaccounted
        elif not shown and draft.limit == 1 and not draft.skip:
            draft.operation = "maximum" if draft.order == "highest" else "minimum"
            draft.column, draft.order = measure.name, None
            if "total" in measure.words:
                self.take("sum")
        else:
            self._rank(shown, measure, end)
        return True

    def _shown_in_ranking(
        self, ask: Mention | None, head: Mention | None, is_choice: bool
    ) -> Column | None:
        if (is_choice and self.has("or", "between")) or (is_choice and self.take("than")):
            self.take("or", "between")
        for mention in self.free("column"):
            # In "the highest salary in the survey" or "in a single day", nothing is asked for.
            if self.cue_beside(mention, -1, "single") or (
                not head and _is_background(self.wording, mention)
            ):
                mention.used = True
        for mention in self.free("unknown"):
            mention.used = (
                bool(mention.stems & PERIOD_NOUNS.keys())
                and mention is not head
                and any(each.kind == "date" and each.is_unique for each in self.table.columns)
            )
        if shown := self._asked_for():
            return shown
        if is_choice:
            name = next(each.column for each in self.draft.filters if len(each.values) == 2)
            return next(each for each in self.table.columns if each.name == name)
        names_a_row = ask and (ask.text == "which" or (head and head.start == ask.end))
        # "The cheapest flight" is a row, and "the lowest price" a figure.
        names_a_row = names_a_row or any(
            end.cue in (*_UP, *_DOWN)
            and self._measures_of(figure)
            and noun.kind == "subject"
            and self.table.label.is_name
            for end, figure, noun in zip(
                *(self.wording.mentions[n:] for n in range(3)), strict=False
            )
        )
        return self.table.label if names_a_row or self.draft.limit > 1 else None

    def _rank(self, shown: Column | None, measure: Column, end: Mention) -> None:
        draft = self.draft
        how: str | None = AVERAGE if self.take("average") else SUM if self.take("sum") else None
        is_single = not shown or (shown.is_unique and draft.group_dates_by in (None, "day"))
        if is_single or (not how and (self.has("single") or not adds_up(measure))):
            how = EACH_ROW
        elif not how and (end.cue in ("most", "least") or measure.period or draft.limit > 1):
            how = SUM
        how = how or self._hint(SUM, EACH_ROW)
        if how == EACH_ROW or not shown:
            if draft.plus:
                raise Unaccounted
            draft.column, draft.order_by = (shown or measure).name, measure.name
        else:
            draft.operation = "sum" if how == SUM else "average"
            draft.column, draft.group_by = measure.name, shown.name

    def _read_order(self, end: Mention, shown: Column | None = None) -> None:
        draft = self.draft
        draft.order = "lowest" if end.cue in ("first", "earliest") else "highest"
        dates = [each for each in self.table.columns if each.kind == "date" or each.is_year]
        dates = [e for e in dates if not str(min(e.typed.values(), key=str)).startswith(NO_YEAR)]
        if self.wording.tokens[end.start - 1].stem in vocabulary.PLACING:
            raise Unaccounted(end)  # "came first" is a result, which the order need not show
        as_listed = {"list", "tabl", "chart", "row"} & {t.stem for t in self.wording.tokens}
        if dates and (end.cue in ("earliest", "latest") or not as_listed):
            by = self.date_among(dates)
            if not self.has("when"):
                for verb in self.free("column"):
                    verb.used = by in verb.columns and verb.text.endswith("ed")
            # Rows in the order of their years also say what came first within a year.
            years = [by.typed[cell] for cell in by.cells if cell in by.typed]
            draft.order_by = None if years == sorted(years, key=str) else by.name
        elif end.cue in ("earliest", "latest"):
            raise Unaccounted(end)
        shown = shown or self._asked_for()
        if not shown and draft.limit == 1 and self.table.label.name not in self._pinned:
            shown = self.table.label
        draft.column = shown.name if shown else None


def _is_background(wording: Wording, mention: Mention) -> bool:
    before = [token.text for token in wording.tokens[max(mention.start - 3, 0) : mention.start]]
    return "name" not in before and bool(
        {"in", "a", "an", "any", "of", "on", "for"} & {*before[-2:]}
    )
