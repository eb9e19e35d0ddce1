"""How every reader writes what plain text has no type for, and what it says that it left out."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from typing import NamedTuple
from urllib.parse import unquote

TICKED, UNTICKED = "☑", "☐"
BOXES = frozenset("☑☒☐")

STRUCK = "Struck-out text was left out, because it no longer stands."
HIDDEN = "Hidden text was left out, because the file's readers don't see it."
COMMENTS = "Comments were left out, because they are remarks on the text and not part of it."
EMBEDDED = "Files that are embedded in it were not opened. Add them on their own."
PICTURES = "Its pictures were not read. If they hold text, add them on their own."

_RAISED = str.maketrans(
    "0123456789+-−–=(),abcdefghijklmnoprstuvwxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾˒ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ"
)
_LOWERED = str.maketrans("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")
_ORDINAL = re.compile(r"st|nd|rd|th|e|er|re|ère|ème|o|º|ª")
_LONGEST_MARK = 12
# Symbol fonts draw these at the places of ordinary letters.
_SYMBOLS = {
    "wingdings": dict(zip("\xa8opqr\xa1m\xfe\xfdx\xa4\xfc\xfb", "☐☐☐☐☐☐☐☑☒☒☑✓✗", strict=True)),
    "wingdings2": dict(zip("\xa3*\x99RSTQPO", "☐☐☐☑☒☒☒✓✗", strict=True)),
    "zapfdingbats": dict(zip("3478opqr", "✓✓✗✗☐☐☐☐", strict=True)),
    "opensymbol": dict(zip("\xa8\xfe\xfd\xfc\xfb", "☐☑☒✓✗", strict=True)),  # for Wingdings
    "webdings": {"c": "☐", "a": "✓", "r": "✗"},
    "symbol": dict(zip("\xa3\xb3\xb1\xb4\xb9\xbb\xb0\xae\xb7mWDp-", "≤≥±×≠≈°→•µΩΔπ−", strict=True)),
}


class Run(NamedTuple):
    """Text in one style. Editors cut a word into runs at will."""

    text: str
    shift: int = 0
    """1 if it is raised, -1 if it is lowered."""
    link: str = ""


def joined(runs: Iterable[Run]) -> str:
    pieces = []
    for link, label in groupby((run for run in runs if run.text), key=lambda run: run.link):
        text = ""
        for shift, alike in groupby(label, key=lambda run: run.shift):
            text += (str, raised, lowered)[shift]("".join(run.text for run in alike))
        pieces.append(linked(text, link) if link else text)
    return spaced("".join(pieces))


def spaced(text: str) -> str:
    """A box is a word of its own."""
    return text if text.isascii() else re.sub(r"(?<=[^\s(])(?=[☑☒☐])|(?<=[☑☒☐])(?=\w)", " ", text)


def hidden_slides(numbers: list[int]) -> list[str]:
    listed = ", ".join(map(str, numbers))
    return [f"Hidden slides were left out, because no audience sees them: {listed}."] * bool(
        numbers
    )


def box(is_ticked: bool) -> str:
    return TICKED if is_ticked else UNTICKED


def raised(text: str) -> str:
    """A footnote mark or an exponent, in a form that can't become part of a number."""
    mark = text.strip()
    if _ORDINAL.fullmatch(mark) or not any(map(str.isalnum, mark)):
        return text
    if re.fullmatch(r"(?:[-+−–=(),*†‡ 0-9]|[a-pr-z](?![a-z]))+", mark):
        return text.translate(_RAISED)
    if not mark[0].isalnum() or not mark.isascii():
        return text
    return text.replace(mark, f"^{mark}" if len(mark) <= _LONGEST_MARK else f" {mark}")


def lowered(text: str) -> str:
    return text.translate(_LOWERED)


def in_font(text: str, font: str | None) -> str:
    """The characters that a symbol font shows for this text. Other fonts change nothing."""
    symbols = _symbols_of(font or "")
    if symbols is None:
        return text
    codes = (ord(char) - 0xF000 if "\uf000" <= char <= "\uf0ff" else ord(char) for char in text)
    return "".join(symbols.get(chr(code), char) for code, char in zip(codes, text, strict=True))


@cache
def _symbols_of(font: str) -> dict[str, str] | None:
    return _SYMBOLS.get(re.sub(r"^\w+\+|[- ]|regular|mt$", "", font.lower()))


def without_addresses(text: str) -> str:
    """With spaces in their place, so that offsets into it still hold."""
    return re.sub(r" \((?:https?://|\S+@)\S+\)", lambda found: " " * len(found[0]), text)


def address(label: str, target: str) -> str:
    """What follows a link's label: its address in brackets, unless the label is the address."""
    target = target.strip()
    if target.lower().startswith("mailto:"):
        target = unquote(target[len("mailto:") :].partition("?")[0])
    elif not re.match("https?://", target, re.IGNORECASE):
        return ""
    bare = re.sub(r"^https?://(?:www\.)?|/$", "", unquote(target).lower())
    if not label.strip() or bare in unquote(label).lower():
        return ""
    return f" ({target.replace(' ', '%20')})"


def linked(label: str, target: str) -> str:
    words = label.rstrip()
    return words + address(label, target) + label[len(words) :]
