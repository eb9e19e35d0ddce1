"""The quoted answer: the sources' own paragraphs, each with its place, or "not found"."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import reduce

from rag.access.scopes import Scope
from rag.answers.quoted.candidates import Candidate, candidates
from rag.answers.quoted.confidence import Kind, merit
from rag.answers.quoted.quotes import ticked_for, ticked_instead, widest_quote
from rag.answers.quoted.rows import header_at
from rag.citations.exact import numbers_in
from rag.core import phrases
from rag.core.results import Answer, Citation, Place
from rag.core.text.layout import blocks
from rag.core.text.units import LINK_ADDRESS, LIST_MARKER, Span, is_row
from rag.engine import Engine
from rag.query.followups import telling_terms
from rag.query.message import checked_query
from rag.query.question import parts_of, question_in
from rag.retrieval.nodes import node_of
from rag.retrieval.reranking import path_of
from rag.retrieval.search import Ranking, rank

LONGEST_REPLY = 1190
_MOST_CLOSEST = 2
_MAY_HELP, _ROW_MAY_HELP = 0.1, 0.25
"""The confidence from which a passage is offered under "not found". A row needs only a word."""
NEARLY_AS_GOOD = 1.5
"""In merit. Such a second paragraph is shown too, as it may as well be the answer."""
_MARGIN_FOR_BOLD, _VERDICT_FOR_BOLD = -3.0, 1.0
_LONGEST_PATH = 90
_ASKS_FOR_A_LINK = re.compile(r"\b(?:links?|urls?|web ?address)\b", re.IGNORECASE)
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<]|^>", re.MULTILINE)


def quoted_answer(engine: Engine, scope: Scope, question: str) -> Answer:
    question = checked_query(question)
    thresholds = {v.id: engine.retrieval_settings(v).answer_threshold for v in scope.vaults}

    def is_sure(candidate: Candidate) -> bool:
        return candidate.confidence >= thresholds[candidate.node.stored.vault_id]

    with engine.answering():
        ranking = rank(engine, scope, question, to_quote=True)
        with ranking.stopwatch.stage("quote"):
            found = candidates(engine, ranking)
            parts = parts_of(question, [node_of(hit).text for hit in ranking.hits[:3]])
            by_part = {
                part: candidates(engine, rank(engine, scope, part, to_quote=True))
                for part in parts
                if parts[1:]
            }
    sure = {part: each[0] for part, each in by_part.items() if each and is_sure(each[0])}
    chosen = [_to_the_point(best, part) for part, best in sure.items()]
    if found and is_sure(found[0]) and len(chosen) < len(parts):
        chosen = _distinct([*chosen, found[0]])
        if len(chosen) == 1:
            chosen = _with_a_second(chosen[0], found, is_sure, ranking)
    if citations := _cite(_distinct(chosen), question):
        closest: list[Citation] = []
        text = _as_markdown(citations)
        ranking.notices += [
            phrases.NOTHING_FOR.filled(part=part)
            for part, options in by_part.items()
            if not any(_is_within(each, other) for each in options[:1] for other in chosen)
        ]
        is_vague = all(c.signs.kind is Kind.PROSE and not _answering_words(c) for c in chosen)
        if is_vague and (word := ranking.unknown_word):
            ranking.notices.append(phrases.NEVER_USED.filled(word=word))
        if question_in(question).needs_working_out_from(text):
            ranking.notices.append(phrases.NOT_WORKED_OUT.filled())
    else:
        is_empty = not any(engine.catalog(vault).document_count for vault in scope.vaults)
        is_empty &= not scope.private or scope.private.is_empty
        text = (phrases.EMPTY if is_empty else phrases.NOT_FOUND).filled()
        closest = _closest([*(each for o in by_part.values() for each in o[:1]), *found])
    return Answer(
        **dict(ranking.result()),
        status="answered" if citations else "not_found",
        text=text,
        citations=citations,
        closest=closest,
        confidence=max((each.confidence for each in [*chosen, *found[:1]]), default=0),
    )


def _with_a_second(
    best: Candidate, found: list[Candidate], is_sure: Callable[[Candidate], bool], ranking: Ranking
) -> list[Candidate]:
    """Another source that answers too and may say otherwise, or else a close runner-up."""
    others = [each for each in found if not _is_within(each, best)]
    place = best.node.stored.passage
    for other in others:
        is_another_source = other.node.stored.passage.document_id != place.document_id
        if not is_another_source or not is_sure(replace(other, signs=other.signs.unrivalled())):
            continue
        outranks = _standing(other) > _standing(best)
        if _give_different_figures(best, other):
            pair = [other, best] if outranks else [best, other]
            first, second = (f"{each.node.stored.passage.date:%Y-%m-%d}" for each in pair)
            ranking.notices.append(phrases.DISAGREE.filled(first=first, second=second))
            return pair
        if outranks:
            return [other, best]
    close = [
        each
        for each in others
        if each.signs.kind is best.signs.kind is Kind.PROSE
        and merit(best.signs) - merit(each.signs) < NEARLY_AS_GOOD
    ]
    return [best, close[0]] if close else [_to_the_point(best, ranking.query)]


def _to_the_point(best: Candidate, question: str) -> Candidate:
    """Short paragraphs are ranked together. A plain answer can do without those on other things."""
    if best.signs.kind is not Kind.PROSE or not _answering_words(best):
        return best
    text, asked = best.node.text, telling_terms(question)
    spans = [span.shifted(best.paragraph.start) for span in blocks(best.paragraph.of(text))]
    kept = [s for s in spans if s.overlap(best.quote) or asked & telling_terms(s.of(text))]
    return replace(best, paragraph=Span(kept[0].start, kept[-1].end)) if kept else best


def _standing(candidate: Candidate) -> tuple[bool, bool]:
    return candidate.node.stored.passage.official, candidate.is_of_record


def _give_different_figures(one: Candidate, other: Candidate) -> bool:
    first, second = (
        numbers_in(words.of(each.node.text)) if (words := _answering_words(each)) else set()
        for each in (one, other)
    )
    return bool(first and second and first.isdisjoint(second))


def _answering_words(candidate: Candidate) -> Span | None:
    """Words in bold are acted on, so the reader's guess is not enough."""
    signs = candidate.signs
    is_a_guess = signs.margin < _MARGIN_FOR_BOLD or signs.verdict < _VERDICT_FOR_BOLD
    if not candidate.highlight or (signs.kind is Kind.PROSE and is_a_guess):
        return None
    return ticked_instead(candidate.node.text, candidate.quote, candidate.highlight)


def _is_within(one: Candidate, other: Candidate) -> bool:
    a, b = one.node.stored.passage, other.node.stored.passage
    shared = one.quote.shifted(a.start).overlap(other.paragraph.shifted(b.start))
    shared += other.quote.shifted(b.start).overlap(one.paragraph.shifted(a.start))
    return (a.version, a.section) == (b.version, b.section) and shared > 0


def _distinct(options: list[Candidate]) -> list[Candidate]:
    kept: list[Candidate] = []
    for each in options:
        if not any(_is_within(each, earlier) for earlier in kept):
            kept.append(each)
    return kept


def _closest(options: list[Candidate]) -> list[Citation]:
    least = {Kind.ROW: _ROW_MAY_HELP}
    helpful = _distinct([c for c in options if c.confidence >= least.get(c.signs.kind, _MAY_HELP)])
    citations = []
    for n, each in enumerate(helpful[:_MOST_CLOSEST], 1):
        quote = widest_quote(each.node.text, each.paragraph, each.quote)
        citations.append(_citation(n, replace(each, paragraph=quote, quote=quote), None))
    return citations


def _cite(chosen: list[Candidate], question: str) -> list[Citation]:
    """Where their paragraphs are too long together, the last ones are cut down."""
    chosen = list(chosen)
    for at in reversed(range(len(chosen) + 1)):
        citations = [_answering(n, each, question) for n, each in enumerate(chosen, 1)]
        if at and len(_as_markdown(citations).replace("\\", "")) > LONGEST_REPLY:
            last = chosen[at - 1]
            shown = widest_quote(last.node.text, last.paragraph, last.quote)
            chosen[at - 1] = replace(last, paragraph=shown)
        else:
            break
    return citations


def _answering(n: int, candidate: Candidate, question: str) -> Citation:
    if ticked := ticked_for(question, candidate.node.text, candidate.paragraph):
        return _citation(n, replace(candidate, quote=ticked[0]), ticked[1])
    return _citation(n, candidate, _link_in(candidate, question) or _answering_words(candidate))


def _link_in(candidate: Candidate, question: str) -> Span | None:
    """An address is shown only as the answering words."""
    if not _ASKS_FOR_A_LINK.search(question):
        return None
    link = LINK_ADDRESS.search(candidate.node.text, *candidate.quote)
    return Span(link.start() + 2, link.end() - 1) if link else None


def _citation(n: int, candidate: Candidate, words: Span | None) -> Citation:
    node, shown, quote = candidate.node, candidate.paragraph, candidate.quote
    passage, text = node.stored.passage, node.text
    place = passage.model_dump(include=set(Place.model_fields))
    if passage.first_row is not None:
        place["first_row"] += text.count("\n", 0, quote.start)
    header = header_at(node, shown.start) if is_row(shown.of(text).split("\n")[0]) else ""
    path = path_of(node, shown.shifted(passage.start))
    return Citation(
        **place | quote.shifted(passage.start)._asdict(),
        n=n,
        quote=quote.of(text),
        highlight=words.shifted(-quote.start) if words and words.of(text).strip() else None,
        table_header=header if header and header not in shown.of(text) else None,
        path=None if passage.first_row else _short_path(path, shown.of(text)),
        before=text[shown.start : quote.start],
        after=text[quote.end : shown.end],
    )


def _short_path(path: str, paragraph: str) -> str | None:
    """The title says whom it is for, and the last heading what it is about."""
    names = path.split(" > ")
    # The layout takes a list's lead-in for a part of the headings above it.
    lead_in = reduce(str.removeprefix, (f"{name} " for name in names[:-1]), names[-1])
    if lead_in != names[-1] and lead_in.endswith(":"):
        names[-1:] = [lead_in] if LIST_MARKER.match(paragraph) or is_row(paragraph) else []
    while len(names) > 2 and len(" > ".join(names)) > _LONGEST_PATH:
        del names[1]
    return " > ".join(names)[: 2 * _LONGEST_PATH] or None


def _as_markdown(citations: list[Citation]) -> str:
    blocks = []
    for citation in citations:
        path = f"*{_escape(citation.path)}*\n" if citation.path else ""
        pieces = (f"**{_escape(t)}**" if bold else _escape(t) for t, bold in citation.pieces())
        blocks.append(f"{path}{''.join(pieces)} [{citation.n}]")
    return "\n\n".join(blocks)


def _escape(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text)
