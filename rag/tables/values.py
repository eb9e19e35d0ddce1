"""Words, numbers and dates, as people write them in cells and in questions."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from rag.core.text.terms import terms

WORD = re.compile(r"\d+(?:[.,]\d+)+[^\W_]*|[^\W_]+")
_SPELLED_OUT = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "’": "'", "−": "-"})
_ACCENT = re.compile("[\u0300-\u036f]")
_BLANK = re.compile(r"[-–—?.\s]*|n/?\.?a\.?|null|none|nan|nil|tb[ad]|unknown|k\. ?a\.", re.I)


def folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold())).translate(_SPELLED_OUT)


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    return next(iter(terms(word)), word) if word.isalpha() else word


def stems(text: str) -> list[str]:
    """Stop words stay, as a cell may hold nothing else."""
    return [stem(word) for word in WORD.findall(folded(text).replace("'s ", " "))]


def spaced(name: str) -> str:
    """A column's or file's name as words: "unitPrice" and "unit_price" are "unit Price"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_|(?<=[A-Za-z])(?=(?:19|20)\d\d\b)", " ", name)


def is_blank(cell: str) -> bool:
    return _BLANK.fullmatch(cell) is not None


_CURRENCY = r"(?:[A-Z]{1,2})?[$€£¥₹]|USD|EUR|GBP|CHF|CAD|AUD|JPY|INR"
_SCALES = {"k": 3, "thousand": 3, "tsd": 3, "million": 6, "mio": 6, "mn": 6}
_SCALES |= {"bn": 9, "billion": 9, "mrd": 9}
_NUMBER = re.compile(
    rf"(?P<sign>[-+−–(]?) ?(?P<currency>{_CURRENCY})? ?(?P<inner>[-−(]?)"
    r"(?P<digits>\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|\.\d+)(?:,-)?"
    rf"(?P<power>[eE][-+]\d\d?)? ?(?P<scale>(?i:{'|'.join(_SCALES)})\b\.?)? ?\)?"
    r" ?(?P<unit>[%$€£¥₹]|°?[^\W\d_]{1,8}(?:/[a-z]{1,2}|[²³])?\.?)?\)?(?P<minus>-?)"
)
_FOOTNOTE = re.compile(r"(?<=[\w%)])(?: ?\[\w{1,3}\]|[*†‡]| \([^()]*\))+$|(?<=[\d%)])[⁰¹²³⁴-⁹]+$")
_PLAIN = re.compile(r"[0-9]{1,18}(?:\.([0-9]+))?")
_WITH_POINT = re.compile(r"(?:\d{1,3}(?:,\d\d)*(?:,\d{3})+|\d*)(?:\.\d+)?")
_SWAPPED = str.maketrans(",.", ".,")
_ORDINALS = ("st", "nd", "rd", "th")
_LONGEST_NUMBER = 40


class Amount(NamedTuple):
    value: float
    unit: str
    decimals: int


def amount(text: str, *, decimal_comma: bool = False) -> Amount | None:
    if not decimal_comma and (plain := _PLAIN.fullmatch(text)):
        return Amount(float(text), "", len(plain[1] or ""))
    if len(text) > _LONGEST_NUMBER or not (found := _NUMBER.fullmatch(_FOOTNOTE.sub("", text))):
        return None
    digits = re.sub("[ '’]", "", found["digits"])
    digits = digits.translate(_SWAPPED) if decimal_comma else digits
    if not _WITH_POINT.fullmatch(digits):
        return None
    unit = found["currency"] or found["unit"] or ""
    power = _SCALES.get((found["scale"] or "").lower().rstrip("."), 0)
    if found["currency"] and found["unit"]:
        if found["unit"].lower() in ("m", "b"):
            power = 6 if found["unit"].lower() == "m" else 9
        elif not re.fullmatch(_CURRENCY, found["unit"]):
            return None
    power += int((found["power"] or "e0")[1:])
    is_negative = (found["sign"] + found["inner"] + found["minus"]).strip("+")
    value = float(f"{'-' if is_negative else ''}{digits.replace(',', '')}e{power}")
    decimals = max(len(digits.partition(".")[2]) - power, 0)
    return Amount(value, "" if unit in _ORDINALS else unit, decimals)


def without_footnote(cell: str) -> str:
    return re.sub(r"(?<=\S)(?: ?\[\w{1,3}\]|[†‡])+$", "", cell)


def is_currency(unit: str) -> bool:
    return re.fullmatch(_CURRENCY, unit) is not None


def uses_decimal_comma(cells: Iterable[str]) -> bool | None:
    """None if they can all be read either way, as "1.250" can."""
    votes = commas = 0
    for cell in cells:
        commas += "," in cell
        if "," in cell or "." in cell:
            votes += bool(amount(cell, decimal_comma=True)) - bool(amount(cell))
            votes += cell.startswith("0,") - cell.startswith("0.")
    return 5 * votes > commas if votes else None  # one mistyped "1,1024" must not decide it


_MONTHS = [
    "jan(?:uary?)?", "feb(?:ruary?)?", "mar(?:ch|z)?|mrz|maerz", "apr(?:il)?", "ma[yi]",
    "jun[ei]?", "jul[yi]?", "aug(?:ust)?", "sep(?:t|tember)?", "o[ck]t(?:ober)?",
    "nov(?:ember)?", "de[cz](?:ember)?",
]  # fmt: skip
_MONTH = rf"(?P<name>{'|'.join(_MONTHS)})\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?(?!\d)"
_YEAR = r"(?P<year>(?:1[5-9]|2[01])\d\d)"
DATES = [
    re.compile(rf"(?<![\w.,])(?:{form})(?!\d)")
    for form in (
        rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        r"(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)(?P=mark)(?P<year>\d{4}|\d\d)",
        rf"{_DAY}-{_MONTH}-(?P<year>\d{{4}}|\d\d)",
        rf"{_DAY} (?:of )?{_MONTH}(?:,? {_YEAR})?",
        rf"{_MONTH} (?:the )?{_DAY}(?:,? {_YEAR})?",
        rf"{_MONTH}(?:,? | of |-){_YEAR}",
        rf"{_MONTH}(?:-| ')(?P<year>\d\d)",
        rf"{_YEAR}-(?P<month>0\d|1[012])",
        rf"(?P<month>\d\d?)/{_YEAR}",
        _MONTH,
    )
]
"""For folded text, the fullest first."""
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_CLOCK = re.compile(r"[ t,]+(\d\d?)(:\d\d(?::\d\d)?)(?: ?([ap])m)?")
_LAST_YEAR_OF_THIS_CENTURY = 45
NO_YEAR = "0000"


def date_of(found: re.Match[str], *, day_first: bool) -> str | None:
    """ISO, as far as it is given: "2024-03-05" or "2024-03". The year may be `NO_YEAR`."""
    part = found.groupdict()
    month, day, year = part.get("month"), part.get("day"), int(part.get("year") or 0)
    if name := part.get("name"):
        month = next(n for n, each in enumerate(_MONTHS, 1) if re.fullmatch(each, name))
    elif part.get("a"):
        is_day = day_first or part["mark"] == "." or int(part["a"]) > 12
        day, month = (part["a"], part["b"]) if is_day else (part["b"], part["a"])
    if len(part.get("year") or "") == 2:
        year += 2000 if year <= _LAST_YEAR_OF_THIS_CENTURY else 1900
    try:
        checked = date(year or 2000, int(month or 0), int(day or 1))
    except ValueError:
        return None
    return f"{year:04}-{checked:%m-%d}"[: 10 if day else 7]


def moment(cell: str, *, day_first: bool = False) -> str | None:
    """The date that a cell holds, with its time of day, so that these sort as text."""
    text = _WEEKDAY.sub("", folded(cell))
    found = next(filter(None, (form.match(text) for form in DATES)), None)
    if not found or not (day := date_of(found, day_first=day_first)):
        return None
    rest = text[found.end() :]
    if clock := _CLOCK.match(rest):
        hour = int(clock[1]) % 12 + 12 * (clock[3] == "p") if clock[3] else int(clock[1])
        return f"{day} {hour:02}{clock[2]}"
    return day if not rest or re.match(r" ?[*†(\[@]", rest) else None


def puts_day_first(cells: Iterable[str]) -> bool | None:
    """None if there are dates such as 3/4/2024, and none that settles it."""
    forms = [found for cell in cells if (found := DATES[1].match(cell))]
    if any(int(found["a"]) > 12 or found["mark"] == "." for found in forms):
        return True
    return False if not forms or any(int(found["b"]) > 12 for found in forms) else None


def is_within(period: str, bounds: Iterable[tuple[str, str]]) -> bool:
    """Whether a column's period meets the bounds. A column for "March" meets no bound on a year."""
    for test, bound in bounds:
        own = NO_YEAR + period[4:] if bound.startswith(NO_YEAR) else period
        own = own[: len(bound)]
        if len(own) < len(bound) or own.startswith(NO_YEAR) != bound.startswith(NO_YEAR):
            return False
        holds = {"is": own == bound, "<": own < bound, ">": own > bound}
        holds |= {"is not": own != bound, "<=": own <= bound, ">=": own >= bound}
        if not holds[test]:
            return False
    return True
