"""Messages as Block Kit rich text, in which text is only ever text.

Nothing in a rich-text run is parsed, so a document can't ping anyone, link or restyle anything.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from itertools import groupby
from typing import Any, Literal

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from rag.core.i18n import spoken, spoken_cause

_BLOCKS_PER_MESSAGE = 45
_CHARACTERS_PER_BLOCK = 2900
_CHARACTERS_PER_MESSAGE = 3900
_BUTTONS_PER_BLOCK = 25
_LABEL_CHARACTERS = 75
_JOINER = "\u2060"
_FILE_ENDING = r"(?:pdf|txt|md|docx|xlsx|pptx|csv|tsv|html?|png|jpe?g)\b(?![./]\w)"
# What Slack makes a mention or a link of, where it parses text.
_WAKES_SLACK = re.compile(
    rf"(?<=[@<])(?!{_JOINER})|(?<=:)(?=\\?/)|(?<=\.)(?=[^\W\d_]{{2}})(?!{_FILE_ENDING})|(?<=\])(?=[(:])"
)

OFFER_ACTION = "offer"

Style = Literal["bold", "italic", "code", "strike"]
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_PARSER.disable("reference")  # or a line that begins with "[1]:" would vanish
_STYLES: dict[str, Style] = {"strong": "bold", "em": "italic", "s": "strike"}


@dataclass(frozen=True)
class Run:
    text: str
    style: Style | None = None
    url: str | None = None
    channel: str | None = None
    """Slack shows a private channel's name only to its members."""
    user: str | None = None
    """Notifies that person."""


@dataclass(frozen=True)
class Paragraph:
    runs: Sequence[Run]
    quoted: bool = False
    preformatted: bool = False


class Row(IntEnum):
    """Buttons stand in these rows, in this order."""

    ANSWER = auto()
    """What can be done with the answer above."""
    OFFERS = auto()
    SUGGESTIONS = auto()


@dataclass(frozen=True)
class Button:
    label: str
    offer_id: str
    row: Row = Row.OFFERS


Part = Paragraph | Button
Payload = dict[str, Any]
"""The `text` and `blocks` of one message."""


def bold(text: str) -> Run:
    return Run(text, "bold")


def channel(channel_id: str) -> Run:
    return Run(f"<#{channel_id}>", channel=channel_id)


def mention(user_id: str) -> Run:
    return Run(f"<@{user_id}>", user=user_id)


def listed(runs: Iterable[Run]) -> list[Run]:
    return [piece for run in runs for piece in (Run(", "), run)][1:]


def shortened(text: str, most: int) -> str:
    """Slack counts in UTF-16, where most emoji are two characters."""
    units = text.encode("utf-16-le", "replace")
    if len(units) <= 2 * most:
        return text
    return units[: 2 * (most - 1)].decode("utf-16-le", "ignore").rstrip() + "…"


def say(template: str, **values: str | int | Run | Sequence[Run]) -> Paragraph:
    """Fills each {name}, and sets `this` as code. The values are never looked into.

    Only a `cause`, which is an error's own text, is put into the language being spoken.
    """
    if isinstance(cause := values.get("cause"), str):
        values["cause"] = spoken_cause(spoken(cause))
    runs: list[Run] = []
    for at, piece in enumerate(re.split(r"(\{\w+\}|`[^`]+`)", spoken(template))):
        if at % 2 == 0:
            runs.append(Run(piece))
        elif piece.startswith("`"):
            runs.append(Run(piece[1:-1], "code"))
        elif isinstance(value := values[piece[1:-1]], str | int):
            runs.append(Run(spoken(value) if isinstance(value, str) else str(value)))
        else:
            runs += [value] if isinstance(value, Run) else value
    return Paragraph(runs)


def messages(parts: Iterable[Part]) -> list[Payload]:
    """As few messages as fit Slack's limits, with nothing left out."""
    parts = list(parts)
    rendered = [
        (_rich_text(piece), _fallback(piece.runs))
        for part in parts
        if isinstance(part, Paragraph)
        for piece in _fitted(part)
    ]
    for row in Row:
        buttons = [part for part in parts if isinstance(part, Button) and part.row is row]
        for at in range(0, len(buttons), _BUTTONS_PER_BLOCK):
            rendered.append((_actions(buttons[at : at + _BUTTONS_PER_BLOCK]), ""))
    result: list[Payload] = []
    for block, text in rendered:
        last = result[-1] if result else None
        if (
            last
            and len(last["blocks"]) < _BLOCKS_PER_MESSAGE
            and len(last["text"]) + len(text) < _CHARACTERS_PER_MESSAGE
        ):
            last["blocks"].append(block)
            last["text"] = f"{last['text']}\n{text}".rstrip()
        else:
            result.append({"blocks": [block], "text": text or "…"})
    return result


def inert(text: str) -> str:
    """Looks the same, for the places where Slack parses text and no flag can stop it."""
    return _WAKES_SLACK.sub(_JOINER, text)


def has_link(part: Part) -> bool:
    return isinstance(part, Paragraph) and any(run.url for run in part.runs)


def with_buttons(payload: Payload, buttons: Sequence[Button]) -> Payload:
    return payload | {"blocks": [*payload["blocks"], _actions(buttons)]}


def _fitted(paragraph: Paragraph) -> Iterator[Paragraph]:
    runs: list[Run] = []
    used = 0
    for run in (piece for whole in paragraph.runs for piece in _short_runs(whole)):
        size = len(_fallback([run]))
        if runs and used + size > _CHARACTERS_PER_BLOCK:
            yield replace(paragraph, runs=runs)
            runs, used = [], 0
        runs.append(run)
        used += size
    if runs:
        yield replace(paragraph, runs=runs)


def _short_runs(run: Run) -> Iterator[Run]:
    longest = _CHARACTERS_PER_BLOCK // len("&amp;") - 1
    for text in re.findall(
        rf"(?s).{{1,{longest}}}\Z|.{{1,{longest - 1}}}\s|.{{{longest}}}", run.text
    ):
        yield replace(run, text=text)


def _rich_text(paragraph: Paragraph) -> dict[str, Any]:
    kind = "rich_text_quote" if paragraph.quoted else "rich_text_section"
    kind = "rich_text_preformatted" if paragraph.preformatted else kind
    section = {"type": kind, "elements": [_element(run) for run in paragraph.runs]}
    return {"type": "rich_text", "elements": [section]}


def _element(run: Run) -> dict[str, Any]:
    if run.channel:
        return {"type": "channel", "channel_id": run.channel}
    if run.user:
        return {"type": "user", "user_id": run.user}
    kind = {"type": "link", "url": run.url} if run.url else {"type": "text"}
    return kind | {"text": run.text} | ({"style": {run.style: True}} if run.style else {})


def _fallback(runs: Sequence[Run]) -> str:
    """For notifications and screen readers. Slack parses it, even an address made of two runs."""
    groups = groupby(runs, key=lambda run: bool(run.channel or run.user))
    texts = ((is_meant, "".join(map(_escaped, group))) for is_meant, group in groups)
    return "".join(text if is_meant else inert(text) for is_meant, text in texts)


def _escaped(run: Run) -> str:
    if run.channel or run.user:
        return run.text
    text = run.text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return f"*{text}*" if run.style == "bold" else text


def _actions(buttons: Sequence[Button]) -> dict[str, Any]:
    def shortened(label: str) -> str:
        return label if len(label) <= _LABEL_CHARACTERS else label[: _LABEL_CHARACTERS - 1] + "…"

    elements = [
        {
            "type": "button",
            "text": {"type": "plain_text", "text": shortened(button.label), "emoji": False},
            "action_id": f"{OFFER_ACTION}:{n}",
            "value": button.offer_id,
        }
        for n, button in enumerate(buttons)
    ]
    return {"type": "actions", "elements": elements}


def from_markdown(markdown: str) -> list[Paragraph]:
    root = SyntaxTreeNode(_PARSER.parse(markdown))
    return [paragraph for node in root.children for paragraph in _blocks(node, depth=0)]


def _blocks(node: SyntaxTreeNode, depth: int) -> Iterator[Paragraph]:
    match node.type:
        case "paragraph":
            yield Paragraph(list(_runs(node, None)))
        case "heading":
            yield Paragraph(list(_runs(node, "bold")))
        case "fence" | "code_block":
            yield Paragraph([Run(node.content.rstrip("\n"))], preformatted=True)
        case "blockquote":
            inside = (each for child in node.children for each in _blocks(child, depth))
            yield from (Paragraph(each.runs, quoted=True) for each in inside)
        case "bullet_list" | "ordered_list":
            yield from _items(node, depth)
        case "tr":
            cells = [_runs(cell, "bold" if cell.type == "th" else None) for cell in node.children]
            yield Paragraph([run for cell in cells for run in (Run(" | "), *cell)][1:])
        case _:
            for child in node.children:
                yield from _blocks(child, depth)


def _items(node: SyntaxTreeNode, depth: int) -> Iterator[Paragraph]:
    for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
        marker = f"{number}. " if node.type == "ordered_list" else "• "
        inside = [each for child in item.children for each in _blocks(child, depth + 1)]
        for first in inside[:1]:
            yield Paragraph([Run("    " * depth + marker), *first.runs])
        yield from inside[1:]


def _runs(node: SyntaxTreeNode, style: Style | None) -> Iterator[Run]:
    """A link or an image leaves only its words."""
    if node.type == "text":
        yield Run(node.content, style)
    elif node.type == "code_inline":
        yield Run(node.content, "code")
    elif node.type in ("softbreak", "hardbreak"):
        yield Run("\n")
    for child in node.children:
        yield from _runs(child, _STYLES.get(node.type, style))
