"""Finds a page's own content. In doubt, text stays: a stray menu costs less than a lost fact."""

import re

from lxml.html import HtmlElement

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
