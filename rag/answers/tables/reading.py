"""A question being read against one table: which words are used up, and which column is meant."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from rag.answers.tables import vocabulary
from rag.answers.tables.mentions import Mention, Wording
from rag.answers.tables.vocabulary import CONCEPTS, LIGHT, MONEY, PERIOD_NOUNS, ROW_NOUNS
from rag.tables.plan import Filter, Plan, currencies_of
from rag.tables.table import Column
from rag.tables.values import is_currency

SUM, AVERAGE, EACH_ROW = "sum", "average", "single rows"
"""Hints that settle how several rows are taken together."""
ASKS = ("which", "who", "when", "where", "list")

_TIE = 0.01
_MEANS_IT = 0.45
_CLEAR_LEAD = 0.07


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
            is_noun = mention.kind not in ("cue", "light") or bool(mention.stems & ROW_NOUNS)
            if is_noun:
                run.append(mention)
                if mention.text.endswith("s") and mention.kind != "value":
                    break
            elif (
                run
                or (mention.cue and mention.cue not in ("distinct", "sum", "more", "less"))
                or (
                    mention.kind == "light"
                    and mention.text not in ("of", "the", "our", "all", "other")
                )
            ):
                break
        named = [each for each in run if each.kind == "column" and not each.used]
        if run and (run[-1].text.endswith("s") or not named):
            return run[-1]
        return named[0] if named else None

    def measure_among(self, fits: Mapping[Column, float]) -> Column:
        """Of equals, a total goes before a unit's amount, and one currency before many."""
        is_single = bool(self.has("single", "each")) and not self.has("sum", "average")

        def leaning(column: Column) -> float:
            is_total = "total" in column.words
            is_mixed = (beside := currencies_of(self.table, column)) and len(beside.distinct) > 1
            is_set = beside and any(each.about == beside.name for each in self.conditions)
            return 0.05 * is_total * (-1 if is_single else 1) - 0.9 * bool(is_mixed and not is_set)

        return self.choose({column: fit + leaning(column) for column, fit in fits.items()})

    def unnamed_measure(self) -> Column:
        """What a question means that names no column: the period's, the total, or the only one."""
        if periods := [column for each in self.conditions for column in each.columns]:
            return periods[0]
        if said := [column for each in self.mentions if each.cue for column in each.columns]:
            return said[-1]
        totals = [each for each in self.table.measures if each.words in (["total"], ["gesamt"])]
        if not (options := totals or [c for c in self.table.measures if not is_flag(c)]):
            raise Unaccounted
        return self.choose(dict.fromkeys(options, 1.0))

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

    def _says_measure(self) -> bool:
        wide = any(each.columns for each in self.conditions)
        return wide or any(self._measures_of(e) and not e.is_subject for e in self.free("column"))

    def _named_measure(self) -> Column | None:
        wide = [column for each in self.conditions for column in each.columns]
        if wide:
            fits = {each: self.named(each) for each in wide}
            wide = [each for each in wide if fits[each] == max(fits.values())]
            if len({each.period for each in wide}) < len(wide):
                wide = [self.choose(fits)]
            self.draft.plus = [self.use(each).name for each in wide[1:]]
            for mention in self.free("unknown"):
                mention.used = bool(mention.stems & MONEY)
            return self.use(wide[0])
        said = [each for each in self.free("column") if self._measures_of(each)]
        loose = [each for each in self.free("unknown") if each.stems & MONEY]
        loose += [m for m in self.wording.mentions if m.kind == "light" and m.text in ("charge",)]
        if loose and not any(each.is_exact for each in said) and (meant := self._by_meaning()):
            return meant
        if not said:
            return self._by_meaning()
        if (times := self.has("times")) and (factors := self._factors(times)):
            self.draft.times = factors[1].name
            return factors[0]
        fits = {c: self.named(c) for each in said for c in self._measures_of(each)}
        column = self.use(self.measure_among(fits))
        for other in self.free("column"):
            link = self.cue_beside(other, -1, "and", "plus")
            if (
                link
                and other.is_exact
                and self._measures_of(other)
                and (link.cue == "plus" or self.has("sum") or self.has("count"))
            ):
                link.used = other.used = True
                self.draft.plus.append(self.choose(self._measures_of(other)).name)
        return column

    def _factors(self, times: Mention) -> list[Column]:
        sides = [self.beside(times, step, within=1) for step in (-1, 1)]
        if not all(each and each.kind == "column" and self._measures_of(each) for each in sides):
            return []
        times.used, factors = True, []
        for side in filter(None, sides):
            fits = {c: fit + 0.1 * self.named(c) for c, fit in self._measures_of(side).items()}
            factors.append(self.choose({c: fit for c, fit in fits.items() if c not in factors}))
        return [self.use(each) for each in factors]

    def _by_meaning(self) -> Column | None:
        """For a word that names no column: "shipping cost" for Freight."""
        loose = self.free("unknown")
        loose += [m for m in self.wording.mentions if m.kind == "light" and m.stems & MONEY]
        for mention in loose:
            at = self.wording.mentions.index(mention)
            around = self.wording.mentions[max(at - 1, 0) : at + 2]
            phrase = [
                e for e in around if e is mention or (e.kind == "column" and not e.is_subject)
            ]
            is_money = bool(mention.stems & MONEY)
            options = [c for c in self.table.measures if not is_money or may_be_money(c)][:40]
            if is_money and len(signed := [c for c in options if _has_currency(c)]) == 1:
                mention.used = True
                return signed[0]
            phrase = phrase if is_money else [mention]
            words = " ".join(each.text for each in phrase)
            fits = {each: self.wording.meaning.likeness(words, each.name) for each in options}
            ranked = [*sorted(fits.values(), reverse=True), 0, 0]
            if (
                ranked[0] >= _MEANS_IT + 0.15 * (not is_money)
                and ranked[0] - ranked[1] > _CLEAR_LEAD
            ):
                for each in phrase:
                    each.used = True
                return max(fits, key=fits.__getitem__)
        return None

    def _measure(self) -> Column:
        if column := self._named_measure():
            return column
        tested = {each.column for each in self.draft.filters if each.test[0] in "<>"}
        if len(said := [each for each in self.table.measures if each.name in tested]) == 1:
            return said[0]
        if counted := self._bare_count():
            return counted
        self._check_unknown()
        return self.unnamed_measure()

    def _bare_count(self) -> Column | None:
        """A column called just "Count" counts whatever people the question speaks of."""
        bare = [c for c in self.table.measures if {*c.words} <= vocabulary.BARE_COUNTS]
        people = [m for m in self.mentions if m.stems & CONCEPTS["people"] and not m.is_exact]
        if len(bare) != 1 or not people:
            return None
        people[0].used = True
        return bare[0]

    def _tally(self, noun: Mention) -> Column | None:
        """In a table of counts, with a total for each row, the things counted are not its rows."""
        totals = [each for each in self.table.measures if each.words in (["total"], ["gesamt"])]
        parts = [each for each in self.table.measures if each not in totals]
        if not totals or noun.kind not in ("subject", "unknown") or may_be_money(totals[0]):
            return None
        if totals[0].name in self._filtered or len(parts) < 2:
            return None
        if noun.kind == "subject" and self.table.label.kind == "text" and not self._filtered:
            return None
        if noun.kind == "unknown":
            alike = max(self.wording.meaning.likeness(noun.text, each.name) for each in parts[:8])
            noun.used = alike >= _MEANS_IT - 0.05
        return totals[0] if noun.used or noun.kind == "subject" else None

    def _thing(self, mention: Mention) -> Column | None:
        """The column that tells such things apart. For "month", the dates, by month."""
        unit = PERIOD_NOUNS.get(min(mention.stems)) if len(mention.stems) == 1 else None
        dates = [each for each in self.table.columns if each.kind == "date"]
        if unit and not mention.is_exact and dates:
            mention.used = True
            self.draft.group_dates_by = unit  # type: ignore[assignment]
            return self.date_among(dates)
        if mention.kind != "column":
            return None
        fits = {
            column: fit
            + 0.1 * self.named(column)
            + 0.4 * (column.kind == "text" and not column.is_key)
            + 0.2 * column.is_key
            + 0.05 * (column is self.table.label)
            for column, fit in mention.columns.items()
        }
        mention.used = True
        return self.choose(fits)

    def _asked_for(self) -> Column | None:
        """The column whose cell is the answer."""
        ask = self.has(*ASKS)
        columns = self.table.columns
        noun = self._noun_after(ask) if ask and ask.cue in ("which", "list") else None
        if ask and not noun and (word := self.wording.tokens[ask.end : ask.end + 1]):
            noun = next((m for m in self.wording.mentions if m.start == ask.end), None)
            noun = noun if word[0].stem in PERIOD_NOUNS else None
        if noun and not noun.used and (column := self._thing(noun)):
            return self.use(column)
        if ask and ask.cue == "when":
            if not (dates := [each for each in columns if each.kind == "date" or each.is_year]):
                raise Unaccounted(ask)
            return self.use(self.date_among(dates))
        said = [each for each in self.free("column") if not each.stems <= LIGHT or each.is_exact]
        said.sort(key=lambda each: each.is_subject and not each.is_exact)
        if ask and ask.cue == "who":
            said = [each for each in said if any(c.kind == "text" for c in each.columns)]
        if ask and ask.cue == "where":
            places = [each for each in columns if {*each.words} & vocabulary.PLACES]
            places = [each for each in places if each.name not in self._filtered] or places
            if not places:
                raise Unaccounted(ask)
            return self.use(self.choose({each: self.named(each) for each in places}))
        if said and (column := self._thing(said[0])):
            return self.use(column)
        if noun and noun.kind == "unknown" and not noun.used:
            return self._text_by_meaning(noun)
        if ask and ask.cue == "who":
            persons = [each for each in columns if {*each.words} & vocabulary.PERSONS]
            options = [each for each in [self.table.label, *persons] if each.kind == "text"]
            if not (options := [each for each in options if each.name not in self._pinned]):
                raise Unaccounted(ask)
            return options[0]
        return None

    def _text_by_meaning(self, noun: Mention) -> Column | None:
        texts = [each for each in self.table.columns if each.kind == "text"][:40]
        fits = {each: self.wording.meaning.likeness(noun.text, each.name) for each in texts}
        ranked = [*sorted(fits.values(), reverse=True), 0, 0]
        if ranked[0] >= _MEANS_IT + 0.1 and ranked[0] - ranked[1] > _CLEAR_LEAD:
            noun.used = True
            return max(fits, key=fits.__getitem__)
        self._take_for_rows(noun)
        return None

    def _take_for_rows(self, noun: Mention) -> None:
        """An unknown noun may be what the rows are, if it is like the table's name or labels."""
        label = self.table.label
        like_label = self.wording.meaning.likeness(noun.text, label.name) >= _MEANS_IT
        is_person = noun.stems & CONCEPTS["people"] and {*label.words} & vocabulary.PERSONS
        noun.used = bool(is_person) or like_label or self.wording.is_about(noun, _MEANS_IT - 0.05)

    def _check_unknown(self) -> None:
        if unknown := self.free("unknown"):
            raise Unaccounted(*unknown)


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
    return "total" in column.words or not (is_percent or {*column.words} & vocabulary.NOT_ADDED_UP)


def _has_currency(column: Column) -> bool:
    units = [each.unit for each in list(column.amounts.values())[:20]]
    return any(
        map(is_currency, [*units, *column.name.upper().replace("(", " ").strip(")").split()])
    )


def may_be_money(column: Column) -> bool:
    return column.decimals == 2 or bool({*column.words} & MONEY) or _has_currency(column)
