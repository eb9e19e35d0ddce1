"""Commands that back up, restore and repair the data."""

import os
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import AsJson
from bot.cli.output import out, print_json, progress_bars

if TYPE_CHECKING:
    from rag.store.database import Database

app = typer.Typer()

_ALL = "all"
_MOST_NAMED = 20
JobIds = Annotated[list[str], typer.Argument(metavar="ID...|all", show_default=False)]


@app.command()
def backup(
    target: Annotated[
        str | None,
        typer.Argument(metavar="[FILE]", help="A new file or a folder. Else the backup folder."),
    ] = None,
    listed: Annotated[bool, typer.Option("--list", help="List the backups instead.")] = False,
) -> None:
    """Save all the data in one file. The bot may go on running."""
    from rich.filesize import decimal

    from rag.core.settings import Settings
    from rag.operations import backups
    from rag.store.folder import backups_of

    if listed and target:
        raise typer.BadParameter("--list takes no FILE.")
    settings = Settings.load()
    if not listed:
        path = Path(target) if target else None
        made = backups.back_up(settings, path, is_folder=(target or "").endswith(os.sep))
        out.print(f"Saved {decimal(made.stat().st_size)} in {made}")
        return
    found = backups.listing(settings)
    for written, file in found:
        out.print(f"{written:%Y-%m-%d %H:%M} UTC  {decimal(file.stat().st_size):>9}  {file}")
    if not found:
        out.print(f"There is no backup in {backups_of(settings)}. `syncbot backup` makes one.")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file from `syncbot backup`.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Set aside the data that is there now.")
    ] = False,
    keep_removals: Annotated[
        bool,
        typer.Option("--keep-removals", help="Leave out documents and vaults removed since, too."),
    ] = False,
) -> None:
    """Put a backup in place, in SQLite or PostgreSQL, and build its indexes. Stop the bot first."""
    from rag.core.settings import Settings
    from rag.engine import Engine
    from rag.operations import drift, restoration

    settings = Settings.load()
    restored = restoration.restore(settings, file, replace=replace, keep_removals=keep_removals)
    out.print(f"Restored {file}.")
    if restored.replaced_data:
        out.print(f"The data that it replaced is in {restored.replaced_data}")
    if closed := restored.reclosed.closed:
        out.print("Closed again, as they have been since the backup:")
        _print_counts(closed)
    elif not restored.doubt:
        out.print("Nothing in it has been revoked or erased since.")
    if restored.witnesses:
        out.print(f"That is according to {' and '.join(restored.witnesses)}.")
    if restored.reclosed.back:
        out.print("Removed since, and now back (--keep-removals would leave them out):")
        _print_counts(restored.reclosed.back)
    if restored.doubt:
        out.print(restored.doubt, style="bold yellow")
    if restored.jobs_set_aside:
        out.print(
            f"Jobs that were under way at the backup are set aside: {restored.jobs_set_aside}. "
            "If the bot has not run since, `syncbot jobs retry all`."
        )
    with closing(Engine(settings)) as engine:
        found = drift.all_vaults(engine)
        drift.catch_up(engine, [vault.id for vault in found], restored.old_tokens)
        engine.vectors.drop_unused()
    out.print(f"Vaults indexed: {sum(not vault.hidden for vault in found)}.")


def _print_counts(labels_by_heading: dict[str, list[str]]) -> None:
    for heading, labels in labels_by_heading.items():
        named = ", ".join(labels[:_MOST_NAMED] + ["..."] * (len(labels) > _MOST_NAMED))
        out.print(f"  {heading}: {len(labels):,}" + (f" ({named})" if labels[0] else ""))


@app.command()
def start_afresh() -> None:
    """Begin with an empty database where one has been lost. The old backups are kept."""
    from rag.core.settings import Settings
    from rag.store.database import Database

    Database.of(Settings.load(), afresh=True).close()
    out.print("SyncBot has an empty database now. The old backups stay until you delete them.")


@app.command()
def reindex(
    vault: Annotated[
        str | None, typer.Argument(metavar="[VAULT]", help="The vault's name. Else all.")
    ] = None,
) -> None:
    """Build the keyword and vector indexes anew from the database. The bot may go on running."""
    from rag.core.settings import Settings
    from rag.engine import Engine
    from rag.ingest import indexer
    from rag.operations import drift
    from rag.store import vaults

    with closing(Engine(Settings.load())) as engine, engine.vectors.hold():
        with engine.db.read() as session:
            chosen = [vaults.named(session, vault)] if vault else drift.all_vaults(engine)
        for each in chosen:
            drift.rebuild(engine, each.id)
            with progress_bars() as progress:
                indexer.index_fully(engine, each.id, progress)
            if not each.hidden:
                out.print(f"Reindexed {each.name}.")
    if not chosen:
        out.print("There is no vault yet. `syncbot add VAULT PATH` makes one.")


jobs = typer.Typer(invoke_without_command=True)
app.add_typer(jobs, name="jobs")


@jobs.callback()
def list_jobs(context: typer.Context, as_json: AsJson = False) -> None:
    """List the jobs that were set aside or are overdue, and retry or dismiss them."""
    if context.invoked_subcommand:
        return
    from rag.jobs import queue

    with _database() as db, db.read() as session:
        found = [
            {
                "id": job.id,
                "kind": job.kind,
                "state": state,
                "created_at": job.created_at.isoformat(timespec="seconds"),
            }
            | {"key": job.key, "attempts": job.attempts, "error": job.error}
            for state, group in (
                ("set aside", queue.failed(session)),
                ("overdue", queue.overdue(session)),
            )
            for job in group
        ]
    if as_json:
        print_json(found)
        return
    for job in found:
        out.print("{id}  {state}  {key}  since {created_at}".format_map(job))
        out.print(
            f"    {job['error'] or 'No worker has finished it. Is the bot running?'}", style="dim"
        )
    if any(job["state"] == "set aside" for job in found):
        out.print("Mend the cause, then `syncbot jobs retry ID` or `syncbot jobs retry all`.")
    elif not found:
        out.print("No job is set aside or overdue.")


@jobs.command()
def retry(ids: JobIds) -> None:
    """Have jobs that were set aside tried again."""
    from rag.jobs import queue

    chosen = _parsed(ids)
    with _database() as db, db.write() as session:
        count = queue.retry_failed(session, chosen)
    out.print(f"Jobs that the bot will try again: {count}.")


@jobs.command()
def dismiss(ids: JobIds) -> None:
    """Give up on jobs that were set aside."""
    from rag.jobs import queue

    chosen = _parsed(ids)
    with _database() as db, db.write() as session:
        count = queue.dismiss_failed(session, chosen)
    out.print(f"Jobs dismissed: {count}.")


def _parsed(ids: list[str]) -> list[int] | None:
    if ids == [_ALL]:
        return None
    if not all(id_.isdecimal() for id_ in ids):
        raise typer.BadParameter("Give the numbers that `syncbot jobs` lists, or the word all.")
    return [int(id_) for id_ in ids]


def _database() -> "closing[Database]":
    from rag.core.settings import Settings
    from rag.store.database import Database

    return closing(Database.of(Settings.load()))
