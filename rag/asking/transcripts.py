"""Stored conversations, read back through a scope so that nothing since withdrawn is shown."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy.orm import Session

from rag import phrases
from rag.access import Scope
from rag.asking.extracts import Extract, as_markdown, escaped
from rag.notes import reading
from rag.results import Citation
from rag.store import conversations, inventory
from rag.store.conversations import Conversation
from rag.store.tables import TurnRow
from rag.text.units import Span

_TITLE_CHARACTERS = 60


class Turn(NamedTuple):
    message: str
    asker: str
    at: datetime
    question: str
    answer: str
    """Markdown, with its sources under it."""


def replay(
    session: Session, scope: Scope, conversation: Conversation, last: int | None = None
) -> list[Turn]:
    rows = conversations.turns(session, conversation, last)
    suggesting = {row.suggested_by for row in rows if row.suggested_by}
    visible = inventory.visible_versions(session, scope, suggesting)
    return [
        Turn(row.message, row.asker, row.created_at, row.question, _answer(session, scope, row))
        for row in rows
        if not row.suggested_by or row.suggested_by in visible
    ]


def _answer(session: Session, scope: Scope, row: TurnRow) -> str:
    versions = {version for version in conversations.drawn_on(row.answer) if version > 0}
    if inventory.visible_versions(session, scope, versions) != versions:
        return phrases.WITHHELD.filled()
    wanted = [(version, id_) for version, id_ in row.answer.get("private", ())]
    private = reading.passages(session, scope, wanted)
    if len(private) < len(wanted):
        return phrases.WITHHELD.filled()
    citations: list[Citation] = []
    for place in row.answer["citations"]:
        where = (place["version"], place["section"])
        section = private[where].passage if where in private else None
        section = section or inventory.section(session, scope, *where)
        if not section:
            return phrases.WITHHELD.filled()
        citations.append(Extract(section, Span(place["start"], place["end"])).cited(place["n"]))
    text = row.text or "\n\n".join(map(as_markdown, citations)) or phrases.NOT_FOUND.filled()
    return "\n\n".join([text, *(f"[{each.n}] {escaped(each.source)}" for each in citations)])


def title(turns: Sequence[Turn]) -> str:
    """The first question, cut at a word."""
    words = " ".join(turns[0].question.split()) if turns else "Untitled"
    if len(words) > _TITLE_CHARACTERS:
        words = words[:_TITLE_CHARACTERS].rsplit(" ", 1)[0].rstrip(",;:") + "…"
    return words[:1].upper() + words[1:]


def as_document(turns: Sequence[Turn], names: dict[str, str]) -> str:
    """The conversation in Markdown. `names` has the askers' names by id."""
    blocks = [f"# {escaped(title(turns))}"]
    for turn in turns:
        asker = escaped(names.get(turn.asker, turn.asker))
        blocks += [f"## {asker}, {turn.at:%Y-%m-%d %H:%M} UTC", f"> {escaped(turn.question)}"]
        blocks.append(turn.answer)
    return "\n\n".join(blocks) + "\n"
