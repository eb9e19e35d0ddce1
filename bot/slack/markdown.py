"""Markdown as the rich text that Slack really renders. It yields no link and no mention."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from bot.slack.blocks import Paragraph, Run, Style

_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_PARSER.disable("reference")  # or a line that begins with "[1]:" would vanish
_STYLES: dict[str, Style] = {"strong": "bold", "em": "italic", "s": "strike"}
_JOINER = "\u2060"
_FILE_ENDING = r"(?:pdf|txt|md|docx|xlsx|pptx|csv|tsv|html?|png|jpe?g)\b(?![./]\w)"
# What Slack makes a mention or a link of, where it parses text.
_WAKES_SLACK = re.compile(
    rf"(?<=[@<])|(?<=:)(?=\\?/)|(?<=\.)(?=[^\W\d_]{{2}})(?!{_FILE_ENDING})|(?<=\])(?=[(:])"
)


def paragraphs(markdown: str) -> list[Paragraph]:
    root = SyntaxTreeNode(_PARSER.parse(markdown))
    return [paragraph for node in root.children for paragraph in _blocks(node, depth=0)]


def inert(text: str) -> str:
    """Looks the same, for the places where Slack parses text and no flag can stop it."""
    return _WAKES_SLACK.sub(_JOINER, text)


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
