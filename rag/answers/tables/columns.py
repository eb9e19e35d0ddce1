"""Which column a question wants computed with, and which it wants to be told."""

from rag.answers.tables import vocabulary
from rag.answers.tables.conditions import Conditions
from rag.answers.tables.mentions import Mention
from rag.answers.tables.reading import (
    ALL_ROWS,
    SUM,
    Unaccounted,
    has_currency,
    is_the_total,
    may_be_money,
)
from rag.answers.tables.vocabulary import CONCEPTS, LIGHT, MONEY, PERIOD_NOUNS
from rag.tables.table import Column
from rag.tables.values import spaced

ASKS = ("which", "who", "when", "where", "list")

_PRICES = ("price", "cost", "costs", "charge", "charges", "fee", "fees")
_MEANS_IT = 0.45
_SAME_THING = 0.55
_CLEAR_LEAD = 0.07


class Columns(Conditions):
    def _says_measure(self) -> bool:
        wide = any(each.columns for each in self.conditions)
        return wide or any(
            self._measures_of(e) and (not e.is_subject or (e.is_exact and e.is_plural))
            for e in self.free("column")
        )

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
        is_priced = any(m.text in _PRICES for m in self.wording.mentions if not m.is_subject)
        if is_priced and not any(may_be_money(c) for m in said for c in self._measures_of(m)):
            return self._by_meaning()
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
            signed = [c for c in options if has_currency(c)] or list(filter(is_the_total, options))
            if (
                is_money
                and len(signed) == 1
                and not mention.stems & CONCEPTS["pay"] - CONCEPTS["price"]
            ):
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

    def _bare_count(self, noun: Mention | None = None) -> Column | None:
        """A column called just "Count" counts the people that are spoken of, and maybe `noun`."""
        bare = [c for c in self.table.measures if {*c.words} <= vocabulary.BARE_COUNTS]
        people = [m for m in self.mentions if m.stems & CONCEPTS["people"] and not m.is_exact]
        if len(bare) != 1:
            return None
        for mention in people:
            mention.used = True
        is_vague = noun and noun.kind == "column" and not noun.is_exact and not noun.is_subject
        return bare[0] if people or (is_vague and self._hint(SUM, ALL_ROWS) == SUM) else None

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
        years = [each for each in self.table.columns if each.is_year]
        if unit == "year" and not mention.is_exact and years:
            mention.used = True
            return self.date_among(years)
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
        # "Released by Acme" says how a row stands to Acme. "Who directed it" asks for a column.
        said = [
            e
            for e in said
            if not e.text.endswith("ed")
            or (ask and e.start == ask.end and ask.cue == "who" and not e.stems <= LIGHT)
        ]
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
            options = [self.table.label, *(c for c in columns if {*c.words} & vocabulary.PARTIES)]
            options = [c for c in options if c.kind == "text" and not {*c.words} & vocabulary.GOODS]
            if not (options := [each for each in options if each.name not in self._pinned]):
                raise Unaccounted(ask)
            return options[0]
        return None

    def _text_by_meaning(self, noun: Mention) -> Column | None:
        texts = [each for each in self.table.columns if each.kind == "text"][:40]
        heads = {each: spaced(each.name).split()[-1] for each in texts}
        fits = {each: self.wording.meaning.likeness(noun.text, heads[each]) for each in texts}
        ranked = [*sorted(fits.values(), reverse=True), 0, 0]
        if ranked[0] >= _SAME_THING and ranked[0] - ranked[1] > _CLEAR_LEAD:
            noun.used = True
            return max(fits, key=fits.__getitem__)
        self._take_for_rows(noun)
        return None

    def _take_for_rows(self, noun: Mention) -> None:
        """An unknown noun may be what the rows are, if it is like the table's name or labels."""
        label = self.table.label
        like_label = self.wording.meaning.likeness(noun.text, label.name) >= _SAME_THING
        personal = {*label.words} & vocabulary.PERSONS or any(
            {*each.words} & vocabulary.OF_A_PERSON for each in self.table.columns
        )
        is_person = noun.stems & CONCEPTS["people"] and personal
        noun.used = bool(is_person) or like_label or self.wording.is_about(noun, _SAME_THING)
