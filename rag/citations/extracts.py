"""Cuts passages down, chooses sentences to stand for them, and cites them."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from rag.access import inventory
from rag.access.scopes import Scope
from rag.core.results import Citation, Passage, Place
from rag.core.text.layout import Layout
from rag.core.text.terms import detect_language, terms
from rag.core.text.units import MAX_UNIT, Span, is_heading, is_row, size, units
from rag.engine import Engine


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


T = TypeVar("T")

_CONCLUDES = re.compile(
    r"\b(?:we (?:found|find|show|propose|recommend)|conclu\w+|findings?|results? show|overall"
    r"|in summary|majority|percent)\b|\d%",
    re.IGNORECASE,
)
_SUMS_UP = re.compile(r"summary|abstract|conclusion|findings|overview|highlights", re.IGNORECASE)
_LEANS_BACK = re.compile(r"(?:It|Its|They|Their|He|She|These|Those|Such|However|But|And)\b")
_GOES_ON = re.compile(r"^(?:\w+ )?(?:it|its|they|their|this|these|however)\b", re.IGNORECASE)
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>~&|]")
_SHORTEST_SENTENCE = 6


class Extract(NamedTuple):
    passage: Passage
    span: Span
    """Offsets into the passage's text, like `highlight`."""
    highlight: Span | None = None

    @property
    def text(self) -> str:
        return self.span.of(self.passage.text)

    def cited(self, n: int) -> Citation:
        passage, span = self.passage, self.span
        place = passage.model_dump(include=set(Place.model_fields))
        if passage.first_row is not None:
            place["first_row"] += passage.text.count("\n", 0, span.start)
        header = Layout(passage.text).at(span.start).table_header if is_row(self.text) else None
        return Citation(
            **place | span.shifted(passage.start)._asdict(),
            n=n,
            quote=self.text,
            highlight=self.highlight.shifted(-span.start) if self.highlight else None,
            table_header=header if header and header not in self.text else None,
        )


def escaped(text: str) -> str:
    """As one line of Markdown that shows just this text."""
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", re.sub(r"\s*\n\s*", " / ", text))


def as_markdown(citation: Citation) -> str:
    pieces = (f"**{escaped(text)}**" if bold else escaped(text) for text, bold in citation.pieces())
    return f"{''.join(pieces)} [{citation.n}]"


def evenly(items: Sequence[T], count: int) -> list[T]:
    """At most `count`, from the first to the last."""
    if len(items) <= count:
        return list(items)
    return [items[round(at * (len(items) - 1) / max(count - 1, 1))] for at in range(count)]


def read_across(engine: Engine, scope: Scope, version: int, most: int) -> list[Passage]:
    with engine.db.read() as session:
        ids = evenly(inventory.chunk_ids(session, version), most)
        stored = inventory.load_passages(session, scope, ids)
    return [stored[id_].passage for id_ in ids if id_ in stored]


def opening(passage: Passage, start: int = 0) -> Extract:
    """As much from `start` on as fits a quote."""
    spans = [span for span in units(passage.text) if span.end > start]
    fitting = [span for span in spans if span.end - spans[0].start <= MAX_UNIT]
    return Extract(passage, Span(spans[0].start, fitting[-1].end) if spans else Span(0, 0))


def representative(read: Sequence[Passage], count: int) -> list[Extract]:
    """From each stretch of a document, the sentence that has most of what it keeps saying."""
    found: dict[str, Extract] = {}
    for passage in read:
        for span in units(passage.text):
            found.setdefault(span.of(passage.text), Extract(passage, span))
    prose = [extract for text, extract in found.items() if _is_a_statement(text)]
    if not prose:
        return [opening(passage) for passage in evenly(read, count)]
    language = detect_language(" ".join(passage.text for passage in read[:5]))
    words = [set(terms(extract.text, language)) for extract in prose]
    uses = Counter(term for each in words for term in each)

    def worth(at: int) -> float:
        extract = prose[at]
        score = sum(math.log(1 + uses[term]) for term in words[at]) / (len(words[at]) + 6)
        score *= 1.5 if _CONCLUDES.search(extract.text) else 1
        score *= 1.5 if _SUMS_UP.search(extract.passage.heading or "") else 1
        score *= 0.6 if _LEANS_BACK.match(extract.text) else 1
        return score * (1.4 if at == 0 else 1)

    count = min(count, len(prose))
    edges = [len(prose) * n // count for n in range(count + 1)]
    return [prose[max(range(edges[n], edges[n + 1]), key=worth)] for n in range(count)]


def _is_a_statement(text: str) -> bool:
    whole = text.rstrip("\"'”’)").endswith((".", "!", "。")) and not text[0].islower()
    is_prose = not is_row(text) and not re.match(r"\d+[.)] ", text)
    return whole and is_prose and size(text) >= _SHORTEST_SENTENCE


def on_topic(passage: Passage, topic: str) -> list[Extract]:
    """The sentences with most of the topic's words. A heading gives what stands under it."""
    language = detect_language(passage.text)
    wanted = set(terms(topic, language))
    if wanted and wanted <= set(terms(passage.heading or "", language)) and not passage.start:
        heading = passage.heading or ""
        skipped = len(heading) + 1 if passage.text.startswith(f"{heading}\n") else 0
        if passage.page is None or skipped:
            return [opening(passage, skipped)]
    shares = {
        span: len(wanted & set(terms(span.of(passage.text), language)))
        for span in units(passage.text)
    }
    most = max(shares.values(), default=0)
    found = []
    for span in (span for span, share in shares.items() if share == most > 0):
        text = span.of(passage.text)
        introduces = (is_heading(text) or text[-1] in "?:") and span.end < len(passage.text.strip())
        found.append(opening(passage, span.end) if introduces else _continued(passage, span))
    return found


def _continued(passage: Passage, span: Span) -> Extract:
    """With the next sentence, if that goes on about "it"."""
    for following in units(passage.text):
        adjoins = following.start == span.end + 1 and passage.text[span.end] == " "
        if adjoins and following.end - span.start <= MAX_UNIT:
            goes_on = _GOES_ON.search(following.of(passage.text))
            return Extract(passage, Span(span.start, following.end) if goes_on else span)
    return Extract(passage, span)


class Citations:
    def __init__(self, header_of: Callable[[Passage], str]) -> None:
        self._header_of = header_of
        self.all: list[Citation] = []

    def numbers(self, quotes: Sequence[Passage], claim: str) -> tuple[int, ...]:
        return tuple(sorted({self._number(_within_quote_limit(each, claim)) for each in quotes}))

    def _number(self, quote: Passage) -> int:
        for known in self.all:
            is_same_text = (known.version, known.section) == (quote.version, quote.section)
            if is_same_text and known.start <= quote.start and quote.end <= known.end:
                return known.n
        place = quote.model_dump(include=set(Place.model_fields))
        header = self._header_of(quote) or None
        self.all.append(
            Citation(**place, n=len(self.all) + 1, quote=quote.text, table_header=header)
        )
        return len(self.all)


def _within_quote_limit(passage: Passage, claim: str) -> Passage:
    """A tool may cite a whole page, of which the closest sentence is quoted."""
    if len(passage.text) <= MAX_UNIT:
        return passage
    wanted, text = set(terms(claim)), passage.text
    spans = units(text) or [Span(0, 0)]
    return part_of(passage, max(spans, key=lambda span: len(wanted & set(terms(span.of(text))))))
