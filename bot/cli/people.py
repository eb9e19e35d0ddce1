"""Commands about what is held on people. The operator sees no one's notes through them."""

from contextlib import closing
from typing import Annotated

import typer
from rich.table import Table

from bot.cli.common import AsJson
from bot.cli.output import err, out, print_json
from bot.cli.vaults import checked_user_id

app = typer.Typer()

_SHOWN = ("at", "action", "asker", "owner", "request_id", "note_id")


@app.command()
def audit(
    user: Annotated[str | None, typer.Argument(metavar="[USER_ID]")] = None, as_json: AsJson = False
) -> None:
    """Show each request for a private note, decision and revocation. It holds no text."""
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
