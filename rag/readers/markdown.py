"""Markdown, as its reader would see it: one section for each heading, without the markup."""

import html
import re

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from rag.core.text.encoding import clean, decode
from rag.core.text.terms import CJK
from rag.readers.base import Reading, Upload
from rag.readers.html import from_html
from rag.readers.outline import Outline
from rag.readers.tables import one_line

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(\w[\w-]*:.*?)\n---[ \t]*\n", re.DOTALL)
_TITLE_FIELD = re.compile(r"^title:\s*[\"']?(.+?)[\"']?\s*$", re.MULTILINE)
_HIDDEN_HTML = re.compile(r"<!--.*?-->|<(script|style)\b.*?</\1>", re.DOTALL | re.IGNORECASE)
# Any other "tag" is text, as in "ssh <host>".
_TAG = re.compile(
    r"</?(?:a|b|i|u|p|br|hr|em|strong|code|pre|kbd|span|div|img|su[bp]|h\d|[uo]l|li|center|font"
    r"|table|thead|tbody|t[rdh]|details|summary|blockquote)(?:\s[^<>]*)?/?>",
    re.IGNORECASE,
)
_ENDS_UNSPACED = re.compile(f"[{CJK}。！？]$")


def read(upload: Upload) -> Reading:
    return from_markdown(decode(upload.data, upload.encoding))


def from_markdown(source: str) -> Reading:
    outline = Outline()
    if front := _FRONT_MATTER.match(source):
        source = source[front.end() :]
        if title := _TITLE_FIELD.search(front[1]):
            outline.title = title[1]
    tokens = MarkdownIt("commonmark").enable("table").parse(source)
    for node in SyntaxTreeNode(tokens).children:
        if node.type == "heading":
            outline.heading(int(node.tag[1]), _text(node))
        else:
            outline.paragraph(clean(_text(node)))
    return outline.reading()


def _text(node: SyntaxTreeNode) -> str:
    children = node.children
    match node.type:
        case "text" | "code_inline":
            return node.content.replace("\t", " ")
        case "fence" | "code_block":
            return node.content.expandtabs(4).rstrip()
        case "html_block" if "<table" in node.content.lower():
            return "\n\n".join(section.text for section in from_html(node.content).sections)
        case "html_block" | "html_inline":
            return html.unescape(_TAG.sub(" ", _HIDDEN_HTML.sub("", node.content)))
        case "hardbreak":
            return "\n"
        case "softbreak":
            before = node.previous_sibling
            return "\n" if before and _ENDS_UNSPACED.search(_text(before)) else " "
        case "link":
            label, target = "".join(map(_text, children)), str(node.attrs["href"])
            shown = target.startswith("http") and label not in target
            return f"{label} ({target})" if shown else label
        case "bullet_list":
            return "\n".join(f"• {_text(item)}" for item in children)
        case "ordered_list":
            numbered = enumerate(children, int(node.attrs.get("start", 1)))
            return "\n".join(f"{n}. {_text(item)}" for n, item in numbered)
        case "tr":
            return "\t".join(one_line(_text(cell)) for cell in children)
        case "table" | "thead" | "tbody" | "list_item" | "blockquote":
            return "\n".join(map(_text, children))
        case "inline":
            return re.sub(" +", " ", "".join(map(_text, children))).strip()
    return "".join(map(_text, children))
