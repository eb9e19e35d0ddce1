"""Puts loose pieces of text in reading order by their places: columns of prose, rows of cells."""

import re
from dataclasses import replace
from itertools import groupby, pairwise

from rag.core.text.terms import CJK
from rag.core.text.units import LIST_MARKER, is_row, size
from rag.readers.pdf.lines import LINE_END_HYPHEN, Line, joined

Band = list[Line]
"""The pieces at one height, from left to right."""

_MID_SENTENCE = re.compile(f"[a-zà-ÿ{CJK}]")
_FIGURE = re.compile(r"[\d\W]*\d[\d\W]*")
_FEWEST_LINES = 4


def arranged(pieces: list[Line]) -> list[Line]:
    lines: list[Line] = []
    for part in in_columns(pieces):
        for has_cells, group in groupby(map(_phrases, bands(part)), key=lambda b: len(b) > 1):
            found = list(group)
            lines += _rows(found, table=len(lines) + 1) if has_cells else [b[0] for b in found]
    return _with_broken_words_joined(lines)


def bands(pieces: list[Line]) -> list[Band]:
    found: list[Band] = []
    for piece in sorted(pieces, key=lambda piece: -piece.baseline):
        if found and found[-1][0].baseline - piece.baseline < 0.45 * piece.size:
            found[-1].append(piece)
        else:
            found.append([piece])
    return [sorted(band, key=lambda piece: piece.left) for band in found]


def in_columns(pieces: list[Line]) -> list[list[Line]]:
    """The parts of a page that are read one after another: one part, unless it has columns."""
    rows = bands(pieces)
    starts = {round(piece.left - piece.size / 2) for piece in pieces if size(piece.text) > 3}
    for gutter in sorted(starts):
        crossed = [any(piece.left < gutter < piece.right for piece in row) for row in rows]
        for is_crossed, group in groupby(range(len(rows)), key=crossed.__getitem__):
            run = list(group)
            beside = [piece for index in run for piece in rows[index]]
            left = [piece for piece in beside if piece.left < gutter]
            right = [piece for piece in beside if piece.left >= gutter]
            if not is_crossed and _is_prose(left) and _is_prose(right):
                above = [piece for row in rows[: run[0]] for piece in row]
                below = [piece for row in rows[run[-1] + 1 :] for piece in row]
                return [part for side in (above, left, right, below) for part in in_columns(side)]
    return [pieces] if pieces else []


def with_scattered_rows_joined(lines: list[Line]) -> list[Line]:
    """Mends a table without rules whose cells were drawn column by column."""
    scattered = [band for band in bands([x for x in lines if x.upright]) if _is_scattered(band)]
    if len(scattered) < _FEWEST_LINES:
        return lines
    top, bottom = scattered[0][0], scattered[-1][0]
    inside = [
        line
        for line in lines
        if bottom.baseline - line.size / 2 < line.baseline < top.baseline + line.size / 2
    ]
    if sum(size(line.text) > 3 for line in inside) > 0.4 * len(inside):  # narrow columns of prose
        return lines
    if sum(line.text[0].islower() for line in inside) > len(inside) / 3:  # cells that wrap
        return lines
    rows = bands(inside)
    has_figures = any(_FIGURE.fullmatch(piece.text) for piece in rows[0] + rows[1])
    if len(rows[0]) < max(map(len, rows)) and not has_figures:  # one header of tall, wrapped cells
        return lines
    # Charts, formulas and indexes also have short pieces side by side, but not row after row.
    if len(scattered) < 0.7 * len(rows) or len(_columns(rows)) < 2:
        return lines
    return with_table(lines, inside, _rows(rows, table=1))


def with_values_beside_labels(lines: list[Line]) -> list[Line]:
    """A form that was filled in and flattened has its values drawn after all of its labels."""
    labels = [line for line in lines if line.text.endswith((":", "__")) and len(line.text) < 120]
    later = lines[lines.index(labels[-1]) + 1 :] if labels else []
    values: dict[Line, Line] = {}
    for label in labels:
        start = label.left if label.text.endswith("_") else label.right - label.size / 2
        beside = [
            line
            for line in later
            if abs(line.baseline - label.baseline) < 0.6 * label.size and line.left > start
        ]
        if beside and not is_row(label.text):
            values[label] = min(beside, key=lambda line: line.left)
    taken = set(values.values())
    # A second column of prose also comes later, but most of it stands beside no label.
    if not taken or len(taken) < 0.6 * (len(later) - min(map(later.index, taken))):
        return lines
    if len(taken) == 1 < len(labels):
        return lines
    return [
        replace(
            joined(replace(line, text=line.text.rstrip("_ ")), " ", values[line]), is_filled_in=True
        )
        if line in values
        else line
        for line in lines
        if line not in taken
    ]


def with_table(lines: list[Line], replaced: list[Line], rows: list[Line]) -> list[Line]:
    """The page's lines with the table's rows in the place of the lines that they were made of."""
    gone = set(replaced)
    rest = [line for line in lines if line not in gone]
    top, bottom = rows[0].baseline, rows[-1].baseline
    if any(line.upright and bottom < line.baseline < top for line in rest):  # it is in a column
        at = next((index for index, line in enumerate(lines) if line in gone), len(rest))
        return rest[:at] + rows + rest[at:]
    above = [line for line in rest if line.baseline >= top]
    return above + rows + [line for line in rest if line.baseline < top]


def _is_prose(pieces: list[Line]) -> bool:
    long = [piece for piece in pieces if size(piece.text) > 3]
    continued = sum(bool(_MID_SENTENCE.match(piece.text)) for piece in long)
    return len(long) >= max(_FEWEST_LINES, 0.6 * len(pieces)) and continued > 0.4 * len(long)


def _is_scattered(band: Band) -> bool:
    if len(band) < 2 or any(size(piece.text) > 8 or piece.table for piece in band):
        return False
    if any(a.right + a.size / 2 > b.left for a, b in pairwise(band)):
        return False
    return len(band) > 2 or any(_FIGURE.fullmatch(piece.text) for piece in band)


def _phrases(band: Band) -> Band:
    """Joins the pieces that only a space parts, and a list marker to its item."""
    phrases = band[:1]
    for piece in band[1:]:
        last = phrases[-1]
        is_marker = len(band) == 2 and LIST_MARKER.fullmatch(f"{last.text} ")
        if is_marker or piece.left - last.right < 0.5 * piece.size:
            phrases[-1] = joined(last, " ", piece)
        else:
            phrases.append(piece)
    return phrases


def _columns(rows: list[Band]) -> list[float]:
    """Where each column ends."""
    ends: list[float] = []
    for piece in sorted((piece for row in rows for piece in row), key=lambda piece: piece.left):
        if ends and piece.left < ends[-1]:
            ends[-1] = max(ends[-1], piece.right)
        else:
            ends.append(piece.right)
    return ends


def _rows(rows: list[Band], table: int) -> list[Line]:
    ends = _columns(rows)
    aligned = len(ends) == max(map(len, rows)) and not any(
        is_row(piece.text) for row in rows for piece in row
    )
    lines = []
    for row in rows:
        cells = [piece.text for piece in row]
        if aligned:  # so a missing piece is an empty cell
            cells = [""] * len(ends)
            for piece in row:
                column = min(sum(end < piece.right for end in ends), len(ends) - 1)
                cells[column] = f"{cells[column]} {piece.text}".strip()
        text = "\t".join(cells)
        line = replace(row[0], text=text, right=row[-1].right, table=table * (len(rows) > 1))
        lines.append(replace(line, cells=tuple(pairwise([row[0].left, *ends])) if aligned else ()))
    return lines


def _with_broken_words_joined(lines: list[Line]) -> list[Line]:
    mended: list[Line] = []
    for line in lines:
        broken = mended and re.search(r"[^\W\d]-$", mended[-1].text) and line.text[0].islower()
        if broken and not is_row(mended[-1].text + line.text):
            head = replace(mended[-1], text=mended[-1].text[:-1])
            mended[-1] = joined(head, LINE_END_HYPHEN, line)
        else:
            mended.append(line)
    return mended
