"""Serves a model's tool calls for one answer."""

import json
from collections.abc import Sequence
from datetime import date
from typing import Any

from pydantic import JsonValue

from rag.access.scopes import Scope
from rag.answers.written.evidence import Shelf
from rag.citations.markdown import without_addresses
from rag.core import phrases
from rag.core.errors import SyncBotError
from rag.engine import Engine
from rag.models.chat.messages import Call, Reply, ToolSpec
from rag.tools import forms
from rag.tools.arguments import fields_of, read_arguments, run_tool, schema_of, validated
from rag.tools.base import Tool, ToolContext, ToolResult
from rag.tools.builtin import BUILT_IN, REQUEST_KNOWLEDGE
from rag.tools.registry import enabled_tools

MOST_CALLS_A_ROUND = 8
_OFFERED = "The asker will be shown that button. Don't mention it. Answer from what you have."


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
        if tool.name != "calculate":  # its working stands in the sentence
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
