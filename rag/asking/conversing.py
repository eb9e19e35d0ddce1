"""One turn of a stored conversation: recalls what came before, answers, and records it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from rag import writing
from rag.asking import followups, transcripts
from rag.asking.answering import answer
from rag.asking.kinds import recognise
from rag.asking.request import History, Request, Response
from rag.asking.transcripts import Turn
from rag.store import conversations
from rag.store.conversations import Conversation
from rag.store.tables import now

_TURNS_RECALLED = 12
# A direct message's main flow never ends, so a pause has to stand in for a new thread.
_PAUSE_THAT_ENDS_A_SUBJECT = timedelta(hours=6)


class Said(NamedTuple):
    """What a person wrote in the thread, and not to the bot."""

    message: str
    text: str


def needs_history(request: Request) -> bool:
    return bool(
        writing.is_configured(request.engine.settings)
        or followups.may_lean(request.question)
        or recognise(request.question)
    )


def converse(
    request: Request,
    conversation: Conversation,
    message: str,
    *,
    overheard: Sequence[Said] = (),
    suggested_by: int | None = None,
) -> Response:
    """`message` tells this turn from the others. Taking the same turn again does no harm."""
    db, asker = request.engine.db, request.asker or ""
    with db.read() as session:
        recalled = _TURNS_RECALLED if needs_history(request) else 0
        # A language model may be shown this history, so it is without notes and shares.
        shareable = replace(request.scope, private=None)
        turns = transcripts.replay(session, shareable, conversation, recalled)
        kept = conversations.open_form(session, conversation, asker) or {}
    turns = [turn for turn in turns if turn.message != message]
    if not conversation.thread:
        turns = [turn for turn in turns if now() - turn.at < _PAUSE_THAT_ENDS_A_SUBJECT]
    form = kept.get("before" if kept.get("message") == message else "after")
    response = answer(replace(request, history=_history(turns, overheard), form=form))
    with db.write() as session:
        conversations.record(
            session, conversation, message, asker, request.question, response.answer, suggested_by
        )
        if kept or response.form:
            state = {"message": message, "before": form, "after": response.form}
            is_open = form or response.form
            conversations.keep_form(session, conversation, asker, state if is_open else None)
    return response


def has_open_form(request: Request, conversation: Conversation, message: str) -> bool:
    with request.engine.db.read() as session:
        kept = conversations.open_form(session, conversation, request.asker or "") or {}
    return bool(kept.get("before" if kept.get("message") == message else "after"))


def _history(turns: Sequence[Turn], overheard: Sequence[Said]) -> History:
    """Slack's message ids have equal length, so they sort by time as they are."""
    asked = {turn.message for turn in turns}
    waiting = [said for said in overheard if said.message not in asked]
    history = []
    for turn in turns:
        while waiting and waiting[0].message < turn.message:
            history.append({"role": "user", "content": waiting.pop(0).text})
        history.append({"role": "user", "content": turn.question})
        history.append({"role": "assistant", "content": turn.answer})
    return history + [{"role": "user", "content": said.text} for said in waiting]
