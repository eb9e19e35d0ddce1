"""Decides whether a hyphen at a line end belongs to its word, from the document's other words."""

import re
from dataclasses import replace

from rag.readers.pdf.lines import LINE_END_HYPHEN, Line

_BROKEN_WORD = re.compile(f"(\\w*){LINE_END_HYPHEN}(?=(\\w*))")
_WORD = re.compile(f"[\\w{LINE_END_HYPHEN}-]+")


def with_hyphens_resolved(pages: list[list[Line]]) -> list[list[Line]]:
    words = {word for lines in pages for line in lines for word in _WORD.findall(line.text.lower())}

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
