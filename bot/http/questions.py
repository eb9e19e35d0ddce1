"""From a question that came over HTTP to its answer."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from bot.http.callers import Caller
from bot.http.problems import Problem
from bot.http.shapes import LARGEST_ID, Citation, Cleaned, Id, Input, Output
from rag.answers import suggestions
from rag.answers.pipeline import has_material
from rag.query.message import MAX_QUERY_CHARACTERS, checked_query
from rag.session import Session, Thread
from rag.store.conversations import Conversation

CHANNEL = "api"
"""Stands where a conversation in Slack has its channel."""
CONVERSATION_ID = r"^[0-9a-f]{24}$"
NO_CONVERSATION = "You have no conversation with that id. GET /v1/conversations lists yours."
_NOTHING_TO_SEARCH = "You have no vault with documents in it. GET /v1/vaults lists your vaults."

Words = Annotated[str, Field(min_length=1, max_length=MAX_QUERY_CHARACTERS), Cleaned]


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


def conversation_of(caller: Caller, conversation_id: str) -> Conversation:
    """The person is part of its key, so no id leads to someone else's."""
    workspace, user_id = caller.person
    return Conversation(workspace, CHANNEL, conversation_id, user_id)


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
