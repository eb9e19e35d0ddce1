"""Commands that back up, restore and repair the data."""

import typer

app = typer.Typer()
