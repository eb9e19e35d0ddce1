"""Markdown as the rich text that Slack really renders. It yields no link and no mention."""

from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from bot.slack.client.blocks import Paragraph, Run, Style

_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_PARSER.disable("reference")  # or a line that begins with "[1]:" would vanish
_STYLES: dict[str, Style] = {"strong": "bold", "em": "italic", "s": "strike"}


def paragraphs(markdown: str) -> list[Paragraph]:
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
