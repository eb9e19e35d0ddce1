"""A Slack message as people see it: its text, blocks and attachments."""

import json
import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from html import escape
from typing import Any

from rag.core.text.encoding import clean
from rag.readers import marks
from rag.readers.tables import table_text

NameOf = Callable[[str], str]
Node = dict[str, Any]

_CELL = "\x1f"  # stands for a table's tab, until all others are spaces
_NO_FALLBACK = re.compile(r"This content can.t be displayed\.?|\[no preview available\]")
_CODE_OR_LINK = r"(```.*?```|`[^`\n]+`|<[^<>]*>)"
_STRUCK = re.compile(rf"{_CODE_OR_LINK}|(?<![^\s(*_])~(?=\S)[^~`\n]+(?<=\S)~(?![\w~]) ?", re.DOTALL)
_EMPHASIS = re.compile(rf"{_CODE_OR_LINK}|(?<![\w*])\*(?=\S)([^*\n]+)(?<=\S)\*(?![\w*])", re.DOTALL)
_EMOJI_BOXES = {
    **dict.fromkeys(["ballot_box_with_check", "white_check_mark"], marks.TICKED),
    **dict.fromkeys(["white_large_square", "white_square_button"], marks.UNTICKED),
}
# What holds words, in the order in which a block shows them. Buttons and menus are no content.
_PARTS = ["label", "title", "subtitle", "text", "body", "description", "details", "output"]
_PARTS += ["fields", "element", "elements", "tasks", "child_blocks", "accessory"]
_MENTIONS = {"user": "@", "channel": "#", "usergroup": "!subteam^", "broadcast": "!"}


def message_text(message: Node, name_of: NameOf, without_user: str | None = None) -> str:
    text, blocks = message.get("text") or "", message.get("blocks") or []
    attachments = message.get("attachments") or []
    if message.get("bot_id") or message.get("subtype") == "bot_message":
        shown = _lines(blocks)
        # Beside blocks, the text is for notifications, and mostly says some of it again.
        if shown and (_NO_FALLBACK.fullmatch(text) or _words(text) <= _words(_strings(blocks))):
            text = ""
        parts = [text, shown, *map(_attachment, attachments)]
    else:
        says_more = re.search(r'"strike": true|"type": "table"', json.dumps(blocks))
        # A person's other attachments are previews, perhaps of private messages.
        pasted = [each for each in attachments if each.keys() <= {"id", "blocks", "fallback"}]
        tables = [b for each in pasted for b in each.get("blocks", ()) if b.get("type") == "table"]
        parts = [_lines(blocks) if says_more or not text else text, _lines(tables)]
    whole = re.sub(rf"<@{without_user}(\|[^>]*)?>[:,]?", "", "\n".join(filter(None, parts)))
    return _readable(whole, name_of)


def _readable(text: str, name_of: NameOf) -> str:
    """With names in place of ids, and without what is struck out."""

    def unwrap(match: re.Match[str]) -> str:
        target, _, label = match[1].partition("|")
        if target.startswith("@"):
            return f"@{label or name_of(target[1:])}"
        if target.startswith("#"):
            return f"#{label or 'channel'}"
        if target.startswith("!"):
            return label or f"@{target[1:]}"
        return marks.linked(label, target) if label else target.removeprefix("mailto:")

    text = _STRUCK.sub(lambda match: match[1] or "", text)
    text = _EMPHASIS.sub(lambda match: match[1] or match[2], text)
    text = re.sub(r"<([^<>]*)>", unwrap, text).replace("```", "\n").replace("\t", " ")
    text = re.sub(r":(\w+):", lambda match: _EMOJI_BOXES.get(match[1], match[0]), text)
    text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    return marks.spaced(clean(text.replace(_CELL, "\t"))).strip(" \n")


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))


def _strings(node: Any) -> str:
    inner = node.values() if isinstance(node, dict) else node if isinstance(node, list) else None
    return str(node) if inner is None else " ".join(map(_strings, inner))


def _attachment(attachment: Node) -> str:
    title, link = attachment.get("title"), attachment.get("title_link")
    fields = [
        ": ".join(str(each[key]) for key in ("title", "value") if each.get(key) not in (None, ""))
        for each in attachment.get("fields") or ()
    ]
    parts = [
        attachment.get("pretext"),
        attachment.get("author_name"),
        f"<{link}|{title}>" if title and link and "<" not in title else title,
        attachment.get("text"),
        *fields,
        _lines(attachment.get("blocks") or []),
        attachment.get("footer"),
    ]
    return "\n".join(filter(None, parts)) or _NO_FALLBACK.sub("", attachment.get("fallback") or "")


def _lines(nodes: list[Any], between: str = "\n") -> str:
    return between.join(line for node in nodes for line in _shown(node) if line.strip())


def _shown(node: Any) -> Iterator[str]:
    """In Slack's own markup."""
    if not isinstance(node, dict):
        yield _lines(node) if isinstance(node, list) else str(node or "")
        return
    kind, inner = node.get("type", ""), node.get("elements") or []
    if kind in ("plain_text", "raw_text", "raw_number"):
        yield escape(str(node.get("text", node.get("value", ""))), quote=False)
    elif kind == "markdown":
        from rag.readers.markdown import from_markdown  # slow to import

        text = "\n\n".join(each.text for each in from_markdown(node.get("text", "")).sections)
        yield escape(text, quote=False).replace("\t", _CELL)
    elif kind == "rich_text_list":
        for number, item in enumerate(inner, node.get("offset", 0) + 1):
            marker = f"{number}." if node.get("style") == "ordered" else "•"
            yield f"{marker} {text}" if (text := _lines([item])) else ""
    elif kind in ("rich_text_section", "rich_text_quote", "rich_text_preformatted"):
        yield re.sub("  +", " ", "".join(map(_inline, inner))).strip()
    elif kind in ("table", "data_table"):
        rows = ([_lines([cell], " ") for cell in row] for row in node.get("rows") or ())
        yield "\n" + table_text(rows).replace("\t", _CELL) + "\n"
    elif kind in ("checkboxes", "radio_buttons"):
        chosen = [*node.get("initial_options", ()), node.get("initial_option")]
        for option in node.get("options") or ():
            yield f"{marks.box(option in chosen)} {_lines([option], ' ')}"
    elif kind.endswith("_select"):
        yield _lines([node.get("initial_option"), *node.get("initial_options", ())], ", ")
    elif kind == "button":
        yield f"<{node['url']}|{_lines([node.get('text')])}>" if node.get("url") else ""
    elif kind == "section" and node.get("fields"):
        yield from _shown(node | {"fields": None})
        # A field is mostly a bold label with its value on the next line.
        for field in node["fields"]:
            yield re.sub(r"\A\*([^*\n]+?):?\*:? *\n", r"\1: ", _lines([field]))
    elif not kind.endswith("_button"):
        for part in _PARTS:
            yield from _shown(node.get(part))


def _inline(node: Node) -> str:
    kind = node.get("type", "")
    text = escape(str(node.get("text") or ""), quote=False)
    if (node.get("style") or {}).get("strike"):
        return " " * (text != text.strip())
    if kind == "link":
        return f"<{node.get('url', '')}|{text}>"
    if kind in _MENTIONS:
        return f"<{_MENTIONS[kind]}{node.get(f'{kind}_id') or node.get('range')}>"
    if kind == "date":
        return f"{datetime.fromtimestamp(int(node['timestamp']), UTC):%Y-%m-%d %H:%M} UTC"
    return f":{node.get('name')}:" if kind == "emoji" else text
