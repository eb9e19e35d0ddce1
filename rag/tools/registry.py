"""Which tools there are, and which of them a scope may use."""

import logging
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import TYPE_CHECKING, Any

from rag.access import rows
from rag.core.errors import NotFoundError, SyncBotError
from rag.core.settings import NO_TOOLS
from rag.tools.base import Tool

if TYPE_CHECKING:
    from rag.access.scopes import Scope
    from rag.engine import Engine

log = logging.getLogger(__name__)

ENTRY_POINT_GROUP = "syncbot.tools"


@cache
def installed() -> dict[str, EntryPoint]:
    """A plug-in's code is imported only once a vault names it."""
    return {point.name: point for point in entry_points(group=ENTRY_POINT_GROUP)}


def load(name: str) -> Tool[Any]:
    if name not in installed():
        known = ", ".join(sorted(installed())) or "none"
        raise NotFoundError(
            f"There is no plug-in tool {name}. Install its package, or choose from: {known}."
        )
    remedy = "Mend or reinstall its package."
    try:
        tool = installed()[name].load()
    except Exception as error:  # importing someone else's code can raise anything
        kind = type(error).__name__
        raise SyncBotError(f"The tool {name} can't be loaded ({kind}). {remedy}") from None
    if not isinstance(tool, Tool) or tool.name != name:
        raise SyncBotError(f"The entry point {name} is not a Tool of that name. {remedy}")
    return tool


def plugin_names(setting: str) -> list[str]:
    return [name for name in setting.split(",") if name not in ("", NO_TOOLS)]


def check_installed(setting: str) -> None:
    """Raises unless every tool in a vault's `tools` setting can be loaded."""
    for name in plugin_names(setting):
        load(name)


def plugin_tools(engine: "Engine", scope: "Scope") -> list[Tool[Any]]:
    """The plug-in tools that a vault of the scope has enabled. These are offered as forms."""
    settings = [engine.retrieval_settings(vault).tools for vault in scope.vaults]
    tools = []
    for name in dict.fromkeys(name for each in settings for name in plugin_names(each)):
        try:
            tools.append(load(name))
        except SyncBotError as error:
            log.warning("%s", error)
    return tools


def enabled_tools(engine: "Engine", scope: "Scope") -> list[Tool[Any]]:
    """The built-in tools, unless every vault says "none", and then the plug-ins."""
    from rag.tools.builtin import BUILT_IN, REQUEST_KNOWLEDGE
    from rag.tools.calculator import COMPUTE

    if all(engine.retrieval_settings(vault).tools == NO_TOOLS for vault in scope.vaults):
        return []
    plugins = [tool for tool in plugin_tools(engine, scope) if tool.name not in BUILT_IN]
    with engine.db.read() as session:
        has_tables = bool(rows.documents(session, scope))
    usable = {REQUEST_KNOWLEDGE.name: scope.may_ask_colleagues, COMPUTE.name: has_tables}
    return [*(tool for name, tool in BUILT_IN.items() if usable.get(name, True)), *plugins]


def find_tool(engine: "Engine", scope: "Scope", name: str) -> Tool[Any]:
    for tool in enabled_tools(engine, scope):
        if tool.name == name:
            return tool
    raise NotFoundError(
        f"The tool {name} is not enabled here. `syncbot configure VAULT tools=NAME` enables one."
    )
