"""A tool's form as a conversation. A button's choice is just words that could have been typed."""

import re
from collections.abc import Sequence
from typing import Any

from rag.answers.request import Choice, Request, Response, listed, said
from rag.answers.written.evidence import as_written
from rag.citations.extracts import escaped
from rag.core import phrases
from rag.core.errors import NotFoundError, SyncBotError
from rag.core.i18n import spoken_cause
from rag.query.kinds import recognise
from rag.tools import forms, registry
from rag.tools.base import Tool
from rag.tools.forms import Form, Step

_RUN = re.compile(r"run (?:the )?(?:tool )?(\w+)(?:[:,] ?(.*))?", re.IGNORECASE | re.DOTALL)
_WHICH_TOOLS = re.compile(
    r"(?:list |show )?(?:your )?tools|(?:what|which) tools (?:do you have|can you run)", re.I
)
_CONFIRMS = ("run", "run it", "yes", "ok", "confirm")
_CANCELS = ("cancel", "stop", "never mind")
_MOST_BUTTONS = 22


def respond(request: Request) -> Response | None:
    """None if the message neither starts a form nor goes on with one."""
    text = request.question.strip()
    if _WHICH_TOOLS.fullmatch(text.strip("?.")):
        return _tools_here(request)
    if started := _RUN.fullmatch(text):
        for tool in registry.enabled_tools(request.engine, request.scope):
            if tool.name == started[1].lower():
                form, values = forms.start(tool), started[2]
                step = forms.take(tool, form, values) if values else Step(form, [])
                return prompt(request, *step)
    if not request.form or text.endswith("?") or recognise(text):
        return None
    return go_on(request)


def with_values(request: Request, tool: Tool[Any], values: dict[str, str]) -> Response:
    """Runs at once if they are all that it needs. Raises if one is wrong or there is no result."""
    form = forms.start(tool, {} if values else None)
    fields = [line.field for line in forms.summary(tool, form)]
    for field, words in values.items():
        if field not in fields:
            raise SyncBotError(f"{tool.name} has no field {field}. It has: {', '.join(fields)}.")
        form, problems = forms.answer(tool, form, field, words)
        if problems:
            raise SyncBotError(" ".join(problems))
    return prompt(request, form) if forms.next_prompt(tool, form) else _result(request, form)


def _tools_here(request: Request) -> Response:
    enabled = registry.enabled_tools(request.engine, request.scope)
    if not enabled:
        return Response(listed(phrases.NO_TOOLS.filled()))
    lines = [f"- `run {tool.name}`: {escaped(tool.description)}" for tool in enabled]
    choices = [Choice(tool.name, f"run {tool.name}") for tool in enabled[:_MOST_BUTTONS]]
    text = "\n".join([f"{phrases.TOOLS.filled()}\n", *lines])
    return Response(said(text), choices, request.form)


def go_on(request: Request) -> Response:
    """Takes the message as a reply to the open form."""
    form, text = Form.model_validate(request.form), request.question.strip()
    try:
        tool = registry.find_tool(request.engine, request.scope, form.tool)
    except NotFoundError as error:
        return Response(listed(escaped(spoken_cause(str(error)))))
    word = text.lower().strip(" .!")
    if word in _CANCELS:
        return Response(said(phrases.CANCELLED.filled()))
    if word in _CONFIRMS and not forms.next_prompt(tool, form):
        return _run(request, form)
    for line in forms.summary(tool, form):
        names = (line.field.lower(), line.label.lower())
        if word in (f"change {name}" for name in names):
            return prompt(request, forms.change(tool, form, line.field))
        if word in (f"skip {name}" for name in names):
            return prompt(request, *forms.skip(tool, form, line.field))
        if text.startswith(lead := f"{line.label}: "):  # a choice may hold commas of its own
            step = forms.answer(tool, form, line.field, text.removeprefix(lead))
            if not step.problems and not re.search(r"[,;] \w[\w ]*[:=]", text):
                return prompt(request, *step)
    return prompt(request, *forms.take(tool, form, text))


def prompt(request: Request, form: Form, problems: Sequence[str] = ()) -> Response:
    """The form's next question; or, once it is complete, its summary."""
    tool = registry.find_tool(request.engine, request.scope, form.tool)
    lines = forms.summary(tool, form)
    blocks = [escaped(spoken_cause(problem)) for problem in problems]
    if asked := forms.next_prompt(tool, form):
        label = next(line.label for line in lines if line.field == asked.field)
        options = phrases.ONE_OF.filled(choices=", ".join(asked.choices)) if asked.choices else ""
        blocks.append(escaped(spoken_cause(asked.text) + options))
        offered = [(each, f"{label}: {each}") for each in asked.choices[:_MOST_BUTTONS]]
        offered += [(phrases.SKIP.filled(), f"Skip {label}")] if asked.skippable else []
    else:
        summary = "\n".join(f"- {escaped(line.label)}: **{escaped(line.value)}**" for line in lines)
        blocks += [phrases.SHALL_I_RUN.filled(tool=escaped(tool.name)), summary]
        offered = [(phrases.RUN.filled(), "Run")]
        offered += [
            (phrases.CHANGE.filled(field=line.label), f"Change {line.label}")
            for line in lines[:_MOST_BUTTONS]
        ]
    offered.append((phrases.CANCEL.filled(), "Cancel"))
    choices = [Choice(*pair, of_form=True) for pair in offered]
    return Response(said("\n\n".join(blocks)), choices, form.model_dump(mode="json"))


def _run(request: Request, form: Form) -> Response:
    try:
        return _result(request, form)
    except SyncBotError as error:  # the form stays open, as another value may mend it
        again = prompt(request, form, [str(error)])
        # It may name documents without citing them, and only what was found is stored.
        unfound = again.answer.model_copy(update={"status": "not_found"})
        return Response(unfound, again.choices, again.form)


def _result(request: Request, form: Form) -> Response:
    found = forms.run(request.engine, request.scope, form, today=request.today)
    result = as_written(request.engine, request.scope, found)
    answer = listed(result.text.strip(), result.citations, result.notices)
    return Response(answer.model_copy(update={"status": "answered", "style": "written"}))
