"""SyncBot's library. Only the names in `__all__` are public.

from rag import Library

vault = Library().vault("handbook", create=True)
vault.add("handbook.pdf")
answer = vault.ask("How long is the notice period?")
print(answer.text, [citation.source for citation in answer.citations])
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rag.errors import SyncBotError
    from rag.library import Library
    from rag.readers.base import Section
    from rag.results import Addition, Answer, Citation, Document, Passage, SearchResult, Source
    from rag.settings import RetrievalSettings
    from rag.tools.base import Tool, ToolResult
    from rag.tools.context import ToolContext
    from rag.vault import Vault

__all__ = [
    "Addition",
    "Answer",
    "Citation",
    "Document",
    "Library",
    "Passage",
    "RetrievalSettings",
    "SearchResult",
    "Section",
    "Source",
    "SyncBotError",
    "Tool",
    "ToolContext",
    "ToolResult",
    "Vault",
]

_HOMES = {
    "Library": "library",
    "RetrievalSettings": "settings",
    "Section": "readers.base",
    "SyncBotError": "errors",
    "Tool": "tools.base",
    "ToolContext": "tools.context",
    "ToolResult": "tools.base",
    "Vault": "vault",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `--help` and the readers' child processes start quickly.
    if name not in __all__:
        raise AttributeError(f"module 'rag' has no attribute {name!r}")
    return getattr(importlib.import_module(f"rag.{_HOMES.get(name, 'results')}"), name)


def __dir__() -> list[str]:
    return __all__
