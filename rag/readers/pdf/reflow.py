"""Turns a PDF's lines into running text: whole paragraphs and words, without page furniture."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

from rag.core.text.terms import CJK
from rag.core.text.units import LIST_MARKER, is_row, size
from rag.readers.pdf.lines import LINE_END_HYPHEN, Line

_BROKEN_WORD = re.compile(f"(\\w*){LINE_END_HYPHEN}(?=(\\w*))")
_WORD = re.compile(f"[\\w{LINE_END_HYPHEN}-]+")
_NUMBER_AT_EDGE = re.compile(
    r"^(?:page |seite |página |p\. ?|[-–] ?)?(\d{1,5})(?=\s|$|[-–|]\B)"
    r"|(?:^|\s)(\d{1,5})(?: ?[-–]| ?(?:of|von|de|/) ?\d+)?$",
    re.IGNORECASE,
)
# These count along with the pages too, when each has a page of its own.
_NUMBERED_THING = re.compile(r"(?!page|seite|página)[^\W\d]{3,} \d+", re.IGNORECASE)
_FEWEST_LINE_NUMBERS = 20


def with_hyphens_resolved(pages: list[list[Line]]) -> list[list[Line]]:
    text = " ".join(line.text for lines in pages for line in lines)
    if LINE_END_HYPHEN not in text:
        return pages
    words = set(_WORD.findall(" ".join(set(text.lower().split()))))

    def mend(match: re.Match[str]) -> str:
        head, tail = match.groups()
        return head + ("-" if _is_compound(head, tail, words) else "")

    return [
        [
            replace(line, text=_BROKEN_WORD.sub(mend, line.text))
            if LINE_END_HYPHEN in line.text
            else line
            for line in lines
        ]
        for lines in pages
    ]


def _is_compound(head: str, tail: str, words: set[str]) -> bool:
    """True for "highly-skilled", "non-GAAP" and "COVID-19"; false for "itera-tively"."""
    if (head + tail).lower() in words:
        return False
    if not head[-1:].isalpha() or not (tail[:1].islower() or (head + tail[:1]).isupper()):
        return True
    head, tail = head.lower(), tail.lower()
    both_are_words = min(len(head), len(tail)) > 3 and {head, tail} <= words
    return tail[0].isdigit() or f"{head}-{tail}" in words or both_are_words


# Vowels and "y" are words of their own in some language.
_SPLIT = re.compile(r"\b([A-Za-z]{3,}+) ([b-df-hj-np-tv-xz])(?=[.:]?(?:$|\s))")
_LETTERS = re.compile(r"[a-z]{3,}")


def with_splits_mended(pages: list[list[Line]]) -> list[list[Line]]:
    """The gap is as wide as a space, so only the document's other words can tell."""
    text = "\n".join(line.text for lines in pages for line in lines)
    found = list(_SPLIT.finditer(text))
    splits = Counter(match[1].lower() for match in found)
    if not splits:
        return pages
    words: Counter[str] = Counter()
    for token, count in Counter(text.lower().split()).items():
        for word in _LETTERS.findall(token):
            words[word] += count
    mended = {
        match[0]: match[1] + match[2]
        for match in found
        if words[head := match[1].lower()] == splits[head] < words[head + match[2]]
    }

    def mend(line: Line) -> Line:
        if not any(split in line.text for split in mended):
            return line
        return replace(line, text=_SPLIT.sub(lambda m: mended.get(m[0], m[0]), line.text))

    return [list(map(mend, lines)) for lines in pages]


_MID_SENTENCE = re.compile(r"(?:,| (?:the|of|and|or|an?|to|in|for|with|by|at|on|from|is|are))$")
_BOX_OR_NOTE = re.compile("[☑☒☐⁽¹²³⁴-⁹]")
_UNSPACED_JOIN = re.compile(f"[{CJK}，。、；][{CJK}]|[^\\W\\d]-\\w")


def reflow(lines: list[Line]) -> str:
    lines = _without_false_rows(lines)
    pitch = _usual_pitch(lines)
    pieces = [lines[0].text]
    for index, (line, following) in enumerate(pairwise(lines)):
        nearby = lines[max(0, index - 6) : index + 7]
        pieces += [_separator(line, following, pitch, nearby), following.text]
    return "".join(pieces)


def _without_false_rows(lines: list[Line]) -> list[Line]:
    """A narrow justified column can stretch one line's spaces until they look like cells."""
    lines = list(lines)
    for index, line in enumerate(lines[1:-1], 1):
        if is_row(line.text) and not line.table and not re.search(r"\d", line.text):
            around = lines[index - 1], lines[index + 1]
            flush = all(abs(other.right - line.right) < line.size / 3 for other in around)
            if flush and not any(is_row(other.text) for other in around):
                lines[index] = replace(line, text=line.text.replace("\t", " "))
    return lines


def _usual_pitch(lines: list[Line]) -> float:
    """The distance between the lines of one paragraph, as a multiple of their size."""
    steps = [(a.baseline - b.top_baseline) / a.size for a, b in pairwise(lines) if size(a.text) > 5]
    steps = sorted(step for step in steps if 0.7 < step < 2.6)
    return steps[len(steps) // 4] if len(steps) > 3 else 1.25


def _right_margin(line: Line, nearby: list[Line]) -> float:
    column = [
        other
        for other in nearby
        if abs(other.left - line.left) < 4 * line.size and abs(other.size / line.size - 1) < 0.08
    ]
    return max(other.right for other in column if other is line or not is_row(other.text))


def _separator(line: Line, following: Line, pitch: float, nearby: list[Line]) -> str:
    if line.table or following.table:
        return "\n" if line.table == following.table else "\n\n"
    step = (line.baseline - following.top_baseline) / line.size
    if is_row(line.text) or is_row(following.text):
        return "\n" if step < 2.4 * pitch else "\n\n"
    same_size = 0.85 < following.size / line.size < 1.18
    apart = step > 1.35 * pitch or step < -0.5  # a gap, or the top of the next column
    if LIST_MARKER.match(following.text) or _BOX_OR_NOTE.match(following.text):
        return "\n\n" if step > 2.4 * pitch else "\n"
    if line.is_filled_in and ": " in line.text and not following.text[0].islower():
        return "\n\n" if apart else "\n"
    joint = line.text[-2:] + following.text[0]
    space = "" if _UNSPACED_JOIN.search(joint) and joint[-2] != " " else " "
    unfinished = following.text[0].islower() and line.text[-1] not in ".:!?"
    if unfinished and same_size and step < 2.4 * pitch and (size(line.text) > 3 or not apart):
        return space
    if apart:
        return "\n\n"
    next_word = 0.5 * line.size * (min(len(following.text.split(maxsplit=1)[0]), 20) + 3)
    at_margin = line.right + next_word > _right_margin(line, nearby)
    full = size(line.text) > 4 and (at_margin or _MID_SENTENCE.search(line.text) is not None)
    same_weight = abs(line.weight - following.weight) < 100
    return space if full and same_size and (same_weight or size(line.text) > 9) else "\n"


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
