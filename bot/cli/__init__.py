"""The `syncbot` command. Commands import what they need when run, so `--help` is quick."""

import sys

import typer

from bot.cli import ask, backup, documents, people, serve, vaults
from bot.cli.output import configure_logging, print_error
from rag.core.errors import SyncBotError

app = typer.Typer(
    help="Answers from your documents, with the page and words that prove it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_HEADINGS = {
    "Trying and serving": (serve,),
    "What a vault holds": (documents,),
    "Asking": (ask,),
    "Access and settings": (vaults,),
    "Backups and people's data": (backup, people),
}
for heading, modules in _HEADINGS.items():
    for module in modules:
        for command in module.app.registered_commands:
            command.rich_help_panel = heading
        for group in module.app.registered_groups:
            group.rich_help_panel = heading
        app.add_typer(module.app)


def main() -> None:
    configure_logging()
    try:
        app()
    except SyncBotError as error:
        print_error(str(error))
        sys.exit(1)
