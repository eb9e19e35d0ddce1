"""Amounts in euros."""

import re
from decimal import ROUND_HALF_UP, Decimal

_AMOUNT = re.compile(r"(\d{1,3}(?:[., ]\d{3})+|\d+)(?:[.,](\d{1,2}))?")


def cents(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


def euros(amount: Decimal) -> str:
    return f"{cents(amount):,} euros"


def amount_in(cell: str) -> Decimal | None:
    """Reads "3.415,20 €" and "3,415.20" alike."""
    found = _AMOUNT.fullmatch(" ".join(re.sub(r"(?i)€|euros?|eur", "", cell).split()))
    return Decimal(f"{re.sub('[., ]', '', found[1])}.{found[2] or 0}") if found else None
