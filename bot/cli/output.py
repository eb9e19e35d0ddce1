"""The terminal. Results go to standard output, and all else to standard error."""

import io
import json
import logging
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import TYPE_CHECKING

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from rag.core.progress import Progress, standard_error

if TYPE_CHECKING:
    from rag import Addition, Answer, Citation, SearchResult


# Users' text is never taken for Rich's markup or emoji codes.
out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = standard_error()

_PREVIEW_CHARACTERS = 300
_PROGRESS_LINE_SECONDS = 30


def configure_logging() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(message)s")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack a document's characters
        sys.stdout.reconfigure(errors="replace")


def print_error(message: str) -> None:
    err.print(Text.assemble(("Error: ", "bold red"), message))


def print_json(value: object) -> None:
    print(json.dumps(value), flush=True)


def roughly(seconds: float) -> str:
    if seconds < 45:
        return "under a minute"
    if seconds < 90:
        return "about a minute"
    return (
        f"about {seconds / 60:.0f} minutes"
        if seconds < 7200
        else f"about {seconds / 3600:.0f} hours"
    )


@contextmanager
def progress_bars() -> Iterator[Progress]:
    from rich import progress

    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=err,
        transient=True,
        redirect_stdout=out.is_terminal,
        disable=not err.is_terminal,
    )
    tasks: dict[str, progress.TaskID] = {}
    said_at = time.monotonic()

    def report(stage: str, done: int, total: int) -> None:
        nonlocal said_at
        if stage not in tasks:
            tasks[stage] = bars.add_task(stage)
        bars.update(tasks[stage], completed=done, total=total or None)
        if not err.is_terminal and time.monotonic() - said_at > _PROGRESS_LINE_SECONDS:
            said_at, left = time.monotonic(), bars.tasks[tasks[stage]].time_remaining
            of_all = f" of {total:,}" if total else ""
            err.print(f"{stage}: {done:,}{of_all}" + (f", {roughly(left)} left." if left else "."))

    with bars:
        yield report


def print_answer(answer: "Answer", *, streamed: bool = False) -> None:
    """With `streamed`, its text is on the screen already."""
    if answer.style != "quoted":
        _print_composed(answer, streamed)
        return
    for citation in answer.citations:
        _print_wrapped(_quote(citation).append(f" [{citation.n}]", "cyan"))
        out.print()
    for citation in answer.citations:
        out.print(f"[{citation.n}] {citation.source}", style="cyan")
        if citation.url:
            out.print(f"    {citation.url}", style="dim")
    if not answer.citations:
        out.print(answer.text, style="yellow")
    _print_closest(answer)
    _print_notices(answer)


def _print_composed(answer: "Answer", streamed: bool) -> None:
    if not streamed:
        _print_wrapped(from_markdown(answer.text))
    if answer.citations:
        out.print()
    for citation in answer.citations:
        out.print(f"[{citation.n}] {citation.source}", style="cyan")
        if citation.url:
            out.print(f"    {citation.url}", style="dim")
        if answer.style == "written":
            _print_wrapped(_quote(citation), indent=4)
    _print_closest(answer)
    _print_notices(answer)


def _print_closest(answer: "Answer") -> None:
    for is_similar, group in groupby(answer.closest, lambda near: near.kind == "verified"):
        similar = "A similar question was answered. Check that it is the same as yours:"
        lead = similar if is_similar else "Closest passages, which may not answer it:"
        out.print(f"\n{lead}", style="dim")
        for near in group:
            out.print(f"- {near.source}", style="cyan")
            _print_wrapped(_quote(near), indent=2)


def from_markdown(markdown: str) -> Text:
    """Bold is bold and escapes are gone. Lists and the rest read well as they are."""
    text = Text()
    for at, piece in enumerate(re.split(r"(?<!\\)\*\*(.+?)(?<!\\)\*\*", markdown)):
        text.append(re.sub(r"\\([^\w\s]|_)", r"\1", piece), "bold" if at % 2 else "")
    return text


def print_passages(result: "SearchResult") -> None:
    for n, passage in enumerate(result.passages, 1):
        out.print(
            Text.assemble((f"{n}. {passage.source}", "cyan"), (f"  {passage.score:.2f}", "dim"))
        )
        text = " ".join(passage.text.replace("\t", " | ").split())
        more = "…" if len(text) > _PREVIEW_CHARACTERS else ""
        _print_wrapped(Text(text[:_PREVIEW_CHARACTERS] + more), indent=3)
    if not result.passages:
        out.print("Nothing matches.", style="yellow")
    _print_notices(result)


def _quote(citation: "Citation") -> Text:
    above = [(f"{citation.path}\n", "italic")] if citation.path else []
    return Text.assemble(
        *above, *((text, "bold" if bold else "") for text, bold in citation.pieces())
    )


def _print_wrapped(text: Text, indent: int = 0) -> None:
    if out.is_terminal:
        out.print(Padding(text, (0, 0, 0, indent), expand=False), soft_wrap=False)
    else:
        out.print(Text(" " * indent) + text)


def _print_notices(result: "SearchResult") -> None:
    for notice in result.notices:
        out.print(notice, style="yellow")


_MOST_LISTED = 20


def report(results: "list[Addition]") -> bool:
    """Prints the failures last, where they are seen. Says whether there were none."""
    counts = Counter(result.status for result in results)
    for result in sorted(results, key=lambda result: result.status == "failed"):
        line = " ".join(filter(None, [f"{result.status:9} {result.name}:", result.message]))
        if result.status == "failed":
            err.print(line, style="red")
        elif counts[result.status] <= _MOST_LISTED or (result.message and result.document_id):
            out.print(line.removesuffix(":"), style="yellow" if result.message else "")
    if len(results) > 1:
        out.print(", ".join(f"{count:,} {status}" for status, count in counts.items()) + ".")
    return not counts["failed"]
