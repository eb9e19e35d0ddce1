"""Answers from the asker's own notes and shares, apart from the vaults and by local models."""

from collections.abc import Sequence
from datetime import timedelta

from rag.access.scopes import Scope
from rag.answers.quoted.quotes import quote_around
from rag.answers.request import Request, Response, listed
from rag.citations import extracts
from rag.citations.extracts import Extract
from rag.core import phrases
from rag.core.results import Answer, Citation
from rag.core.text.layout import Layout
from rag.core.text.terms import detect_language, terms
from rag.core.text.units import Span, is_row, lines
from rag.engine import Engine
from rag.notes import ledger, notebook, search
from rag.notes.pieces import LONGEST_PIECE
from rag.notes.records import Note
from rag.query.followups import Leaning, telling_terms
from rag.query.kinds import Overview, is_pointer
from rag.query.message import Query
from rag.store.tables import now

THRESHOLD = 0.35
THRESHOLD_BESIDE_AN_ANSWER = 0.6
_NEARLY_AS_SURE = 0.1
_WORDS_OF_A_NEAR_MISS = 0.3
_MOST, _MOST_CLOSEST = 3, 2


def recall(engine: Engine, scope: Scope, question: str) -> list[Extract]:
    """The pieces that answer or, below `THRESHOLD`, come closest. A score is a confidence."""
    with engine.db.read() as session:
        candidates = search.candidates(session, scope)
    if not (near := search.shortlist(engine, question, candidates)):
        return []
    with engine.db.read() as session:
        loaded = search.passages(session, scope, [each.key for each in near])
    options = [
        (each, search.Text(loaded[each.key].context, loaded[each.key].passage.text))
        for each in near
        if each.key in loaded
    ]
    found: dict[str, Extract] = {}
    for hit in search.judge(engine, question, options):
        passage, context = loaded[hit.key]
        # Its owner gave it as the answer to this very question, whatever the models make of it.
        is_the_reply = passage.kind == "share" and ledger.key_of(context) == ledger.key_of(question)
        passage = passage.model_copy(update={"score": 1.0 if is_the_reply else hit.confidence})
        quote = _quote(passage.text, hit.answering_words, question)
        if passage.score >= THRESHOLD or hit.signs.words >= _WORDS_OF_A_NEAR_MISS:
            found.setdefault(passage.text, Extract(passage, *quote))
    surest = sorted(found.values(), key=lambda each: each.passage.score, reverse=True)
    if not answering(surest):
        return surest[:_MOST]
    least = max(THRESHOLD, surest[0].passage.score - _NEARLY_AS_SURE)
    return [each for each in surest if each.passage.score >= least][:_MOST]


def answering(found: Sequence[Extract]) -> list[Extract]:
    return [each for each in found if each.passage.score >= THRESHOLD]


def from_share(engine: Engine, scope: Scope, share_id: int) -> list[Extract]:
    """The whole of one share, with the words marked that answer the question it was for."""
    key = (search.SHARE, share_id)
    with engine.db.read() as session:
        if not (loaded := search.passages(session, scope, [key]).get(key)):
            return []
    passage, question = loaded
    option = search.Shortlisted(key, detect_language(f"{question} {passage.text}"), 0, 0)
    [hit] = search.judge(engine, question, [(option, search.Text("", passage.text))])
    return [Extract(passage, Span(0, len(passage.text)), hit.answering_words)]


def _quote(text: str, words: Span | None, question: str) -> tuple[Span, Span | None]:
    quote = Span(0, len(text))
    if rows := [line for line in lines(text) if is_row(line.of(text))]:
        asked = set(terms(question))
        header = Layout(text).at(rows[-1].start).table_header
        body = [row for row in rows if row.of(text) not in header] or rows
        quote = max(body, key=lambda row: len(asked & set(terms(row.of(text)))))
    elif words and len(text) > LONGEST_PIECE:
        quote = quote_around(text, words)
    return quote, words if words and quote.start <= words.start and words.end <= quote.end else None


def as_answer(found: Sequence[Extract]) -> Answer:
    return added_to(listed(""), found)


def added_to(answer: Answer, found: Sequence[Extract]) -> Answer:
    """The vaults' answer, with what the person's own material says after it."""
    if answer.status == "answered":
        cited = {(each.version, each.section) for each in answer.citations}
        said = " ".join(each.quote for each in answer.citations)
        found = [
            each
            for each in found
            if each.passage.score >= THRESHOLD_BESIDE_AN_ANSWER
            and (each.passage.version, each.passage.section) not in cited
            and each.text not in said
        ]
    elif found and not answering(found):
        near = [each._replace(highlight=None).cited(0) for each in found] + answer.closest
        closest = [
            each.model_copy(update={"n": n}) for n, each in enumerate(near[:_MOST_CLOSEST], 1)
        ]
        return answer if answer.style == "listed" else _with_closest(answer, closest)
    elif found:
        nothing: dict[str, object] = {"text": "", "citations": [], "closest": [], "confidence": 0}
        answer = answer.model_copy(update=nothing | {"style": "quoted"})
    if not found:
        return answer
    more: list[Citation] = [
        each.cited(n) for n, each in enumerate(found, len(answer.citations) + 1)
    ]
    fresh = [each.passage for each in found if each.passage not in answer.passages]
    return answer.model_copy(
        update={
            "status": "answered",
            "text": "\n\n".join(filter(None, [answer.text, *map(extracts.as_markdown, more)])),
            "citations": [*answer.citations, *more],
            "passages": [*answer.passages, *fresh]
            if answer.citations
            else [*fresh, *answer.passages],
            "confidence": max(answer.confidence, found[0].passage.score),
        }
    )


def _with_closest(answer: Answer, closest: list[Citation]) -> Answer:
    return answer.model_copy(update={"closest": closest, "style": "quoted"})


_JUST_SENT = timedelta(minutes=10)
_PIECES_READ = 60
_SENTENCES = 6


def has_any(scope: Scope) -> bool:
    return scope.private is not None and not scope.private.is_empty


def recalled(engine: Engine, scope: Scope, asked: Query) -> list[Extract]:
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


def answer_about_an_upload(request: Request, query: Query) -> Response | None:
    """An overview of a file that the asker sent in private."""
    kind = query.kind
    if not has_any(request.scope) or not isinstance(kind, Overview) or not kind.document:
        return None
    if not (note := _meant(request, None if is_pointer(kind.document) else kind.document)):
        return None
    with request.engine.db.read() as session:
        keys = extracts.evenly(search.pieces_of(session, note.id), _PIECES_READ)
        loaded = search.passages(session, request.scope, keys)
    if not (read := [loaded[key].passage for key in keys if key in loaded]):
        return None
    chosen = extracts.representative(read, _SENTENCES)
    citations = [each.cited(n) for n, each in enumerate(chosen, 1)]
    heading = phrases.EXTRACTS.filled(file=extracts.escaped(note.file_name or ""))
    text = "\n".join([heading, *(f"- {extracts.as_markdown(each)}" for each in citations)])
    may_write = request.engine.settings.syncbot_notes_to_hosted_models
    return Response(listed(text, citations), to_write_from=read if may_write else (), complete=True)


def _meant(request: Request, name: str | None) -> Note | None:
    if not request.scope.private:
        return None
    notes = notebook.notes_of(request.engine, request.scope.private.person)
    for note in (each for each in notes if each.file_name):
        whole = (note.file_name or "").casefold()
        if name and name.casefold() in (whole, whole.rpartition(".")[0]):
            return note
        if not name and (now() - note.created_at < _JUST_SENT or not request.scope.vaults):
            return note
    return None
