"""The values that written numbers may have, whatever the language."""

import re
import unicodedata
from decimal import Decimal

from rag.grounding.exact import words_of
from rag.text.terms import ENGLISH

CHINESE_NUMBER = re.compile("[一二两三四五六七八九十][零一二两三四五六七八九十百千]*")

_CHINESE_DIGITS = {digit: n for n, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_CHINESE_SCALES = {"十": 10, "百": 100, "千": 1000}
_PLAIN = re.compile(r"\d+(?:\.\d+)?")
_WITH_DECIMAL_COMMA = re.compile(r"(?:[1-9]\d{0,2}(?:\.\d{3})+|\d+)(?:,\d+)?")


def numbers_in(text: str) -> set[Decimal]:
    """Without their signs. "1.200" gives both of its readings, and "9:30" both of its parts."""
    found = {_chinese(number) for number in CHINESE_NUMBER.findall(text)}
    for word in words_of(unicodedata.normalize("NFKC", text), ENGLISH):
        if not word.is_number:
            continue
        digits = word.text.split()[0].lstrip("-−")
        readings = [key for key in (word.key.lstrip("-"), digits) if _PLAIN.fullmatch(key)]
        if _WITH_DECIMAL_COMMA.fullmatch(digits):
            readings.append(digits.replace(".", "").replace(",", "."))
        found |= set(map(Decimal, readings or re.findall(r"\d+", digits)))
    return found


def _chinese(number: str) -> Decimal:
    total = digit = 0
    for character in number:
        if character in _CHINESE_SCALES:
            total, digit = total + (digit or 1) * _CHINESE_SCALES[character], 0
        else:
            digit = _CHINESE_DIGITS[character]
    return Decimal(total + digit)
