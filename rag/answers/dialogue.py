"""Stored conversations: read back through a scope, and taken one turn further."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy.orm import Session

from rag.access import inventory
from rag.access.scopes import Scope
from rag.answers.pipeline import answer
from rag.answers.request import Request, Response
from rag.citations.extracts import Extract, as_markdown, escaped
from rag.core import phrases
from rag.core.results import Citation
from rag.core.text.units import Span
from rag.notes import search
from rag.query import followups
from rag.query.kinds import recognise
from rag.query.message import History
from rag.store import conversations
from rag.store.conversations import Conversation
from rag.store.tables import TurnRow, now

_TITLE_CHARACTERS = 60


class Turn(NamedTuple):
    message: str
    asker: str
    at: datetime
    question: str
    answer: str
    """Markdown, with its sources under it."""


def replay(
    session: Session, scope: Scope, conversation: Conversation, last: int | None = None
) -> list[Turn]:
    rows = conversations.turns(session, conversation, last)
    suggesting = {row.suggested_by for row in rows if row.suggested_by}
    visible = inventory.visible_versions(session, scope, suggesting)
    return [
        Turn(row.message, row.asker, row.created_at, row.question, _answer(session, scope, row))
        for row in rows
        if not row.suggested_by or row.suggested_by in visible
    ]


def _answer(session: Session, scope: Scope, row: TurnRow) -> str:
    versions = {version for version in conversations.drawn_on(row.answer) if version > 0}
    if inventory.visible_versions(session, scope, versions) != versions:
        return phrases.WITHHELD.filled()
    wanted = [(version, id_) for version, id_ in row.answer.get("private", ())]
    private = search.passages(session, scope, wanted)
    if len(private) < len(wanted):
        return phrases.WITHHELD.filled()
    citations: list[Citation] = []
    for place in row.answer["citations"]:
        where = (place["version"], place["section"])
        section = private[where].passage if where in private else None
        section = section or inventory.section(session, scope, *where)
        if not section:
            return phrases.WITHHELD.filled()
        citations.append(Extract(section, Span(place["start"], place["end"])).cited(place["n"]))
    text = row.text or "\n\n".join(map(as_markdown, citations)) or phrases.NOT_FOUND.filled()
    return "\n\n".join([text, *(f"[{each.n}] {escaped(each.source)}" for each in citations)])


def title(turns: Sequence[Turn]) -> str:
    """The first question, cut at a word."""
    words = " ".join(turns[0].question.split()) if turns else "Untitled"
    if len(words) > _TITLE_CHARACTERS:
        words = words[:_TITLE_CHARACTERS].rsplit(" ", 1)[0].rstrip(",;:") + "…"
    return words[:1].upper() + words[1:]


def as_document(turns: Sequence[Turn], names: dict[str, str]) -> str:
    """The conversation in Markdown. `names` has the askers' names by id."""
    blocks = [f"# {escaped(title(turns))}"]
    for turn in turns:
        asker = escaped(names.get(turn.asker, turn.asker))
        blocks += [f"## {asker}, {turn.at:%Y-%m-%d %H:%M} UTC", f"> {escaped(turn.question)}"]
        blocks.append(turn.answer)
    return "\n\n".join(blocks) + "\n"


_TURNS_RECALLED = 12
# A direct message's main flow never ends, so a pause has to stand in for a new thread.
_PAUSE_THAT_ENDS_A_SUBJECT = timedelta(hours=6)


class Said(NamedTuple):
    """What a person wrote in the thread, and not to the bot."""

    message: str
    text: str


def needs_history(request: Request) -> bool:
    return bool(
        request.engine.settings.writes_answers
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
        turns = replay(session, shareable, conversation, recalled)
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
