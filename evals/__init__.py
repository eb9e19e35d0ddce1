"""SyncBot's research kit. Only the names in `__all__` are public.

from evals import evaluate

run = evaluate("questions.csv", vault="handbook")
print(run.figures["citation_accuracy"])
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evals.comparison import compare
    from evals.evaluation import evaluate
    from evals.records import Run

__all__ = ["Run", "compare", "evaluate"]

_HOMES = {"Run": "records", "compare": "comparison", "evaluate": "evaluation"}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `--help` is quick and works without the extra.
    if name not in __all__:
        raise AttributeError(f"module 'evals' has no attribute {name!r}")
    from evals.extras import require

    require("eval")
    return getattr(importlib.import_module(f"evals.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
