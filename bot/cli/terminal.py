"""The operator's questions to one vault: streaming, lists in pages, forms, threads and proof."""

import secrets
from pathlib import Path

from bot.cli.batch import as_record
from bot.cli.common import HOW_TO_ADD, open_vault
from bot.cli.output import err, from_markdown, out, print_answer, print_json
from rag import readers
from rag.answers.dialogue import Turn
from rag.answers.request import Response
from rag.core.errors import NotFoundError, SyncBotError, UnreadableError
from rag.core.people import Person
from rag.core.phrases import HEARD, NO_SPEECH
from rag.core.results import Answer
from rag.proof import citations
from rag.session import Session, Thread
from rag.store.conversations import Conversation

_OPERATOR = Person(workspace="", user_id="operator")


class Terminal:
    def __init__(self, vault: str, document: str | None = None) -> None:
        self.session = open_vault(vault).session(document, _OPERATOR)
        self.engine, self.scope = self.session.engine, self.session.scope
        self._channel = f"terminal:{self.scope.vaults[0].id}"
        self._heard: dict[str, str] = {}

    def hear(self, path: Path, *, as_json: bool) -> str:
        """The reply begins with these words. Without any, it has been given already."""
        try:
            readers.check_readable("", path.stat().st_size)
            words = self.session.hear(path.read_bytes())
        except (UnreadableError, OSError) as error:
            raise SyncBotError(f"{path.name} can't be heard: {error}") from None
        self._heard = {"heard": words}
        if not as_json:
            out.print(f"{HEARD.filled(words=words)}\n" if words else NO_SPEECH.filled())
        elif not words:
            empty = dict.fromkeys(["citations", "closest", "passages", "notices"], ())
            told = {"status": "not_found", "text": NO_SPEECH.filled()}
            print_json(self._heard | told | empty)
        return words

    def ask(self, question: str, *, thread: str | None, skip: int, as_json: bool) -> Answer:
        streamed: list[str] = []

        def show(markdown: str) -> None:
            out.print(from_markdown(markdown if streamed else markdown.lstrip()), end="")
            streamed.append(markdown)

        response = self.session.ask(
            question,
            thread=Thread(self._conversation(thread), secrets.token_hex(8)) if thread else None,
            skip=skip,
            on_sentence=None if as_json else show,
        )
        if as_json:
            print_json(self._heard | as_record(response.answer))
            return response.answer
        is_whole = bool(streamed) and response.answer.style == "written"
        if streamed:
            out.print("" if is_whole else "\n(That was broken off.)\n")
        print_answer(response.answer, streamed=is_whole)
        if hint := self._what_next(response, thread):
            out.print(hint, style="dim")
        return response.answer

    def threads(self) -> list[str]:
        """The latest first."""
        return [conversation.thread for conversation in self.session.conversations(self._channel)]

    def turns(self, thread: str) -> list[Turn]:
        if not (turns := self.session.turns(self._conversation(thread))):
            raise NotFoundError(
                f"There is no conversation {thread!r}. `syncbot history VAULT` lists them."
            )
        return turns

    def clear(self, thread: str) -> None:
        self.turns(thread)
        self.session.clear(self._conversation(thread))

    def _conversation(self, thread: str) -> Conversation:
        return Conversation(_OPERATOR.workspace, self._channel, thread, _OPERATOR.user_id)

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


def save_pages(session: Session, answer: Answer, path: Path) -> None:
    found = [session.proof(citations.Cited.of(each)) for each in answer.citations]
    if not (proofs := [proof for proof in found if proof and proof.is_pdf]):
        err.print("No image was saved, as the answer cites no page of a PDF.")
    for proof in proofs:
        target = path.with_stem(f"{path.stem}-{proof.citation.n}") if proofs[1:] else path
        image = citations.draw(session.engine, proof)
        try:
            target.write_bytes(image.png)
        except OSError as error:
            raise SyncBotError(
                f"{target} can't be written: {error.strerror}. Choose another place."
            ) from None
        remark = "" if image.highlighted else " The quote could not be placed on the page."
        err.print(f"Saved {proof.citation.source} as {target}.{remark}")
