"""The terminal. Results go to standard output, and all else to standard error."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import box, progress, table
from rich.console import Console
from rich.text import Text

from rag.core.progress import Progress

if TYPE_CHECKING:
    from evals.report.tables import Table

# Users' text is never taken for Rich's markup or emoji codes.
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)

_LOG_EVERY_SECONDS = 20
_PIPED_WIDTH = 160


def print_error(message: str) -> None:
    err.print(Text.assemble(("Error: ", "bold red"), message))


def print_table(content: "Table") -> None:
    out = Console(markup=False, emoji=False, highlight=False)
    if not out.is_terminal:
        out.width = _PIPED_WIDTH
    drawn = table.Table(*content.header, box=box.SIMPLE_HEAD)
    for row in content.rows:
        drawn.add_row(*row)
    out.print(content.title, style="bold")
    if content.rows:
        out.print(drawn)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Bars on a terminal, and a line now and then in a log."""
    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=err,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=2,
        disable=not err.is_terminal,
    )
    tasks: dict[str, progress.TaskID] = {}
    logged = time.monotonic()

    def report(stage: str, done: int, total: int) -> None:
        nonlocal logged
        if stage not in tasks:
            tasks[stage] = bars.add_task(stage)
        bars.update(tasks[stage], completed=done, total=total)
        if not err.is_terminal and time.monotonic() - logged > _LOG_EVERY_SECONDS:
            logged = time.monotonic()
            err.print(f"{stage} {done}/{total}")

    with bars:
        yield report
