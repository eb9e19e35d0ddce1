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
    from rag.core.errors import SyncBotError
    from rag.core.results import Addition, Answer, Citation, Document, Passage, SearchResult, Source
    from rag.core.settings import RetrievalSettings
    from rag.library import Library
    from rag.readers.base import Section
    from rag.tools.base import Tool, ToolContext, ToolResult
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
    "RetrievalSettings": "core.settings",
    "Section": "readers.base",
    "SyncBotError": "core.errors",
    "Tool": "tools.base",
    "ToolContext": "tools.base",
    "ToolResult": "tools.base",
    "Vault": "vault",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `--help` and the readers' child processes start quickly.
    if name not in __all__:
        raise AttributeError(f"module 'rag' has no attribute {name!r}")
    return getattr(importlib.import_module(f"rag.{_HOMES.get(name, 'core.results')}"), name)


def __dir__() -> list[str]:
    return __all__
