"""The `syncbot-eval` command. Commands import what they need when run, so `--help` is quick."""

import io
import logging
import sys

import typer

from evals.cli import parts, runs
from evals.cli.output import print_error
from rag.core.errors import SyncBotError

app = typer.Typer(
    help="Measures how far to trust SyncBot on your documents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for commands in (runs.app, parts.app):
    app.add_typer(commands)


def main() -> None:
    warnings = logging.StreamHandler()
    warnings.setLevel(logging.WARNING)  # bm25s sets its own logger to DEBUG
    logging.basicConfig(format="%(message)s", handlers=[warnings])
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack a question's characters
        sys.stdout.reconfigure(errors="replace")
    try:
        app()
    except SyncBotError as error:
        print_error(str(error))
        sys.exit(1)
