"""Commands for annotations. `syncbot remove` removes one."""

import getpass
from typing import Annotated

import typer

from bot.cli.common import VaultName, open_vault
from bot.cli.output import out

app = typer.Typer()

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
        text, author=author or _login_name(), author_id=author_id, document=document, page=page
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


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "operator"
