"""The quoted answer: the sources' own sentences, each with its place, or "not found"."""

import re

from rag.access.scopes import Scope
from rag.answers.quoted.candidates import Candidate, candidates
from rag.answers.quoted.rows import header_at
from rag.core import phrases
from rag.core.results import Answer, Citation, Place
from rag.core.text.units import is_row
from rag.engine import Engine
from rag.query.message import checked_query
from rag.query.question import parts_of, question_in
from rag.retrieval.nodes import node_of
from rag.retrieval.search import Ranking, rank

_MOST_CLOSEST = 3
_RELATED = 0.4
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>]")


def quoted_answer(engine: Engine, scope: Scope, question: str) -> Answer:
    question = checked_query(question)
    thresholds = {v.id: engine.retrieval_settings(v).answer_threshold for v in scope.vaults}
    with engine.answering():
        ranking = rank(engine, scope, question)
        with ranking.stopwatch.stage("quote"):
            found = _candidates_by_part(engine, scope, question, ranking)
    best = {part: options[0] for part, options in found.items() if options}
    sure = {
        part: candidate
        for part, candidate in best.items()
        if candidate.confidence >= thresholds[candidate.node.stored.vault_id]
    }
    citations = _cite(list(sure.values()))
    if citations:
        text, closest = "\n\n".join(map(_as_markdown, citations)), []
        ranking.notices += [
            phrases.NOTHING_FOR.filled(part=part) for part in found if part not in sure
        ]
        if question_in(question).needs_working_out_from(" ".join(c.quote for c in citations)):
            ranking.notices.append(phrases.NOT_WORKED_OUT.filled())
    else:
        is_empty = not any(engine.catalog(vault).document_count for vault in scope.vaults)
        is_empty &= not scope.private or scope.private.is_empty
        text = (phrases.EMPTY if is_empty else phrases.NOT_FOUND).filled()
        closest = _closest([option for options in found.values() for option in options])
    return Answer(
        **dict(ranking.result()),
        status="answered" if citations else "not_found",
        text=text,
        citations=citations,
        closest=closest,
        confidence=max((candidate.confidence for candidate in best.values()), default=0),
    )


def _candidates_by_part(
    engine: Engine, scope: Scope, question: str, ranking: Ranking
) -> dict[str, list[Candidate]]:
    parts = parts_of(question, [node_of(hit).text for hit in ranking.hits[:3]])
    if len(parts) == 1:
        return {question: candidates(engine, ranking)}
    return {part: candidates(engine, rank(engine, scope, part)) for part in parts}


def _closest(options: list[Candidate]) -> list[Citation]:
    """The best one, and others if they have much of the question in them."""
    related = options[:1] + [each for each in options[1:] if each.signs.nearby >= _RELATED]
    return [each.model_copy(update={"highlight": None}) for each in _cite(related)[:_MOST_CLOSEST]]


def _cite(chosen: list[Candidate]) -> list[Citation]:
    citations: list[Citation] = []
    for candidate in chosen:
        citation = _citation(len(citations) + 1, candidate)
        if not any(_repeats(citation, earlier) for earlier in citations):
            citations.append(citation)
    return citations


def _citation(n: int, candidate: Candidate) -> Citation:
    node, quote, words = candidate.node, candidate.quote, candidate.highlight
    passage, text = node.stored.passage, node.text
    place = passage.model_dump(include=set(Place.model_fields))
    if passage.first_row is not None:
        place["first_row"] += text.count("\n", 0, quote.start)
    starts_with_a_row = is_row(quote.of(text).split("\n")[0])
    return Citation(
        **place | quote.shifted(passage.start)._asdict(),
        n=n,
        quote=quote.of(text),
        highlight=words.shifted(-quote.start) if words and words.of(text).strip() else None,
        table_header=(header_at(node, quote.start) or None) if starts_with_a_row else None,
    )


def _repeats(a: Citation, b: Citation) -> bool:
    return (a.version, a.section) == (b.version, b.section) and b.start <= a.start <= a.end <= b.end


def _as_markdown(citation: Citation) -> str:
    text = "".join(
        f"**{_escape(piece)}**" if bold else _escape(piece) for piece, bold in citation.pieces()
    )
    return f"{text} [{citation.n}]"


def _escape(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text)
