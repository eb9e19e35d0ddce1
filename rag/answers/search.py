"""Searches for, and quotes an answer to, a question that may lean on the conversation."""

from collections.abc import Sequence
from functools import partial
from itertools import zip_longest

from rag.access.scopes import Scope
from rag.answers.quoted.answer import quoted_answer
from rag.answers.request import Request, Response
from rag.citations import extracts
from rag.core import phrases
from rag.core.results import Answer, Passage, SearchResult
from rag.core.text.terms import terms
from rag.core.text.units import Span, lines
from rag.engine import Engine
from rag.query.followups import Leaning, telling_terms, topic_of
from rag.query.message import MAX_QUERY_CHARACTERS, Query
from rag.retrieval.nodes import node_of, passage_of
from rag.retrieval.reranking import is_a_table
from rag.retrieval.search import Ranking, rank

_GOOD_SCORE = 0.7
_SURE_ALONE = 0.85
_PARAGRAPHS_IN_FRONT = 4


def search(
    engine: Engine,
    scope: Scope,
    query: Query,
    top_k: int | None = None,
    *,
    in_paragraphs: bool = False,
) -> SearchResult:
    """A follow-up may have been misread, so it is searched for both ways."""

    def look_for(text: str) -> SearchResult:
        ranking = rank(engine, scope, text, top_k)
        found = ranking.result()
        if in_paragraphs:
            return found.model_copy(update={"passages": _best_first(ranking)})
        return found

    found = look_for(query.question)
    if query.leaning is not Leaning.NONE and telling_terms(query.own):
        alone = look_for(query.own)
        is_new = query.leaning is Leaning.PERHAPS or not _goes_together(query, found.passages)
        found = _with_those_of(alone, found) if is_new else _with_those_of(found, alone)
    if _is_weak(found, query):
        return _with_those_of(found, look_for(_with_the_last_question(query)))
    return found


def _best_first(ranking: Ranking) -> list[Passage]:
    """The paragraphs that a quoted answer chooses from, and then the rest of their passages.

    A language model's room for text is filled from the front. A table stays whole.
    """
    best: list[Passage] = []
    for hit in ranking.read[:_PARAGRAPHS_IN_FRONT]:
        node, window = node_of(hit), max(node_of(hit).windows, key=lambda it: it.relevance or 0)
        span = node.span if is_a_table(node, window.span) else window.span
        part = extracts.part_of(passage_of(hit), span.shifted(-node.span.start))
        best += [] if any(_overlap(part, each) for each in best) else [part]
    passages = best
    for whole in map(passage_of, ranking.hits):
        inside = sorted((each for each in best if _overlap(whole, each)), key=lambda it: it.start)
        edges = [whole.start, *(at for each in inside for at in (each.start, each.end)), whole.end]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            kept = lines(whole.text[: max(end - whole.start, 0)][max(start - whole.start, 0) :])
            if kept:
                span = Span(kept[0].start, kept[-1].end).shifted(max(start - whole.start, 0))
                passages = [*passages, extracts.part_of(whole, span)]
    return passages


def _is_weak(found: SearchResult, query: Query) -> bool:
    """A message that finds nothing good may lean on the last without showing it."""
    return bool(query.before) and not any(each.score >= _GOOD_SCORE for each in found.passages)


def _with_the_last_question(query: Query) -> str:
    return f"{query.before} {query.own}"[-MAX_QUERY_CHARACTERS:]


def _with_those_of(first: SearchResult, second: SearchResult) -> SearchResult:
    """The two rankings take turns. Scores for two queries don't compare, so the first's stay."""
    merged: list[Passage] = []
    for pair in zip_longest(first.passages, second.passages):
        for passage in filter(None, pair):
            if not any(_overlap(passage, earlier) for earlier in merged):
                score = min([passage.score, *(earlier.score for earlier in merged[-1:])])
                merged.append(passage.model_copy(update={"score": score}))
    spent = {
        stage: round(first.timings_ms.get(stage, 0) + second.timings_ms.get(stage, 0), 1)
        for stage in first.timings_ms | second.timings_ms
    }
    count = max(len(first.passages), len(second.passages))
    return first.model_copy(update={"passages": merged[:count], "timings_ms": spent})


def _overlap(a: Passage, b: Passage) -> bool:
    return (a.version, a.section) == (b.version, b.section) and a.start < b.end and b.start < a.end


def _goes_together(query: Query, passages: Sequence[Passage]) -> bool:
    """False of "What about the VPN?" after a question on holidays: no passage has both."""
    if query.leaning is not Leaning.REPLACES:
        return True
    own = telling_terms(query.own)
    kept = telling_terms(query.question) - own
    for passage in passages[:3]:
        held = set(terms(f"{passage.document} {passage.heading} {passage.text}"))
        if own & held and 2 * len(kept & held) >= len(kept):
            return True
    return False


def quote(engine: Engine, scope: Scope, query: Query) -> Answer:
    answer = _quote(engine, scope, query)
    if _is_weak(answer, query):
        return _blended(answer, rank(engine, scope, _with_the_last_question(query)).result())
    return answer


def _quote(engine: Engine, scope: Scope, query: Query) -> Answer:
    """The models read "topic: message" better than a question that rules have rewritten.

    But the last topic can pull in its own answer again, so what is found that way has to be about
    this message too, unless a pronoun has said that it is.
    """
    ask = partial(quoted_answer, engine, scope)
    own = telling_terms(query.own)
    if not query.before or not own:
        return ask(query.question)
    under_the_topic = f"{topic_of(query.before)}: {query.own}"[-MAX_QUERY_CHARACTERS:]
    if query.leaning is Leaning.REFERS:
        return _blended(ask(under_the_topic), rank(engine, scope, query.own).result())
    if query.leaning is not Leaning.REPLACES:
        first = ask(query.own)
    elif _goes_together(query, (first := ask(query.question)).passages):
        first = _on_the_new_subject(first, query)
    else:
        first = _blended(ask(query.own), first)
    if first.citations and (query.leaning is Leaning.REPLACES or first.confidence >= _SURE_ALONE):
        return first
    second = ask(under_the_topic)
    is_about_it = 2 * len(own & _quoted_terms(second)) >= len(own)
    is_better = not first.citations or second.confidence > first.confidence
    return _blended(second, first) if is_about_it and is_better else _blended(first, second)


def _blended(answer: Answer, other: SearchResult) -> Answer:
    both = _with_those_of(answer, other)
    return answer.model_copy(update={"passages": both.passages, "timings_ms": both.timings_ms})


def _quoted_terms(answer: Answer) -> set[str]:
    return {
        term
        for each in answer.citations
        for term in terms(
            f"{each.path} {each.table_header} {each.before} {each.quote} {each.after}"
        )
    }


def _on_the_new_subject(answer: Answer, query: Query) -> Answer:
    """Most of the question is the last one's, which pulls the quote back to the last answer."""
    own = telling_terms(query.own)
    if own & _quoted_terms(answer):
        return answer
    # A figure for another year, or from another report, need not repeat what sets it apart.
    if any(own & set(terms(f"{each.document} {each.heading}")) for each in answer.citations):
        return answer
    nothing = {"status": "not_found", "text": phrases.NOT_FOUND.filled(), "citations": []}
    return answer.model_copy(update=nothing | {"closest": answer.closest or answer.citations})


def answer_by_quoting(request: Request, query: Query) -> Response:
    return Response(quote(request.engine, request.scope, query))
