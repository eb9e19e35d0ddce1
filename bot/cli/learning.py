"""Commands for what a vault learns from its channels."""

import typer

app = typer.Typer()
