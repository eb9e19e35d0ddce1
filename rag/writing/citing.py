"""Numbers the quotes of one answer, in the order in which they are first used."""

from collections.abc import Callable, Sequence

from rag.results import Citation, Passage, Place
from rag.text.terms import terms
from rag.text.units import MAX_UNIT, Span, units
from rag.tools.slicing import part_of


class Citations:
    def __init__(self, header_of: Callable[[Passage], str]) -> None:
        self._header_of = header_of
        self.all: list[Citation] = []

    def numbers(self, quotes: Sequence[Passage], claim: str) -> tuple[int, ...]:
        return tuple(sorted({self._number(_within_limit(each, claim)) for each in quotes}))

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


def _within_limit(passage: Passage, claim: str) -> Passage:
    """A tool may cite a whole page, of which the closest sentence is quoted."""
    if len(passage.text) <= MAX_UNIT:
        return passage
    wanted, text = set(terms(claim)), passage.text
    spans = units(text) or [Span(0, 0)]
    return part_of(passage, max(spans, key=lambda span: len(wanted & set(terms(span.of(text))))))
