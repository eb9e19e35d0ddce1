"""Finds the paragraphs and rows that may answer, and what speaks for each.

The reranker says which paragraphs are on the topic. In the best two, the reader picks the words
that come closest to an answer, and the judge says whether their sentence really is one.
"""

import heapq
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from rag.answers.quoted.confidence import Kind, Signs, confidence, merit
from rag.answers.quoted.quotes import MAX_QUOTE, quote_around
from rag.answers.quoted.rows import best_row, header_at
from rag.answers.quoted.wording import Wanted, is_about_another, names_in, phrased_for, tidied
from rag.core.text.terms import ENGLISH, terms, years_in
from rag.core.text.units import LINK_ADDRESS, Span, is_row, units
from rag.engine import Engine
from rag.learning import verified
from rag.models.embedder import above_the_usual
from rag.models.encoder import CORES
from rag.models.reranker import Reranker, logit
from rag.retrieval.nodes import PassageNode, Window, node_of
from rag.retrieval.plan import without_year
from rag.retrieval.reranking import as_read, body_of, context_of, is_a_table, path_of
from rag.retrieval.search import Ranking

_MOST_JUDGED = 6
_QUESTION_CHARACTERS = 400
# Both in logits.
_WORTH_OF_ALL_WORDS = 4.0
_NEARLY_AS_GOOD = 2.5


def best_sentence(
    model: Reranker, question: str, wanted: Wanted, text: str, spans: Sequence[Span]
) -> tuple[Span, float]:
    """With its relevance. If its neighbour is nearly as good, the span covers both."""
    shares = {span: wanted.share_in(span.of(text)) for span in spans}
    judged = sorted(spans, key=shares.__getitem__, reverse=True)[:_MOST_JUDGED]
    scores = model.score(question[:_QUESTION_CHARACTERS], [span.of(text) for span in judged])
    relevance = dict(zip(judged, map(logit, scores), strict=True))
    worth = {span: relevance[span] + _WORTH_OF_ALL_WORDS * shares[span] for span in judged}
    best, *others = sorted(judged, key=worth.__getitem__, reverse=True)
    if others and worth[best] - worth[others[0]] <= _NEARLY_AS_GOOD:
        first, second = sorted([best, others[0]])
        if text[first.end : second.start] in ("", " ") and second.end - first.start <= MAX_QUOTE:
            return Span(first.start, second.end), relevance[best]
    return best, relevance[best]


_FINALISTS = 2
_PASSAGES_WITH_ROWS, _SURE_ROW = 3, 0.5
# A paragraph this far behind in merit can't win, and is not read.
_OUT_OF_REACH = 4.0
# Something always comes first in a fusion, so that score alone says less.
_WORTH_IF_NOT_RERANKED = 0.7
_SENTENCES = re.compile(r"[^\n]{150,}|[^\n]*[.!?][^\n]{0,20}")
_OF_RECORD = ("file", "source")


@dataclass(frozen=True)
class Candidate:
    node: PassageNode
    paragraph: Span
    """What is shown. Offsets into the node's text, like `quote` and `highlight`."""
    quote: Span
    highlight: Span | None
    signs: Signs

    @property
    def confidence(self) -> float:
        return confidence(self.signs)

    @property
    def is_of_record(self) -> bool:
        """From a document, and not from a note or a chat."""
        return self.node.stored.passage.kind in _OF_RECORD


def candidates(engine: Engine, ranking: Ranking) -> list[Candidate]:
    """Surest first, though paragraphs keep the order of their merit."""
    fused = {hit.node_id: hit.get_score() for hit in ranking.stages["fused"]}
    passages = [
        _Passage(engine, ranking, node_of(hit), hit.get_score(), fused[hit.node_id])
        for hit in ranking.read
        if node_of(hit).stored.passage.kind != verified.KIND
        and not _is_of_another_year(ranking, node_of(hit))
    ]
    found = _in_english(engine, ranking, passages)
    for passage in passages[:_PASSAGES_WITH_ROWS]:
        others = (each for each in passages if not each.repeats(passage) and each.is_of_the_subject)
        lead = passage.score - next((each.score for each in others), 0)
        found += passage.rows(lead)
        found += passage.foreign_sentences(lead) if passage.language != ENGLISH else ()
    asked = {piece for _, plan in ranking.plans.values() for piece in _pieces(plan.question.text)}
    found = [each for each in found if not _is_an_echo(each, asked)]
    prose = [c for c in found if c.signs.kind is Kind.PROSE and not _has_a_sure_cell(c, found)]
    prose.sort(key=lambda each: merit(each.signs), reverse=True)
    rest = [each for each in found if each.signs.kind is not Kind.PROSE]
    rest.sort(key=lambda each: each.confidence, reverse=True)
    return list(heapq.merge(prose, rest, key=lambda each: each.confidence, reverse=True))


def _has_a_sure_cell(table: Candidate, found: list[Candidate]) -> bool:
    """Then its row, with that cell in bold, says more than the whole table."""
    return any(
        row.signs.kind is Kind.ROW
        and row.node is table.node
        and row.quote.overlap(table.paragraph)
        and row.confidence >= _SURE_ROW
        for row in found
    )


def _is_of_another_year(ranking: Ranking, node: PassageNode) -> bool:
    """Last year's report has the same sentence with another figure in it."""
    _, plan = ranking.plans[node.stored.vault_id]
    if not plan.subject or node.stored.passage.document_id not in plan.subject.other_years:
        return False
    return not years_in(plan.wording) & years_in(node.text)


def _is_an_echo(candidate: Candidate, asked: set[str]) -> bool:
    """A heading or letterhead with only the question's words. A sentence would say "yes"."""
    shown = candidate.paragraph.of(candidate.node.text)
    return not _SENTENCES.fullmatch(shown) and _pieces(shown) <= asked


def _pieces(text: str) -> set[str]:
    return {piece.strip("?,.:;") for piece in text.casefold().split()}


class _Paragraph(NamedTuple):
    passage: "_Passage"
    window: Window
    signs: Signs

    @property
    def text(self) -> str:
        return self.passage.node.text_at(body_of(self.passage.node, self.window.span))


def _in_english(engine: Engine, ranking: Ranking, passages: list["_Passage"]) -> list[Candidate]:
    paragraphs = [each for passage in passages for each in passage.paragraphs()]
    finalists = _finalists(sorted(paragraphs, key=lambda each: merit(each.signs), reverse=True))
    if not finalists:
        return []
    models = engine.models
    with ThreadPoolExecutor(CORES) as pool:
        read = list(pool.map(lambda each: each.passage.read(each.window, each.signs), finalists))
    # The confidence was fitted to the local reranker's scores, which Cohere's are not like.
    relevance: list[float | None] = [each.signs.relevance for each in finalists]
    if not ranking.is_reranked_here:
        texts = [as_read(each.passage.node, each.window.span) for each in finalists]
        is_wanted = any(each.window.relevance is not None for each in finalists)
        scores = models.cross_encoder().score(ranking.query, texts) if is_wanted else []
        relevance = [*map(logit, scores)] or [None] * len(finalists)
    verdicts: Sequence[float | None] = [None] * len(read)
    if judge := models.judge():
        question = finalists[0].passage.asked_of(read[0].quote)
        verdicts = [*map(logit, judge.score(question, [_as_judged(each) for each in read]))]
    signs = [
        each.signs.with_scores(*scores)
        for each, *scores in zip(read, relevance, verdicts, strict=True)
    ]
    merits = [merit(each) for each in signs]
    return [
        replace(each, signs=replace(signs[at], lead=merits[at] - max(rest, default=merits[at] - 9)))
        for at, each in enumerate(read)
        for rest in [merits[:at] + merits[at + 1 :]]
    ]


def _finalists(ranked: list[_Paragraph]) -> list[_Paragraph]:
    """The best two, and the best from a document of record, which may contradict a note."""
    chosen: list[_Paragraph] = []
    for each in ranked:
        place = each.passage.node.stored.passage
        stand = [other.passage.node.stored.passage for other in chosen]
        outranks = (place.official and not any(other.official for other in stand)) or (
            place.kind in _OF_RECORD and not any(other.kind in _OF_RECORD for other in stand)
        )
        is_near = merit(ranked[0].signs) - merit(each.signs) < _OUT_OF_REACH * (1 + outranks)
        is_new = not any(_overlap(each, other) for other in chosen)
        if is_near and is_new and (len(chosen) < _FINALISTS or outranks):
            chosen.append(each)
    return chosen


def _overlap(one: _Paragraph, other: _Paragraph) -> bool:
    """Chunks overlap, and a text may have been added twice."""
    a, b = one.passage.node.stored.passage, other.passage.node.stored.passage
    is_same_text = (a.version, a.section) == (b.version, b.section)
    shared = one.window.span.overlap(other.window.span) if is_same_text else 0
    return 2 * shared > min(one.window.span.length, other.window.span.length) or (
        one.text == other.text
    )


def _as_judged(candidate: Candidate) -> str:
    node = candidate.node
    heading = context_of(node, candidate.quote.shifted(node.span.start)).rpartition(" > ")[2]
    return f"{heading}: {LINK_ADDRESS.sub('', candidate.quote.of(node.text))}".removeprefix(": ")


class _Passage:
    """One chunk, held against the question."""

    def __init__(
        self, engine: Engine, ranking: Ranking, node: PassageNode, score: float, fused: float
    ) -> None:
        self._engine, self._ranking, self._fused = engine, ranking, fused
        self.node, self.score, self.language = node, score, node.stored.language
        self._vault, self._plan = ranking.plans[node.stored.vault_id]
        documents = self._plan.documents
        self.is_of_the_subject = documents is None or node.stored.passage.document_id in documents

    def repeats(self, other: "_Passage") -> bool:
        a, b = self.node.stored.passage, other.node.stored.passage
        is_same_text = (a.version, a.section) == (b.version, b.section)
        return a.text == b.text or (is_same_text and self.node.span.overlap(other.node.span) > 0)

    @cached_property
    def _wanted(self) -> Wanted:
        return Wanted.of(self._plan.query, self.language, self._engine.keywords(self._vault))

    def paragraphs(self) -> Iterator[_Paragraph]:
        """A sheet has rows alone."""
        if self.language != ENGLISH or self.node.stored.passage.first_row is not None:
            return
        for window in self.node.windows:
            matches = [each for each in self.node.matches if each.closeness == window.closeness]
            signs = Signs(
                Kind.PROSE,
                relevance=logit(window.relevance) if window.relevance is not None else 0,
                closeness=window.closeness,
                cosine=above_the_usual(self._vault.embedding_model, matches[0].cosine)
                if matches
                else 0,
                score=self._fused,
            )
            yield _Paragraph(self, window, signs)

    def read(self, window: Window, signs: Signs) -> Candidate:
        node = self.node
        paragraph = body_of(node, window.span).shifted(-node.span.start)
        body, context = paragraph.of(node.text), context_of(node, window.span)
        lead = f"{context}\n" if context else ""
        text, offsets = _without_addresses(body)
        [finding] = self._engine.models.reader().read(self.asked_of(paragraph), [lead + text])
        words = None
        if finding.start >= len(lead) and finding.end > finding.start:
            words = Span(
                offsets[finding.start - len(lead)], offsets[finding.end - len(lead) - 1] + 1
            )
        by_words = max(units(body), key=lambda span: self._wanted.share_in(span.of(body)))
        quote = quote_around(body, words or by_words).shifted(paragraph.start)
        words = words.shifted(paragraph.start) if words else None
        question = self._plan.question
        is_careful = question.is_careful and _suits_the_reader(body, quote.of(node.text))
        signs = replace(
            signs, margin=finding.margin, is_open=question.is_open, is_careful=is_careful
        )
        words = None if is_a_table(node, window.span) else words
        return self._candidate(paragraph, quote, words, signs)

    def rows(self, lead: float) -> list[Candidate]:
        text, wanted = self.node.text, self._wanted
        row = best_row(self.node, wanted.weights)
        if not row or (
            self._plan.question.wants_a_number and not re.search(r"\d", row.row.of(text))
        ):
            return []
        fit = row.fit * wanted.share_in(row.row.of(text))
        signs = Signs(Kind.ROW, score=self._score, lead=lead, row_fit=fit)
        return [self._candidate(row.row, row.row, row.cell, signs)]

    def foreign_sentences(self, lead: float) -> list[Candidate]:
        node, text, wanted = self.node, self.node.text, self._wanted
        window = max(node.windows, key=lambda each: each.relevance or each.words)
        paragraph = body_of(node, window.span).shifted(-node.span.start)
        body = paragraph.of(text)
        if not (spans := [span for span in units(body) if not is_row(span.of(body))]):
            return []
        best = max(spans, key=lambda span: wanted.share_in(span.of(body)))
        signs = Signs(Kind.UNREAD, score=self._score, lead=lead)
        is_reranked = window.relevance is not None and self._ranking.languages - {ENGLISH}
        if is_reranked and (model := self._engine.models.multilingual_cross_encoder()):
            best, relevance = best_sentence(model, self._plan.wording, wanted, body, spans)
            signs = replace(signs, kind=Kind.FOREIGN, relevance=relevance)
        quote = quote_around(body, best).shifted(paragraph.start)
        return [self._candidate(paragraph, quote, None, signs)]

    @property
    def _score(self) -> float:
        is_reranked = any(each.relevance is not None for each in self.node.windows)
        return self.score * (1 if is_reranked else _WORTH_IF_NOT_RERANKED)

    def asked_of(self, span: Span) -> str:
        text, question = span.of(self.node.text), self._plan.wording
        subject = self._plan.subject if self.is_of_the_subject else None
        if subject and subject.certain and str(subject.year) not in text:
            question = without_year(question, subject.year)
        return tidied(phrased_for(text, question, subject.words if subject else ()))

    def _candidate(self, shown: Span, quote: Span, words: Span | None, signs: Signs) -> Candidate:
        node, wanted, question = self.node, self._wanted, self._plan.question
        place, span = node.stored.passage, shown.shifted(node.span.start)
        context = f"{context_of(node, span)} {header_at(node, shown.start)}"
        about = f"{place.document} {place.title} {path_of(node, span)} {context}"
        index = self._engine.keywords(self._vault)
        signs = replace(
            signs,
            in_quote=wanted.share_in(f"{context} {quote.of(node.text)}"),
            nearby=wanted.share_in(f"{about} {shown.of(node.text)}"),
            unknown_name=self._lacks_a_name(about),
            unknown_word=bool(self._ranking.unknown_word),
            about_another=self.language == ENGLISH
            and is_about_another(self._engine, wanted, index, f"{about} > {shown.of(node.text)}"),
            pointed_to=bool(question.page or question.places),
        )
        if words:
            words = Span(max(words.start, quote.start), min(words.end, quote.end))
        return Candidate(node, shown, quote, words, signs)

    def _lacks_a_name(self, about: str) -> bool:
        node, language, subject = self.node, self.language, self._plan.subject
        if subject and not self.is_of_the_subject:
            here = terms(f"{about} {node.text}", language)
            if not set(terms(" ".join(subject.words), language)) <= set(here):
                return True
        names = names_in(self._engine, self._wanted.text, language)
        index, labelled = self._engine.keywords(self._vault), terms(about, language)
        return any(
            name not in labelled and not index.count([name], [node.stored.passage.document_id])
            for name in terms(" ".join(names), language)
        )


def _suits_the_reader(paragraph: str, quote: str) -> bool:
    """It misses answers in lists and postal addresses, so its doubt counts in sentences only."""
    is_loose = [not _SENTENCES.fullmatch(line) for line in paragraph.split("\n") if line]
    return bool(_SENTENCES.fullmatch(quote)) and not any(map(all, pairwise(is_loose)))


def _without_addresses(text: str) -> tuple[str, list[int]]:
    """With each character's offset in the text. An address costs the reader many tokens."""
    dropped = {at for link in LINK_ADDRESS.finditer(text) for at in range(*link.span())}
    offsets = [at for at in range(len(text)) if at not in dropped]
    return "".join(text[at] for at in offsets), offsets
