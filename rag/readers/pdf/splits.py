"""Mends a word whose last letter was set a little apart, as in "Balance Shee t"."""

import re
from collections import Counter
from dataclasses import replace

from rag.readers.pdf.lines import Line

# Vowels and "y" are words of their own in some language.
_SPLIT = re.compile(r"\b([A-Za-z]{3,}+) ([b-df-hj-np-tv-xz])(?=[.:]?(?:$|\s))")
_WORD = re.compile(r"[a-z]{3,}")


def with_splits_mended(pages: list[list[Line]]) -> list[list[Line]]:
    """The gap is as wide as a space, so only the document's other words can tell."""
    text = "\n".join(line.text for lines in pages for line in lines)
    found = list(_SPLIT.finditer(text))
    splits = Counter(match[1].lower() for match in found)
    if not splits:
        return pages
    words = Counter(_WORD.findall(text.lower()))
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
