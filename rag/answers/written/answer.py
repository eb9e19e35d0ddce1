"""Has a language model write the answer, and falls back on the sources' own words."""

import logging
from dataclasses import replace
from functools import cache

from rag.answers import forms, private, search
from rag.answers.request import Request, Response
from rag.answers.written import composer
from rag.answers.written.evidence import Exchange, Sentence, Written, may_be_small
from rag.core import phrases
from rag.core.errors import ModelError
from rag.core.progress import Stopwatch
from rag.core.results import Answer, SearchResult
from rag.learning import verified
from rag.query.message import History, Query

log = logging.getLogger(__name__)

_NOT_ANSWERED = "(I did not reply to that.)"
_MOST_NAMED = 10
_MOST_CLOSEST = 2


def answer_by_writing(request: Request, query: Query) -> Response | None:
    engine, scope = request.engine, request.scope
    if not engine.settings.writes_answers:
        return None
    may_see_notes = engine.settings.syncbot_notes_to_hosted_models
    notes = private.answering(private.recalled(engine, scope, query)) if may_see_notes else []
    if not request.has_documents and not notes:
        return None
    found = search.search(engine, scope, query, in_paragraphs=True)
    quoted = cache(lambda: search.quote(engine, scope, query))
    noted = [each.passage for each in notes]
    found = shown = found.model_copy(update={"passages": [*noted, *found.passages]})
    # A small model answers from any passage, and the check passes what is true but beside the
    # point. So it gets none where a quoted answer finds none. It may still call tools.
    if may_be_small(engine.settings) and not quoted().citations:
        shown = found.model_copy(update={"passages": noted})
    stopwatch = Stopwatch()
    try:
        with stopwatch.stage("write"):
            written = _write(request, request.question, shown, overview=False)
    except ModelError as error:
        return Response(_saying_why(quoted(), error))
    answer = _as_answer(found, written, stopwatch)
    if written.form:
        asked = forms.prompt(request, written.form)
        return replace(asked, answer=asked.answer.model_copy(update={"usage": answer.usage}))
    if not written.sentences:
        closest = (quoted().citations or quoted().closest)[:_MOST_CLOSEST]
        answer = answer.model_copy(update={"closest": closest})
    return Response(answer)


def written_overview(request: Request, question: str, extracted: Response) -> Response:
    """The extracts are an answer already, so they stand if the model adds nothing to them."""
    plain, stopwatch = extracted.answer, Stopwatch()
    found = plain.model_copy(update={"passages": list(extracted.to_write_from)})
    try:
        with stopwatch.stage("write"):
            written = _write(request, question, found, overview=True)
    except ModelError as error:
        return replace(extracted, answer=_saying_why(plain, error))
    answer = _as_answer(found, written, stopwatch)
    if not written.sentences:
        update = {"usage": answer.usage, "notices": [*plain.notices, phrases.MODEL_FAILED.filled()]}
        return replace(extracted, answer=plain.model_copy(update=update))
    cited = {citation.document_id for citation in written.citations}
    left = list(
        {p.document_id: p.document for p in found.passages if p.document_id not in cited}.values()
    )
    names, more = ", ".join(left[:_MOST_NAMED]), len(left) - _MOST_NAMED
    names = phrases.AND_MORE.filled(names=names, count=more) if more > 0 else names
    notices = [*extracted.coverage, *answer.notices]
    notices += [phrases.LEAVES_OUT.filled(documents=names)] if left else []
    return replace(extracted, answer=answer.model_copy(update={"notices": notices}))


def _write(request: Request, question: str, found: SearchResult, *, overview: bool) -> Written:
    def pass_on(sentence: Sentence) -> None:
        if request.on_sentence:
            request.on_sentence(sentence.markdown)

    # A verified answer is for its own question, and that would not have come this far.
    passages = [each for each in found.passages if overview or each.kind != verified.KIND]
    return composer.write(
        request.engine,
        request.scope,
        question,
        passages=passages,
        history=_exchanges(request.history),
        today=request.today,
        overview=overview,
        on_sentence=pass_on,
    )


def _exchanges(history: History) -> list[Exchange]:
    """What people said in a row, with no answer between, goes together."""
    exchanges: list[Exchange] = []
    for message in history:
        waiting = exchanges.pop() if exchanges and not exchanges[-1].answer else None
        if message["role"] == "user":
            said = [waiting.question] if waiting else []
            exchanges.append(Exchange("\n".join([*said, message["content"]]), ""))
        elif waiting:
            is_answer = message["role"] == "assistant"
            exchanges.append(Exchange(waiting.question, message["content"] if is_answer else ""))
    return [Exchange(question, answer or _NOT_ANSWERED) for question, answer in exchanges]


def _as_answer(found: SearchResult, written: Written, stopwatch: Stopwatch) -> Answer:
    kept = sum(not sentence.unsupported for sentence in written.sentences)
    return Answer(
        passages=found.passages,
        stages=found.stages,
        notices=[*found.notices, *written.notices],
        timings_ms=found.timings_ms | stopwatch.milliseconds(),
        status="answered" if written.sentences else "not_found",
        style="written",
        text=written.text.strip() or phrases.NOT_FOUND.filled(),
        citations=written.citations,
        closest=[],
        confidence=kept / max(kept + written.stopped, 1),
        usage=written.usage.model_dump(exclude_none=True),
    )


def _saying_why(answer: Answer, error: ModelError) -> Answer:
    log.warning("%s", error)
    return answer.model_copy(update={"notices": [*answer.notices, phrases.MODEL_FAILED.filled()]})
