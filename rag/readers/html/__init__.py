"""HTML: the main text without navigation, one section for each heading."""

import re

from lxml import etree
from lxml.html import HtmlElement, HTMLParser, document_fromstring

from rag.core.errors import UnreadableError
from rag.core.text.encoding import decode
from rag.readers.base import MAX_DEPTH, TOO_DEEP, Reading, Upload
from rag.readers.html import styles
from rag.readers.html.blocks import Writer
from rag.readers.outline import Outline
from rag.readers.tables import one_line

# Not all of <head>: without a <body> tag, the parser leaves an <article> in there.
_NEVER_TEXT = (
    "//title|//script|//style|//template|//svg|//iframe|//annotation|//datalist"
    "|//comment()|//processing-instruction()"
)
_MAIN = "//main|//*[@role='main']|//*[@id='main-content']"
_FURNITURE_TAGS = {"nav", "noscript", "dialog"}
_FURNITURE_ROLES = {"navigation", "search", "banner", "contentinfo", "dialog", "menu", "menubar"}
_FURNITURE_NAME = re.compile(
    r"(?:site|global|main|top|side)?[-_]?(?:nav|navbar|navigation|menu)|(?:page)?[-_]?toc"
    r"|breadcrumbs?(?:-section)?|table[-_]of[-_]contents|toc-macro|pagination|navbox"
    r"|cookie[-_](?:banner|notice|consent|bar)|skip[-_]?(?:link|to-content)|sr-only"
    r"|headerlink|hash-link|mw-editsection"
)
# Inside an article, these are its title, its call-outs and its footnotes.
_AROUND_CONTENT = {"header", "footer", "aside", "sidebar", "site-header", "site-footer"}
_CHARSET = re.compile(rb"<(?:meta|\?xml)[^>]*?(?:charset|encoding)\s*=\s*[\"']?([\w-]+)", re.I)
# The parser drops whatever follows these, which browsers show.
_EARLY_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)


def drop_non_text(page: HtmlElement) -> None:
    for element in page.xpath(_NEVER_TEXT):
        if element.getparent() is not None:
            element.drop_tree()
    for choice in page.xpath("//select"):
        chosen = ", ".join(option.text_content() for option in choice.xpath(".//option[@selected]"))
        choice.text, choice[:] = f" {chosen} ", []


def main_content(page: HtmlElement) -> HtmlElement:
    """Removes what is not content from `page`, and gives the element that holds the rest."""
    whole = _length(page)
    furniture = [element for element in page.iterdescendants() if _is_furniture(element)]
    for element in furniture:
        if not _holds_content(element, whole):
            element.drop_tree()
    main = max(page.xpath(_MAIN), key=_length, default=page)
    return main if _length(main) > _length(page) / 2 else page


def _is_furniture(element: HtmlElement) -> bool:
    role = element.get("role")
    if element.tag in _FURNITURE_TAGS or role in _FURNITURE_ROLES:
        return True
    if element.tag == "button":  # unless it is the question of a folded answer
        return "aria-expanded" not in element.attrib and _length(element) < 25
    if element.tag in ("body", "h1", "h2", "h3", "h4", "table", "tr", "td", "th"):
        return False
    names = {*element.get("class", "").lower().split(), element.get("id", "").lower()}
    if any(map(_FURNITURE_NAME.fullmatch, names)):
        return element.tag in ("a", "span") or _link_share(element) > 0.3 or _is_notice(names)
    if _AROUND_CONTENT.isdisjoint({element.tag, *names}) or element.xpath(
        "ancestor::article|ancestor::main|ancestor::*[@role='main' or @id='main-content']"
    ):
        return False
    return "footer" in (element.tag, *names) or _link_share(element) > 0.5


def _is_notice(names: set[str]) -> bool:
    return any(name.startswith("cookie") for name in names)


def _holds_content(element: HtmlElement, whole: int) -> bool:
    if element.xpath(".//main|.//*[@role='main']|.//h1[not(.//a)]"):
        return True
    return _length(element) > 0.8 * whole and _link_share(element) < 0.5


def _link_share(element: HtmlElement) -> float:
    return sum(map(_length, element.iter("a"))) / max(1, _length(element))


def _length(element: HtmlElement) -> int:
    return sum(map(len, element.text_content().split()))


def read(upload: Upload) -> Reading:
    meta = _CHARSET.search(upload.data, 0, 8192)
    return from_html(decode(upload.data, upload.encoding or (meta[1].decode() if meta else None)))


def from_html(source: str) -> Reading:
    page = _parsed(source)
    if page is None:
        return Reading([])
    outline = Outline()
    recorded = one_line(page.findtext("head/title") or "")
    outline.warn(*_as_shown(page))
    content = main_content(page)
    outline.title = _title(recorded, page)
    _write(content, outline)
    return outline.reading()


def write_whole(source: str, outline: Outline) -> None:
    """For HTML that is all content, such as an e-mail's."""
    if (page := _parsed(source)) is not None:
        outline.warn(*_as_shown(page))
        _write(page, outline)


def _parsed(source: str) -> HtmlElement | None:
    parser = HTMLParser(encoding="utf-8", huge_tree=True)
    try:
        page = document_fromstring(_EARLY_END.sub("", source).encode(), parser)
    except etree.ParserError:  # it has no element at all
        return None
    if any("depth" in error.message for error in parser.error_log):  # it dropped the rest
        raise UnreadableError(TOO_DEEP)
    return page


def _as_shown(page: HtmlElement) -> list[str]:
    warnings = styles.apply(page)
    drop_non_text(page)
    # Old editors leave these open, which nests a page deeper than can be walked.
    etree.strip_tags(page, "font", "b", "i", "u")
    if page.xpath("/*" * (MAX_DEPTH + 1)):
        raise UnreadableError(TOO_DEEP)
    return warnings


def _write(content: HtmlElement, outline: Outline) -> None:
    styles.add_addresses(content)
    writer = Writer(outline)
    writer.write(content)
    writer.end_paragraph(is_last=True)


def _title(recorded: str, page: HtmlElement) -> str | None:
    """The main heading, if the recorded title only adds the site's name to it."""
    headings = (one_line(heading.text_content()) for heading in page.iter("h1"))
    shown = max((heading for heading in headings if heading in recorded), key=len, default="")
    return (shown or recorded)[:300] or None
