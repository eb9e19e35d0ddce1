"""The one way in for a question, from the library, the command line and Slack."""

import re
from dataclasses import replace
from functools import partial

from rag import writing
from rag.access import Scope
from rag.asking import filling, privately, searching
from rag.asking.extracts import Extract
from rag.asking.followups import Leaning, Reading
from rag.asking.kinds import Comparison, Kind, Listing, Overview, Within, recognise
from rag.asking.listings import answer_listing
from rag.asking.overviews import answer_comparison, answer_overview, answer_within
from rag.asking.request import Request, Response
from rag.asking.writing import written_or_quoted, written_overview
from rag.engine import Engine
from rag.learning import citing
from rag.notes import recall
from rag.stopwatch import Stopwatch
from rag.store import inventory
from rag.store.inventory import Entry

_POINTS = re.compile(
    r"it|(?:this|that|the attached)(?: (?:one|file|document|doc|pdf|report|paper))?"
    r"|the (?:file|document|attachment)",
    re.IGNORECASE,
)


def answer(request: Request) -> Response:
    stopwatch = Stopwatch()
    reading = searching.understand(request.engine, request.scope, request.question, request.history)
    response = filling.respond(request)
    if not response:
        response = _about_an_upload(request) or _with_own_notes(request, reading)
        response = replace(response, form=response.form or request.form)
    timings = response.answer.timings_ms | stopwatch.milliseconds()
    labelled = citing.with_review_notices(request.engine, response.answer)
    return replace(response, answer=labelled.model_copy(update={"timings_ms": timings}))


def has_material(engine: Engine, scope: Scope) -> bool:
    return _has_documents(engine, scope) or privately.has_any(scope)


def _has_documents(engine: Engine, scope: Scope) -> bool:
    return any(engine.catalog(vault).document_count for vault in scope.vaults)


def _about_an_upload(request: Request) -> Response | None:
    kind = recognise(request.question) if privately.has_any(request.scope) else None
    if not isinstance(kind, Overview) or not kind.document:
        return None
    name = None if _POINTS.fullmatch(kind.document) else kind.document
    response = privately.overview(request, name)
    if response and response.to_write_from and writing.is_configured(request.engine.settings):
        return written_overview(request, request.question, response)
    return response


def _with_own_notes(request: Request, reading: Reading) -> Response:
    """They are searched apart, so that no hosted model that the vaults use is sent a word."""
    found = privately.recalled(request.engine, request.scope, reading)
    allowed = request.engine.settings.syncbot_notes_to_hosted_models
    response = _to_a_question(request, reading, recall.answering(found) if allowed else [])
    if response.form or response.choices:
        return response
    return replace(response, answer=recall.added_to(response.answer, found))


def _to_a_question(request: Request, reading: Reading, for_the_model: list[Extract]) -> Response:
    engine, scope = request.engine, request.scope
    quote = partial(searching.quote, engine, scope, reading)
    if not _has_documents(engine, scope) and not for_the_model:
        return Response(quote())
    has_model = writing.is_configured(engine.settings)
    question = reading.own if reading.leaning is Leaning.PERHAPS else reading.question
    if verified := citing.verified_answer(engine, scope, question):
        return Response(verified)
    if kind := recognise(question):
        skip = request.skip + reading.pages_turned * request.page_size
        if response := _of_its_kind(replace(request, question=question, skip=skip), kind):
            can_write = has_model and response.to_write_from
            return written_overview(request, question, response) if can_write else response
    if has_model:
        found = searching.search(engine, scope, reading)
        passages = [*(each.passage for each in for_the_model), *found.passages]
        return written_or_quoted(request, found.model_copy(update={"passages": passages}), quote)
    return Response(quote())


def _of_its_kind(request: Request, kind: Kind) -> Response | None:
    """None if it names documents that aren't here, which makes it an ordinary question."""
    with request.engine.db.read() as session:
        entries = inventory.entries(session, request.scope)
    if isinstance(kind, Overview | Within) and kind.document and _POINTS.fullmatch(kind.document):
        if not (meant := _pointed_at(request, entries)):
            return None
        kind = replace(kind, document=f"#{meant.id}")
    match kind:
        case Listing():
            return answer_listing(request, kind, entries)
        case Overview():
            return answer_overview(request, kind, entries)
        case Comparison():
            return answer_comparison(request, kind, entries)
        case Within():
            return answer_within(request, kind, entries)


def _pointed_at(request: Request, entries: list[Entry]) -> Entry | None:
    """What "it" is: the file attached here, the document last spoken of, or the only one."""
    attached = {vault.id for vault in request.scope.vaults if vault.hidden}
    said = " ".join(message["content"] for message in request.history[-2:])
    meant = [entry for entry in entries if entry.vault_id in attached]
    meant += [entry for entry in entries if entry.name in said and len(entry.name) > 4]
    return next(iter(meant or entries * (len(entries) == 1)), None)
