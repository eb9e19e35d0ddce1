"""What one audience may do: ask, search, list, read and add. Every front end goes through it.

The rate limit and the access checks are inside. A front end only says who the audience is.
"""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from rag.access import inventory, refusals, scopes
from rag.access.scopes import Audience
from rag.core.people import Person
from rag.core.results import Passage, SearchResult
from rag.engine import Engine
from rag.holdings import Holdings, Profile
from rag.readers import recordings
from rag.store import conversations
from rag.store.conversations import Conversation
from rag.store.tables import ConversationRow

# What answers a question is imported on first use, so that listing and reading start quickly.
if TYPE_CHECKING:
    from rag.answers.dialogue import Said, Turn
    from rag.answers.request import Request, Response
    from rag.citations.checker import Verdict
    from rag.query.message import History

_MOST_MENTIONS = 5
_PASSAGES_TO_CHECK = 4


class Thread(NamedTuple):
    """Where a question stands in a stored conversation."""

    conversation: Conversation
    message: str
    """Tells this turn from the others. Taking the same turn again does no harm."""
    suggested_by: int | None = None
    """The version whose words the question is, if it was a suggestion."""
    of_form: bool = False
    overheard: "Callable[[], Sequence[Said]]" = tuple
    """What people said there to each other. It is fetched only if it may matter."""


def count_question(engine: Engine, person: Person, key: str) -> None:
    """The same key counts once."""
    limit = engine.settings.syncbot_questions_per_minute
    with engine.db.write() as db:
        if not conversations.admit(db, person, key, limit):
            raise refusals.TooManyQuestions(limit)


class Session(Holdings):
    """Make one for each request: its scope is read once.

    `person` is who acts, if the audience is not one member. `again` gives the audience as it is
    now, for a second look before an answer leaves. With `counted`, the first question has been
    through `count_question` already.
    """

    def __init__(
        self,
        engine: Engine,
        audience: Audience,
        person: Person | None = None,
        *,
        profile: Callable[[str], Profile] | None = None,
        again: Callable[[], Audience] | None = None,
        counted: bool = False,
    ) -> None:
        super().__init__(engine, audience, person, profile)
        self._again, self._counted = again, counted

    def _check_access(self) -> None:
        if self._again:
            now = Session(self.engine, self._again()).scope
            if not set(self.scope.grants) <= set(now.grants):
                raise refusals.AccessChanged

    # Asking

    def admit(self, suggested_by: int | None = None) -> None:
        """Counts the next question or search. Call it to learn of a refusal ahead of the work."""
        if suggested_by:
            with self.engine.db.read() as db:
                if not inventory.visible_versions(db, self.scope, [suggested_by]):
                    raise refusals.SuggestionGone
        if self.person and not self._counted and not isinstance(self.audience, scopes.Operator):
            count_question(self.engine, self.person, f"api:{secrets.token_hex(12)}")
        self._counted = True

    def ask(
        self,
        question: str,
        *,
        history: "History" = (),
        thread: Thread | None = None,
        skip: int = 0,
        page_size: int = 20,
        on_sentence: Callable[[str], None] | None = None,
    ) -> "Response":
        """A `thread` has its own history, and the turn is stored in it."""
        from rag.answers import dialogue, pipeline

        def pass_on(markdown: str) -> None:
            if on_sentence:
                self._check_access()
                on_sentence(markdown)

        self.admit(thread.suggested_by if thread else None)
        self._counted = False
        request = replace(self.request(question), history=history, skip=skip, page_size=page_size)
        request = replace(request, on_sentence=pass_on if on_sentence else None)
        if not thread:
            response = pipeline.answer(request)
        elif thread.of_form and not dialogue.has_open_form(request, *thread[:2]):
            raise refusals.FormClosed
        else:
            response = dialogue.converse(
                request,
                thread.conversation,
                thread.message,
                overheard=thread.overheard() if dialogue.needs_history(request) else (),
                suggested_by=thread.suggested_by,
            )
        self._check_access()
        return response

    def search(
        self, query: str, *, top_k: int | None = None, history: "History" = ()
    ) -> SearchResult:
        from rag.answers import search
        from rag.query.message import read_message

        self.admit()
        self._counted = False
        reading = read_message(self.engine, self.scope, query, history)
        found = search.search(self.engine, self.scope, reading, top_k)
        self._check_access()
        return found

    def hear(self, recording: bytes) -> str:
        """The words of a spoken question, if any. It is counted now, and not again when asked."""
        self.admit()
        samples = recordings.samples(recording, recordings.MAX_MINUTES_OF_A_QUESTION)
        from rag.models import speech

        with self.engine.db.read() as db:
            hints = speech.hints_from(db, self.scope.vaults)
        private = isinstance(self.audience, scopes.Member)
        parts = speech.listen(self.engine.settings, samples, private=private, hints=hints)
        return " ".join(part.text for part in parts if part.text)

    def check(self, claim: str) -> "tuple[Verdict, Passage | None]":
        """Against the vaults alone, as the judge may be a hosted model."""
        from rag.citations.checker import check_in_passages

        found = self.without_notes().search(claim, top_k=_PASSAGES_TO_CHECK)
        return check_in_passages(self.engine.settings, claim, found.passages)

    def request(self, question: str) -> "Request":
        from rag.answers.request import Request
        from rag.query.names import user_ids_in

        request = Request(self.engine, self.scope, question, asker=self.user)
        if not self.user or not self._profile:
            return request
        people = [self.user, *user_ids_in(question)[:_MOST_MENTIONS]]
        names = {user: self._profile(user).name for user in people}
        return replace(request, zone=self._profile(self.user).zone, names=names)

    # Conversations

    def conversations(self, channel: str) -> list[Conversation]:
        """Those that the person took part in there, the latest first."""
        workspace, user = self._acting()
        with self.engine.db.read() as db:
            return conversations.of_asker(db, workspace, channel, user)

    def private_conversations(
        self, channel: str, thread: str | None = None
    ) -> list[ConversationRow]:
        with self.engine.db.read() as db:
            return conversations.of_reader(db, self._acting(), channel, thread)

    def turns(self, conversation: Conversation, last: int | None = None) -> "list[Turn]":
        """An answer is withheld once one of its sources is out of the scope."""
        from rag.answers import dialogue

        if conversation.reader not in ("", self.user):
            return []
        with self.engine.db.read() as db:
            return dialogue.replay(db, self.scope, conversation, last)

    def clear(self, conversation: Conversation) -> None:
        """Deletes the person's own turns."""
        with self.engine.db.write() as db:
            conversations.clear(db, conversation, self._acting().user_id)

    def _acting(self) -> Person:
        if not self.person:
            raise TypeError("Conversations belong to a person, and this session has none.")
        return self.person
