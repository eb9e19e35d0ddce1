"""Commands for people's tokens and data. Only a token reads notes, and its person is told."""

from contextlib import closing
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
    err.print("It can read their private notes, so the Slack bot tells them, and `audit` shows it.")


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


_SHOWN = ("at", "action", "asker", "owner", "request_id", "note_id", "token_id")


@app.command()
def audit(
    user: Annotated[str | None, typer.Argument(metavar="[USER_ID]")] = None, as_json: AsJson = False
) -> None:
    """Show each request for a private note, decision, token and revocation. It holds no text."""
    from rag.core.settings import Settings
    from rag.engine import Engine
    from rag.operations import personal_data

    with closing(Engine(Settings.load())) as engine:
        trail = personal_data.audit_trail(engine, checked_user_id(user) if user else None)
    rows = [entry | {"at": entry["at"].isoformat(timespec="seconds")} for entry in trail]
    if as_json:
        print_json(rows)
    elif not rows:
        err.print("Nothing has been asked or shared.")
    else:
        table = Table(*(name.removesuffix("_id").title() for name in _SHOWN), box=None)
        for row in rows:
            table.add_row(*(str(row[name] or "") for name in _SHOWN))
        out.print(table)


@app.command()
def erase(
    user: Annotated[str, typer.Argument(metavar="USER_ID", callback=checked_user_id)],
    yes: Annotated[bool, typer.Option("--yes", help="Don't ask first.")] = False,
) -> None:
    """Erase a person's notes, shares, questions, votes and tokens, as when they have left."""
    from rag.core.people import Person
    from rag.core.settings import Settings
    from rag.engine import Engine
    from rag.operations import personal_data
    from rag.store import membership

    if not yes:
        typer.confirm(f"Erase all that is held about {user}? This can't be undone.", abort=True)
    with closing(Engine(Settings.load())) as engine:
        with engine.db.read() as session:
            workspace = membership.home_workspace(session)
        personal_data.erase(engine, Person(workspace, user))
    err.print("Erased. `syncbot purge` takes the last traces off the disk now, not tonight.")
