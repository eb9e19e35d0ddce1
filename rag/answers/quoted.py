"""The quoted answer: the sources' own sentences, each with its place, or "not found"."""

import re

from rag.access import Scope
from rag.answers.candidates import Candidate, candidates
from rag.answers.parts import parts_of, stands_alone
from rag.answers.quotes import quote_around
from rag.engine import Engine
from rag.results import Answer, Citation, Place
from rag.retrieval.nodes import node_of
from rag.retrieval.search import Ranking, checked_query, rank
from rag.text.layout import Layout
from rag.text.units import Span, is_row

NOT_FOUND = "I couldn't find an answer to that in the documents."
EMPTY = "There are no documents to search yet."

_MOST_CLOSEST = 3
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>]")


def answer(engine: Engine, scope: Scope, question: str) -> Answer:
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
        ranking.notices += [f"Nothing found for: {part}" for part in found if part not in sure]
    else:
        is_empty = not any(engine.catalog(vault).document_count for vault in scope.vaults)
        text = EMPTY if is_empty else NOT_FOUND
        nearest = _cite([option for options in found.values() for option in options])
        closest = [c.model_copy(update={"highlight": None}) for c in nearest[:_MOST_CLOSEST]]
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
    found = {}
    for part in parts:
        own_search = len(parts) > 1 and stands_alone(part)
        hits = rank(engine, scope, part).hits if own_search else ranking.hits
        found[part] = candidates(engine, part, hits)
    return found


def _cite(chosen: list[Candidate]) -> list[Citation]:
    citations: list[Citation] = []
    for candidate in chosen:
        citation = _citation(len(citations) + 1, candidate)
        if not any(_repeats(citation, earlier) for earlier in citations):
            citations.append(citation)
    return citations


def _citation(n: int, candidate: Candidate) -> Citation:
    passage, text = candidate.node.stored.passage, candidate.node.text
    quote = quote_around(text, candidate.span)
    words = Span(max(candidate.span.start, quote.start), min(candidate.span.end, quote.end))
    header = ""
    if is_row(quote.of(text)):
        carried_over = "\n".join(filter(is_row, candidate.node.stored.context.split("\n")))
        header = (
            Layout(f"{carried_over}\n{text}").at(len(carried_over) + 1 + quote.start).table_header
        )
    place = passage.model_dump(include=set(Place.model_fields))
    if passage.first_row is not None:
        place["first_row"] += text.count("\n", 0, quote.start)
    return Citation(
        **place | quote.shifted(passage.start)._asdict(),
        n=n,
        quote=quote.of(text),
        highlight=words.shifted(-quote.start)
        if candidate.exact and words.of(text).strip()
        else None,
        table_header=header or None,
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
