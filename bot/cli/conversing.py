"""Commands for conversations, starter questions and tools."""

from typing import Annotated

import typer

from bot.cli.common import HOW_TO_ADD, VaultName
from bot.cli.output import out, print_answer
from rag.core.errors import SyncBotError

app = typer.Typer()


@app.command()
def history(
    vault: VaultName,
    thread: Annotated[str | None, typer.Argument(metavar="[THREAD]")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Delete that conversation.")] = False,
) -> None:
    """List the conversations kept by `ask --thread`, or print one as Markdown."""
    if clear and not thread:
        raise typer.BadParameter("Name the conversation to clear.")
    from bot.cli.terminal import Terminal
    from rag.answers import dialogue

    terminal = Terminal(vault)
    if thread and clear:
        terminal.clear(thread)
        out.print(f"Cleared {thread}.")
    elif thread:
        out.print(dialogue.as_document(terminal.turns(thread), {}), end="")
    elif not (names := terminal.threads()):
        out.print("There are none. `syncbot ask VAULT QUESTION --thread NAME` begins one.")
    else:
        for name in names:
            turns = terminal.turns(name)
            out.print(f"{name}: {dialogue.title(turns)} ({len(turns)}, {turns[-1].at:%Y-%m-%d})")


@app.command()
def suggest(vault: VaultName) -> None:
    """Print some questions that a vault can answer."""
    from bot.cli.terminal import Terminal
    from rag.answers.suggestions import starters

    terminal = Terminal(vault)
    questions = [choice.question for choice in starters(terminal.engine, terminal.scope)]
    out.print("\n".join(questions) or HOW_TO_ADD)


@app.command()
def tool(
    vault: VaultName,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]")] = None,
    values: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FIELD=VALUE]...", help="With all it needs, it asks nothing."),
    ] = None,
) -> None:
    """Run a tool as a form, with no language model. Without a name, list the tools."""
    from dataclasses import replace

    from bot.cli.terminal import Terminal, form_commands
    from rag.answers import forms
    from rag.tools import registry

    terminal = Terminal(vault)
    if not name:
        enabled = registry.enabled_tools(terminal.engine, terminal.scope)
        lines = [f"{each.name}: {each.description}" for each in enabled]
        out.print("\n".join(lines) or "No tools are switched on in this vault.")
        return
    pairs = [value.partition("=") for value in values or []]
    if not all(equals for _, equals, _ in pairs):
        raise typer.BadParameter("Write each value as FIELD=VALUE.")
    request, chosen = (
        terminal.request(""),
        registry.find_tool(terminal.engine, terminal.scope, name),
    )
    response = forms.with_values(request, chosen, {field: words for field, _, words in pairs})
    while response.form:
        print_answer(response.answer)
        try:
            typed = input(f"({form_commands(response)}) > ")
        except EOFError:
            raise SyncBotError(
                "The form is not complete. Give its values as FIELD=VALUE."
            ) from None
        response = forms.go_on(replace(request, question=typed, form=response.form))
    print_answer(response.answer)
