"""Cuts a passage down, keeping its place right."""

from rag.results import Passage
from rag.text.units import Span, units


def part_of(passage: Passage, span: Span) -> Passage:
    place = span.shifted(passage.start)._asdict()
    if passage.first_row is not None:
        place["first_row"] = passage.first_row + passage.text.count("\n", 0, span.start)
    return passage.model_copy(update={**place, "text": span.of(passage.text)})


def shortened(passage: Passage, most_bytes: int) -> Passage | None:
    """Its first sentences. None if not even one fits."""
    room = len(passage.text.encode()[: max(most_bytes, 0)].decode(errors="ignore"))
    if room == len(passage.text):
        return passage
    ends = [span.end for span in units(passage.text[: room + 1000]) if span.end <= room]
    return part_of(passage, Span(0, ends[-1])) if ends else None
