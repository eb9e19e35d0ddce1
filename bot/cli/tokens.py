"""Commands for the HTTP API and its tokens."""

import typer

app = typer.Typer()
