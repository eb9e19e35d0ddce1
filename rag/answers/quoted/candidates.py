"""Finds the places in the best passages that may answer, and what speaks for each."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse

from rag.answers.quoted.confidence import Kind, Signs, confidence
from rag.answers.quoted.quotes import MAX_QUOTE, quote_around
from rag.answers.quoted.rows import best_row, header_at
from rag.core.errors import ModelError
from rag.core.text.synonyms import in_the_words_of
from rag.core.text.terms import ENGLISH, terms, years_in
from rag.core.text.units import Span, is_row, size, units
from rag.engine import Engine
from rag.index.keyword import KeywordIndex
from rag.models.reranker import Reranker, logit
from rag.query.equivalence import are_opposed
from rag.retrieval.nodes import PassageNode, node_of
from rag.retrieval.plan import names_pattern, without_year
from rag.retrieval.reranking import context_of
from rag.retrieval.search import Ranking

_NAME_OR_YEAR = re.compile(r"(?<=[\w,] )[A-Z][\w&]+|\b(?:19|20)\d\d\b")
_ITSELF = re.compile(r"\b(?:([Ww]e|[Oo]ur)|[Tt]he (?:Company|Group|Corporation|Bank|Fund))\b")


@dataclass(frozen=True)
class Wanted:
    text: str
    language: str
    weights: dict[str, float]
    """Each term's share of the question. The rarer it is in the vault, the more it counts."""

    @classmethod
    def of(cls, text: str, language: str, index: KeywordIndex) -> "Wanted":
        rarities = index.rarities(set(terms(text, language)))
        total = sum(rarities.values())
        return cls(text, language, {term: rarity / total for term, rarity in rarities.items()})

    def share_in(self, text: str) -> float:
        return sum(self.weights.get(term, 0) for term in set(terms(text, self.language)))

    def names(self) -> list[str]:
        return terms(" ".join(_NAME_OR_YEAR.findall(self.text)), self.language)


def phrased_for(text: str, question: str, names: Sequence[str]) -> str:
    """The question in the text's own words, since the reader takes both literally.

    It would not know that "we" in Acme's report is Acme, or that a CEO is a chief executive.
    """
    question = in_the_words_of(text, question)
    if not names or any(name.lower() in text.lower() for name in names):
        return question
    if not (itself := _ITSELF.search(text)):
        return question
    who, whose = ("we", "our") if itself[1] else (itself[0], f"{itself[0]}'s")
    name = names_pattern(names)
    return re.sub(rf"{name}(?!\w)", who, re.sub(rf"{name}['’]s?(?!\w)", whose, question))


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


_SAME_QUESTION = 0.75


def is_for_another_question(engine: Engine, ranking: Ranking, rank: int) -> bool:
    """True of the answer to "Can I bring my dog?" when the question is "Can I bring my kids?"."""
    stored = node_of(ranking.hits[rank]).stored
    if stored.passage.kind != "verified":
        return False
    vault, plan = ranking.plans[stored.vault_id]
    its_own = stored.passage.title or ""
    if are_opposed(plan.wording, its_own):
        return True
    asked, answered = (set(terms(text, stored.language)) for text in (plan.wording, its_own))
    if answered <= asked or asked <= answered | set(terms(stored.passage.text, stored.language)):
        return False
    try:
        one, other = engine.embedder(vault.embedding_model).embed([plan.wording, its_own])
    except ModelError:
        return True
    return bool(one @ other < _SAME_QUESTION)


_PASSAGES_READ = 3
_HOPELESS = 0.3
_WORDS_READ = 110
# Something always comes first in a fusion, so that score alone says less.
_WORTH_IF_NOT_RERANKED = 0.7
# Below this margin the reader's words are a guess, and the question's own words choose instead.
_LEAST_MARGIN = -3.0
_SENTENCES = re.compile(r"[^\n]{150,}|[^\n]*[.!?][^\n]{0,20}")


@dataclass(frozen=True)
class Candidate:
    node: PassageNode
    quote: Span
    """Offsets into the node's text, like `highlight`."""
    highlight: Span | None
    signs: Signs

    @property
    def confidence(self) -> float:
        return confidence(self.signs)


def candidates(engine: Engine, ranking: Ranking, *, read_all: bool = False) -> list[Candidate]:
    """Surest first. The reader is slow, so it skips a passage that it could not make the winner."""
    found: list[Candidate] = []
    for rank in range(min(_PASSAGES_READ, len(ranking.hits))):
        to_beat = max([_HOPELESS, *(candidate.confidence for candidate in found)])
        if not (
            _is_of_another_year(ranking, rank) or is_for_another_question(engine, ranking, rank)
        ):
            reading = _Reading(engine, ranking, rank)
            found += filterfalse(reading.is_echo, reading.candidates(0 if read_all else to_beat))
    return sorted(found, key=lambda candidate: candidate.confidence, reverse=True)


def _is_of_another_year(ranking: Ranking, rank: int) -> bool:
    """Last year's report has the same sentence with another figure in it."""
    stored = node_of(ranking.hits[rank]).stored
    _, plan = ranking.plans[stored.vault_id]
    if not plan.subject or stored.passage.document_id not in plan.subject.other_years:
        return False
    return not years_in(plan.wording) & years_in(stored.passage.text)


class _Reading:
    """One passage, held against the question."""

    def __init__(self, engine: Engine, ranking: Ranking, rank: int) -> None:
        self._engine = engine
        self._node = node = node_of(ranking.hits[rank])
        vault, self._plan = ranking.plans[node.stored.vault_id]
        index = engine.keywords(vault)
        self._wanted = wanted = Wanted.of(self._plan.query, node.stored.language, index)
        window = node.window or best_windows(wanted.text, [node])[0]
        self._window = _widened(node.text, window.shifted(-node.span.start))
        self._context = context_of(node, self._window.shifted(node.span.start))
        passage, question = node.stored.passage, self._plan.question
        self._about = f"{passage.document} {passage.title} {passage.heading} {self._context}"
        hit = ranking.hits[rank]
        self._is_reranked_as_foreign = bool(node.window and ranking.languages - {ENGLISH})
        self._is_subject = self._is_of_the_subject(node)
        # A copy of the text, or the same page of another year's report, casts no doubt on it.
        rivals = (each for each in ranking.hits if node_of(each).text != node.text)
        rival = next((each for each in rivals if self._is_of_the_subject(node_of(each))), None)
        self._signs = Signs(
            kind=Kind.OPEN if question.is_open else Kind.FACT,
            score=hit.get_score() * (1 if node.window else _WORTH_IF_NOT_RERANKED),
            lead=hit.get_score() - (rival.get_score() if rival else 0),
            unknown_name=self._lacks_a_name(index),
            pointed_to=bool(question.page or question.places),
        )

    def _is_of_the_subject(self, node: PassageNode) -> bool:
        documents = self._plan.documents
        return documents is None or node.stored.passage.document_id in documents

    def _lacks_a_name(self, index: KeywordIndex) -> bool:
        node, language = self._node, self._wanted.language
        if self._plan.subject and not self._is_subject:
            here = terms(f"{self._about} {node.text}", language)
            if not set(terms(" ".join(self._plan.subject.words), language)) <= set(here):
                return True
        labelled, document = terms(self._about, language), [node.stored.passage.document_id]
        return any(
            name not in labelled and not index.count([name], document)
            for name in self._wanted.names()
        )

    def is_echo(self, candidate: Candidate) -> bool:
        """A heading or letterhead with only the question's words. A sentence would say "yes"."""
        quote, asked = candidate.quote.of(candidate.node.text), self._plan.question.text
        return not _SENTENCES.fullmatch(quote) and _pieces(quote) <= _pieces(asked)

    def candidates(self, to_beat: float) -> Iterator[Candidate]:
        text, wanted = self._node.text, self._wanted
        spans = [span.shifted(self._window.start) for span in units(self._window.of(text))]
        prose = [span for span in spans if not is_row(span.of(text))]
        best = max(prose or spans, key=lambda span: wanted.share_in(span.of(text)))
        row = best_row(self._node, wanted.weights)
        if row and self._plan.question.wants_a_number and not re.search(r"\d", row.row.of(text)):
            row = None
        if row:
            header = header_at(self._node, row.row.start)
            signs = replace(
                self._signs, kind=Kind.ROW, row_fit=row.fit * wanted.share_in(row.row.of(text))
            )
            yield self._candidate(row.row, row.cell, signs, f"{header} {row.row.of(text)}")
        if not row or 2 * len(prose) > len(spans):
            if wanted.language == ENGLISH:
                found = self._in_prose(best, to_beat)
            else:
                found = self._in_foreign_prose(prose or spans, best)
            if row and row.fit == 1 and found.quote.overlap(row.row):  # it led into the table
                found = replace(found, quote=row.row, highlight=row.cell)
            yield found

    def _in_prose(self, best_by_words: Span, to_beat: float) -> Candidate:
        text, window = self._node.text, self._window
        words, signs = None, replace(self._signs, margin=-math.inf)
        if self._at_best() > to_beat:
            asked = self._as_the_text_would_ask(best_by_words)
            lead = f"{self._context}\n" if self._context else ""
            [finding] = self._engine.models.reader().read(asked, [lead + window.of(text)])
            signs = replace(signs, margin=finding.margin)
            if finding.start >= len(lead) and finding.margin > _LEAST_MARGIN:
                words = Span(finding.start, finding.end).shifted(window.start - len(lead))
        quote = quote_around(text, words or best_by_words)
        if signs.kind is Kind.FACT and not _SENTENCES.fullmatch(quote.of(text)):
            signs = replace(signs, kind=Kind.FRAGMENT)
        return self._candidate(quote, words, signs, window.of(text))

    def _in_foreign_prose(self, spans: list[Span], best_by_words: Span) -> Candidate:
        text, models = self._node.text, self._engine.models
        best, signs = best_by_words, replace(self._signs, kind=Kind.UNREAD)
        if self._is_reranked_as_foreign and (model := models.multilingual_cross_encoder()):
            best, relevance = best_sentence(model, self._plan.wording, self._wanted, text, spans)
            signs = replace(signs, kind=Kind.FOREIGN, margin=relevance)
        return self._candidate(quote_around(text, best), None, signs, self._window.of(text))

    def _as_the_text_would_ask(self, sentence: Span) -> str:
        text, question = self._node.text, self._plan.wording
        subject = self._plan.subject if self._is_subject else None
        if subject and subject.certain and str(subject.year) not in self._window.of(text):
            question = without_year(question, subject.year)
        return phrased_for(sentence.of(text), question, subject.words if subject else ())

    def _at_best(self) -> float:
        nearby = self._wanted.share_in(f"{self._about} {self._window.of(self._node.text)}")
        hopeful = replace(self._signs, margin=math.inf, nearby=nearby)
        return max(
            confidence(replace(hopeful, kind=kind)) for kind in (hopeful.kind, Kind.FRAGMENT)
        )

    def _candidate(self, quote: Span, words: Span | None, signs: Signs, around: str) -> Candidate:
        wanted, around = self._wanted, f"{self._about} {around}"
        signs = replace(
            signs,
            in_quote=wanted.share_in(f"{self._context} {quote.of(self._node.text)}"),
            nearby=wanted.share_in(around),
        )
        if words:
            words = Span(max(words.start, quote.start), min(words.end, quote.end))
        return Candidate(self._node, quote, words, signs)


def _pieces(text: str) -> set[str]:
    return {piece.strip("?,.:;") for piece in text.casefold().split()}


def _widened(text: str, window: Span) -> Span:
    """With the neighbouring sentences of its paragraph, which say who "he" and "it" are."""
    spans = units(text)
    inside = [at for at, span in enumerate(spans) if span.overlap(window)]
    first, last = inside[0], inside[-1]

    def may_join(before: int, start: int, end: int) -> bool:
        return (
            0 <= before < len(spans) - 1
            and "\n\n" not in text[spans[before].end : spans[before + 1].start]
            and size(text[spans[start].start : spans[end].end]) <= _WORDS_READ
        )

    for _ in range(2):
        first -= may_join(first - 1, first - 1, last)
        last += may_join(last, first, last + 1)
    return Span(spans[first].start, spans[last].end)
