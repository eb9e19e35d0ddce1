"""Cuts chunks into stretches that the embedding model reads whole, so no prose goes unseen."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rag.models.embedding import Embedder
from rag.rush import RUSH
from rag.store.tables import ChunkRow
from rag.store.vectors import SegmentKey
from rag.text.layout import Layout, has_figures
from rag.text.units import is_row, units

# Longer texts blur into an average of their topics, and cost more for each token.
_LONGEST_TOKENS = 200
_CONTEXT_CHARACTERS = 120


class Segment(NamedTuple):
    key: SegmentKey
    text: str
    """What is embedded."""

    @property
    def text_hash(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:32]


def segments_of(chunks: Sequence[ChunkRow], embedder: Embedder) -> Iterator[Segment]:
    """Takes one version's chunks in order. What two chunks share is embedded once."""
    previous = None
    for chunk in chunks:
        RUSH.sit_out()
        shared = previous.end - chunk.start if previous and previous.section == chunk.section else 0
        yield from _split(chunk, shared, embedder)
        previous = chunk


def _split(chunk: ChunkRow, shared: int, embedder: Embedder) -> Iterator[Segment]:
    spans = [span for span in units(chunk.text) if span.end > shared]
    texts = [_meaning(span.of(chunk.text)) for span in spans]
    counts = embedder.count_tokens(texts)
    limit = min(_LONGEST_TOKENS, embedder.max_tokens - 24)
    even_share = sum(counts) / max(1, math.ceil(sum(counts) / limit))
    layout = Layout(chunk.text)
    first = used = 0
    for end in range(1, len(spans) + 1):
        used += counts[end - 1]
        if end < len(spans) and used < even_share and used + counts[end] <= limit:
            continue
        heading = layout.at(spans[first].start).heading or chunk.context.split("\n")[0]
        body = " ".join(texts[first:end])
        heading = _meaning(heading)[:_CONTEXT_CHARACTERS]
        key = SegmentKey(
            chunk.id, chunk.start + spans[first].start, chunk.start + spans[end - 1].end
        )
        yield Segment(key, body if body.startswith(heading) else f"{heading}: {body}")
        first, used = end, 0


def _meaning(unit: str) -> str:
    """A row without its amounts, which cost many tokens and tell a vector nothing."""
    if not is_row(unit):
        return unit
    label, *cells = unit.split("\t")
    worded = [
        cell for cell in cells if any(map(str.isalnum, cell)) and not has_figures(f"\t{cell}")
    ]
    return ", ".join([label, *worded]) + ";"
