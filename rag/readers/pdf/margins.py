"""Running headers, footers and page numbers: found by their repeating from page to page."""

import re
from collections import Counter

from rag.readers.pdf.lines import Line

_NUMBER_AT_EDGE = re.compile(
    r"^(?:page |seite |página |p\. ?|[-–] ?)?(\d{1,5})(?=\s|$|[-–|]\B)"
    r"|(?:^|\s)(\d{1,5})(?: ?[-–]| ?(?:of|von|de|/) ?\d+)?$",
    re.IGNORECASE,
)
# These count along with the pages too, when each has a page of its own.
_NUMBERED_THING = re.compile(r"(?!page|seite|página)[^\W\d]{3,} \d+", re.IGNORECASE)
_FEWEST_LINE_NUMBERS = 20


def _is_table_row(line: Line) -> bool:
    return bool(line.table) or line.text.count("\t") >= 3


def _edges(lines: list[Line]) -> list[Line]:
    ordered = sorted((line for line in lines if line.upright), key=lambda line: line.baseline)
    return ordered[:2] + ordered[2:][-2:]


def _numbers(line: Line) -> set[int]:
    if _is_table_row(line) or _NUMBERED_THING.fullmatch(line.text):
        return set()
    return {int(match[1] or match[2]) for match in _NUMBER_AT_EDGE.finditer(line.text)}


def printed_numbers(pages: list[list[Line]]) -> list[str]:
    """Each page's number as printed, where its neighbours count along with it; else ""."""
    offsets = [
        {number - index for line in _edges(lines) for number in _numbers(line)}
        for index, lines in enumerate(pages)
    ]
    printed = []
    for index, own in enumerate(offsets):
        nearby = Counter(o for page in offsets[max(0, index - 3) : index + 4] for o in page & own)
        agreed = [o for o, count in nearby.most_common(1) if count >= min(3, max(2, len(pages)))]
        printed.append(str(index + agreed[0]) if agreed else "")
    return printed


def without_running_lines(pages: list[list[Line]], printed: list[str]) -> list[list[Line]]:
    """Drops page numbers, and keeps a running line on the first page that has it."""

    def key(line: Line, number: str) -> tuple[str, int]:
        text = re.sub(rf"\b{number}\b", "#", line.text) if number else line.text
        return text, round(line.baseline / 12)

    margins = [_edges(lines) + [line for line in lines if not line.upright] for lines in pages]
    counts = Counter(
        found
        for lines, number in zip(margins, printed, strict=True)
        for found in {key(line, number) for line in lines}
    )
    enough = max(3, min(12, len(pages) // 3))
    seen = set()
    kept = []
    for lines, margin, number in zip(pages, margins, printed, strict=True):
        dropped = set()
        for line in margin:
            found = key(line, number)
            # Neither a table's repeated header nor a sentence of the body is furniture.
            running = counts[found] >= enough and not _is_table_row(line)
            if (running and found in seen) or re.fullmatch(r"\W*#\W*", found[0]):
                dropped.add(line)
            seen.add(found)
        kept.append([line for line in lines if line not in dropped] or lines)
    return kept


def without_line_numbers(lines: list[Line]) -> list[Line]:
    """Drops the 1, 2, 3 ... that transcripts and court filings have down their left edge."""
    numbers: list[Line] = []
    for line in lines:
        if line.text == str(len(numbers) + 1):
            numbers.append(line)
    if len(numbers) < _FEWEST_LINE_NUMBERS:
        return lines
    rest = [line for line in lines if line not in numbers]
    edge = max(number.right for number in numbers)
    # A table that numbers its rows has more cells than numbers.
    beside_prose = 0 < len(rest) < 1.5 * len(numbers) and not any(map(_is_table_row, rest))
    return rest if beside_prose and all(line.left > edge for line in rest) else lines
