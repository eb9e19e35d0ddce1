"""Cuts a note into pieces that can be shared alone, with the terms and vector that find each.

In doubt it cuts: a piece that is too short costs its owner an edit, one too long may cost a secret.
"""

import logging
import re
import time
from collections.abc import Iterator
from itertools import pairwise, zip_longest
from typing import Any

import numpy as np
from sqlalchemy import or_, select, update

from rag.core.errors import ModelError
from rag.core.text.terms import terms
from rag.core.text.units import LIST_MARKER, Span, is_heading, is_row, lines, size, units
from rag.engine import Engine
from rag.index.chunks import split
from rag.models.embedder import Embedder
from rag.store.tables.notes import PieceRow, ShareRow

log = logging.getLogger(__name__)

_BATCH = 16


def model_name(engine: Engine) -> str:
    """Always a local model, whatever embeds the vaults."""
    return engine.models.likeness_model()


def embedder(engine: Engine) -> Embedder | None:
    """None if it can't be loaded. A note is then still kept, and found by its words."""
    try:
        return engine.embedder(model_name(engine))
    except ModelError as error:
        log.warning("%s", error)
        return None


def with_context(context: str, text: str) -> str:
    return f"{context}\n{text}" if context else text


def searchable(text: str, context: str, language: str) -> dict[str, Any]:
    """The columns of a row whose vector is still to come."""
    words = " ".join(terms(with_context(context, text), language))
    return {"text": text, "context": context, "language": language, "terms": words}


def embed_waiting(engine: Engine, seconds: float) -> None:
    """The newest first, so that a short note doesn't wait for a long file."""
    name, deadline = model_name(engine), time.monotonic() + seconds
    for table in (ShareRow, PieceRow):
        waiting = (
            select(table.id, table.context, table.text)
            .where(or_(table.model.is_(None), table.model < name, table.model > name))
            .order_by(table.id.desc())
            .limit(_BATCH)
        )
        while True:
            with engine.db.read() as session:
                rows = session.execute(waiting).all()
            if not rows or not (model := embedder(engine)):
                break
            vectors = model.embed([with_context(row.context, row.text) for row in rows])
            with engine.db.write() as session:
                for row, vector in zip(rows, vectors.astype(np.float16), strict=True):
                    values = {"model": name, "vector": vector.tobytes()}
                    session.execute(update(table).filter_by(id=row.id).values(values))
            if time.monotonic() > deadline:
                return


LONGEST_PIECE = 600
_SAME_TOPIC = 0.6
_FEWEST_WORDS = 3
_FILE_PIECE_TOKENS = 130

_ASIDE = (
    r"by the way|btw|p\.?s\b\.?|unrelated|on another note|separately|oh,? and|between (?:us|you)"
    r"|in confidence|off the record|übrigens|außerdem|unter uns|nebenbei"
)
_SUBJECT = r"(?:I|my|we|our|ich|meine?|wir|unsere?)\b"
_CLAUSE = r"(?:the|der|die|das) (?:[\w-]+ ){1,3}(?:is|are|was|ist|sind|lautet)\b"
# People type without capitals, and run on where a document would begin a new sentence.
_BREAK = re.compile(
    rf"(?<=\w{{3}}[.!?])(?<!etc\.)(?<!bzw\.)(?<!approx\.) +|(?<=\d[.!?]) +(?=(?-i:[a-z]))|(?<=;) +"
    rf"|(?<!\band)(?<!\bund)(?<!\boh,)(?<!\boh) +(?=[(–—-]? ?(?:(?:and|but|und|aber),? )?"
    rf"(?:{_ASIDE})\b)|(?<=,) +(?=also\b)| +(?=and also,? {_SUBJECT})"
    rf"| +(?=(?:and|but|because|und|aber|weil|[–—-]) (?:{_SUBJECT}|{_CLAUSE}))"
    rf"|(?<=,) +(?={_SUBJECT}|{_CLAUSE})",
    re.IGNORECASE,
)
_CHANGES_THE_SUBJECT = re.compile(rf"\W*(?:(?:and|but|und|aber),? )?(?:{_ASIDE}|also\b)", re.I)
_LEANS_BACK = re.compile(
    r"(?:it|its|they|their|he|his|she|her|this|these|those|then|otherwise"
    r"|er|es|sie|diese[rs]?|dann|danach|sonst)\b(?! (?:week|month|year|morning)\b)",
    re.IGNORECASE,
)
_ABOUT_THE_WRITER = re.compile(r"\b(?:I|[Mm]y|me|[Ii]ch|[Mm]eine?[mnrs]?|mir|mich)\b|\bi[ '’]")
_A_PERSON = re.compile(r"(?:s?he|his|her)\b", re.IGNORECASE)
_A_NAME = re.compile(r"\b(?!The\b|Our\b|This\b)[A-Z][a-z]+")
_STEP = re.compile(r"\s*\d{1,2}[.)]\s")


def of_message(text: str, embedder: Embedder | None) -> list[str]:
    spans = list(_clauses(text))
    texts = [span.of(text) for span in spans]
    vectors = embedder.embed(texts) if embedder and len(texts) > 1 else None
    pieces = spans[:1]
    for at, span in enumerate(spans[1:], 1):
        likeness = 0.0 if vectors is None else float(vectors[at - 1] @ vectors[at])
        gap, last = text[pieces[-1].end : span.start], pieces[-1]
        fits = span.end - last.start <= LONGEST_PIECE
        if fits and _goes_on(last.of(text), gap, texts[at], likeness):
            pieces[-1] = Span(last.start, span.end)
        else:
            pieces.append(span)
    return [piece.of(text).rstrip(",;") for piece in pieces if re.search(r"\w", piece.of(text))]


def _clauses(text: str) -> Iterator[Span]:
    for unit in units(text):
        content = unit.of(text)
        cuts = [0, *(found.end() for found in _BREAK.finditer(content)), len(content)]
        for start, end in pairwise(cuts):
            if words := content[start:end].rstrip():
                yield Span(start, start + len(words)).shifted(unit.start)


def _goes_on(piece: str, gap: str, following: str, likeness: float) -> bool:
    if piece.endswith(":") or (size(piece) < _FEWEST_WORDS and "\n" not in gap):
        return True
    if gap.count("\n") > 1 or _CHANGES_THE_SUBJECT.match(following):
        return False
    if _STEP.match(following):
        return True
    if "\n" in gap or LIST_MARKER.match(following):  # two codes, a line each, are two secrets
        return False
    if _ABOUT_THE_WRITER.search(following) or _ABOUT_THE_WRITER.search(piece):
        return False
    if _A_PERSON.match(following) and not _A_NAME.search(piece):
        return False
    both_hold_figures = all(re.search(r"\d", each) for each in (piece, following))
    return bool(_LEANS_BACK.match(following)) or (likeness >= _SAME_TOPIC and not both_hold_figures)


def of_section(text: str) -> Iterator[Span]:
    """A file's writer has marked its topics already: they are its paragraphs."""
    start = None
    spans = lines(text)
    for line, following in zip_longest(spans, spans[1:]):
        start = line.start if start is None else start
        content = line.of(text)
        leads_on = (is_heading(content) and not re.search(r"\d|: ", content)) or content.endswith(
            ":"
        )
        if following and leads_on:
            continue
        adjoins = following and text.count("\n", line.end, following.start) == 1
        if following and adjoins and (is_row(content) or LIST_MARKER.match(following.of(text))):
            continue
        yield from (
            span.shifted(start) for span in split(text[start : line.end], _FILE_PIECE_TOKENS, 0)
        )
        start = None
