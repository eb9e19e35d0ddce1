"""Markdown, as its site or GitHub would show it: turned into HTML, and read as that."""

import html
import re
import tomllib
from dataclasses import replace
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from rag.core.text.encoding import decode
from rag.core.text.terms import CJK
from rag.readers.base import MAX_DEPTH, Reading, Section, Upload
from rag.readers.html import write_whole
from rag.readers.outline import Outline
from rag.readers.tables import one_line

_FRONT_MATTER = re.compile(
    r"\A\s*(?:---[ \t]*\n(?P<yaml>(?:(?:#.*)?\n)*(?:[\w\"'][\w \"'-]*:(?s:.*?)\n)??)(?:---|\.\.\.)"
    r"|\+\+\+[ \t]*\n(?P<toml>(?s:.*?))\+\+\+)[ \t]*(?:\n|\Z)"
)
_FIELD = re.compile(r"^([\w-]+) *[:=] *[\"']?(.+?)[\"']?\s*$", re.MULTILINE)
# The other fields steer the site's generator.
_FACT = re.compile(r"(?:owner|author)s?|status|version|(?:last.?)?(?:updated|reviewed)(?:.at|.on)?")

_TEMPLATE = re.compile(
    r"(?P<code>^[ \t]*(?P<fence>```+|~~~+)(?s:.*?)^[ \t]*(?P=fence)"
    r"|(?<!`)(?P<ticks>`+)[^`\n].*?(?P=ticks))"
    r"|\{%-? *raw *-?%\}(?P<raw>(?s:.*?))\{%-? *endraw *-?%\}"
    r"|\{%-? *(?P<unshown>comment|capture)\b(?s:.*?)\{%-? *end(?P=unshown) *-?%\}"
    r"|\{# [^{}]* #\}|\{\{-? */\*[^{}]*\*/ *-?\}\}|\{/\*[^{}]*\*/\}"
    r"|(?<=\]\()(?P<target>[^\s(){]*\{[{%][^\n()]*[}%]\}[^\s()]*)"
    r"|\{%-?\s*(?P<tag>\w+)[^{}]*%\}"
    r"|<%(?:= *(?:current_page\.data\.)?(?P<ruby>[\w.]+) *-?|[^\n%]*)%>"
    r"|\{\{[<%] *(?P<shortcode>[^{}]*)[>%]\}\}"
    r"|(?<!\$)\{\{-? *(?P<variable>[\w.$]+)[^{}\n]*\}\}"
    r"|^[*-] .*\n\{:toc\}|\{::?[^{}\n]*\}|(?<= )\{#[\w-]+\}$|^\[TOC\]$"
    r"|^:::+ *\w*\[?(?P<label>[^\]\n{]*).*$|(?<=^> )\[!(?P<alert>[A-Za-z]+)\]"
    r"|^(?P<tab>[ \t]*)===[+!]? (?=\")"
    r"|^import .* from ['\"].*$",
    re.MULTILINE,
)
_UNKNOWN = "[…]"
_UNFILLED = (
    "Template tags were left out, because only the site's generator can fill them in. "
    "Add the published pages to have their text."
)
_DRAFT = "Its front matter marks it as a draft."

# Any other "tag" is text, as in "ssh <host>".
_NOT_A_TAG = re.compile(
    r"<(?!!--|/?(?:a|b|i|u|s|p|br|hr|em|strong|code|pre|kbd|span|div|img|su[bp]|h\d|[uod]l|li|d[td]"
    r"|center|font|del|ins|strike|mark|small|abbr|input|label|script|style|iframe|figure|figcaption"
    r"|table|caption|thead|tbody|tfoot|t[rdh]|details|summary|blockquote|section|aside)"
    r"(?:\s[^<>]*)?/?>)",
    re.IGNORECASE,
)
_ENDS_UNSPACED = re.compile(f"[{CJK}。！？]$")


def read(upload: Upload) -> Reading:
    return from_markdown(decode(upload.data, upload.encoding))


def from_markdown(source: str) -> Reading:
    outline = Outline()
    fields: dict[str, Any] = {}
    if front := _FRONT_MATTER.match(source):
        source, fields = source[front.end() :], _fields(front)
        outline.title = _shown(fields.get("title"))[:300] or None
    if _shown(fields.get("draft")).lower() == "true" or _shown(fields.get("published")) == "false":
        outline.warn(_DRAFT)
    source = _without_template_tags(source, fields if front else None, outline)
    write_whole(_PARSER.render(source), outline)
    reading = outline.reading()
    facts = [
        f"{name.replace('_', ' ').capitalize()}: {_shown(value)}"
        for name, value in fields.items()
        if _shown(value) and (_FACT.fullmatch(name) or not reading.sections)
    ]
    sections = list(reading.sections)
    if facts and sections and not sections[0].heading:
        sections[0] = Section(f"{sections[0].text}\n\n" + "\n".join(facts))
    elif facts:
        sections.append(Section("\n".join(facts)))
    return replace(reading, sections=sections)


def _fields(front: re.Match[str]) -> dict[str, Any]:
    text = front["toml"] or front["yaml"] or ""
    try:
        # This loader leaves every value as it was typed: version 1.10 is not 1.1.
        fields = tomllib.loads(text) if front["toml"] else yaml.load(text, yaml.BaseLoader)
    except (tomllib.TOMLDecodeError, yaml.YAMLError):  # often a colon in a title
        fields = dict(_FIELD.findall(text))
    return {name.lower(): v for name, v in fields.items()} if isinstance(fields, dict) else {}


def _shown(value: object) -> str:
    if isinstance(value, list):
        return one_line(", ".join(item for item in value if isinstance(item, str)))
    return "" if value is None or isinstance(value, dict) else one_line(str(value))


def _without_template_tags(source: str, fields: dict[str, Any] | None, outline: Outline) -> str:
    """Liquid, Jinja, Hugo, ERB, kramdown and MDX. `fields` is None if there is no front matter."""

    def unknown() -> str:
        outline.warn(_UNFILLED)
        return _UNKNOWN

    def variable(match: re.Match[str]) -> str:
        name = match["variable"].lower()
        if fields is None and not name.startswith(("site.", "page.", ".")):
            return match[0]  # no sign of a site, so its readers see the braces too
        value: Any = fields
        for step in re.sub(r"^\$?\.?(?:page\.)?(?:params\.|meta\.)?", "", name).split("."):
            value = value.get(step) if isinstance(value, dict) else None
        return _shown(value) or unknown()

    def shown(match: re.Match[str]) -> str:
        if match["code"] or match["raw"]:
            return match["code"] or match["raw"]
        if match["variable"]:
            return variable(match)
        if match[0].startswith("<%"):
            if fields is None:
                return match[0]
            return _shown(fields.get(match["ruby"])) or (unknown() if "<%=" in match[0] else "")
        if match["tab"] is not None:  # MkDocs indents a tab's content, as it does a note's
            return f"{match['tab']}!!! tab "
        if match["target"]:
            return "#"
        if match["tag"] in ("else", "elsif", "elif", "when"):  # which one holds is unknown
            outline.warn(_UNFILLED)
            return " / "
        if match["tag"] in ("highlight", "endhighlight"):
            return "```"
        if name := re.fullmatch(r'param +"?([\w-]+)"? *', match["shortcode"] or ""):
            return _shown((fields or {}).get(name[1].lower())) or unknown()
        if re.match("include|render|readfile", match["tag"] or match["shortcode"] or ""):
            outline.warn(_UNFILLED)
        titled = re.search(r'\b(?:title|caption)="([^"]*)"', match["shortcode"] or "")
        return titled[1] if titled else match["label"] or (match["alert"] or "").capitalize()

    return _TEMPLATE.sub(shown, source)


def _html(_: Any, tokens: list[Token], at: int, *__: Any) -> str:
    return _NOT_A_TAG.sub("&lt;", tokens[at].content)


def _soft_break(_: Any, tokens: list[Token], at: int, *__: Any) -> str:
    return "<br>" if _ENDS_UNSPACED.search(tokens[at - 1].content) else " "


def _footnote_mark(_: Any, tokens: list[Token], at: int, *__: Any) -> str:
    mark = f"<sup>{html.escape(tokens[at].meta['label'])}</sup>"
    return mark if tokens[at].type == "footnote_ref" else f"<p>{mark} "


def _footnote_text(renderer: Any, tokens: list[Token], at: int, *rest: Any) -> str:
    """A note's first paragraph goes on from its mark."""
    follows_mark = tokens[at - 1].type == "footnote_reference_open"
    return "" if follows_mark else str(renderer.renderToken(tokens, at, *rest))


_PARSER = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH + 1}).enable(["table", "strikethrough"])
_PARSER.use(admon_plugin).use(tasklists_plugin)
_PARSER.use(footnote_plugin, inline=False, move_to_end=False)
_PARSER.add_render_rule("html_block", _html)
_PARSER.add_render_rule("html_inline", _html)
_PARSER.add_render_rule("softbreak", _soft_break)
_PARSER.add_render_rule("footnote_ref", _footnote_mark)
_PARSER.add_render_rule("footnote_reference_open", _footnote_mark)
_PARSER.add_render_rule("footnote_reference_close", lambda *_: "")
_PARSER.add_render_rule("paragraph_open", _footnote_text)
