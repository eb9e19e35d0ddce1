"""The `syncbot` command. Commands import what they need when run, so `--help` is quick."""

import sys

import typer

from bot.cli import (
    annotating,
    asking,
    checking,
    conversing,
    documents,
    keeping,
    learning,
    operating,
    people,
    sources,
    tokens,
    vaults,
    working,
)
from bot.cli.output import configure_logging, print_error
from rag.errors import SyncBotError

app = typer.Typer(
    help="Answers from your documents, with the page and words that prove it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (
    operating,
    working,
    documents,
    annotating,
    sources,
    asking,
    conversing,
    checking,
    vaults,
    learning,
    keeping,
    tokens,
    people,
):
    app.add_typer(module.app)


def main() -> None:
    configure_logging()
    try:
        app()
    except SyncBotError as error:
        print_error(str(error))
        sys.exit(1)
