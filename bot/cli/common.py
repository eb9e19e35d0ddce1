"""Arguments that several commands share."""

from typing import Annotated

import typer

import rag

HOW_TO_ADD = "Add files to this vault with `syncbot add VAULT PATH`."

VaultName = Annotated[str, typer.Argument(metavar="VAULT", help="The vault's name.")]
DocumentName = Annotated[str, typer.Argument(metavar="DOCUMENT", help="A document's name or id.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print only JSON.")]


def open_vault(name: str, *, create: bool = False) -> "rag.Vault":
    return rag.Library().vault(name, create=create)
