"""Commands for what a vault learns from its channels."""

import sys
from typing import Annotated

import typer

from bot.cli.common import VaultName
from bot.cli.output import err, out
from bot.cli.vaults import checked_user_id

app = typer.Typer()


@app.command()
def experts(
    vault: VaultName,
    users: Annotated[list[str] | None, typer.Argument(metavar="[USER_ID]...")] = None,
    nobody: Annotated[bool, typer.Option("--none", help="Name nobody.")] = False,
) -> None:
    """Show or name the people whom "Ask a person" tags."""
    from rag.core.people import Person
    from rag.core.settings import Settings
    from rag.engine import Engine
    from rag.learning import experts as named
    from rag.store import membership, vaults

    if users and nobody:
        raise typer.BadParameter("Give either user ids or --none.")
    user_ids = [checked_user_id(user) for user in users or ()]
    with Engine(Settings.load()).db.write() as session:
        vault_id, workspace = vaults.named(session, vault).id, membership.home_workspace(session)
        if user_ids or nobody:
            named.name(session, vault_id, (Person(workspace, user) for user in user_ids))
        people = named.of_vault(session, vault_id)
    out.print(" ".join(person.user_id for person in people) or "Nobody. The owners stand in.")


@app.command()
def feedback(vault: VaultName) -> None:
    """Print the channels' feedback as a question set for syncbot-eval, in JSON lines."""
    from rag.core.settings import Settings
    from rag.engine import Engine
    from rag.learning.feedback import question_set
    from rag.store import vaults

    engine = Engine(Settings.load())
    with engine.db.read() as session:
        vault_id = vaults.named(session, vault).id
    found = question_set(engine, vault_id)
    sys.stdout.buffer.write(found.as_lines().encode())
    err.print(
        f"Questions with a thumbs up or a verified answer: {len(found.records)}. "
        f"Left out, because nobody has given the right answer: {found.unlabelled}."
    )
