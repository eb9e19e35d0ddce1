"""Questions, searches and the conversations that they make.

Questions are posted, so that no proxy logs them as part of an address.
"""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Annotated, Literal

from anyio import to_thread
from fastapi import APIRouter, Depends, Path, Query, Request
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import Field

from bot.http import problems
from bot.http.callers import Caller, Reader, Writer
from bot.http.problems import Problem
from bot.http.routes.documents import BYTES, Number
from bot.http.shapes import LARGEST_ID, Citation, Cleaned, Id, Input, Output, Page, Paged, Passage
from rag.answers import dialogue, suggestions
from rag.answers.pipeline import has_material
from rag.core.errors import UnreadableError
from rag.core.phrases import NO_SPEECH
from rag.query.message import MAX_QUERY_CHARACTERS, checked_query
from rag.session import Session, Thread
from rag.store.conversations import Conversation as StoredConversation
from rag.store.tables import ConversationRow

CHANNEL = "api"
"""Stands where a conversation in Slack has its channel."""
CONVERSATION_ID = r"^[0-9a-f]{24}$"
NO_CONVERSATION = "You have no conversation with that id. GET /v1/conversations lists yours."
_NOTHING_TO_SEARCH = "You have no vault with documents in it. GET /v1/vaults lists your vaults."

Words = Annotated[str, Field(min_length=1, max_length=MAX_QUERY_CHARACTERS), Cleaned]
router = APIRouter(prefix="/v1", tags=["asking"])
history_router = APIRouter(prefix="/v1/conversations", tags=["history"])

ConversationId = Annotated[str, Path(pattern=CONVERSATION_ID)]

_MOST_AUDIO_BYTES = 25 * 2**20


class Within(Input):
    vault_id: Id | None = Field(None, description="Draw on this vault alone.")
    document_id: Id | None = Field(None, description="Draw on this document alone.")

    def session(self, caller: Caller) -> Session:
        """With neither, all that a direct message would draw on."""
        whole = caller.session
        if self.document_id:
            vault, _ = whole.document(self.document_id)
            if self.vault_id not in (None, vault.id):
                raise Problem(404, "That document is in another vault. Leave `vault_id` out.")
            return whole.within(vault.id, self.document_id)
        return whole.within(self.vault_id) if self.vault_id else whole


class Question(Within):
    question: Words = Field(examples=["How long is parental leave?"])
    conversation_id: str | None = Field(
        None, pattern=CONVERSATION_ID, description="Follow up on it. Without one, a new one begins."
    )
    skip: int = Field(0, ge=0, le=LARGEST_ID, description="From a suggestion.")
    based_on: Id | None = Field(None, description="From a suggestion.")


class Suggestion(Output):
    """To take it, send its `question`, `skip` and `based_on` with the `conversation_id`."""

    label: str
    question: str
    skip: int
    based_on: int | None


class Answer(Output):
    conversation_id: str
    status: Literal["answered", "not_found"]
    text: str
    """Markdown with the citations' numbers, or why there is no answer."""
    citations: list[Citation]
    closest: list[Citation]
    """When nothing was found: the nearest passages, which do not answer the question."""
    notices: list[str]
    """What the reader should know, such as that a document is still being indexed."""
    suggestions: list[Suggestion]


def conversation_of(caller: Caller, conversation_id: str) -> StoredConversation:
    """The person is part of its key, so no id leads to someone else's."""
    workspace, user_id = caller.person
    return StoredConversation(workspace, CHANNEL, conversation_id, user_id)


@dataclass(frozen=True)
class Admitted:
    """A question that has passed every check that an HTTP status can report."""

    caller: Caller
    asked: Question
    session: Session

    def answer(self, on_text: Callable[[str], None] | None = None) -> Answer:
        asked, session = self.asked, self.session
        where = conversation_of(self.caller, asked.conversation_id or secrets.token_hex(12))
        thread = Thread(where, secrets.token_hex(8), asked.based_on)
        response = session.ask(asked.question, thread=thread, skip=asked.skip, on_sentence=on_text)
        found = response.answer
        choices = response.choices or suggestions.after(found, asked.question)
        # A note's words have no stored version for `based_on` to name.
        choices = [each for each in choices if (each.version or 0) >= 0]
        is_empty = not found.passages and not has_material(session.engine, session.scope)
        return Answer(
            conversation_id=where.thread,
            status=found.status,
            text=found.text,
            citations=[Citation.model_validate(each) for each in found.citations],
            closest=[Citation.model_validate(each) for each in found.closest],
            notices=found.notices + [_NOTHING_TO_SEARCH] * is_empty,
            suggestions=[Suggestion(**each._asdict(), based_on=each.version) for each in choices],
        )


def admit(caller: Caller, asked: Question) -> Admitted:
    checked_query(asked.question)
    session = asked.session(caller)
    if asked.conversation_id and not session.private_conversations(CHANNEL, asked.conversation_id):
        raise Problem(404, NO_CONVERSATION)
    session.admit(asked.based_on)
    return Admitted(caller, asked, session)


class Search(Within):
    query: Words = Field(examples=["parental leave"])
    top_k: int | None = Field(None, ge=1, le=100, description="By default, the vaults' setting.")


class Found(Output):
    passages: list[Passage]
    """Best first."""
    notices: list[str]


class SpokenAnswer(Answer):
    heard: str
    """The question as it was understood. Show it first, so that a mishearing is plain."""


def _admitted(caller: Reader, question: Question) -> Admitted:
    return admit(caller, question)


Asked = Annotated[Admitted, Depends(_admitted)]


@router.post("/chat", response_class=EventSourceResponse, responses=problems.BEFORE_A_STREAM)
async def chat(asked: Asked) -> AsyncIterator[ServerSentEvent]:
    """Answers as server-sent events.

    Each `text` event has `{"text": ...}`, the next piece of the answer. The last event is `done`,
    with the same object as `/v1/ask` gives, or `error`, with the same as any failure.
    """
    loop = asyncio.get_running_loop()
    pieces: asyncio.Queue[str | None] = asyncio.Queue()

    def on_text(piece: str) -> None:
        loop.call_soon_threadsafe(pieces.put_nowait, piece)

    async def work() -> ServerSentEvent:
        try:
            limiter = asked.caller.backend.answering
            answer = await to_thread.run_sync(asked.answer, on_text, limiter=limiter)
            if not has_streamed and pieces.empty():  # a quoted answer comes whole
                pieces.put_nowait(answer.text)
            return ServerSentEvent(event="done", data=answer)
        except Exception as error:
            return ServerSentEvent(event="error", data=problems.explained(error).failure)
        finally:
            pieces.put_nowait(None)

    # A task of its own, which records the turn and keeps its place even if the client leaves.
    has_streamed, working = False, asyncio.create_task(work())
    while (piece := await pieces.get()) is not None:
        has_streamed = True
        yield ServerSentEvent(event="text", data={"text": piece})
    yield await working


@router.post("/ask")
async def ask(asked: Asked) -> Answer:
    """Answers in one piece, with citations; or says that nothing was found."""
    return await to_thread.run_sync(asked.answer, limiter=asked.caller.backend.answering)


@router.post("/ask/audio", openapi_extra={"requestBody": {"required": True, "content": BYTES}})
async def ask_aloud(
    request: Request,
    caller: Reader,
    vault_id: Number = None,
    document_id: Number = None,
    conversation_id: Annotated[str | None, Query(pattern=CONVERSATION_ID)] = None,
) -> SpokenAnswer:
    """As `/v1/ask`. The body is a recording of the question, of at most two minutes."""
    within = Within(vault_id=vault_id, document_id=document_id)
    await to_thread.run_sync(caller.session.admit)
    session = await to_thread.run_sync(within.session, caller)
    request.state.max_body_bytes = _MOST_AUDIO_BYTES
    recording = await request.body()

    def answer() -> SpokenAnswer:
        try:
            heard = session.hear(recording)
        except UnreadableError as error:
            raise Problem(422, f"The body can't be heard: {error}") from None
        if not heard:
            raise Problem(422, NO_SPEECH)
        asked = Question(
            question=checked_query(heard), conversation_id=conversation_id, **dict(within)
        )
        return SpokenAnswer(heard=heard, **dict(admit(caller, asked).answer()))

    return await to_thread.run_sync(answer, limiter=caller.backend.answering)


@router.post("/search")
async def search(caller: Reader, given: Search) -> Found:
    """The passages that fit best. It counts as a question towards the rate limit."""
    query = checked_query(given.query)
    session = await to_thread.run_sync(given.session, caller)
    await to_thread.run_sync(session.admit)
    look = partial(session.search, query, top_k=given.top_k)
    return Found.model_validate(await to_thread.run_sync(look, limiter=caller.backend.answering))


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


@history_router.get("")
def list_conversations(caller: Reader, paging: Paged) -> Page[Conversation]:
    """Yours, the newest first. Those in Slack stay in Slack."""
    own = {row.id: row for row in caller.session.private_conversations(CHANNEL)}
    ids, cursor = paging.of(list(own))
    shown = _transcripts(caller, [own[id_] for id_ in ids])
    return Page(items=[Conversation(**dict(each)) for each in shown], next=cursor)


@history_router.get("/{conversation_id}")
def get_conversation(caller: Reader, conversation_id: ConversationId) -> Transcript:
    """Its questions and answers."""
    return _transcripts(caller, [_one(caller, conversation_id)])[0]


@history_router.delete("/{conversation_id}", status_code=204)
def clear_conversation(caller: Writer, conversation_id: ConversationId) -> None:
    """Deletes it."""
    _clear(caller, _one(caller, conversation_id))


@history_router.delete("", status_code=204)
def clear_history(caller: Writer) -> None:
    """Deletes all the conversations that you have had over the API."""
    for row in caller.session.private_conversations(CHANNEL):
        _clear(caller, row)
