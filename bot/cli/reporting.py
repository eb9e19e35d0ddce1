"""The one report at the end of an import."""

from collections import Counter
from typing import TYPE_CHECKING

from bot.cli.output import err, out

if TYPE_CHECKING:
    from rag import Addition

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
