"""The kit's libraries are optional, so their absence gets a remedy and no traceback."""

from importlib.util import find_spec

from rag.core.errors import SyncBotError

_MODULES = {
    "eval": ("ir_measures", "matplotlib", "jinja2", "pypdf", "bm25s", "openai"),
    "notebooks": ("ir_measures", "matplotlib", "pypdf", "pandas", "IPython"),
}


def require(extra: str) -> None:
    for module in _MODULES[extra]:
        if find_spec(module) is None:
            raise SyncBotError(
                f'The research kit needs {module}. In the checkout, run: pip install ".[{extra}]"'
            )
