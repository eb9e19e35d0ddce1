"""Commands for the HTTP API's tokens."""

from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from bot.cli.common import AsJson
from bot.cli.output import err, out, print_json
from bot.cli.vaults import checked_user_id
from rag.core.errors import NotFoundError

if TYPE_CHECKING:
    from rag.store.database import Database

app = typer.Typer()
token = typer.Typer(help="Make, list and revoke tokens for the HTTP API.", no_args_is_help=True)
app.add_typer(token, name="token")


def _database() -> "Database":
    from rag.core.settings import Settings
    from rag.engine import Engine

    return Engine(Settings.load()).db


@token.command()
def create(
    user: Annotated[str, typer.Argument(metavar="USER_ID", callback=checked_user_id)],
    name: Annotated[str, typer.Option(help="The tool that it is for.")] = "unnamed",
    read_only: Annotated[
        bool, typer.Option("--read-only", help="It can ask, search and read, and no more.")
    ] = False,
) -> None:
    """Print a new token that acts as this Slack user. It is shown only once."""
    from rag.store import tokens

    with _database().write() as session:
        row, secret = tokens.issue(session, user, name, read_only=read_only)
    print(secret)
    err.print(f"It acts as {user} and is not shown again. `syncbot token revoke {row.id}` ends it.")


@token.command("list")
def list_(
    user: Annotated[str | None, typer.Argument(metavar="[USER_ID]")] = None, as_json: AsJson = False
) -> None:
    """List everyone's tokens, or one person's."""
    from rag.store import tokens

    with _database().read() as session:
        rows = [
            {
                "id": row.id,
                "user": row.user_id,
                "name": row.name,
                "access": "read" if row.read_only else "write",
                "created": f"{row.created_at:%Y-%m-%d}",
                "used": f"{row.used_at:%Y-%m-%d}" if row.used_at else None,
            }
            for row in tokens.listing(session, user)
        ]
    if as_json:
        print_json(rows)
    elif rows:
        table = Table(*rows[0], box=None, pad_edge=False)
        for row in rows:
            table.add_row(*(str(value or "never") for value in row.values()))
        out.print(table, soft_wrap=False)
    else:
        out.print("There are no tokens. `syncbot token create USER_ID` makes one.")


@token.command()
def revoke(token_id: Annotated[int, typer.Argument(metavar="ID")]) -> None:
    """End a token at once."""
    from rag.store import tokens

    with _database().write() as session:
        name = tokens.revoke(session, token_id)
    if name is None:
        raise NotFoundError(f"There is no token {token_id}. `syncbot token list` shows their ids.")
    out.print(f"Revoked token {token_id} ({name}).")
