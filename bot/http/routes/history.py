"""The conversations that a person has had over the API."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Path

from bot.http.callers import Caller, Reader, Writer
from bot.http.problems import Problem
from bot.http.questions import CHANNEL, CONVERSATION_ID, NO_CONVERSATION, conversation_of
from bot.http.shapes import Output, Page, Paged
from rag.answers import dialogue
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


def _one(caller: Caller, conversation_id: str) -> ConversationRow:
    for row in caller.session.private_conversations(CHANNEL, conversation_id):
        return row
    raise Problem(404, NO_CONVERSATION)


def _transcripts(caller: Caller, rows: list[ConversationRow]) -> list[Transcript]:
    read = [caller.session.turns(conversation_of(caller, row.thread)) for row in rows]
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
    caller.session.clear(conversation_of(caller, row.thread))


@router.get("")
def list_conversations(caller: Reader, paging: Paged) -> Page[Conversation]:
    """Yours, the newest first. Those in Slack stay in Slack."""
    own = {row.id: row for row in caller.session.private_conversations(CHANNEL)}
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
    for row in caller.session.private_conversations(CHANNEL):
        _clear(caller, row)
