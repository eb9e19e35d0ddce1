"""Commands that keep a vault current, and erase what has left it."""

from typing import Annotated

import typer

import rag
from bot.cli.common import AsJson, VaultName, open_vault
from bot.cli.output import out, print_json, progress_bars, report

app = typer.Typer()


@app.command()
def sources(
    vault: VaultName,
    remove: Annotated[
        str | None, typer.Option(metavar="URL|FOLDER", help="Remove it, with its documents.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List what a vault is kept in step with, when each was last read, and what failed."""
    target = open_vault(vault)
    if remove:
        before = len(target.documents())
        count = target.remove_source(remove)
        notes = before - count - len(target.documents())
        if not as_json:
            out.print(f"Removed {remove}. Documents: {count:,}. Annotations on them: {notes:,}.")
            return
    found = target.sources()
    if as_json:
        print_json([source.model_dump(mode="json") for source in found])
        return
    for source in found:
        when = f"{source.refreshed_at:%Y-%m-%d %H:%M} UTC" if source.refreshed_at else "never"
        out.print(f"{source.kind:7} {source.location} (last read: {when})")
        if source.description and source.kind not in ("page", "site"):
            out.print(f"        {source.description}")
        if source.failure:
            out.print(f"        {source.failure}", style="yellow")
    if not found:
        out.print("None yet. Add a URL, or a folder with --sync, with `syncbot add`.")


@app.command()
def refresh(vault: VaultName) -> None:
    """Bring a vault's sources up to date now. The running bot does so on a schedule."""
    with progress_bars() as progress:
        results = open_vault(vault).refresh(progress=progress)
    if not results:
        out.print("It has no sources. Add a URL, or a folder with --sync, with `syncbot add`.")
    raise typer.Exit(0 if report(results) else 1)


@app.command()
def purge() -> None:
    """Erase from the data folder all traces of what has been removed or replaced."""
    rag.Library().purge()
    out.print("Purged. Backups, posted messages and remote servers are beyond its reach.")
