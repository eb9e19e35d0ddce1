"""`syncbot` with the fast models: `python -m tests.standins.fast_syncbot serve`."""

import os
import sys
from pathlib import Path

COMMAND = [sys.executable, str(Path(__file__).resolve())]
"""Starts it from any working directory."""

if __name__ == "__main__":
    # Run as a file, its folder leads the path, where cohere.py would hide the real package.
    sys.path[0] = str(Path(__file__).resolve().parents[2])

    from bot.cli import main
    from tests.standins import models

    models.install()
    if "CHECK_WITHOUT" in os.environ:  # it imports the whole bot
        from tests import guards

        guards.as_the_check_says()
    main()
