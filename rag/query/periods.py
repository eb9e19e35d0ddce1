"""Stretches of time as people name them, in the asker's own time zone."""

import calendar
import re
from datetime import date, timedelta
from typing import NamedTuple

from rag.core import phrases
from rag.core.errors import SyncBotError

_COUNTS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}
MONTHS = "january february march april may june july august september october november december"
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_DAY = rf"(?:today|yesterday|\d{{4}}-\d\d-\d\d|{WEEKDAYS.replace(' ', '|')})"
_MONTH = rf"(?:{MONTHS.replace(' ', '|')})(?: \d{{4}})?"
_UNIT = "(?:day|week|month|year)"

PERIOD = (
    rf"(?:(?:since |from )?(?:today|yesterday|(?:this|last) (?:week|month|year))|recently"
    rf"|(?:(?:in|over|during|from) )?the (?:last|past) (?:(?:\d{{1,3}}|{'|'.join(_COUNTS)}) )?"
    rf"{_UNIT}s?|(?:on|since) {_DAY}|(?:in|since) {_MONTH})"
)


class Period(NamedTuple):
    first: date
    last: date

    def __str__(self) -> str:
        if self.first == self.last:
            return str(self.first)
        return phrases.FROM_TO.filled(first=self.first, last=self.last)


def period_of(words: str, today: date) -> Period:
    """Takes what `PERIOD` matches. A week begins on Monday."""
    words = words.lower()
    try:
        period = _named(re.sub(r"^(?:since|from|in|on|over|during) ", "", words), today)
    except (ValueError, OverflowError):
        raise SyncBotError(f"There is no such date: {words}. Write it as 2026-03-31.") from None
    return Period(period.first, today) if words.startswith("since") else period


def _named(words: str, today: date) -> Period:
    first, *rest = words.replace("recently", "the last week").split()
    if first == "the":
        count = rest[1] if len(rest) == 3 else "1"
        times = int(count) if count.isdigit() else _COUNTS.index(count) + 1
        return Period(today - timedelta(max(times * _DAYS_IN[rest[-1].rstrip("s")] - 1, 0)), today)
    if first in ("this", "last"):
        start = _start_of(rest[0], today)
        before = start - timedelta(1)
        return (
            Period(start, today) if first == "this" else Period(_start_of(rest[0], before), before)
        )
    if first in MONTHS.split():
        month = MONTHS.split().index(first) + 1
        year = int(rest[0]) if rest else today.year - (month > today.month)
        return Period(date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1]))
    if first in WEEKDAYS.split():
        day = today - timedelta((today.weekday() - WEEKDAYS.split().index(first)) % 7)
    elif first in ("today", "yesterday"):
        day = today - timedelta(first == "yesterday")
    else:
        day = date.fromisoformat(first)
    return Period(day, day)


def _start_of(unit: str, day: date) -> date:
    if unit == "week":
        return day - timedelta(day.weekday())
    return day.replace(day=1, month=day.month if unit == "month" else 1)
