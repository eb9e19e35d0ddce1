"""A spreadsheet's value as its cell shows it. Dates go year first, which is unambiguous."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal

from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import from_excel

# Quoted text, an escaped sign, a currency, a colour or condition, padding, or any one character.
_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|(.)')
_DIGITS = re.compile(r"(?=[.,]*[0#?])([0#?,]*)(?:\.([0#?]*))?(,*)")
_LAST_DAY = 2_958_465  # 9999-12-31
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


def displayed(value: object, number_format: str | None) -> str:
    number_format = number_format or "General"
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float() if number_format == "General":
            return _plain(value)
        case int() | float() if is_date_format(number_format) and 0 <= value <= _LAST_DAY:
            return displayed(from_excel(value), number_format)
        case int() | float():
            return _number(value, number_format)
        case datetime():
            return _moment(value, _split(number_format)[0].lower())
        case date():
            return value.isoformat()
        case time():
            return value.isoformat("seconds" if value.second else "minutes")
        case timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            sign = "-" if value < timedelta(0) else ""
            return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def _plain(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.15g}"


def _moment(value: datetime, code: str) -> str:
    if "h" in code:
        clock = displayed(value.time(), None)
        return f"{value.date()} {clock}" if "d" in code or "y" in code else clock
    return value.date().isoformat()[: 7 if "y" in code and "d" not in code else 10]


def _split(section: str) -> tuple[str, list[str]]:
    """The format's code with a NUL in place of each literal text, and those texts."""
    tokens = _TOKEN.findall(section)
    code = "".join(token[3] or "\0" for token in tokens)
    return code, ["".join(token[:3]) for token in tokens if not token[3]]


def _number(value: float, number_format: str) -> str:
    sections = number_format.split(";")
    has_own_sign = value < 0 and len(sections) > 1
    code, literals = _split(sections[1] if has_own_sign else sections[0])
    digits = list(_DIGITS.finditer(code))
    # Fractions, exponents, conditions and telephone numbers: the value itself is never wrong.
    if len(digits) != 1 or re.search(r"\[[<>=]", number_format):
        return _plain(value)
    whole, decimals, scale = digits[0].groups(default="")
    thousands = len(scale) + len(whole) - len(whole.rstrip(","))
    amount = Decimal(_plain(abs(value))).scaleb(2 * code.count("%") - 3 * thousands)
    amount = amount.quantize(Decimal(1).scaleb(-len(decimals)), context=_ROUNDING)
    before, _, after = format(amount, ",f" if "," in whole.rstrip(",") else "f").partition(".")
    after = after.rstrip("0").ljust(decimals.count("0"), "0")
    figure = before.zfill(whole.count("0")) + (f".{after}" if after else "")
    texts = iter(literals)
    shown = re.sub("\0", lambda _: next(texts), code.replace(digits[0][0], figure, 1)).strip()
    # Some formats mark a negative amount by colour alone.
    signed = has_own_sign and re.search(r"[-(−]", shown)
    return f"-{shown}" if value < 0 and amount and not signed else shown
