"""Where a question meets the asker's own notes and shares."""

from datetime import timedelta

from rag.access import Scope
from rag.asking import extracts
from rag.asking.extracts import Extract
from rag.asking.followups import Leaning, Reading, telling_terms
from rag.asking.request import Request, Response, listed
from rag.engine import Engine
from rag.notes import keeping, phrases, reading
from rag.notes.recall import answering, recall
from rag.notes.records import Note
from rag.store.tables import now
from rag.text.terms import terms

_JUST_SENT = timedelta(minutes=10)
_PIECES_READ = 60
_SENTENCES = 6


def has_any(scope: Scope) -> bool:
    return scope.private is not None and not scope.private.is_empty


def recalled(engine: Engine, scope: Scope, asked: Reading) -> list[Extract]:
    if not has_any(scope):
        return []
    own = telling_terms(asked.own)
    if asked.leaning is Leaning.NONE or not own:
        return recall(engine, scope, asked.question)
    if asked.leaning is Leaning.REFERS:
        return recall(engine, scope, asked.question)
    if answering(alone := recall(engine, scope, asked.own)):
        return alone
    # Most of the question is the last one's, which pulls it back to the last answer.
    in_context = answering(recall(engine, scope, asked.question))
    return [each for each in in_context if own & set(terms(each.text))] or alone


def overview(request: Request, name: str | None) -> Response | None:
    """Of an uploaded file; without a name, of the one that "this" is. None if there is none."""
    if not (note := _meant(request, name)):
        return None
    with request.engine.db.read() as session:
        keys = extracts.evenly(reading.pieces_of(session, note.id), _PIECES_READ)
        loaded = reading.passages(session, request.scope, keys)
    if not (read := [loaded[key].passage for key in keys if key in loaded]):
        return None
    chosen = extracts.representative(read, _SENTENCES)
    citations = [each.cited(n) for n, each in enumerate(chosen, 1)]
    heading = phrases.EXTRACTS.filled(file=extracts.escaped(note.file_name or ""))
    text = "\n".join([heading, *(f"- {extracts.as_markdown(each)}" for each in citations)])
    may_write = request.engine.settings.syncbot_notes_to_hosted_models
    return Response(listed(text, citations), to_write_from=read if may_write else ())


def _meant(request: Request, name: str | None) -> Note | None:
    if not request.scope.private:
        return None
    notes = keeping.notes_of(request.engine, request.scope.private.person)
    for note in (each for each in notes if each.file_name):
        whole = (note.file_name or "").casefold()
        if name and name.casefold() in (whole, whole.rpartition(".")[0]):
            return note
        if not name and (now() - note.created_at < _JUST_SENT or not request.scope.vaults):
            return note
    return None
