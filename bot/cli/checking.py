"""The command that checks claims against their evidence."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bot.cli.common import AsJson
from bot.cli.output import out, print_error, print_json, progress_bars
from rag.core.errors import ModelError, SyncBotError

if TYPE_CHECKING:
    from rag.core.settings import Settings

app = typer.Typer()

_FORM = 'Write {"id": "c1", "claim": "...", "evidence": ["..."]}.'


@app.command()
def check(
    claim: Annotated[str | None, typer.Argument(metavar="[CLAIM]")] = None,
    evidence: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="What should support it. Repeatable.")
    ] = None,
    batch: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help='A file of JSON lines: {"id": ..., "claim": ..., "evidence": ...}. Needs --json.',
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Say whether the evidence supports a claim."""
    from rag.core.settings import Settings

    if (claim or evidence) if batch else not (claim and evidence):
        raise typer.BadParameter("Give either a claim with --evidence TEXT, or --batch FILE.")
    if batch and not as_json:
        raise typer.BadParameter("--batch prints one JSON object a line, so add --json.")
    settings = Settings.load()
    if batch:
        raise typer.Exit(0 if _check_batch(batch, settings) else 1)
    record = _checked({"claim": claim, "evidence": evidence}, settings)
    if as_json:
        print_json(record)
        return
    verdict = "Supported" if record["supported"] else "Not supported"
    out.print(f"{verdict} ({record['score']:.2f}). {record['reason']}".strip())
    if record["quote"]:
        out.print(f"Closest sentence: {record['quote']}", style="dim")


def _check_batch(path: Path, settings: "Settings") -> bool:
    """Prints one line for each line read. One that fails gets an `error`, and the rest go on."""
    import json

    from bot.cli.batch import numbered_lines

    lines, succeeded = numbered_lines(path), True
    with progress_bars() as progress:
        for done, (number, line) in enumerate(lines):
            progress("Claims", done, len(lines))
            try:
                fields = json.loads(line.strip("\ufeff"), strict=False)
            except json.JSONDecodeError:
                fields = None
            identity = fields.get("id", number) if isinstance(fields, dict) else number
            try:
                record = _checked(fields, settings)
            except ModelError:
                raise  # every other line would fail as well
            except SyncBotError as error:
                print_error(f"{path.name}, line {number}: {error}")
                record, succeeded = {"error": str(error)}, False
            print_json({"id": identity} | record)
    return succeeded


def _checked(fields: object, settings: "Settings") -> dict[str, Any]:
    from rag.citations.grounding import checker
    from rag.citations.grounding.judge import configured_judge

    if not isinstance(fields, dict):
        raise SyncBotError(f"It is not a JSON object. {_FORM}")
    claim, evidence = fields.get("claim"), fields.get("evidence")
    texts = [evidence] if isinstance(evidence, str) else evidence
    if not isinstance(claim, str):
        raise SyncBotError(f"It has no claim. {_FORM}")
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise SyncBotError(f"Its evidence is not a list of texts. {_FORM}")
    verdict = checker.check(claim, texts, judge=configured_judge(settings))
    return verdict._asdict() | {"score": round(verdict.score, 4)}
