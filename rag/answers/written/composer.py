"""One written answer: the model writes and calls tools, and each sentence is checked."""

import json
import logging
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from typing import Any

from pydantic import JsonValue

from rag.access.scopes import Scope
from rag.answers.written import evidence
from rag.answers.written.editor import Editor, Splitter
from rag.answers.written.evidence import Exchange, Sentence, Shelf, Usage, Written, table_header
from rag.citations.checker import configured_judge
from rag.citations.extracts import Citations
from rag.citations.markdown import without_addresses
from rag.core import phrases
from rag.core.errors import ModelError, SyncBotError
from rag.core.phrases import COLLEAGUE_MAY_KNOW
from rag.core.results import Passage
from rag.engine import Engine
from rag.models.chat.messages import Call, Chat, Cited, End, Reply, Round, ToolSpec
from rag.models.chat.model import LanguageModel
from rag.tools import forms
from rag.tools.arguments import fields_of, read_arguments, run_tool, schema_of, validated
from rag.tools.base import Tool, ToolContext, ToolResult
from rag.tools.builtin import BUILT_IN, REQUEST_KNOWLEDGE
from rag.tools.calculator import COMPUTE
from rag.tools.registry import enabled_tools

MOST_CALLS_A_ROUND = 8
_OFFERED = "The asker will be shown that button. Don't mention it. Answer from what you have."
log = logging.getLogger(__name__)

MOST_TOOL_ROUNDS = 4

_LAST_ROUND = "No more tools can be called. Answer now from what you have."


class Toolbox:
    def __init__(self, engine: Engine, scope: Scope, today: date, asked: str, shelf: Shelf) -> None:
        self._tools = {tool.name: tool for tool in enabled_tools(engine, scope)}
        self._context = ToolContext(engine, scope, today, [asked])
        self._shelf = shelf
        self._budget = engine.settings.llm_passage_tokens // 2
        self.form: forms.Form | None = None
        """Set once a plug-in was called without all that it requires."""
        self.inputs: dict[str, str] = {}
        """For the key of each finding, a notice of what the model put in."""
        self.offers_colleagues = False

    @property
    def specs(self) -> list[ToolSpec]:
        # A model makes up what a schema requires. For a plug-in, the person is asked instead.
        return [
            ToolSpec(name, tool.description, schema_of(tool, all_optional=name not in BUILT_IN))
            for name, tool in self._tools.items()
        ]

    def serve(self, calls: Sequence[Call]) -> list[Reply]:
        """One reply for each call, in their order. Together they stay within the budget."""
        share = max(self._budget // min(len(calls), MOST_CALLS_A_ROUND), 150)
        replies = []
        for at, call in enumerate(calls):
            # Servers refuse a conversation that holds broken JSON, so that isn't sent back.
            text, call.arguments = call.arguments, "{}"
            try:
                if at >= MOST_CALLS_A_ROUND:
                    raise SyncBotError(f"Make at most {MOST_CALLS_A_ROUND} calls at once.")
                if not (tool := self._tools.get(call.name)):
                    raise SyncBotError(f"There is no such tool. Use: {', '.join(self._tools)}.")
                if tool is REQUEST_KNOWLEDGE:
                    self.offers_colleagues = True
                    replies.append(Reply(call, _OFFERED))
                    continue
                arguments = read_arguments(tool, text)
                call.arguments = json.dumps(arguments, ensure_ascii=False)
                replies.append(self._serve(call, tool, arguments, share))
            except SyncBotError as error:
                replies.append(Reply(call, f"Error: {error}"))
        return replies

    def _serve(
        self, call: Call, tool: Tool[Any], arguments: dict[str, JsonValue], budget: int
    ) -> Reply:
        required = {name for name, field in fields_of(tool.arguments).items() if field.required}
        if tool.name not in BUILT_IN and required - arguments.keys():
            self.form = self.form or forms.start(tool, arguments)
            return Reply(call, "The asker is being asked for the missing arguments.")
        self._context._shown = {
            key: ToolResult(each.text if each.tool else "", each.passages)
            for key, each in self._shelf.by_key.items()
        }
        result = run_tool(tool, self._context, validated(tool, arguments))
        if not result.text:
            added, is_whole = self._shelf.add_passages(result.passages, budget)
            note = "" if is_whole else "This is only the beginning. Search for the rest."
            return Reply(call, note if result.passages else "Nothing.", [e.material for e in added])
        finding = self._shelf.add_result(tool.name, result, budget)
        if tool is COMPUTE:
            self.inputs[finding.key] = without_addresses(result.text.partition("\n")[0])
        elif tool.name != "calculate":  # its working stands in the sentence
            self.inputs[finding.key] = _notice(tool, arguments)
        return Reply(call, "", [finding.material])


def _notice(tool: Tool[Any], arguments: dict[str, JsonValue]) -> str:
    """The check can't tell whether a model gave a tool the right inputs. The reader can."""
    lines = forms.summary(tool, forms.start(tool, arguments))
    is_plugin = tool.name not in BUILT_IN
    shown = [line for line in lines if line.field in arguments or is_plugin]
    inputs = "; ".join(f"{line.label}: {line.value[:60]}" for line in shown)
    named = f"{tool.name} ({inputs})" if inputs else tool.name
    return without_addresses(phrases.FROM_THE_TOOL.filled(tool=named))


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
        earlier = evidence.recent(history, settings.llm_history_messages)
        asked = "\n".join([*(text for role, text in earlier if role == "user"), self._question])
        toolbox = Toolbox(self._engine, self._scope, self._today, asked, self._shelf)
        shown, is_whole = self._shelf.add_passages(
            passages, settings.llm_passage_tokens, evenly=overview
        )
        if not shown and not toolbox.specs:
            return Written()
        if overview and not is_whole:
            self._notices.append(phrases.NOT_ALL_READ.filled())
        instructions = evidence.instructions(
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
            if evidence.may_be_small(settings) and not overview:
                chat.examples = evidence.EXAMPLES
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
