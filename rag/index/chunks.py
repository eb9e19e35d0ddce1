"""Cuts sections into chunks, and chunks into segments that the embedding model reads whole."""

import hashlib
import math
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

from rag.core.progress import RUSH
from rag.core.text.layout import (
    Context,
    Layout,
    has_figures,
    heading_path,
    paragraphs,
    stretches,
    without_headings,
)
from rag.core.text.units import LINK_ADDRESS, Span, is_heading, is_row, sentences, units
from rag.models.embedder import Embedder
from rag.store.documents import Chunk
from rag.store.tables import ChunkRow
from rag.store.vectors import SegmentKey

_FIRST_PAUSE, _NEXT_PAUSE = 2**20, 2**17  # in characters
# Each chunk of a row repeats the header, so without a limit a table costs its width squared.
_HEADER_CHARACTERS = 8000


class _Piece(NamedTuple):
    span: Span
    tokens: int
    starts_paragraph: bool


@cache
def _tokenizer() -> Any:
    from llama_index.core.utils import get_tokenizer

    return get_tokenizer()


def count_tokens(text: str) -> int:
    return len(_tokenizer()(text))


def chunk_sections(
    sections: Iterable[tuple[str, str | None]],
    size: int,
    overlap: int,
    give_way: Callable[[], None] = lambda: None,
) -> list[Chunk]:
    """Takes each section's text and heading. In a long document it calls `give_way` often."""
    chunks = []
    done, next_pause = 0, _FIRST_PAUSE
    for position, (text, heading) in enumerate(sections):
        RUSH.sit_out()
        line = counted_to = 0
        for span, above in _spans(text, size, overlap):
            line, counted_to = line + text.count("\n", counted_to, span.start), span.start
            header = above.table_header
            if len(header) > _HEADER_CHARACTERS:
                header = header[:_HEADER_CHARACTERS].rpartition("\t")[0]
            context = "\n".join(filter(None, [heading or above.heading, header]))
            chunks.append(Chunk(position, *span, line, context))
            if (done := done + span.length) > next_pause:
                next_pause = done + _NEXT_PAUSE
                give_way()
    return chunks


def _spans(text: str, size: int, overlap: int) -> Iterator[tuple[Span, Context]]:
    for stretch in stretches(text):
        for span in split(stretch.text, size, overlap):
            yield span.shifted(stretch.start), stretch.at(span.start)


def split(text: str, size: int, overlap: int) -> Iterator[Span]:
    pieces = list(_pieces(text, size))
    first = fresh = 0  # `fresh` is the first piece that no chunk holds yet
    while fresh < len(pieces):
        end, used = fresh, sum(piece.tokens for piece in pieces[first:fresh])
        paragraph_end = None
        while end < len(pieces) and (end == fresh or used + pieces[end].tokens <= size):
            used += pieces[end].tokens
            end += 1
            after_heading = is_heading(pieces[end - 1].span.of(text))
            at_break = end < len(pieces) and pieces[end].starts_paragraph and not after_heading
            if at_break and used >= size / 2:
                paragraph_end = end
        if end < len(pieces):
            end = paragraph_end or end
        yield Span(pieces[first].span.start, pieces[end - 1].span.end)
        room = min(overlap, size - pieces[end].tokens) if end < len(pieces) else 0
        start, first, fresh = first, end, end
        while first > start + 1 and (room := room - pieces[first - 1].tokens) >= 0:
            first -= 1


def _pieces(text: str, size: int) -> Iterator[_Piece]:
    previous_end = 0
    for sentence in sentences(text):
        for span, tokens in _within(text, sentence, size - 1):
            # One more token stands for the white space between pieces.
            yield _Piece(span, tokens + 1, text.count("\n", previous_end, span.start) > 1)
            previous_end = span.end


def _within(text: str, span: Span, limit: int) -> Iterator[tuple[Span, int]]:
    content = span.of(text)
    # Counting is slow on very long strings, which are too long anyway.
    if len(content) < 12 * limit and (tokens := count_tokens(content)) <= limit:
        yield span, tokens
        return
    parts = units(content)
    if len(parts) == 1:
        space = content.rfind(" ", 1, len(content) // 2 + 1)
        middle = space if space > 0 else len(content) // 2
        tail = content[middle:].lstrip()
        parts = [
            Span(0, len(content[:middle].rstrip())),
            Span(len(content) - len(tail), len(content)),
        ]
    for part in parts:
        yield from _within(text, part.shifted(span.start), limit)


# Longer texts blur into an average of their topics, and cost more for each token.
_LONGEST_TOKENS = 260
_CONTEXT_CHARACTERS = 160


class Segment(NamedTuple):
    key: SegmentKey
    text: str
    """What is embedded."""

    @property
    def text_hash(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:32]


def segments_of(
    chunks: Iterable[ChunkRow], title: str | None, embedder: Embedder
) -> Iterator[Segment]:
    """One for each paragraph, of one version's chunks in order. Overlap is embedded once."""
    previous = None
    for chunk in chunks:
        RUSH.sit_out()
        shared = previous.end - chunk.start if previous and previous.section == chunk.section else 0
        layout = Layout(chunk.text)
        for paragraph in paragraphs(chunk.text):
            if paragraph.end > shared:
                heading = chunk.context.split("\n")[0]
                above = heading_path(title, heading, layout.at(paragraph.start).heading)
                yield from _split(chunk, paragraph, above, embedder)
        previous = chunk


def _split(chunk: ChunkRow, paragraph: Span, above: str, embedder: Embedder) -> Iterator[Segment]:
    body = without_headings(chunk.text, paragraph, above)
    spans = [span.shifted(body.start) for span in units(body.of(chunk.text))]
    texts = [_meaning(LINK_ADDRESS.sub("", span.of(chunk.text))) for span in spans]
    counts = embedder.count_tokens(texts)
    limit = min(_LONGEST_TOKENS, embedder.max_tokens - 24)
    even_share = sum(counts) / max(1, math.ceil(sum(counts) / limit))
    lead = f"{_meaning(above)[-_CONTEXT_CHARACTERS:]}: " if above else ""
    first = used = 0
    for end in range(1, len(spans) + 1):
        used += counts[end - 1]
        if end < len(spans) and used < even_share and used + counts[end] <= limit:
            continue
        key = SegmentKey(
            chunk.id, chunk.start + spans[first].start, chunk.start + spans[end - 1].end
        )
        yield Segment(key, lead + " ".join(texts[first:end]))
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
