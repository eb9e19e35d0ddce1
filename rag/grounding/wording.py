"""Separates what a sentence claims from how it points at its sources."""

import re

from rag.text.units import LIST_MARKER

_SOURCES = (
    r"(?:the |these |all )?(?:(?:given|provided|three|first|second|third) )*"
    r"(?:passage|source|document|excerpt|context)s?(?: provided| given)?"
    r"(?: \d\b(?:(?:,| and|, and| &) (?:passage |source )?\d\b)*)?"
)
_POINTERS = re.compile(
    rf"\[\d{{1,2}}(?:, ?\d{{1,2}})*\]|[(\[](?:see |from )?{_SOURCES}[)\]]"
    rf"|\b(?:according to|based on|as (?:\w+ed|shown) in) {_SOURCES}\b[,:]?"
    rf"|\b{_SOURCES} (?:also )?(?:state|mention|say|note|explain|suggest|indicate)s? that\b"
    r"|\b(?:passage|source|document)s? \d\b|^\W*step \d+[:.]|\*\*"
    r"|^(?:yes|no|ja|nein)(?:[,!]|\.(?! ?\d))",
    re.IGNORECASE,
)


def assertion(claim: str) -> str:
    """The claim without its list marker, citation numbers and "according to the document"."""
    marker = LIST_MARKER.match(claim)
    return " ".join(_POINTERS.sub(" ", claim[marker.end() if marker else 0 :]).split())
