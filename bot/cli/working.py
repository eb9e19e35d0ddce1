"""The command that adds a process to a running bot."""

from typing import Annotated

import typer

from bot.cli.operating import address

app = typer.Typer()


@app.command()
def worker(
    metrics: Annotated[
        str | None,
        typer.Option(metavar="[HOST:]PORT", help="Serve health checks and metrics here."),
    ] = None,
) -> None:
    """Share the jobs and schedules of `serve`, without taking events from Slack."""
    from bot.monitoring import logs
    from bot.slack.server import serve_until_stopped
    from rag.core.settings import Settings

    for_metrics = address(metrics)
    logs.configure(Settings.load())
    serve_until_stopped(None, for_metrics, listening=False)
