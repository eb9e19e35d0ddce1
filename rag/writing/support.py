"""Finds what supports one sentence: what it cites, or else another passage that was shown."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rag import grounding
from rag.grounding.checker import Judge
from rag.grounding.evidence import Sentence, covering, sentences_of
from rag.grounding.findings import restates
from rag.grounding.multilingual import is_foreign
from rag.results import Passage
from rag.text.layout import Layout
from rag.text.terms import detect_language, terms
from rag.text.units import MAX_UNIT, Span, is_row
from rag.tools.slicing import part_of
from rag.writing.evidence import Evidence
from rag.writing.sanitising import addresses_in

_MOST_QUOTES = 3
_SEARCHED_BY_MEANING = 8


class Support(NamedTuple):
    evidence: Sequence[Evidence]
    quotes: Sequence[Passage]

    @property
    def text(self) -> str:
        return "\n".join(f"{each.label}\n{each.with_header}" for each in self.evidence)


def find_support(
    claim: str,
    cited: Sequence[Evidence],
    shown: Sequence[Evidence],
    asked: str,
    judge: Judge | None,
) -> Support | None:
    for finding in dict.fromkeys(each.key for each in (*cited, *shown) if each.tool):
        result = next(each for each in shown if each.key == finding)
        support = Support([result], result.passages)
        background = [asked, *(each.text for each in result.passages)]
        if _has_addresses(claim, support) and (
            restates(claim, result.text, background)
            # In other words or another language, a finding is evidence like any passage.
            or (result in cited and grounding.check(claim, result.text, judge=judge).supported)
        ):
            return support
    passages = [each for each in shown if not each.tool]
    tried: list[list[str]] = []
    for group in _groups(claim, [each for each in cited if not each.tool], passages):
        keys = sorted(each.key for each in group)
        if group and keys not in tried and _has_addresses(claim, Support(group, ())):
            tried.append(keys)
            # A sentence may say which document or section it speaks of.
            texts = [*(each.with_header for each in group), *(each.label for each in group)]
            verdict = grounding.check(claim, texts, judge=judge)
            if verdict.supported and (quoted := _quoted(claim, group, verdict)):
                return quoted
    return None


def _has_addresses(claim: str, support: Support) -> bool:
    return addresses_in(claim) <= addresses_in(support.text)


def _groups(
    claim: str, cited: Sequence[Evidence], shown: Sequence[Evidence]
) -> Iterator[Sequence[Evidence]]:
    """Few tries, since each is another chance to pass a false sentence."""
    yield cited
    if is_foreign(claim, [each.text for each in shown]):
        yield shown[:_SEARCHED_BY_MEANING]
    elif nearest := _nearest(claim, shown):
        yield [shown[nearest[0].source]]
        yield [shown[source] for source in dict.fromkeys(each.source for each in nearest)]


def _nearest(claim: str, group: Sequence[Evidence], first: str | None = None) -> list[Sentence]:
    """The closest sentence, and those that add a number or several words to it."""
    language = detect_language("\n".join(each.text for each in group))
    sentences = sentences_of([each.text for each in group], language)
    missing = frozenset(terms(claim, language))
    chosen = [each for each in sentences if first and first.startswith(each.text)][:1]
    missing -= chosen[0].terms if chosen else frozenset()
    for sentence in covering(missing, sentences) if sentences else ():
        added = missing & sentence.terms
        if len(added) > bool(chosen) or any(term.isdigit() for term in added):
            chosen.append(sentence)
            missing -= added
    return chosen


def _without_headers(chosen: list[Sentence], group: Sequence[Evidence]) -> list[Sentence]:
    """A row's citation carries its table's header, so that needs no citation of its own."""
    headers = {
        (row.source, line)
        for row in chosen
        if is_row(row.text)
        for line in Layout(group[row.source].text).at(row.start).table_header.split("\n")
    }
    return [each for each in chosen if (each.source, each.text) not in headers]


def _quoted(claim: str, group: Sequence[Evidence], verdict: grounding.Verdict) -> Support | None:
    spans: list[tuple[int, Span]] = []
    nearest = _without_headers(_nearest(claim, group, verdict.quote), group)
    for sentence in sorted(nearest[:_MOST_QUOTES]):
        span = Span(sentence.start, sentence.start + len(sentence.text))
        if spans and spans[-1][0] == sentence.source:
            before = spans[-1][1]
            between = group[sentence.source].text[before.end : span.start]
            if not between.strip() and span.end - before.start <= MAX_UNIT:
                span = Span(spans.pop()[1].start, span.end)
        spans.append((sentence.source, span))
    quotes = [part_of(group[source].passages[0], span) for source, span in spans]
    return Support(group, quotes) if quotes else None
