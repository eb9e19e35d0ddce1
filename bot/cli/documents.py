"""Commands for what a vault holds."""

from collections import Counter
from typing import Annotated

import typer
from rich.table import Table

import rag
from bot.cli.common import AsJson, DocumentName, VaultName, open_vault
from bot.cli.output import err, out, print_json, progress_bars

app = typer.Typer()

_MOST_LISTED = 20


@app.command()
def add(
    vault: VaultName,
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files or folders.")],
    password: Annotated[str | None, typer.Option(help="Opens locked PDFs.")] = None,
    wait: Annotated[
        bool, typer.Option(help="With --no-wait, return once they can be found by keyword.")
    ] = True,
) -> None:
    """Add files and folders to a vault, creating it if it is new."""
    target = open_vault(vault, create=True)
    with progress_bars() as progress:
        results = target.add(*paths, password=password, wait=False, progress=progress)
    _report(results)
    if wait:
        with progress_bars() as progress:
            target.index(progress=progress)
    else:
        out.print("They can be found by keyword. The running bot or `syncbot index` adds vectors.")
    if any(result.status == "failed" for result in results):
        raise typer.Exit(1)


def _report(results: "list[rag.Addition]") -> None:
    counts = Counter(result.status for result in results)
    for result in results:
        line = " ".join(filter(None, [f"{result.status:9} {result.name}:", result.message]))
        if result.status == "failed":
            err.print(line, style="red")
        elif counts[result.status] <= _MOST_LISTED or (result.message and result.document_id):
            out.print(line.removesuffix(":"), style="yellow" if result.message else "")
    if len(results) > 1:
        out.print(", ".join(f"{count:,} {status}" for status, count in counts.items()) + ".")


@app.command()
def remove(vault: VaultName, document: DocumentName) -> None:
    """Remove a document from a vault and from its indexes."""
    out.print(f"Removed {open_vault(vault).remove(document).name}.")


@app.command()
def show(
    vault: VaultName,
    document: DocumentName,
    page: Annotated[int | None, typer.Option(min=1, help="Only this page, counted from 1.")] = None,
) -> None:
    """Print a document's text as it was read."""
    sections = open_vault(vault).read(document, page=page)
    for section in sections:
        if section.page and not page:
            differs = section.page_label not in (None, str(section.page))
            printed = f" (printed {section.page_label})" if differs else ""
            out.print(f"--- page {section.page}{printed} ---", style="cyan")
        print(section.text, end="\n\n")
    if not sections:
        err.print(f"Page {page} holds no text that could be read.")


@app.command("list")
def list_(
    vault: Annotated[str | None, typer.Argument(metavar="[VAULT]")] = None, as_json: AsJson = False
) -> None:
    """List the vaults, or one vault's documents."""
    rows: list[dict[str, object]]
    if vault:
        rows = [document.model_dump(mode="json") for document in open_vault(vault).documents()]
        columns = ["id", "name", "title", "pages", "chunks"]
    else:
        rows = [{"name": v.name, "documents": len(v.documents())} for v in rag.Library().vaults()]
        columns = ["name", "documents"]
    if as_json:
        print_json(rows)
    elif rows:
        table = Table(*columns, box=None, pad_edge=False)
        for column in table.columns:
            column.overflow = "fold"
        for row in rows:
            table.add_row(*("" if row[name] is None else str(row[name]) for name in columns))
        out.print(table, soft_wrap=False)
    else:
        out.print("Nothing here yet. Add files with `syncbot add VAULT PATH`.")


@app.command()
def index(vault: VaultName) -> None:
    """Finish a vault's outstanding indexing."""
    with progress_bars() as progress:
        open_vault(vault).index(progress=progress)
    out.print("Fully indexed.")
