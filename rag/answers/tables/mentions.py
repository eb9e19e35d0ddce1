"""What each word of a question refers to, in one table."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise
from typing import Literal, NamedTuple

from rag.answers.tables import vocabulary
from rag.answers.tables.vocabulary import (
    CUES,
    FILLERS,
    KINDRED,
    LIGHT,
    LONGEST_NAME,
    ROW_NOUNS,
    Meaning,
    share_a_root,
    slips,
)
from rag.core.text.terms import in_the_words_of
from rag.query.periods import period_of
from rag.tables import values
from rag.tables.catalog import Source
from rag.tables.table import Column
from rag.tables.values import amount, folded, spaced, stem, stems

_TOKEN = re.compile(rf"{values.WORD.pattern}|[<>]=?|[%=#*,]|(?<=\d)-(?=\d)")
_RELATIVE = re.compile(
    r"\b(?:today|yesterday|(?:this|last) (?:week|month|year)"
    r"|the (?:last|past) \d{1,3} (?:day|week|month|year)s?)\b"
)
_PART_OF_A_YEAR = re.compile(r"\b(?:q([1-4])|h([12]))(?: of)? ((?:19|20)\d\d)\b")
_YEAR = re.compile(r"\b(?:fy ?|fiscal (?:year )?)?(1[6-9]\d\d|20\d\d)(s?)\b(?![.,]\d)")
_QUARTER = re.compile(r"\b(first|second|third|fourth|1st|2nd|3rd|4th) quarter\b")
_QUARTERS = ["fi", "se", "th", "fo", "1s", "2n", "3r", "4t"]
_CUE_WORDS = {word for phrase in CUES for word in phrase.split()}
_LONGEST_PHRASE = 4
_LONGEST_VALUE = 14
_FEW_VALUES = 12
_SAME_THING = 0.6
_SAME_ROOT = 0.65
_OF_THAT_SORT = 0.3


class Token(NamedTuple):
    text: str
    stem: str
    start: int
    end: int


@dataclass(eq=False)
class Mention:
    kind: Literal["cue", "number", "period", "column", "value", "subject", "light", "unknown"]
    start: int
    end: int
    """Counted in tokens."""
    cue: str = ""
    number: float | None = None
    period: tuple[str, str] | None = None
    """The first and last year, month or day, in ISO."""
    columns: dict[Column, float] = field(default_factory=dict)
    """Those that it may name, or be a value in, with how well."""
    cells: dict[Column, list[str]] = field(default_factory=dict)
    is_exact: bool = False
    is_subject: bool = False
    """It is in the table's name, as "orders" is in orders.csv."""
    text: str = ""
    stems: frozenset[str] = frozenset()
    used: bool = False

    @property
    def is_plural(self) -> bool:
        is_noun = self.kind in ("column", "subject", "unknown", "light")
        return is_noun and (self.text.endswith("s") or self.text in ("people", "men", "women"))


class Wording:
    """A question, as it bears on one table."""

    def __init__(self, question: str, source: Source, meaning: Meaning, today: date) -> None:
        self.source, self.table, self.meaning = source, source.table, meaning
        titles = [line for line in self.table.caption.split("\n") if len(line) < 100]
        self.subject = frozenset(stems(" ".join([source.name, *titles]))) - FILLERS
        # A table with a "Notice date" or a "Ticket ID" is one of notices or tickets.
        self._rows_are = {
            column.words[0]
            for column in self.table.columns
            if len(column.words) == 2
            and (column.is_key or column.kind == "date" or column.words[1] in ("type", "status"))
        }
        labels = self.table.label.distinct[:100]
        question = in_the_words_of("\n".join([self.table.header, *labels]), question)
        self._capitals = {word.lower() for word in re.findall(r"\b[A-Z]{1,4}\b", question)} - {"i"}
        text = _QUARTER.sub(
            lambda found: f"q{_QUARTERS.index(found[1][:2]) % 4 + 1}",
            vocabulary.plainly(folded(spaced(question) if "_" in question else question)),
        )
        for a, b in pairwise(re.findall("[a-z]+", text)):
            if (
                len(a + b) > 5
                and stem(a + b) in self.table.words
                and stem(a) not in self.table.words
            ):
                text = text.replace(f"{a} {b}", a + b)  # "lay off" for Layoff
        self.tokens = [self._token(found) for found in _TOKEN.finditer(text)]
        candidates = [
            *self._periods(text, today),
            *self._cues(text),
            *self._values(),
            *self._names(),
        ]
        self.mentions = self._without_overlaps(candidates)
        for mention in self.mentions:
            tokens = self.tokens[mention.start : mention.end]
            mention.text = text[tokens[0].start : tokens[-1].end]
            mention.stems = frozenset(token.stem for token in tokens)
            own = mention.stems - LIGHT or mention.stems
            mention.is_subject = mention.kind == "subject" or own <= self.subject

    @property
    def unknown(self) -> list[Mention]:
        return [each for each in self.mentions if each.kind == "unknown"]

    @property
    def known(self) -> list[Mention]:
        kinds = ("column", "value", "subject")
        return [each for each in self.mentions if each.kind in kinds and not each.stems <= LIGHT]

    @property
    def cells_named(self) -> set[str]:
        return {each.text for each in self.mentions if each.kind == "value" and each.is_exact}

    def wants_several(self, column: str | None) -> bool:
        """Whether it asks for a list, or names what it asks for in the plural."""
        if column is None or any(each.cue == "list" for each in self.mentions[:4]):
            return True
        return any(
            each.is_plural
            and (before.cue == "which" or any(c.name == column for c in each.columns))
            for before, each in pairwise(self.mentions)
        ) or any(
            t.text in ("all", "alle") or (t.text, u.text) == ("who", "are")
            for t, u in pairwise(self.tokens)
        )

    @property
    def fit(self) -> float:
        """How much of the question the table speaks of."""
        weights = {"value": 0.8, "column": 0.8, "subject": 0.8, "unknown": -0.5}
        return sum(
            (weights.get(each.kind, 0) + 0.4 * each.is_exact + 0.3 * each.is_subject)
            * (len(each.stems - LIGHT) or 0.3)
            for each in self.mentions
        )

    def _token(self, found: re.Match[str]) -> Token:
        word = found[0]
        if word.isalpha() and 4 < len(word) < 25 and not self._is_known(word, stem(word)):
            near = (each for each, root in slips(word).items() if self._is_known(each, root))
            # "Iceland" is no slip for "Ireland".
            if (meant := next(near, None)) and not self.meaning.is_a_word(word):
                word = meant
        return Token(word, stem(word), *found.span())

    def _is_known(self, word: str, root: str) -> bool:
        is_common = word in _CUE_WORDS or root in LIGHT or root in KINDRED
        return is_common or root in self.table.words or root in self.subject

    def _without_overlaps(self, candidates: list[Mention]) -> list[Mention]:
        """The longer wins. Among equals, the earlier candidate does."""
        order = {"period": 0, "cue": 1, "column": 1, "number": 2, "value": 3, "subject": 6}

        def rank(mention: Mention) -> tuple[int, int]:
            place = order[mention.kind]
            if mention.kind == "value" and mention.is_exact and len(mention.cells) == 1:
                # "Off-budget" is a cell of "On- or off-budget", not its name.
                said = {token.stem for token in self.tokens[mention.start : mention.end]}
                place -= 3 * (said < {*next(iter(mention.cells)).words})
            elif mention.kind in ("value", "column") and not mention.is_exact:
                place = 7 if mention.kind == "value" else 4 + (max(mention.columns.values()) < 1)
            return mention.start - mention.end, place

        # "Open" is a status before it is a form of "Opened".
        cells = {(m.start, m.end): m for m in candidates if m.kind == "value" and m.is_exact}
        candidates = [m for m in candidates if not self._is_rather(cells.get((m.start, m.end)), m)]
        taken: dict[int, Mention] = {}
        for mention in sorted(candidates, key=rank):
            if not any(at in taken for at in range(mention.start, mention.end)):
                taken |= dict.fromkeys(range(mention.start, mention.end), mention)
        for at, token in enumerate(self.tokens):
            if at not in taken:
                is_light = token.stem in LIGHT or token.stem in ROW_NOUNS
                taken[at] = Mention("light" if is_light else "unknown", at, at + 1)
        return list(dict.fromkeys(taken[at] for at in sorted(taken)))

    def _is_rather(self, value: Mention | None, name: Mention) -> bool:
        said = " ".join(token.text for token in self.tokens[name.start : name.end])
        if not value or name.kind != "column" or any(folded(c.name) == said for c in name.columns):
            return False
        return any(folded(cell) == said for cells in value.cells.values() for cell in cells)

    def _periods(self, text: str, today: date) -> Iterator[Mention]:
        def mention(found: re.Match[str], first: str, last: str) -> Mention:
            start, end = found.span()
            inside = [n for n, t in enumerate(self.tokens) if t.start < end and t.end > start]
            return Mention("period", inside[0], inside[-1] + 1, period=(first, last))

        day_first = any(c.day_first for c in self.table.columns if c.kind == "date")
        for form in values.DATES:
            for found in form.finditer(text):
                is_verb = found[0] == "may" and not re.search(
                    r"\b(in|of|for) $", text[: found.start()]
                )
                if not is_verb and (day := values.date_of(found, day_first=day_first)):
                    yield mention(found, day, day)
        for found in _RELATIVE.finditer(text):
            first, last = map(str, period_of(found[0], today))
            length = {"year": 4, "month": 7}.get(found[0].split()[-1], 10)
            length = 10 if found[0].startswith("the") else length
            yield mention(found, first[:length], last[:length])
        for found in _PART_OF_A_YEAR.finditer(text):
            months, part = (3, int(found[1])) if found[1] else (6, int(found[2]))
            if any(column.kind == "date" for column in self.table.columns):
                ends = (part - 1) * months + 1, part * months
                yield mention(found, *(f"{found[3]}-{month:02}" for month in ends))
        for found in _YEAR.finditer(text):
            year = mention(found, found[1], str(int(found[1]) + 9 * bool(found[2])))
            year.number = int(found[1])
            yield year

    def _cues(self, text: str) -> Iterator[Mention]:
        words = [token.text for token in self.tokens]
        for at, word in enumerate(words):
            for end in range(at + 1, min(at + _LONGEST_PHRASE, len(words)) + 1):
                if cue := CUES.get(" ".join(words[at:end])):
                    named = {c: 1.0 for c in self.table.measures if c.words == [stem(word)]}
                    if named and cue in ("average", "median"):
                        yield Mention("column", at, end, columns=named, is_exact=True)
                    else:
                        yield Mention("cue", at, end, cue=cue, columns=named)
            for end in range(at + 1, min(at + 2, len(words)) + 1):
                written = " ".join(words[at:end])
                written = re.sub(r"(?<=\d)m$", " million", written)
                found = amount(written) or amount(written, decimal_comma=True)
                if found and not found.unit:
                    sign = -1 if text[: self.tokens[at].start].endswith((" -", " -$")) else 1
                    yield Mention("number", at, end, number=sign * found.value)
            if (number := vocabulary.NUMBERS.get(word, vocabulary.ORDINALS.get(word))) is not None:
                yield Mention("number", at, at + 1, number=number)

    def _spans(self, longest: int) -> Iterator[tuple[int, int, list[str]]]:
        for start in range(len(self.tokens)):
            for end in range(start + 1, min(start + longest, len(self.tokens)) + 1):
                yield start, end, [token.stem for token in self.tokens[start:end]]

    def _names(self) -> Iterator[Mention]:
        for start, end, words in self._spans(8):
            whole = {c: 2.0 for c in self.table.columns if c.words == words and not _is_a_period(c)}
            said = [token.text for token in self.tokens[start:end]]
            whole |= {c: 2.0 for c in self.table.columns if vocabulary.is_short_for(c, said)}
            telling = [word for word in words if word not in FILLERS]
            if words[0] in FILLERS or words[-1] in FILLERS:
                if whole and (len(words) > 1 or self.tokens[start].text in self._capitals):
                    yield Mention("column", start, end, columns=whole, is_exact=True)
                continue
            fits = {column: vocabulary.fit(column, telling, said) for column in self.table.columns}
            fits = whole | {c: fit for c, fit in fits.items() if fit and not _is_a_period(c)}
            has_cue = len(words) > 1 and any(word in CUES for word in said)
            has_cue &= not any(
                vocabulary.runs_in(words, each.words) and "per" in said for each in fits
            )
            if fits and (whole or not has_cue or max(fits.values()) >= 2):
                yield Mention("column", start, end, columns=fits, is_exact=max(fits.values()) >= 2)
            is_named = set(words) <= self.subject or (not words[1:] and words[0] in self._rows_are)
            is_named &= not (words[1:] and any(c.words == words[-1:] for c in self.table.measures))
            if is_named and not has_cue and not _YEAR.search(" ".join(said)):
                yield Mention("subject", start, end)

    def _values(self) -> Iterator[Mention]:
        found: dict[tuple[int, int, bool], Mention] = {}
        asked = {token.stem for token in self.tokens}
        for column in self.table.columns:
            for start, end, cells, is_exact in (
                self._in(column) if asked & column.holders.keys() else ()
            ):
                mention = Mention("value", start, end, is_exact=is_exact)
                mention = found.setdefault((start, end, is_exact), mention)
                mention.columns[column], mention.cells[column] = 1.0, cells
        return iter(found.values())

    def _in(self, column: Column) -> Iterator[tuple[int, int, list[str], bool]]:
        """The stretches of the question that are cells of the column, or words of some cells."""
        tokens = self.tokens
        for start in range(len(tokens)):
            cells = set(column.holders.get(tokens[start].stem, ()))
            for end in range(start + 1, min(start + _LONGEST_VALUE, len(tokens)) + 1):
                last = tokens[end - 1]
                if end > start + 1 and (last.stem in FILLERS or not last.text[0].isalnum()):
                    if last.stem not in column.holders:
                        continue
                elif not (cells := cells.intersection(column.holders.get(last.stem, ()))):
                    break
                said = [t for t in tokens[start:end] if t.text[0].isalnum()]
                words = [token.stem for token in said]
                exact = (
                    [cell for cell in cells if vocabulary.spells(cell, words)]
                    if len(cells) < 2000
                    else []
                )
                is_plain = all(t.stem in FILLERS or t.text in CUES for t in said)
                if exact and is_plain and len(said) == 1:
                    beside = {t.stem for t in tokens[max(start - 1, 0) : end + 1]} - FILLERS
                    may_be_one = len(last.text) == 1 or last.stem not in FILLERS
                    if last.text in self._capitals or (may_be_one and beside & set(column.words)):
                        # With the column's name, it is longer than the cue that it looks like.
                        before = start > 0 and tokens[start - 1].stem in column.words
                        after = end < len(tokens) and tokens[end].stem in column.words
                        yield start - before, end + after, sorted(exact), True
                elif exact:
                    among_others = [cell for cell in cells if vocabulary.lists(cell, words)]
                    yield start, end, sorted({*exact, *among_others}), True
                elif self._may_be_part(said) and (parts := sorted(self._named_by(said, cells))):
                    yield start, end, parts, False

    def _named_by(self, said: list[Token], cells: set[str]) -> set[str]:
        """Common words amid a cell, or only akin to its words, are there by chance."""
        cells = {cell for cell in cells if not cell.startswith("http")}
        if any(token.stem in FILLERS or _YEAR.fullmatch(token.text) for token in said):
            cells = {
                cell for cell in cells if vocabulary.runs_in([t.stem for t in said], stems(cell))
            }
        if not cells or not all(self.meaning.is_a_word(token.text) for token in said):
            return cells
        if said[1:]:
            return cells if min(map(len, cells)) < 2 * LONGEST_NAME else set()
        form = f"{re.escape(re.sub('(?:ies|es|s|y|e)$', '', said[0].text))}(?:ies|es|s|y|e)?"
        at_an_edge = re.compile(rf"(?:^|[^\w\s] ?){form}\b|\b{form}(?:$| ?[^\w\s]| \d)")
        names = (folded(cell) for cell in cells if len(cell) < LONGEST_NAME)
        return cells if any(map(at_an_edge.search, names)) else set()

    def _may_be_part(self, said: list[Token]) -> bool:
        if all(amount(token.text) for token in said) and not said[0].text.isdigit():
            return False
        if any(t.stem in FILLERS or t.text in CUES for t in (said[0], said[-1])):
            return False
        after = [token.text for token in self.tokens if token.start > said[-1].start][:2]
        if after in (["the", "most"], ["the", "least"]):
            return False  # it is the verb
        if {"and", "or", "than"} & {token.text for token in said}:
            return False
        names = {word for column in self.table.columns for word in column.words}
        own = {token.stem for token in said} - LIGHT - ROW_NOUNS - self.subject
        return bool(own - names or (own and len(said) > 1))

    def guess(self) -> None:
        """Gives unknown words a second chance, by meaning: the table's subject, or a cell."""
        for mention in self.unknown:
            if mention.kind != "unknown":
                continue
            if not self._as_a_cell(mention) and self.is_about(mention, _SAME_THING):
                mention.kind, mention.is_subject = "subject", True

    def is_about(self, mention: Mention, least: float) -> bool:
        names = [word for word in folded(self.source.name).split()[:12] if word.isalpha()]
        names = [word for word in names if word.endswith("s")] or names
        return any(self.meaning.likeness(mention.text, name) >= least for name in names)

    def _as_a_cell(self, mention: Mention) -> bool:
        """ "Swedish" for Sweden, "Sunday" for Sun, "women" for F, and "part time" for PT."""
        word, at = mention.text, self.mentions.index(mention)
        following = [m for m in self.mentions[at + 1 : at + 2] if m.kind in ("unknown", "light")]
        initials = "".join(each.text[0] for each in [mention, *following])
        kindred = KINDRED.get(stem(word), set()) | {word}
        for column in self.table.columns:
            is_few = len(column.distinct) <= _FEW_VALUES
            cells = column.distinct if column.kind == "text" and len(column.distinct) < 500 else []
            found = []
            for cell, low in ((cell, column.typed[cell]) for cell in cells):
                assert isinstance(low, str)
                if following and low == initials and cell.isupper():
                    if following[0].stems - FILLERS:
                        found.append(cell)
                        following[0].kind = "light"
                elif stem(low) in kindred or (is_few and vocabulary.is_weekday(word, low)):
                    found.append(cell)
                elif is_few and len(low) < 4 and any(each.startswith(low) for each in kindred):
                    is_of_it = self.meaning.likeness(word, column.name) >= _OF_THAT_SORT
                    found += [cell] * (is_of_it or self.meaning.likeness(word, cell) >= _SAME_ROOT)
                elif share_a_root(word, low) and self.meaning.likeness(word, cell) >= _SAME_ROOT:
                    found.append(cell)
            if len(found) == 1:
                mention.kind, mention.columns[column], mention.cells[column] = "value", 1.0, found
        return mention.kind == "value"


def _is_a_period(column: Column) -> bool:
    return column.period is not None and len(column.words) == 1
