"""Questions and searches. They are posted, so that no proxy logs them as part of an address."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial
from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Depends
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import Field

from bot.http import problems, questions
from bot.http.callers import Reader
from bot.http.questions import Admitted, Answer, Question, Within, Words
from bot.http.shapes import Output, Passage
from rag.query.message import checked_query

router = APIRouter(prefix="/v1", tags=["asking"])


class Search(Within):
    query: Words = Field(examples=["parental leave"])
    top_k: int | None = Field(None, ge=1, le=100, description="By default, the vaults' setting.")


class Found(Output):
    passages: list[Passage]
    """Best first."""
    notices: list[str]


def _admitted(caller: Reader, question: Question) -> Admitted:
    return questions.admit(caller, question)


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


@router.post("/search")
async def search(caller: Reader, given: Search) -> Found:
    """The passages that fit best. It counts as a question towards the rate limit."""
    query = checked_query(given.query)
    session = await to_thread.run_sync(given.session, caller)
    await to_thread.run_sync(session.admit)
    look = partial(session.search, query, top_k=given.top_k)
    return Found.model_validate(await to_thread.run_sync(look, limiter=caller.backend.answering))
