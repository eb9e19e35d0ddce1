"""What the notebooks call. It changes with them, and is not part of the public API."""

from evals.extras import require

require("notebooks")

from evals.lab.workbench import Workbench  # noqa: E402

__all__ = ["Workbench"]
