"""Commands for who may use a vault, how it searches, and what it learns from its channels."""

import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.common import AsJson, VaultName, open_vault
from bot.cli.output import err, out, print_json, progress_bars
from rag.core.people import EVERYONE, Role

app = typer.Typer()

_EVERYONE_MEANS = "every full member of the workspace (no guest, outsider or bot)"


def _channel_id(value: str) -> str:
    if not re.fullmatch(r"[CG][A-Z0-9_]+", value):
        raise typer.BadParameter("Give its id, such as C0123ABCD: see the channel's About tab.")
    return value


def checked_user_id(value: str) -> str:
    if not re.fullmatch(r"[UW][A-Z0-9_]+", value):
        raise typer.BadParameter("Give the id, such as U0123ABCD: Copy member ID in the profile.")
    return value


def _user_id_or_everyone(value: str) -> str:
    return EVERYONE if value.lower() == EVERYONE else checked_user_id(value)


ChannelId = Annotated[str, typer.Argument(metavar="CHANNEL_ID", callback=_channel_id)]


@app.command()
def link(vault: VaultName, channel: ChannelId) -> None:
    """Let a Slack channel ask a vault."""
    target = open_vault(vault)
    target.link(channel)
    out.print(f"Linked {target.name} to {channel}: its full members can read and add to it.")


@app.command()
def unlink(vault: VaultName, channel: ChannelId) -> None:
    """End a channel's access to a vault."""
    open_vault(vault).unlink(channel)
    out.print(f"Unlinked {vault} from {channel}.")


@app.command()
def member(
    vault: VaultName,
    user: Annotated[str, typer.Argument(metavar="USER_ID", callback=_user_id_or_everyone)],
    role: Annotated[Role | None, typer.Option(case_sensitive=False)] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Take their role away.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Open to everyone without asking.")] = False,
) -> None:
    """Give a Slack user a role in a vault, or let `everyone` view it."""
    if remove == bool(role):
        raise typer.BadParameter("Give either --role ROLE or --remove.")
    target = open_vault(vault)
    if user == EVERYONE and role is Role.VIEWER and not yes and sys.stdin.isatty():
        typer.confirm(f"Let {_EVERYONE_MEANS} read all of {target.name}?", abort=True)
    target.set_member(user, role)
    if user != EVERYONE:
        has = f"the role {role}" if role else "no role of their own"
        out.print(f"{user} now has {has} in {vault}.")
    elif role:
        out.print(f"{target.name} is open to {_EVERYONE_MEANS}. --remove closes it again.")
    else:
        out.print(f"Only its members and its channels can read {target.name} now.")


@app.command()
def configure(
    vault: VaultName,
    changes: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME=VALUE]...", help="An empty value resets a setting."),
    ] = None,
) -> None:
    """Show or change a vault's retrieval settings and embedding model."""
    pairs = [change.partition("=") for change in changes or []]
    if not all(equals for _, equals, _ in pairs):
        raise typer.BadParameter("Write each change as NAME=VALUE, such as top_k=12.")
    target = open_vault(vault)
    if pairs:
        target.configure(**{name.replace("-", "_"): value or None for name, _, value in pairs})
        with progress_bars() as progress:
            target.index(progress=progress)
    for name, value in (*target.settings, ("embedding_model", target.embedding_model)):
        out.print(f"{name}={value}")
    if note := _about_its_model(target.name):
        out.print(f"# {note}", style="dim")


def _about_its_model(name: str) -> str:
    from rag.core.settings import Settings
    from rag.engine import Engine
    from rag.ingest import indexer
    from rag.store import vaults

    with Engine(Settings.load()).db.read() as session:
        return indexer.explain_choice(vaults.named(session, name))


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


@app.command()
def usage(vault: VaultName, as_json: AsJson = False) -> None:
    """Show what a vault is asked in its channels, how it does, and what it lacks."""
    from rag.core.settings import Settings
    from rag.engine import Engine
    from rag.learning.digest import USAGE_WEEKS, usage_of
    from rag.store import vaults

    engine = Engine(Settings.load())
    with engine.db.read() as session:
        row = vaults.named(session, vault)
    found = usage_of(engine, row)
    total, counts = found.total, ("answered", "declined", "voted_down")
    shares = {name: getattr(total, name) / max(total.questions, 1) for name in counts}
    lists = {
        name: [{"question": topic[0].question, "times": len(topic)} for topic in topics]
        for name, topics in (("topics", found.topics), ("gaps", found.gaps))
    }
    old = [each._asdict() | {"changed": str(each.changed.date())} for each in found.old_documents]
    if as_json:
        weeks = [
            week._asdict() | {"monday": str(week.monday), "questions": week.questions}
            for week in found.weeks
        ]
        figures = {"vault": row.name, "questions": total.questions, "shares": shares}
        print_json(figures | {"weeks": weeks, **lists, "old_documents": old})
        return
    if not total.questions:
        out.print(f"Nobody has asked {row.name} in a channel in the last {USAGE_WEEKS} weeks.")
        return
    listed = ", ".join(f"{share:.0%} {name.replace('_', ' ')}" for name, share in shares.items())
    out.print(f"Questions in channels in {USAGE_WEEKS} weeks: {total.questions}; {listed}.\n")
    out.print(f"{found.chart()}\n█ answered, ░ declined")
    for title, line, records in (
        ("Most asked", "{times}× {question}", lists["topics"]),
        ("Open gaps", "{times}× {question}", lists["gaps"]),
        ("Often cited, but old", "{cited}× {name}, unchanged since {changed}", old),
    ):
        if records:
            out.print(f"\n{title}", style="bold")
            out.print("\n".join(f"  {line.format(**record)}" for record in records))


@app.command()
def tune(
    vault: VaultName,
    questions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Labelled questions, as CSV or JSON lines.")
    ] = None,
    wrong: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="The share of answers that may be wrong, such as 0.05."),
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take the last tuning back.")] = False,
    as_json: AsJson = False,
) -> None:
    """Find a vault's own terms, and fit the confidence from which it answers."""
    if undo and (questions or wrong is not None):
        raise typer.BadParameter("Give --undo without --questions and --wrong.")
    if wrong is not None and not 0 < wrong < 1:
        raise typer.BadParameter(
            "Give a share between 0 and 1, such as 0.05.", param_hint="--wrong"
        )
    target = open_vault(vault)
    if undo:
        target.undo_tuning()
        if as_json:
            print_json({"undone": True})
        else:
            out.print(f"The last tuning of {target.name} is undone.")
        return
    with progress_bars() as progress:
        target.index(progress=progress)
        report = target.tune(questions, wrong=wrong, progress=progress)
    if as_json:
        print_json(report.model_dump() | {"questions_needed": report.questions_needed})
    else:
        out.print(str(report))
