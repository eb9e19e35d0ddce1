"""Reads a model's arguments for a tool, and runs it."""

import json
import logging
import re
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, JsonValue, ValidationError

from rag.errors import SyncBotError
from rag.tools.base import Tool, ToolResult
from rag.tools.context import ToolContext
from rag.tools.fields import fields_of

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
