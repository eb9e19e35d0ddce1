"""Tools for the language model. Each runs inside the audience's scope."""

from rag.tools.base import Tool, ToolResult
from rag.tools.registry import check_installed, enabled_tools, find_tool, plugin_tools

__all__ = ["Tool", "ToolResult", "check_installed", "enabled_tools", "find_tool", "plugin_tools"]
