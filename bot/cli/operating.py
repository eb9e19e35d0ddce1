"""Commands that set the bot up and run it."""

import json
import logging
from typing import Annotated

import typer
from rich.text import Text

from bot.cli.output import err, out

app = typer.Typer()
slack = typer.Typer(help="Set up the Slack app.", no_args_is_help=True)
app.add_typer(slack, name="slack")


@app.command()
def demo() -> None:
    """Index a sample vault and answer from it. Needs no key and no Slack."""
    from bot.cli.demo import run_demo

    run_demo()


@app.command()
def serve(
    http: Annotated[
        str | None,
        typer.Option(
            metavar="HOST:PORT", help="Take Slack's posts at /slack/events, not by Socket Mode."
        ),
    ] = None,
) -> None:
    """Run the Slack bot, its workers and its schedules."""
    host, _, port = (http or "").rpartition(":")
    if http and not (port.isascii() and port.isdigit() and int(port) < 2**16):
        raise typer.BadParameter("Write it as HOST:PORT, such as 127.0.0.1:3000.")
    from bot.slack.server import serve_until_stopped

    logging.basicConfig(force=True, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    for package in ("bot", "rag"):
        logging.getLogger(package).setLevel(logging.INFO)
    serve_until_stopped((host.strip("[]") or "127.0.0.1", int(port)) if http else None)


@app.command()
def doctor() -> None:
    """Check the tokens, scopes, models, keys and data folder, and say how to mend each."""
    from bot.doctor import Health, examine

    styles = {Health.OK: "green", Health.NOTE: "yellow", Health.PROBLEM: "bold red"}
    healthy = True
    for finding in examine():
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
) -> None:
    """Print the app's manifest, and a link that creates the app from it."""
    from bot.slack.manifest import app_manifest, creation_link

    if url and not url.startswith("https://"):
        raise typer.BadParameter("Slack only posts to an address that starts with https://.")
    print(json.dumps(app_manifest(url), indent=2))
    err.print(f"\nCreate the app with this link:\n{creation_link(app_manifest(url))}")
