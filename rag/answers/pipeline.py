"""The one way in for a question: it is read once, and each answerer is tried in turn."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from rag.access.scopes import Scope
from rag.answers import forms, private
from rag.answers.listings import answer_with_a_list
from rag.answers.overviews import answer_across_documents
from rag.answers.request import Request, Response
from rag.answers.search import answer_by_quoting
from rag.answers.small_talk import answer_small_talk
from rag.answers.tables.answer import answer_from_a_table, without_a_stray_row
from rag.answers.verified import answer_if_verified, with_a_similar_question, with_review_notices
from rag.answers.written.answer import answer_by_writing, written_overview
from rag.core.progress import Stopwatch
from rag.engine import Engine
from rag.query.message import Query, read_message

Answerer = Callable[[Request, Query], Response | None]
"""Gives None for a query that is not of its kind."""

ANSWERERS: Sequence[Answerer] = (
    private.answer_about_an_upload,
    answer_if_verified,
    answer_small_talk,
    answer_with_a_list,
    answer_from_a_table,
    answer_across_documents,
    answer_by_writing,
    answer_by_quoting,  # always responds, if only with "not found"
)


def answer(request: Request) -> Response:
    stopwatch = Stopwatch()
    query = read_message(request.engine, request.scope, request.question, request.history)
    response = forms.respond(request)
    if not response:
        response = _with_own_notes(request, query, _first_response(request, query))
        response = replace(response, form=response.form or request.form)
    timings = response.answer.timings_ms | stopwatch.milliseconds()
    labelled = with_review_notices(request.engine, with_a_similar_question(response.answer))
    return replace(response, answer=labelled.model_copy(update={"timings_ms": timings}))


def has_material(engine: Engine, scope: Scope) -> bool:
    return Request(engine, scope, "").has_documents or private.has_any(scope)


def _first_response(request: Request, query: Query) -> Response:
    response = next(filter(None, (answerer(request, query) for answerer in ANSWERERS)))
    if response.to_write_from and request.engine.settings.writes_answers:
        return written_overview(request, query.text, response)
    return without_a_stray_row(request, query, response)


def _with_own_notes(request: Request, query: Query, response: Response) -> Response:
    """They are searched apart, so that no hosted model that the vaults use is sent a word."""
    if response.complete or response.form or response.choices:
        return response
    found = private.recalled(request.engine, request.scope, query)
    return replace(response, answer=private.added_to(response.answer, found))
