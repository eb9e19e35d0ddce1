"""Commands that set the bot up and run it."""

import json
from importlib.util import find_spec
from typing import Annotated

import typer
from rich.text import Text

from bot.cli.documents import login_name
from bot.cli.output import err, out
from rag.core.errors import SyncBotError

app = typer.Typer()
slack = typer.Typer(help="Set up the Slack app.", no_args_is_help=True)
app.add_typer(slack, name="slack")


@app.command()
def demo() -> None:
    """Index a sample vault and answer from it. Needs no key and no Slack."""
    from bot.cli.demo import run_demo

    run_demo()


def address(given: str | None) -> tuple[str, int] | None:
    """Without a host, it is this machine's loopback."""
    if given is None:
        return None
    host, _, port = given.rpartition(":")
    if not (port.isascii() and port.isdigit() and len(port) <= 5 and int(port) < 2**16):
        raise typer.BadParameter("Write it as PORT or HOST:PORT, such as 127.0.0.1:3000.")
    return host.strip("[]") or "127.0.0.1", int(port)


@app.command()
def serve(
    http: Annotated[
        str | None,
        typer.Option(
            metavar="[HOST:]PORT",
            help="Take Slack's posts at /slack/events, not by Socket Mode. The API is there too.",
        ),
    ] = None,
    api: Annotated[
        str | None,
        typer.Option(
            metavar="[HOST:]PORT",
            help="Serve the HTTP API, health checks and metrics here. It also works without Slack.",
        ),
    ] = None,
) -> None:
    """Run the Slack bot, its workers and its schedules."""
    from bot import monitoring
    from rag.core.settings import Settings
    from rag.models.chat.endpoint import refuse_own_address

    for_slack, for_api, settings = address(http), address(api), Settings.load()
    for own in filter(None, (for_slack, for_api)):
        refuse_own_address(settings, *own)
    monitoring.configure_logs(settings)
    if for_api and not (for_slack or settings.slack_bot_token or settings.slack_app_token):
        from bot.http.server import serve_alone

        serve_alone(for_api)
    else:
        from bot.slack.app import server

        server.serve_until_stopped(for_slack, for_api)


@app.command()
def mcp(
    vault: Annotated[
        str | None, typer.Argument(metavar="[VAULT]", help="By default, every vault.")
    ] = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="Allow no annotations.")] = False,
) -> None:
    """Serve an assistant over standard input and output, by MCP. It reaches nobody's notes."""
    if not find_spec("mcp"):
        raise SyncBotError('MCP needs an extra. In the checkout, run: pip install ".[mcp]"')
    from contextlib import closing

    from bot.http.mcp import serve_stdio
    from rag.core.settings import Settings
    from rag.engine import Engine

    with closing(Engine(Settings.load())) as engine:
        serve_stdio(engine, vault, login_name(), read_only=read_only)


@app.command()
def doctor(
    live: Annotated[
        str | None,
        typer.Option(
            metavar="CHANNEL_ID",
            help="Also post, edit, stream, upload, download and delete a test message there, and "
            "have the language model use a tool.",
        ),
    ] = None,
) -> None:
    """Check the tokens, scopes, models, keys and data, and mend indexes that have drifted."""
    from bot.doctor import Health, examine

    styles = {Health.OK: "green", Health.NOTE: "yellow", Health.PROBLEM: "bold red"}
    healthy = True
    for finding in examine(live):
        mark = (f"{finding.health.value:8}", styles[finding.health])
        out.print(Text.assemble(mark, (f"{finding.subject}: ", "bold"), finding.detail))
        healthy &= finding.health is not Health.PROBLEM
    raise typer.Exit(0 if healthy else 1)


@slack.command()
def manifest(
    url: Annotated[
        str | None,
        typer.Option(help="For `serve --http`: the public https:// address that leads to it."),
    ] = None,
    agent_view: Annotated[
        bool,
        typer.Option(
            "--agent-view",
            help="Slack's agent view, with status and suggested prompts. Guests can't use it.",
        ),
    ] = False,
) -> None:
    """Print the app's manifest, and a link that creates the app from it."""
    from bot.slack.client.manifest import app_manifest, creation_link

    if url and not url.startswith("https://"):
        raise typer.BadParameter("Slack only posts to an address that starts with https://.")
    made = app_manifest(url, agent_view=agent_view)
    print(json.dumps(made, indent=2))
    err.print(f"\nCreate the app with this link:\n{creation_link(made)}")


@app.command()
def worker(
    metrics: Annotated[
        str | None,
        typer.Option(metavar="[HOST:]PORT", help="Serve health checks and metrics here."),
    ] = None,
) -> None:
    """Share the jobs and schedules of `serve`, without taking events from Slack."""
    from bot import monitoring
    from bot.slack.app.server import serve_until_stopped
    from rag.core.settings import Settings

    for_metrics = address(metrics)
    monitoring.configure_logs(Settings.load())
    serve_until_stopped(None, for_metrics, listening=False)
