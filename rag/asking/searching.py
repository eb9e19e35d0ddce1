"""Searches for, and quotes an answer to, a question that may lean on the conversation."""

import logging
from collections.abc import Sequence
from functools import partial
from itertools import zip_longest

from rag import phrases
from rag.access import Scope
from rag.answers import quoted
from rag.asking import extracts, followups
from rag.asking.followups import Leaning, Reading, telling_terms
from rag.asking.request import History
from rag.engine import Engine
from rag.errors import ModelError, SyncBotError
from rag.results import Answer, Passage, SearchResult
from rag.retrieval.search import MAX_QUERY_CHARACTERS, checked_query, rank
from rag.text.decoding import clean
from rag.text.terms import terms

log = logging.getLogger(__name__)

_CHARACTERS_OF_AN_EARLIER_MESSAGE = 500
_GOOD_SCORE = 0.7


def check_history(history: History) -> None:
    def is_message(item: object) -> bool:
        return isinstance(item, dict) and all(
            isinstance(item.get(key), str) for key in ("role", "content")
        )

    if not isinstance(history, list | tuple) or not all(map(is_message, history)):
        raise SyncBotError(
            'The history is not a list of messages. Write [{"role": "user", "content": "..."}].'
        )


def understand(engine: Engine, scope: Scope, question: str, history: History) -> Reading:
    check_history(history)
    earlier = [
        clean(message["content"])[-_CHARACTERS_OF_AN_EARLIER_MESSAGE:]
        for message in history
        if message["role"] == "user"
    ]
    reading = followups.read(checked_query(question), earlier, partial(likeness, engine, scope))
    return reading._replace(question=reading.question[:MAX_QUERY_CHARACTERS])


def likeness(engine: Engine, scope: Scope, words: str, others: Sequence[str]) -> list[float]:
    try:
        for vault in scope.vaults[:1]:
            vectors = engine.embedder(vault.embedding_model).embed([words, *others])
            return [float(cosine) for cosine in vectors[1:] @ vectors[0]]
    except ModelError as error:
        log.warning("%s", error)
    return [0.0] * len(others)


def search(
    engine: Engine, scope: Scope, reading: Reading, top_k: int | None = None
) -> SearchResult:
    """A follow-up may have been misread, so it is searched for both ways."""

    def look_for(text: str) -> SearchResult:
        return rank(engine, scope, text, top_k).result()

    found = look_for(reading.question)
    if reading.leaning is not Leaning.NONE and telling_terms(reading.own):
        alone = look_for(reading.own)
        is_new = reading.leaning is Leaning.PERHAPS or not _goes_together(reading, found.passages)
        found = _with_those_of(alone, found) if is_new else _with_those_of(found, alone)
    if _is_weak(found, reading):
        return _with_those_of(found, look_for(_with_the_last_question(reading)))
    return found


def _is_weak(found: SearchResult, reading: Reading) -> bool:
    """A message that finds nothing good may lean on the last without showing it."""
    return bool(reading.before) and not any(each.score >= _GOOD_SCORE for each in found.passages)


def _with_the_last_question(reading: Reading) -> str:
    return f"{reading.before} {reading.own}"[-MAX_QUERY_CHARACTERS:]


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


def _goes_together(reading: Reading, passages: Sequence[Passage]) -> bool:
    """False of "What about the VPN?" after a question on holidays: no passage has both."""
    if reading.leaning is not Leaning.REPLACES:
        return True
    own = telling_terms(reading.own)
    kept = telling_terms(reading.question) - own
    for passage in passages[:3]:
        held = set(terms(f"{passage.document} {passage.heading} {passage.text}"))
        if own & held and 2 * len(kept & held) >= len(kept):
            return True
    return False


def quote(engine: Engine, scope: Scope, reading: Reading) -> Answer:
    answer = _quote(engine, scope, reading)
    if _is_weak(answer, reading):
        return _blended(answer, rank(engine, scope, _with_the_last_question(reading)).result())
    return answer


def _quote(engine: Engine, scope: Scope, reading: Reading) -> Answer:
    ask = partial(quoted.answer, engine, scope)
    if reading.leaning is Leaning.NONE or not telling_terms(reading.own):
        return ask(reading.question)
    if reading.leaning is Leaning.PERHAPS:
        alone = ask(reading.own)
        if alone.citations:
            return _blended(alone, rank(engine, scope, reading.question).result())
        in_context = ask(reading.question)
        is_about_it = telling_terms(reading.own) <= _quoted_terms(in_context)
        return _blended(in_context, alone) if is_about_it else _blended(alone, in_context)
    in_context = ask(reading.question)
    if not _goes_together(reading, in_context.passages):
        return _blended(ask(f"What about {reading.own}?"), in_context)
    if reading.leaning is Leaning.REPLACES:
        in_context = _on_the_new_subject(in_context, reading)
    return _blended(in_context, rank(engine, scope, reading.own).result())


def _blended(answer: Answer, other: SearchResult) -> Answer:
    both = _with_those_of(answer, other)
    return answer.model_copy(update={"passages": both.passages, "timings_ms": both.timings_ms})


def _quoted_terms(answer: Answer) -> set[str]:
    return {
        term for each in answer.citations for term in terms(f"{each.table_header} {each.quote}")
    }


def _on_the_new_subject(answer: Answer, reading: Reading) -> Answer:
    """Most of the question is the last one's, which pulls the quote back to the last answer."""
    own = telling_terms(reading.own)
    if own & _quoted_terms(answer):
        return answer
    kept = telling_terms(reading.question) - own
    options = [
        extract
        for passage in answer.passages[:3]
        for extract in extracts.on_topic(passage, reading.own)
    ]
    best = max(options, key=lambda each: len(kept & set(terms(each.text))), default=None)
    if best and 2 * len(kept & set(terms(best.text))) >= len(kept):
        citation = best.cited(1)
        found = {"status": "answered", "citations": [citation], "closest": []}
        return answer.model_copy(update=found | {"text": extracts.as_markdown(citation)})
    # A figure for another year, or from another report, need not repeat what sets it apart.
    if any(own & set(terms(f"{each.document} {each.heading}")) for each in answer.citations):
        return answer
    nothing = {"status": "not_found", "text": phrases.NOT_FOUND.filled(), "citations": []}
    return answer.model_copy(update=nothing | {"closest": answer.closest or answer.citations})
