"""A tool's arguments: as a form's fields, as typed words, and as a model sends them."""

import json
import logging
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from pydantic import BaseModel, JsonValue, ValidationError

from rag.core.errors import SyncBotError
from rag.tools.base import Tool, ToolContext, ToolResult

_YES, _NO = {"yes", "y", "true", "ja"}, {"no", "n", "false", "nein"}
_AMOUNT = re.compile(r"[€$£]?\s*(-?\d+(?:[.,]\d+)*)\s*(?:[€$£%]|[^\W\d_]+\.?)?")
_LIMITS = {"minimum": "at least", "exclusiveMinimum": "over"}
_LIMITS |= {"maximum": "at most", "exclusiveMaximum": "under"}


class Field(NamedTuple):
    name: str
    label: str
    hint: str
    required: bool
    schema: dict[str, Any]

    @property
    def is_number(self) -> bool:
        return self.schema.get("type") in ("integer", "number")

    @property
    def choices(self) -> dict[str, JsonValue]:
        """By the words that are shown."""
        values = [True, False] if self.schema.get("type") == "boolean" else []
        return {shown(value): value for value in self.schema.get("enum", values)}

    @property
    def expected(self) -> str:
        """What it takes, in plain words. Empty if the schema says too little."""
        if self.choices:
            return f"one of {', '.join(self.choices)}"
        if self.is_number:
            kind = "a whole number" if self.schema["type"] == "integer" else "a number"
            limits = [f"{w} {self.schema[k]:.12g}" for k, w in _LIMITS.items() if k in self.schema]
            return f"{kind}, {' and '.join(limits)}" if limits else kind
        return "a date, such as 2030-01-31" if self.schema.get("format") == "date" else ""

    def readings(self, words: str) -> list[JsonValue]:
        """What the words may mean, the likeliest first."""
        folded = _folded(words)
        if self.schema.get("type") == "boolean":
            return [folded in _YES] if folded in _YES | _NO else []
        if self.choices:
            return [value for text, value in self.choices.items() if _folded(text) == folded]
        if self.is_number:
            return list(_numbers(words))
        if self.schema.get("type") == "array":
            return [[part.strip() for part in words.split(",") if part.strip()]]
        return [words] if words else []


_known: dict[type[BaseModel], dict[str, Field]] = {}


def fields_of(arguments: type[BaseModel]) -> dict[str, Field]:
    if arguments not in _known:
        _known[arguments] = _from_schema(arguments)
    return _known[arguments]


def _from_schema(arguments: type[BaseModel]) -> dict[str, Field]:
    schema = arguments.model_json_schema()
    fields = {}
    for name, outer in schema.get("properties", {}).items():
        inner = next((s for s in outer.get("anyOf", [outer]) if s.get("type") != "null"), outer)
        inner = schema.get("$defs", {}).get(inner.get("$ref", "").rpartition("/")[2], inner)
        declared = arguments.model_fields.get(name)
        label = (declared and declared.title) or name.replace("_", " ").capitalize()
        required = name in schema.get("required", ())
        merged = inner | {"default": outer.get("default")}
        fields[name] = Field(name, label, outer.get("description", ""), required, merged)
    return fields


def problems(arguments: type[BaseModel], values: Mapping[str, JsonValue]) -> dict[str, str]:
    """What is wrong with each value given. Under "" is what is wrong with them together."""
    try:
        arguments.model_validate(values)
    except ValidationError as error:
        fields, found = fields_of(arguments), {}
        for each in error.errors():
            name = str(each["loc"][0]) if each["loc"] else ""
            message = each["msg"].removeprefix("Value error, ").rstrip(".")
            if name not in fields:
                found[""] = f"{message}."
            elif each["type"] != "value_error" and fields[name].expected:
                found[name] = f"{fields[name].label} should be {fields[name].expected}."
            else:
                found[name] = f"{fields[name].label}: {message}."
        return {name: text for name, text in found.items() if not name or name in values}
    return {}


def shown(value: JsonValue) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(map(shown, value))
    return "not given" if value is None else str(value)


def _folded(text: str) -> str:
    """So that "tvoed" is "TVöD", and "tv l" is "TV-L"."""
    text = text.casefold().translate(str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"}))
    return re.sub(r"(?<!\d)\W+|\W+(?!\d)", "", text)


def _numbers(words: str) -> list[int | str]:
    """Either mark may be the decimal one. A fraction stays text, so that it stays exact."""
    if not (found := _AMOUNT.fullmatch(words.strip())):
        return []
    plain = []
    for group, point in (",.", ".,"):
        if re.fullmatch(rf"-?[1-9]\d{{0,2}}(\{group}\d{{3}})+(\{point}\d+)?", found[1]):
            plain.append(found[1].replace(group, "").replace(point, "."))
    if re.fullmatch(r"-?\d+([.,]\d+)?", found[1]):
        plain.append(found[1].replace(",", "."))
    return [each if "." in each or len(each) > 18 else int(each) for each in plain]


log = logging.getLogger(__name__)


def read_arguments(tool: Tool[Any], text: str) -> dict[str, JsonValue]:
    """Mends the slips that models are known for, where only one meaning is possible."""
    value = _decoded(_decoded(re.sub(r"^\s*```(?:json)?|```\s*$", "", text).strip() or "{}"))
    if not isinstance(value, dict):
        raise SyncBotError("The arguments are not a JSON object. Call the tool again.")
    fields, arguments = fields_of(tool.arguments), {}
    if unknown := value.keys() - fields.keys():
        known = ", ".join(fields)
        raise SyncBotError(f"There is no argument {min(unknown)[:40]}. There are: {known}.")
    for name, given in value.items():
        kind = fields[name].schema.get("type")
        if kind in ("array", "object") and isinstance(inner := _decoded(given), list | dict):
            given = inner
        if given in (None, ""):
            continue
        if kind == "array" and not isinstance(given, list):
            given = [given]
        elif fields[name].choices and not isinstance(given, list | dict):
            given = next(iter(fields[name].readings(str(given))), given)
        arguments[name] = given
    return arguments


def _decoded(value: Any) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(value) if isinstance(value, str) else value
    return value


def validated(tool: Tool[Any], arguments: dict[str, JsonValue]) -> BaseModel:
    try:
        checked: BaseModel = tool.arguments.model_validate(arguments)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
        raise SyncBotError(f"The arguments are not valid. {'; '.join(faults)}.") from None
    return checked


def run_tool(tool: Tool[Any], context: ToolContext, arguments: BaseModel) -> ToolResult:
    failed = SyncBotError(f"The tool {tool.name} failed. Tell whoever runs this bot.")
    try:
        result = tool.run(context, arguments)
    except SyncBotError:
        raise
    except Exception as error:  # a plug-in can raise anything, and its message may hold text
        log.error("The tool %s raised %s.", tool.name, type(error).__name__)
        raise failed from None
    if not isinstance(result, ToolResult):
        log.error("The tool %s returned no ToolResult.", tool.name)
        raise failed
    if result.passages:
        readable = {document.id for document in context.documents()}
        if any(passage.document_id not in readable for passage in result.passages):
            log.error("The tool %s cited a document outside the scope.", tool.name)
            raise failed
    return result


def schema_of(tool: Tool[Any], *, all_optional: bool) -> dict[str, Any]:
    """Without references, titles and unions with null, which not every provider takes."""
    whole = tool.arguments.model_json_schema()

    def plain(schema: dict[str, Any], depth: int = 0) -> dict[str, Any]:
        inner: dict[str, Any] = next(
            (s for s in schema.get("anyOf", []) if s.get("type") != "null"), {}
        )
        merged = inner | schema
        merged = whole.get("$defs", {}).get(merged.get("$ref", "").rpartition("/")[2], {}) | merged
        dropped = ("$defs", "$ref", "anyOf", "title", "items", "properties")
        kept = {k: v for k, v in merged.items() if k not in dropped and v is not None}
        if "items" in merged and depth < 5:
            kept["items"] = plain(merged["items"], depth + 1)
        if "properties" in merged and depth < 5:
            kept["properties"] = {k: plain(v, depth + 1) for k, v in merged["properties"].items()}
        return kept

    schema = plain(whole)
    if all_optional:
        schema.pop("required", None)
    return schema
