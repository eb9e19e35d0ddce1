"""The conversations that a person has had over the API."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Path
from sqlalchemy import select

from bot.http.callers import Caller, Reader, Writer
from bot.http.problems import Problem
from bot.http.questions import CHANNEL, CONVERSATION_ID, NO_CONVERSATION, conversation_of
from bot.http.shapes import Output, Page, Paged
from rag.answers import dialogue
from rag.store import conversations
from rag.store.tables import ConversationRow

router = APIRouter(prefix="/v1/conversations", tags=["history"])

ConversationId = Annotated[str, Path(pattern=CONVERSATION_ID)]


class Conversation(Output):
    id: str
    title: str
    started_at: datetime


class Turn(Output):
    at: datetime
    question: str
    answer: str
    """Markdown with its sources under it. It is withheld once you can't read one of them."""


class Transcript(Conversation):
    turns: list[Turn]
    """Oldest first."""


def _own(caller: Caller, **narrower: str) -> dict[int, ConversationRow]:
    workspace, user_id = caller.person
    own = select(ConversationRow).filter_by(workspace=workspace, channel_id=CHANNEL, reader=user_id)
    with caller.engine.db.read() as session:
        return {row.id: row for row in session.scalars(own.filter_by(**narrower))}


def _one(caller: Caller, conversation_id: str) -> ConversationRow:
    for row in _own(caller, thread=conversation_id).values():
        return row
    raise Problem(404, NO_CONVERSATION)


def _transcripts(caller: Caller, rows: list[ConversationRow]) -> list[Transcript]:
    scope = caller.scope()
    with caller.engine.db.read() as session:
        read = [dialogue.replay(session, scope, conversation_of(caller, r.thread)) for r in rows]
    return [
        Transcript(
            id=row.thread,
            title=dialogue.title(turns),
            started_at=row.created_at,
            turns=[Turn.model_validate(turn) for turn in turns],
        )
        for row, turns in zip(rows, read, strict=True)
    ]


def _clear(caller: Caller, row: ConversationRow) -> None:
    with caller.engine.db.write() as session:
        conversations.clear(session, conversation_of(caller, row.thread), caller.person.user_id)


@router.get("")
def list_conversations(caller: Reader, paging: Paged) -> Page[Conversation]:
    """Yours, the newest first. Those in Slack stay in Slack."""
    own = _own(caller)
    ids, cursor = paging.of(list(own))
    shown = _transcripts(caller, [own[id_] for id_ in ids])
    return Page(items=[Conversation(**dict(each)) for each in shown], next=cursor)


@router.get("/{conversation_id}")
def get_conversation(caller: Reader, conversation_id: ConversationId) -> Transcript:
    """Its questions and answers."""
    return _transcripts(caller, [_one(caller, conversation_id)])[0]


@router.delete("/{conversation_id}", status_code=204)
def clear_conversation(caller: Writer, conversation_id: ConversationId) -> None:
    """Deletes it."""
    _clear(caller, _one(caller, conversation_id))


@router.delete("", status_code=204)
def clear_history(caller: Writer) -> None:
    """Deletes all the conversations that you have had over the API."""
    for row in _own(caller).values():
        _clear(caller, row)
