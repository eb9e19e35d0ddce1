"""The conditions that a question puts on a table's rows and on which column is read."""

from collections.abc import Sequence

from rag.answers.tables import vocabulary
from rag.answers.tables.mentions import Mention
from rag.answers.tables.reading import (
    Condition,
    Reading,
    Unaccounted,
    is_flag,
    scale_of_a_percentage,
)
from rag.answers.tables.vocabulary import CONCEPTS, FILLERS, LIGHT, ROW_NOUNS
from rag.tables.plan import Filter, Test
from rag.tables.table import Column
from rag.tables.values import NO_YEAR, is_within, stems

_TESTS: dict[str, Test] = {"more": ">", ">": ">", "above": ">", "after": ">", "since": ">="}
_TESTS |= {"less": "<", "<": "<", "below": "<", "before": "<", "until": "<="}
_TESTS |= {">=": ">=", "<=": "<=", "or more": ">=", "or less": "<=", "exactly": "is"}
_OPPOSITES: dict[Test, Test] = {"is": "is not", ">": "<=", "<": ">=", ">=": "<", "<=": ">"}
_BY_HOW_MUCH = ("count", "amount", "percent", "times")
_MONTH = (["month"], ["monat"])
_ENDS = ("highest", "lowest", "first", "last", "earliest", "latest", "most", "least")


class Conditions(Reading):
    def read_conditions(self) -> None:
        for mention in self.free("value"):
            self._value(mention)
        for mention in self.mentions:
            if not mention.used and mention.kind in ("number", "period"):
                self._literal(mention)
        for mention in self.free("cue"):
            self._between_columns(mention)
        for mention in self.free("column"):
            self._state(mention)
        if (
            (no := self.has("not"))
            and no.text in ("no", "without", "keine")
            and (noun := self.beside(no, 1))
            and noun.kind == "subject"
        ):
            no.used = True
            self._add(no, self.unnamed_measure(), "is", ["0"])

    def _merged(self, conditions: Sequence[Condition]) -> list[Filter]:
        """Two values of one column are alternatives, unless they are words of the same cells."""
        filters: list[Filter] = []
        earlier: dict[tuple[str, str], tuple[Filter, Mention]] = {}
        for condition in conditions:
            mention = condition.mention
            for each in (each.model_copy() for each in condition.filters):
                key = (each.column, each.test)
                if each.test != "is" or key not in earlier:
                    filters.append(each)
                    earlier[key] = each, mention
                    continue
                first, said = earlier[key]
                links = [m for m in self.free("cue") if said.end <= m.start < mention.start]
                links = [link for link in links if link.cue in ("and", "or", "plus")]
                shared = [value for value in first.values if value in each.values]
                if not links and not shared:
                    raise Unaccounted(mention)
                first.values = list(dict.fromkeys(first.values + each.values)) if links else shared
                for link in links:
                    link.used = True
        return filters

    def _add(self, mention: Mention, column: Column, test: Test, values: list[str]) -> None:
        mention.used = True
        wanted = Filter(column=column.name, test=test, values=values)
        self.conditions.append(Condition(mention, [wanted], []))

    def _is_denied(self, mention: Mention) -> bool:
        """Also after "except A and", and across a column's name."""
        before = self.beside(mention, -1)
        if before and before.cue in ("and", "or") and (earlier := self.beside(before, -1)):
            last = next((each for each in self.conditions if each.mention is earlier), None)
            return bool(last and last.filters and last.filters[0].test == "is not")
        while before and (before.kind == "column" or before.cue in ("from", "to", "by")):
            before = self.beside(before, -1)
        if before and before.cue == "not" and not before.used:
            before.used = True
            return True
        return False

    def _value(self, mention: Mention) -> None:
        others = [each for each in self.mentions if each.kind == "value" and each is not mention]
        touching = [
            each for each in others if mention.start == each.end or mention.end == each.start
        ]
        asked = [
            m for m in self.mentions if (w := self.beside(m, -1, within=0)) and w.cue == "which"
        ]

        def fit(column: Column) -> float:
            size = len(mention.stems - FILLERS)
            share = max(size / max(len(stems(cell)), 1) for cell in mention.cells[column][:50])
            return (
                2 * self._label_of(mention, column)
                + 0.1 * self.named(column)
                + 0.5 * any(column in each.columns for each in others if each not in touching)
                - any(column in each.columns and each.is_exact for each in touching)
                - 3 * any(column in each.columns and each.kind == "column" for each in asked)
                + (0 if mention.is_exact else min(share, 1))
            )

        column = self.choose({column: fit(column) for column in mention.columns})
        for step in (-1, 1):
            label = self.beside(mention, step, within=1)
            if label and label.kind == "column" and column in label.columns and label not in asked:
                label.used = True
        self._add(
            mention, column, "is not" if self._is_denied(mention) else "is", mention.cells[column]
        )
        if neighbour := self.cue_beside(mention, -1, "after", "before", "above", "below"):
            if neighbour.text != "nach":  # which also means "to"
                self.draft.step = 1 if neighbour.cue in ("after", "below") else -1
            neighbour.used = True

    def _literal(self, mention: Mention) -> None:
        before, after = self.beside(mention, -1, within=1), self.beside(mention, 1, within=0)
        if (
            mention.kind == "number"
            and any(e and e.cue in _ENDS for e in (before, after))
            and not (after and after.cue in ("first", "last") and before and before.cue in _TESTS)
        ):
            mention.used = True
            self.places.append(mention)
            return
        test, lead = self._test(mention)
        upper = self._upper_end(mention, lead)
        cue = self.beside(lead, 0) if lead is not mention else None
        counts = cue and cue.cue in ("more", "less", ">", "<", "above", "below", ">=")
        label = self._number_column(mention, lead, upper, is_tested=test != "is" or bool(upper))
        if mention.period and not (mention.number and (counts or (label and label[1] >= 1))):
            self._period(mention, test, upper)
            return
        scale = 1.0
        if label:
            column = label[0]
        elif test != "is" or upper:
            named = {c: fit for c in self.table.measures if (fit := self.named(c))}
            column = self.measure_among(named) if named else self.unnamed_measure()
        elif mention.is_subject:
            mention.used = True
            return
        else:
            column = self._holder_of(mention)
        if (sign := self.cue_beside(upper or mention, 1, "percent")) and sign.text != "share":
            sign.used, scale = True, scale_of_a_percentage(column, mention)
        if upper:
            self._add(mention, column, ">=", [_digits(mention, scale)])
            self._add(upper, column, "<=", [_digits(upper, scale)])
        else:
            test = _OPPOSITES[test] if self._is_denied(lead) else test
            self._add(mention, column, test, [_digits(mention, scale)])

    def _test(self, mention: Mention) -> tuple[Test, Mention]:
        """The test, and the first mention that belongs to the condition."""
        for other in (after := self.beside(mention, 1), after and self.beside(after, 1, within=0)):
            if other and other.cue in ("or more", "or less") and not other.used:
                other.used = True
                return _TESTS[other.cue], mention
        before = self.beside(mention, -1, within=2)
        if before and before.cue == "than":
            than, before = before, self.beside(before, -1)
            while before and before.kind == "column":
                before = self.beside(before, -1)
            opening = before and self.beside(before, -1, within=0)
            if (
                not before
                or before.cue not in ("more", "less")
                or (mention.period and not mention.number)
            ):
                return "is", mention
            if (opening and opening.cue in ("count", "amount", "percent")) or (
                mention.period and mention.start > than.end
            ):
                return "is", mention
            than.used = True
        if before and before.cue in _TESTS and not before.used:
            before.used = True
            return _TESTS[before.cue], before
        return "is", mention

    def _upper_end(self, mention: Mention, lead: Mention) -> Mention | None:
        """Of a range. In a comparison, "from 2021 to 2022" gives the two sides instead."""
        link = self.cue_beside(mention, 1, "to", "and", "until")
        upper = link and self.beside(link, 1, within=1)
        between = self.cue_beside(lead, -1, "between")
        if not link or not upper or upper.kind not in ("number", "period"):
            return None
        if (link.cue == "and" and not between) or self.has("change", "difference", "ratio"):
            return None
        for each in filter(None, (link, upper, between)):
            each.used = True
        return upper

    def _number_column(
        self, mention: Mention, lead: Mention, upper: Mention | None, *, is_tested: bool
    ) -> tuple[Column, float] | None:
        """The column that is named right beside the number."""
        before = self.beside(lead, -1, within=2)
        while before and before.cue in ("between", "from", "not", "exactly"):
            before = self.beside(before, -1, within=2)
        if lead is not mention and (inner := self.beside(lead, 1)) and inner.kind == "column":
            before = inner
        after = self.beside(upper or mention, 1, within=1)
        if after and after.cue in ("or more", "or less", "percent"):
            after = self.beside(after, 1, within=0)
        fits: dict[Column, float] = {}
        labels = [each for each in (before, after) if each and each.kind == "column"]
        for label in labels:
            for column, fit in label.columns.items():
                holds = (
                    mention.number in column.typed.values() if column.kind == "number" else False
                )
                if mention.period and (column.is_year or (not is_tested and not holds)):
                    continue
                if mention.period and (column.is_measure or lead.start > label.end):
                    continue
                if column.kind == "number" and (column.is_measure or not is_tested or fit >= 2):
                    elsewhere = self.named(column) - fit * len(label.stems)
                    is_key = column.is_key and not is_tested
                    fits[column] = fits.get(column, 0) + fit + holds * (not is_tested) + is_key
                    fits[column] += 0.5 * max(elsewhere, 0) * is_tested + 0.05 * (label is after)
        if not fits:
            return None
        column = self.measure_among(fits)
        for label in labels:
            label.used |= column in label.columns
        return column, fits[column]

    def _holder_of(self, mention: Mention) -> Column:
        """A bare number is one more of the last kind, or else a value that identifies a row."""
        link = self.beside(mention, -1)
        if link and link.cue in ("and", "or", "than", "to"):
            for earlier in reversed(self.conditions):
                if earlier.mention.kind == "number":
                    return next(each for each in self.table.columns if each.name == earlier.about)
        is_ordinal = not mention.text.isdigit() and mention.text not in vocabulary.NUMBERS
        holders = [
            column
            for column in self.table.columns
            if column.kind == "number" and mention.number in column.typed.values()
            if (CONCEPTS["rank"] & {*column.words} if is_ordinal else not column.is_measure)
        ]
        if not holders or mention.text in vocabulary.NUMBERS:
            raise Unaccounted(mention)
        return self.choose(dict.fromkeys(holders, 1.0))

    def _period(self, mention: Mention, test: Test, upper: Mention | None) -> None:
        assert mention.period
        first, last = (
            mention.period[0],
            (upper.period if upper and upper.period else mention.period)[1],
        )
        if first.startswith(NO_YEAR):  # "from March to May 2024", "March and May 2024"
            later = (m.period[0] for m in self.mentions if m.period and m.start > mention.start)
            year = next((each[:4] for each in later if len(each) > 4), NO_YEAR)
            first, last = year + first[4:], last.replace(NO_YEAR, year)
        bounds: list[tuple[Test, str]] = [(">=", first), ("<=", last)]
        if test != "is" or first == last:
            bounds = [(test, last if test in (">", "<=") else first)]
        if self._is_denied(mention):
            if len(bounds) > 1:
                raise Unaccounted(mention)
            bounds = [(_OPPOSITES[test], bounds[0][1])]
        mention.used = True
        for step in (-1, 1):
            if (noun := self.beside(mention, step)) and noun.stems & vocabulary.PERIOD_NOUNS.keys():
                noun.used |= noun.kind == "unknown"
        wide = [c for c in self.table.columns if c.period and is_within(c.period, bounds)]
        years = {word for word in self.wording.subject if word.isdigit() and len(word) == 4}
        neighbours = [self.beside(mention, step, within=1) for step in (-1, 1)]
        is_its_name = first in years and test == "is"
        if wide:
            self.conditions.append(Condition(mention, [], wide))
        elif is_its_name and len(years) == 1 and any(e and e.kind == "subject" for e in neighbours):
            return
        elif filters := self._on_dates(mention, bounds):
            self.conditions.append(Condition(mention, filters, []))
        elif not is_its_name:
            raise Unaccounted(mention)

    def _on_dates(self, mention: Mention, bounds: list[tuple[Test, str]]) -> list[Filter]:
        value = bounds[0][1]
        full = [c for c in self.table.columns if c.kind == "date" and not _lacks_years(c)]
        yearless = [c for c in self.table.columns if c.kind == "date" and c not in full]
        years = [column for column in self.table.columns if column.is_year]
        options = full + (years if len(value) == 4 else yearless if value[:4] == NO_YEAR else [])
        if options:
            column = self.date_among(options, mention)
            return [Filter(column=column.name, test=test, values=[at]) for test, at in bounds]
        if (
            len(value) > 4
            and years
            and yearless
            and len({at[:4] for _, at in bounds}) == 1
            and (bounds[0][0] == "is" or len(bounds) == 2)
        ):
            name = yearless[0].name
            rest = [Filter(column=name, test=t, values=[NO_YEAR + at[4:]]) for t, at in bounds]
            return [*rest, Filter(column=years[0].name, values=[value[:4]])]
        months = [c for c in self.table.columns if c.kind == "number" and c.words in _MONTH]
        if len(value) == 7 and months and bounds[0][0] == "is" and (years or value[:4] == NO_YEAR):
            in_year = [
                Filter(column=c.name, values=[value[:4]]) for c in years if value[:4] != NO_YEAR
            ]
            return [Filter(column=months[0].name, values=[value[5:]]), *in_year[:1]]
        holders = [c for c in self.table.columns if mention.text in c.holders]
        if holders and bounds[0][0] == "is":
            column = self.choose({each: self.named(each) for each in holders})
            return [Filter(column=column.name, values=column.holders[mention.text])]
        return []

    def _between_columns(self, cue: Mention) -> None:
        """ "Stock below the reorder level", "more women than men", "shipped after it was due"."""
        test, before = _TESTS.get(cue.cue, "is"), self.beside(cue, -1)
        if cue.used or test == "is" or self.draft.step or (before and before.cue in _BY_HOW_MUCH):
            return
        link = self.has("than") if cue.cue in ("more", "less") else cue
        if not link or link.start < cue.start:
            return
        kind = "date" if cue.cue in ("after", "before") else "number"
        named = [m for m in self.free("column") if any(c.kind == kind for c in m.columns)]
        earlier, later = [m for m in named if m.end <= link.start], self.beside(link, 1)
        if not earlier or not later or later not in named:
            return
        sides: list[Column] = []
        for words in (earlier[-1:], [m for m in named if m.start >= link.end][:2]):
            options = {c for m in words for c in m.columns if c.kind == kind and c not in sides}
            fits = {
                c: sum(m.columns.get(c, 0) for m in words)
                for c in self.table.columns
                if c in options
            }
            if not fits:
                return
            sides.append(self.choose(fits))
        for mention in named:
            mention.used = any(side in mention.columns for side in sides) and not (
                self.cue_beside(mention, -1, "which", "count")
            )
        cue.used = link.used = True
        test = _OPPOSITES[test] if self._is_denied(cue) else test
        wanted = Filter(column=sides[0].name, test=test, other=sides[1].name)
        self.conditions.append(Condition(cue, [wanted], []))

    def _state(self, mention: Mention) -> None:
        """A column's name alone can be a condition: "discontinued", "without a region"."""
        best = max(mention.columns.values())
        columns = [column for column, fit in mention.columns.items() if fit >= best - 0.01]
        asks_for_it = self.cue_beside(mention, -1, "which", "each", "by")
        flags = [column for column in columns if is_flag(column)]
        if flags and best >= 1 and not asks_for_it and not mention.is_subject:
            column = self.choose(dict.fromkeys(flags, 1.0))
            if not any(each.about == column.name for each in self.conditions):
                yes = [cell for cell in column.distinct if cell.lower() in vocabulary.YES]
                self._add(mention, column, "is not" if self._is_denied(mention) else "is", yes)
            return
        lacks = self.cue_beside(mention, -1, "not", "empty") or self.cue_beside(mention, 1, "empty")
        if lacks:
            lacks.used = True
            column = self.choose(dict.fromkeys(columns, 1.0))
            has_zeros = column.is_measure and lacks.cue == "not" and 0 in column.typed.values()
            self._add(mention, column, "is" if has_zeros else "is empty", ["0"] * has_zeros)
        elif not asks_for_it and not mention.is_subject and not mention.stems & (LIGHT | ROW_NOUNS):
            # "Refunds", where the column "Sale or refund" has "Refund" in a few rows.
            cells = set(columns[0].holders.get(min(mention.stems), ()))
            held = sum(cell in cells for cell in columns[0].cells) if cells else 0
            if not mention.is_exact and 0 < 2 * held < len(columns[0].cells):
                self._add(mention, columns[0], "is", sorted(cells))


def _lacks_years(column: Column) -> bool:
    return all(str(day).startswith(NO_YEAR) for day in column.typed.values())


def _digits(mention: Mention, scale: float) -> str:
    return f"{(mention.number or 0) * scale:.15g}"
