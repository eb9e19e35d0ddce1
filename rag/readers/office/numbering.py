"""Word's list markers and clause numbers, which are computed rather than stored."""

import re
from collections import defaultdict
from typing import Any

from rag.readers import marks

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_ROMAN = ((100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"))


def value(element: Any, *path: str) -> str | None:
    """The `w:val` of the element at this path below `element`."""
    found = None if element is None else element.find("/".join(W + step for step in path))
    return None if found is None else str(found.get(f"{W}val", ""))


class Numbering:
    def __init__(self, definitions: Any) -> None:
        """Takes the children of the numbering part."""
        self._schemes = {
            scheme.get(f"{W}abstractNumId"): {
                int(level.get(f"{W}ilvl")): level for level in scheme.findall(f"{W}lvl")
            }
            for scheme in definitions
            if scheme.tag == f"{W}abstractNum"
        }
        self._lists = {item.get(f"{W}numId"): item for item in definitions if item.tag == f"{W}num"}
        self._counts: dict[str | None, dict[int, int]] = defaultdict(dict)
        self._begun: set[str] = set()
        signs = (_sign(level) for levels in self._schemes.values() for level in levels.values())
        self._has_ticks = not {"☑", "☒"}.isdisjoint(signs)  # else an empty square is a bullet

    def next_marker(self, list_id: str, depth: int) -> str:
        scheme = value(self._lists.get(list_id), "abstractNumId")
        levels = self._schemes.get(scheme, {})
        if depth not in levels:
            return ""
        if value(levels[depth], "numFmt") == "bullet":
            sign = _sign(levels[depth])
            return sign if self._has_ticks and sign in marks.BOXES else "•"
        # Lists of one scheme count on from each other, unless they say where to start.
        counts = self._counts[scheme]
        if list_id not in self._begun:
            self._begun.add(list_id)
            for override in self._lists[list_id].findall(f"{W}lvlOverride"):
                if start := value(override, "startOverride"):
                    counts[int(override.get(f"{W}ilvl"))] = int(start) - 1

        def first(level: int) -> int:
            return int(value(levels.get(level), "start") or 1)

        def shown(placeholder: re.Match[str]) -> str:
            level = int(placeholder[1]) - 1
            return spelled(counts.get(level, first(level)), value(levels.get(level), "numFmt"))

        counts[depth] = counts.get(depth, first(depth) - 1) + 1
        for deeper in [level for level in counts if level > depth]:
            del counts[deeper]
        return re.sub(r"%(\d)", shown, value(levels[depth], "lvlText") or "")


def _sign(level: Any) -> str:
    font = level.find(f"{W}rPr/{W}rFonts")
    sign = value(level, "lvlText") or ""
    return marks.in_font(sign, None if font is None else font.get(f"{W}ascii"))


def spelled(number: int, style: str | None) -> str:
    if style in ("lowerLetter", "upperLetter"):
        rounds, letter = divmod(number - 1, 26)
        text = chr(ord("a") + letter) * (rounds + 1)
    elif style in ("lowerRoman", "upperRoman"):
        text = ""
        for worth, letters in (*_ROMAN, (1, "i")):
            times, number = divmod(number, worth)
            text += letters * times
    else:
        return "" if style == "none" else str(number)
    return text.upper() if style.startswith("upper") else text
