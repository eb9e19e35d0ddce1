"""Commands for what a vault holds, and for keeping it current."""

import getpass
import sys
from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table

import rag
from bot.cli.common import AsJson, DocumentName, VaultName, open_vault
from bot.cli.output import err, out, print_json, progress_bars, report, roughly

app = typer.Typer()

_WORTH_AN_ESTIMATE_SECONDS = 20


@app.command()
def add(
    vault: VaultName,
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="PATH|FOLDER|URL...",
            help="Also ZIPs, Slack exports, git+URL#BRANCH:FOLDER, rclone:REMOTE:PATH, "
            "notion:PAGE and confluence:SPACE.",
        ),
    ],
    password: Annotated[str | None, typer.Option(help="Opens locked PDFs.")] = None,
    title: Annotated[str | None, typer.Option(help="What to call the URL.")] = None,
    description: Annotated[str | None, typer.Option(help="What the URL is about.")] = None,
    site: Annotated[
        bool, typer.Option("--site", help="Add all pages under the URL, or in that sitemap.")
    ] = False,
    sync: Annotated[bool, typer.Option("--sync", help="Keep the folders in step.")] = False,
    private: Annotated[
        list[str] | None,
        typer.Option(metavar="CHANNEL", help="From a Slack export, this private channel too."),
    ] = None,
    wait: Annotated[
        bool, typer.Option(help="With --no-wait, return once they can be found by keyword.")
    ] = True,
) -> None:
    """Add files, folders and URLs to a vault, creating it if it is new. Run it again to resume."""
    from rag.ingest.files import is_url

    urls = sum(map(is_url, paths))
    if (title or description) and urls != 1:
        raise typer.BadParameter("--title and --description describe one URL. Give exactly one.")
    if site and not urls:
        raise typer.BadParameter("--site needs a URL, such as https://example.com/docs/.")
    if sync and any(Path(path).expanduser().is_file() for path in paths):
        raise typer.BadParameter("--sync keeps folders in step. Give the file's folder.")
    target = open_vault(vault, create=True)
    with progress_bars() as progress:
        results = target.add(
            *paths,
            password=password,
            title=title,
            description=description,
            site=site,
            sync=sync,
            private_channels=private or (),
            wait=False,
            progress=progress,
        )
    try:
        _index_or_say_how(target, wait)
    finally:
        succeeded = report(results)
    raise typer.Exit(0 if succeeded else 1)


def _index_or_say_how(target: "rag.Vault", wait: bool) -> None:
    seconds = target.seconds_to_index()
    if wait:
        if seconds > _WORTH_AN_ESTIMATE_SECONDS:
            err.print(f"They can be found by keyword now. Vectors take {roughly(seconds)} more.")
        with progress_bars() as progress:
            target.index(progress=progress)
    elif seconds:
        out.print(
            "They can be found by keyword. The running bot or `syncbot index` adds vectors, "
            f"in {roughly(seconds)}."
        )


@app.command()
def remove(vault: VaultName, document: DocumentName) -> None:
    """Remove a document and its annotations. `syncbot purge` then erases their traces."""
    target = open_vault(vault)
    found = target.document(document)
    if notes := sum(each.parent_id == found.id for each in target.documents()):
        going = "1 annotation goes" if notes == 1 else f"{notes} annotations go"
        out.print(f"{going} with {found.name}.")
        if sys.stdin.isatty():
            typer.confirm("Remove it?", abort=True)
    out.print(f"Removed {target.remove(found.id).name}.")


@app.command()
def supersede(
    vault: VaultName,
    document: DocumentName,
    undo: Annotated[bool, typer.Option("--undo", help="Search it again.")] = False,
) -> None:
    """Mark a document as superseded: it is kept, but searched only when asked for by name."""
    name = open_vault(vault).supersede(document, undo=undo).name
    if undo:
        out.print(f"{name} is searched again.")
    else:
        out.print(f"{name} is superseded, so answers leave it out. --undo takes that back.")


@app.command()
def official(
    vault: VaultName,
    document: DocumentName,
    undo: Annotated[bool, typer.Option("--undo", help="Take the mark away.")] = False,
) -> None:
    """Mark a document as official: where sources disagree, it is quoted first."""
    name = open_vault(vault).mark_official(document, undo=undo).name
    out.print(f"{name} is no longer official." if undo else f"{name} is marked as official.")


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
        elif section.unit == "time":
            out.print(f"--- {section.heading} ---", style="cyan")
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
        columns = ["id", "kind", "name", "title", "pages", "chunks"]
        if not as_json:
            for row in filter(lambda row: row["superseded"], rows):
                row["name"] = f"{row['name']} (superseded)"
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
    """Finish a vault's outstanding indexing. After an upgrade, read its files again."""
    target = open_vault(vault)
    with progress_bars() as progress:
        results = target.read_again(progress=progress)
        target.index(progress=progress)
    report(results)
    out.print("Fully indexed.")


Text = Annotated[str, typer.Argument(metavar="TEXT", help="The note, in quotes.")]


@app.command()
def annotate(
    vault: VaultName,
    text: Text,
    document: Annotated[str | None, typer.Option(metavar="NAME", help="What it is about.")] = None,
    page: Annotated[int | None, typer.Option(min=1, help="The page, counted from 1.")] = None,
    author: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default, your login name.")
    ] = None,
    author_id: Annotated[
        str | None, typer.Option(metavar="USER_ID", help="The Slack user who may change it.")
    ] = None,
) -> None:
    """Add a note to a vault, on its own or on a document and page."""
    note = open_vault(vault).annotate(
        text, author=author or login_name(), author_id=author_id, document=document, page=page
    )
    out.print(f"Added #{note.id}: {note.name}.")


@app.command()
def edit(
    vault: VaultName,
    annotation: Annotated[str, typer.Argument(metavar="ANNOTATION", help="Its id.")],
    text: Text,
) -> None:
    """Replace an annotation's text."""
    out.print(f"Changed {open_vault(vault).edit_annotation(annotation, text).name}.")


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "operator"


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
