"""A tool's arguments, asked for one by one. It needs no model, and only `run` has any effect.

    form = start(tool)
    while prompt := next_prompt(tool, form):
        form, problems = take(tool, form, input(prompt.text))
    print(summary(tool, form))
    result = run(engine, scope, form, today=date.today())

All texts are plain, and may repeat what a person or a model wrote: escape them for display.
"""

import re
from collections.abc import Mapping
from datetime import date
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic import JsonValue

from rag.core.errors import SyncBotError
from rag.tools.arguments import Field, fields_of, problems, run_tool, shown
from rag.tools.base import Form, Tool, ToolContext, ToolResult
from rag.tools.registry import find_tool

if TYPE_CHECKING:
    from rag.access.scopes import Scope
    from rag.engine import Engine

__all__ = [
    "Form",
    "Line",
    "Prompt",
    "Step",
    "answer",
    "change",
    "next_prompt",
    "run",
    "skip",
    "start",
    "summary",
    "take",
]

_SEPARATOR = re.compile(r"[;\n]|,(?!\d)|(?<!\d),| (?:and|und) ")


class Prompt(NamedTuple):
    field: str
    text: str
    choices: tuple[str, ...]
    """Each can be passed to `answer`. Empty if the value has to be typed."""
    skippable: bool


class Line(NamedTuple):
    field: str
    label: str
    value: str


class Step(NamedTuple):
    form: Form
    """With whatever was valid."""
    problems: list[str]


def start(tool: Tool[Any], known: Mapping[str, JsonValue] | None = None) -> Form:
    """With `known`, from a model's call, its valid values are kept and only what is required
    is asked for. The summary still shows the defaults."""
    fields = fields_of(tool.arguments)
    if known is None:
        return Form(tool=tool.name)
    values = {name: value for name, value in known.items() if name in fields and value is not None}
    wrong = problems(tool.arguments, values)
    optional = [name for name, field in fields.items() if not field.required]
    return Form(
        tool=tool.name,
        values={name: value for name, value in values.items() if name not in wrong},
        skipped=tuple(name for name in optional if name not in values),
    )


def next_prompt(tool: Tool[Any], form: Form) -> Prompt | None:
    """None once the form is complete: show the summary then."""
    if not (waiting := _open(tool, form)):
        return None
    field = waiting[0]
    expected = f"Give {field.expected}." if field.expected and not field.choices else ""
    default = field.schema["default"]
    otherwise = "" if default is None else f"If you skip it: {shown(default)}."
    text = " ".join(filter(None, [f"{field.label}?", field.hint, expected, otherwise]))
    return Prompt(field.name, text, tuple(field.choices), not field.required)


def answer(tool: Tool[Any], form: Form, field: str, words: str) -> Step:
    """Sets one field, from a button's choice or from typed words."""
    asked = _field(tool, field)
    problem = f"{asked.label} should be {asked.expected or 'given'}."
    for value in asked.readings(words.strip()):
        values = form.values | {field: value}
        wrong = problems(tool.arguments, values)
        if field not in wrong:
            together = [wrong[""]] if "" in wrong else []
            return Step(_settled(form, field, values, skipped=False), together)
        problem = wrong[field]
    return Step(form, [problem])


def take(tool: Tool[Any], form: Form, message: str) -> Step:
    """Reads any number of fields from one message, such as "TV-L, step: 3, weekly hours 30".

    If nothing in it could be used, the form comes back unchanged, with the reason.
    """
    waiting = _open(tool, form)
    if waiting and message.strip(" .!").lower() == "skip":
        return skip(tool, form, waiting[0].name)
    named, bare = _split(tool, message)
    if not named and waiting and not (waiting[0].choices or waiting[0].is_number):
        whole = answer(tool, form, waiting[0].name, message)
        if len(bare) < 2 or not any(_fits(tool, form, f, w) for f in waiting[1:] for w in bare):
            return whole
    found: list[str] = []
    for field, words in named:
        form, wrong = answer(tool, form, field, words)
        found += wrong
    for words in bare:
        form, wrong = _take_bare(tool, form, words)
        found += wrong
    if not named and not bare:
        found.append("That message is empty. Write a value, or name: value.")
    return Step(form, list(dict.fromkeys(found)))


def skip(tool: Tool[Any], form: Form, field: str) -> Step:
    """Leaves an optional field at its default."""
    if (asked := _field(tool, field)).required:
        return Step(form, [f"{asked.label} is needed, so it can't be skipped."])
    values = {name: value for name, value in form.values.items() if name != field}
    return Step(_settled(form, field, values, skipped=True), [])


def change(tool: Tool[Any], form: Form, field: str) -> Form:
    """Makes that field the next to be asked for."""
    return form.model_copy(update={"changing": _field(tool, field).name})


def summary(tool: Tool[Any], form: Form) -> list[Line]:
    """Every field with the value that `run` would use, for the person to confirm."""
    return [
        Line(name, field.label, shown(form.values.get(name, field.schema["default"])))
        for name, field in fields_of(tool.arguments).items()
    ]


def run(engine: "Engine", scope: "Scope", form: Form, *, today: date) -> ToolResult:
    """What the tool finds. Raises `SyncBotError` if the tool is no longer
    enabled in this scope, the form is incomplete, or the tool has no result."""
    tool = find_tool(engine, scope, form.tool)
    if missing := [field.label for field in _open(tool, form) if field.required]:
        raise SyncBotError(f"The form is not complete. Still needed: {', '.join(missing)}.")
    if wrong := problems(tool.arguments, form.values):
        raise SyncBotError(" ".join(wrong.values()))
    typed = " ".join(map(shown, form.values.values()))
    context = ToolContext(engine, scope, today, given=[typed])
    return run_tool(tool, context, tool.arguments.model_validate(form.values))


def _field(tool: Tool[Any], name: str) -> Field:
    if name not in (fields := fields_of(tool.arguments)):
        raise SyncBotError(f"The tool {tool.name} has no such field. Start the form again.")
    return fields[name]


def _open(tool: Tool[Any], form: Form) -> list[Field]:
    fields = fields_of(tool.arguments)
    first = [fields[form.changing]] if form.changing in fields else []
    done = {*form.values, *form.skipped, form.changing}
    return first + [field for name, field in fields.items() if name not in done]


def _settled(form: Form, field: str, values: dict[str, JsonValue], *, skipped: bool) -> Form:
    others = tuple(name for name in form.skipped if name != field)
    return Form(
        tool=form.tool,
        values=values,
        skipped=(*others, field) if skipped else others,
        changing=None if form.changing == field else form.changing,
    )


def _split(tool: Tool[Any], message: str) -> tuple[list[tuple[str, str]], list[str]]:
    """The values that follow a field's name, and those that stand alone."""
    fields = fields_of(tool.arguments).values()
    names = {
        name.lower(): field.name
        for field in fields
        for name in (field.name, field.name.replace("_", " "), field.label)
    }
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    label = re.compile(rf"(?<!\w)({choices})(?:\s*[:=]|\s+is\b|(?=\s+\S))", re.IGNORECASE)
    named, bare = [], []
    for piece in _SEPARATOR.split(message):
        before, *pairs = (part.strip().rstrip(".!") for part in label.split(piece))
        bare += [before] if before else []
        named += [(names[n.lower()], v) for n, v in zip(pairs[::2], pairs[1::2], strict=True)]
    return named, bare


def _fits(tool: Tool[Any], form: Form, field: Field, words: str) -> bool:
    """Free text fits anything, so it says nothing about which field is meant."""
    is_telling = bool(field.choices) or field.is_number
    return is_telling and answer(tool, form, field.name, words).form != form


def _take_bare(tool: Tool[Any], form: Form, words: str) -> Step:
    """To the field being asked for; else to the only one whose choice it is; else word by word."""
    if not (waiting := _open(tool, form)):
        return Step(form, ["Say which field to change, as name: value."])
    asked = answer(tool, form, waiting[0].name, words)
    fitting = [field for field in waiting[1:] if _fits(tool, form, field, words)]
    # A number that is wrong for the question asked is a slip, not an answer to another one.
    is_slip = waiting[0].is_number and any(char.isdigit() for char in words)
    if _fits(tool, form, waiting[0], words):
        return asked
    if len(fitting) == 1 and not is_slip:
        return answer(tool, form, fitting[0].name, words)
    if asked.form == form and len(words.split()) > 1:
        step = Step(form, [])
        for word in words.split():
            if (step := _take_bare(tool, step.form, word)).problems:
                return asked
        return step
    return asked
