"""One written answer: the model writes and calls tools, and each sentence is checked."""

import logging
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial

from rag.access.scopes import Scope
from rag.answers.written import prompt
from rag.answers.written.editor import Editor
from rag.answers.written.evidence import Shelf, table_header
from rag.answers.written.results import Exchange, Sentence, Usage, Written
from rag.answers.written.sentences import Splitter
from rag.answers.written.toolbox import Toolbox
from rag.citations.extracts import Citations
from rag.citations.grounding.judge import configured_judge
from rag.core import phrases
from rag.core.errors import ModelError
from rag.core.phrases import COLLEAGUE_MAY_KNOW
from rag.core.results import Passage
from rag.engine import Engine
from rag.models.chat.messages import Chat, Cited, End, Round
from rag.models.chat.model import LanguageModel

log = logging.getLogger(__name__)

MOST_TOOL_ROUNDS = 4

_LAST_ROUND = "No more tools can be called. Answer now from what you have."


class Composition:
    def __init__(
        self,
        engine: Engine,
        scope: Scope,
        question: str,
        today: date,
        on_sentence: Callable[[Sentence], None] | None,
    ) -> None:
        self._engine, self._scope, self._settings = engine, scope, engine.settings
        self._question, self._today, self._on_sentence = question, today, on_sentence
        self._model = LanguageModel(engine.settings)
        self._shelf = Shelf(engine, scope)
        self._citations = Citations(partial(table_header, engine, scope))
        # Where vaults differ, the stricter setting holds.
        choices = {engine.retrieval_settings(vault).unsupported for vault in scope.vaults}
        self._marks = choices == {"mark"}
        self._notices: list[str] = []

    def write(
        self, passages: Sequence[Passage], history: Sequence[Exchange], overview: bool
    ) -> Written:
        settings, model = self._settings, self._model
        earlier = prompt.recent(history, settings.llm_history_messages)
        asked = "\n".join([*(text for role, text in earlier if role == "user"), self._question])
        toolbox = Toolbox(self._engine, self._scope, self._today, asked, self._shelf)
        shown, is_whole = self._shelf.add_passages(
            passages, settings.llm_passage_tokens, evenly=overview
        )
        if not shown and not toolbox.specs:
            return Written()
        if overview and not is_whole:
            self._notices.append(phrases.NOT_ALL_READ.filled())
        instructions = prompt.instructions(
            self._today,
            cites_by_key=model.endpoint.provider != "cohere",
            has_tools=bool(toolbox.specs),
            overview=overview,
        )
        material = [each.material for each in shown]
        editor = Editor(
            self._shelf,
            self._citations,
            asked,
            marks=self._marks,
            judge=configured_judge(settings, model),
            on_sentence=self._on_sentence,
        )
        try:
            chat = Chat(instructions, self._question, material, earlier, toolbox.specs)
            self._converse(chat, editor, toolbox)
        finally:
            log.info(
                "Written answer: %d tokens in, %d out, cost %s; %d sentences shown, %d stopped.",
                *(model.input_tokens, model.output_tokens, model.cost),
                *(len(editor.sentences), editor.stopped),
            )
        return self._written(editor, toolbox)

    def _converse(self, chat: Chat, editor: Editor, toolbox: Toolbox) -> None:
        while True:
            said, end = self._listen(chat, editor)
            if not end.calls:
                return
            if len(chat.rounds) == MOST_TOOL_ROUNDS:
                if editor.sentences:
                    return
                raise ModelError("The language model kept calling tools. Ask more narrowly.")
            editor.forget_held()
            replies = toolbox.serve(end.calls)
            if toolbox.form:
                return
            if len(chat.rounds) == MOST_TOOL_ROUNDS - 1:
                note = f"{replies[-1].note} {_LAST_ROUND}".strip()
                replies[-1] = replies[-1]._replace(note=note)
            chat.rounds.append(Round(said, replies))

    def _listen(self, chat: Chat, editor: Editor) -> tuple[str, End]:
        splitter, said, end = Splitter(), "", End()
        for event in self._model.stream(chat):
            if isinstance(event, Cited):
                splitter.cite(*event)
            elif isinstance(event, End):
                end = event
            else:
                said += event
                for draft in splitter.feed(event):
                    editor.take(draft)
        rest = splitter.finish()
        # Half a sentence may lack its "unless", and the last one before a call announces the call.
        for draft in rest[:-1] if end.calls or end.out_of_tokens else rest:
            editor.take(draft)
        if end.out_of_tokens and not end.calls:
            if not editor.sentences and not editor.stopped:
                raise ModelError(
                    "The language model ran out of tokens. Raise LLM_MAX_TOKENS, or if it thinks "
                    "first, lower LLM_REASONING_EFFORT."
                )
            self._notices.append(phrases.CUT_SHORT.filled())
        return said, end

    def _written(self, editor: Editor, toolbox: Toolbox) -> Written:
        notices = [toolbox.inputs[key] for key in editor.findings_used if key in toolbox.inputs]
        notices += [*self._notices, *([phrases.PARTIAL.filled()] if editor.is_partial else [])]
        if editor.stopped and not self._marks:
            count = phrases.SENTENCES.counted(editor.stopped)
            notices.append(phrases.UNSUPPORTED_LEFT_OUT.filled(sentences=count))
        if toolbox.offers_colleagues:
            notices.append(COLLEAGUE_MAY_KNOW.filled())
        model = self._model
        return Written(
            sentences=editor.sentences,
            citations=self._citations.all,
            stopped=editor.stopped,
            notices=list(dict.fromkeys(notices)) if editor.sentences else [],
            usage=Usage(
                input_tokens=model.input_tokens, output_tokens=model.output_tokens, cost=model.cost
            ),
            form=toolbox.form,
        )


def write(
    engine: Engine,
    scope: Scope,
    question: str,
    *,
    passages: Sequence[Passage],
    history: Sequence[Exchange] = (),
    today: date,
    overview: bool = False,
    on_sentence: Callable[[Sentence], None] | None = None,
) -> Written:
    """Answers from `passages`, best first, and from what the tools find within `scope`.

    `passages` and `history` (oldest first) are cut to their budgets here. With `overview`, the
    model is asked to cover all the passages, which then share the budget evenly.

    `on_sentence` gets each of `Written.sentences` as soon as it has been checked. It is never
    called for an answer that ends as "not found".

    Raises `ModelError` if the provider fails, which may be after some sentences were given.
    """
    composition = Composition(engine, scope, question, today, on_sentence)
    return composition.write(passages, history, overview)
