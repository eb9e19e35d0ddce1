"""The operator's questions to one vault, with streaming, lists in pages, forms and threads."""

import secrets
from dataclasses import replace

from bot.cli.batch import as_record
from bot.cli.common import HOW_TO_ADD
from bot.cli.output import from_markdown, out, print_answer, print_json
from rag.access import scopes
from rag.answers import dialogue
from rag.answers.dialogue import Turn, converse
from rag.answers.pipeline import answer
from rag.answers.request import Request, Response
from rag.core.errors import NotFoundError
from rag.core.results import Answer
from rag.core.settings import Settings
from rag.engine import Engine
from rag.store import conversations, vaults
from rag.store.conversations import Conversation

_OPERATOR = "operator"
_NO_WORKSPACE = ""


class Terminal:
    def __init__(self, vault: str, document: str | None = None) -> None:
        self.engine = Engine(Settings.load())
        with self.engine.db.read() as session:
            vault_id = vaults.named(session, vault).id
            self.scope = scopes.scope_for(session, scopes.Operator(vault_id))
            if document is not None:
                self.scope = scopes.narrow_to_document(session, self.scope, document)
        self._channel = f"terminal:{vault_id}"

    def ask(self, question: str, *, thread: str | None, skip: int, as_json: bool) -> Answer:
        streamed: list[str] = []

        def show(markdown: str) -> None:
            out.print(from_markdown(markdown if streamed else markdown.lstrip()), end="")
            streamed.append(markdown)

        request = replace(self.request(question), skip=skip, on_sentence=None if as_json else show)
        if thread:
            response = converse(request, self._conversation(thread), secrets.token_hex(8))
        else:
            response = answer(request)
        if as_json:
            print_json(as_record(response.answer))
            return response.answer
        is_whole = bool(streamed) and response.answer.style == "written"
        if streamed:
            out.print("" if is_whole else "\n(That was broken off.)\n")
        print_answer(response.answer, streamed=is_whole)
        if hint := self._what_next(response, thread):
            out.print(hint, style="dim")
        return response.answer

    def request(self, question: str) -> Request:
        return Request(self.engine, self.scope, question, asker=_OPERATOR)

    def threads(self) -> list[str]:
        """The latest first."""
        with self.engine.db.read() as session:
            found = conversations.of_asker(session, _NO_WORKSPACE, self._channel, _OPERATOR)
        return [conversation.thread for conversation in found]

    def turns(self, thread: str) -> list[Turn]:
        with self.engine.db.read() as session:
            turns = dialogue.replay(session, self.scope, self._conversation(thread))
        if not turns:
            raise NotFoundError(
                f"There is no conversation {thread!r}. `syncbot history VAULT` lists them."
            )
        return turns

    def clear(self, thread: str) -> None:
        self.turns(thread)
        with self.engine.db.write() as session:
            conversations.clear(session, self._conversation(thread), _OPERATOR)

    def _conversation(self, thread: str) -> Conversation:
        return Conversation(_NO_WORKSPACE, self._channel, thread, _OPERATOR)

    def _what_next(self, response: Response, thread: str | None) -> str:
        if response.form and not thread:
            return f"`syncbot tool VAULT {response.form['tool']}` takes you through this form."
        if any(choice.of_form for choice in response.choices):
            return f"Reply in this thread with a value, or: {form_commands(response)}."
        if skip := max((choice.skip for choice in response.choices), default=0):
            return f"Add --skip {skip} for the next ones."
        is_empty = not self.engine.catalog(self.scope.vaults[0]).document_count
        return HOW_TO_ADD if is_empty and response.answer.status == "not_found" else ""


def form_commands(response: Response) -> str:
    """The choices that are not values. The form's own text names those."""
    labels = (each.label for each in response.choices if each.question.startswith(each.label))
    return ", ".join(labels)
