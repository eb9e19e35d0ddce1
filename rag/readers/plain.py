"""Plain text. Prose that an editor or mail program wrapped is joined up again."""

import re
from collections.abc import Iterator
from itertools import pairwise

from rag.core.text.encoding import decode
from rag.core.text.units import LIST_MARKER, is_row
from rag.readers.base import Reading, Section, Upload

_SHORTEST_WRAPPED_LINE = 50
_LONGEST_SECTION = 2**20
_LABELLED = re.compile(r"[\w ]{1,30}: |\W*\d[\d:./-]{4,}")


def read(upload: Upload) -> Reading:
    parts = _parts(decode(upload.data, upload.encoding))
    return Reading([Section(unwrapped(part)) for part in parts if part.strip()])


def _parts(text: str) -> Iterator[str]:
    """A section is loaded whole to be cited, so a long log is several. No table is cut."""
    start = 0
    for line_end in re.finditer(r"\n(?=[^\t\n]+\n)", text if len(text) > _LONGEST_SECTION else ""):
        if line_end.end() - start > _LONGEST_SECTION:
            yield text[start : line_end.end()]
            start = line_end.end()
    yield text[start:]


def unwrapped(text: str) -> str:
    return "\n\n".join(map(_unwrap, re.split(r"\n\s*\n", text.strip())))


def _unwrap(paragraph: str) -> str:
    lines = [re.sub(" +", " ", _without_indent(line)).strip(" ") for line in paragraph.split("\n")]
    width = max(map(len, lines))
    pieces = [lines[0]]
    for previous, line in pairwise(lines):
        pieces += [" " if _was_wrapped(previous, line, width) else "\n", line]
    return "".join(pieces)


def _without_indent(line: str) -> str:
    """Tabs at the ends of a line are empty cells only if it has others between its words."""
    return line if is_row(line.strip()) else line.strip()


def _was_wrapped(previous: str, line: str, width: int) -> bool:
    if is_row(previous) or is_row(line) or LIST_MARKER.match(line) or _LABELLED.match(line):
        return False
    if len(previous) < _SHORTEST_WRAPPED_LINE or " " not in previous:
        return line[:1].islower() and len(previous) > _SHORTEST_WRAPPED_LINE / 2
    return line[:1].islower() or len(previous) + 1 + len(line.split(" ")[0]) > width
