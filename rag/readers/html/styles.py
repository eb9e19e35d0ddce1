"""Applies what a page's tags and CSS do to its words: striking, hiding, raising and linking."""

import re
from collections import defaultdict
from collections.abc import Iterator

import cssselect
import tinycss2
from lxml.html import HtmlElement

from rag.readers import marks

Style = dict[str, str]

_SAME_AS = {
    "text-decoration-line": "text-decoration",
    "background-color": "background",
    "background-image": "background",
}
_PROPERTIES = {"display", "visibility", "opacity", "font-size", "font-family", "color"}
_PROPERTIES |= {"text-decoration", "vertical-align", "background"}
_OF_TAG = {
    **dict.fromkeys(["s", "strike", "del"], ("text-decoration", "line-through")),
    "sup": ("vertical-align", "super"),
    "sub": ("vertical-align", "sub"),
}
_OF_ATTRIBUTE = {"color": "color", "bgcolor": "background", "face": "font-family"}
_WHITE = re.compile(r"white|#fff|#ffffff|rgb\(255, ?255, ?255\)")
_ZERO = re.compile(r"0(?:\.0*)?(?:p[xt]|r?em|%)?")
_FOLDED = re.compile(r"(?<![a-z])(?:tabs?|faq|answer)(?![a-z])|collaps|accordion|expand|toggle")


def apply(page: HtmlElement) -> list[str]:
    """Changes `page` so that its text is what a browser shows. Gives the warnings."""
    styles, can_be_shown = _styles(page)
    can_be_shown |= {f"#{name}" for name in page.xpath("//@aria-controls")}
    has_unread_styles = bool(page.xpath("//link[@rel='stylesheet']"))
    warnings = []
    for element, style in styles.items():
        if element.getparent() is None or element.tag == "body":
            continue
        # To-do lists strike out what is done, which is no less true for that.
        if "line-through" in style.get("text-decoration", "") and not _is_done(element):
            warning = marks.STRUCK
        elif (_is_hidden(element, style) and not _can_be_opened(element, can_be_shown)) or (
            not has_unread_styles and _is_white_on_white(element, styles)
        ):
            warning = marks.HIDDEN
        else:
            _restyle(element, style)
            continue
        if element.text_content().strip():
            warnings.append(warning)
        _empty(element)
    return list(dict.fromkeys(warnings))


def add_addresses(content: HtmlElement) -> None:
    for link in content.xpath(".//a[@href]"):
        is_heading = link.xpath(
            "(ancestor::*|descendant::*)[translate(name(), '123456', '') = 'h']"
        )
        label = link.text_content()
        if not is_heading and (address := marks.address(label, link.get("href"))):
            link.tail = address + (" " if label[-1].isspace() else "") + (link.tail or "")


def _styles(page: HtmlElement) -> tuple[dict[HtmlElement, Style], set[str]]:
    """Each element's own style, and the classes and ids that some rule would display."""
    found: dict[HtmlElement, list[tuple[tuple[int, ...], str, str]]] = defaultdict(list)
    present, can_be_shown = set(), set()
    for element in page.iter("*"):
        present |= _names(element)
        if element.tag in _OF_TAG:
            found[element].append(((0, 0), *_OF_TAG[element.tag]))
        if "hidden" in element.attrib:
            found[element].append(((0, 0), "display", "none"))
        for attribute, name in _OF_ATTRIBUTE.items():
            if value := element.get(attribute):
                found[element].append(((0, 0), name, value.lower()))
        if inline := element.get("style"):
            found[element] += [((rank, 2), key, text) for rank, key, text in _declarations(inline)]
    for selector, declarations, is_conditional in _rules(page):
        names = re.findall(r"[.#][\w-]+", re.sub(r"\(.*\)|\[.*\]", "", selector.canonical()))
        if any(name == "display" and value != "none" for _, name, value in declarations):
            subject = re.split(r"[ >+~]", selector.canonical())[-1]
            can_be_shown.update(re.findall(r"[.#][\w-]+", subject))
        if is_conditional or selector.pseudo_element or not present.issuperset(names):
            continue
        try:
            matches = page.xpath(cssselect.HTMLTranslator().selector_to_xpath(selector))
        except cssselect.SelectorError:
            continue
        weight = (1, *selector.specificity())
        for element in matches:
            found[element] += [((rank, *weight), key, text) for rank, key, text in declarations]
    styles = {
        element: {name: value for _, name, value in sorted(entries, key=lambda entry: entry[0])}
        for element, entries in found.items()
    }
    return styles, can_be_shown


def _rules(
    page: HtmlElement,
) -> Iterator[tuple[cssselect.Selector, list[tuple[int, str, str]], bool]]:
    """Selectors, their declarations, and whether they hold only on paper or on some screens."""
    for sheet in page.iter("style"):
        for outer in tinycss2.parse_stylesheet(sheet.text or "", skip_comments=True):
            rules, media = [outer], sheet.get("media", "all")
            if outer.type == "at-rule" and outer.lower_at_keyword == "media" and outer.content:
                rules = tinycss2.parse_rule_list(outer.content, skip_comments=True)
                media = tinycss2.serialize(outer.prelude)
            for rule in rules:
                if rule.type != "qualified-rule" or not (declared := _declarations(rule.content)):
                    continue
                try:
                    selectors = cssselect.parse(tinycss2.serialize(rule.prelude))
                except cssselect.SelectorError:
                    continue
                for selector in selectors:
                    yield selector, declared, media.strip() not in ("all", "screen")


def _declarations(css: "str | list[tinycss2.ast.Node]") -> list[tuple[int, str, str]]:
    """Whether it is important, the property and the value, for the properties that matter."""
    return [
        (entry.important, name, tinycss2.serialize(entry.value).strip().lower())
        for entry in tinycss2.parse_blocks_contents(css)
        if entry.type == "declaration"
        and (name := _SAME_AS.get(entry.lower_name, entry.lower_name)) in _PROPERTIES
    ]


def _names(element: HtmlElement) -> set[str]:
    names = {f".{name}" for name in element.get("class", "").split()}
    return names | {f"#{element.get('id')}"} if element.get("id") else names


def _is_done(element: HtmlElement) -> bool:
    return bool(re.search(r"(?<!un)checked", element.get("class", "")))


def _is_hidden(element: HtmlElement, style: Style) -> bool:
    if style.get("display") == "none" or style.get("visibility") == "hidden":
        return True
    # Around other elements, these only close gaps or begin a fade.
    vanishes = any(_ZERO.fullmatch(style.get(name, "")) for name in ("font-size", "opacity"))
    return vanishes and not len(element)


def _can_be_opened(element: HtmlElement, can_be_shown: set[str]) -> bool:
    """A folded answer or a tab is a click away, and a script may reveal the whole page."""
    names = _names(element)
    return bool(
        element.get("role") == "tabpanel"
        or element.get("hidden") == "until-found"
        or names & can_be_shown
        or any(_FOLDED.search(name.lower()) for name in names)
        or element.xpath("self::main|.//main")
    )


def _is_white_on_white(element: HtmlElement, styles: dict[HtmlElement, Style]) -> bool:
    if not _WHITE.fullmatch(styles[element].get("color", "")):
        return False
    if any("color" in styles.get(inner, {}) for inner in element.iterdescendants()):
        return False
    around = [*element.iter(), *element.iterancestors()]
    grounds = (styles.get(each, {}).get("background", "none") for each in around)
    return all(ground in ("none", "transparent") or _WHITE.fullmatch(ground) for ground in grounds)


def _empty(element: HtmlElement) -> None:
    """Leaves a cell in its column, and a struck item its number."""
    if element.tag in ("td", "th", "li"):
        element.text, element[:] = None, []
    else:
        element.drop_tree()


def _restyle(element: HtmlElement, style: Style) -> None:
    place = style.get("vertical-align")
    if place in ("super", "sub") and element.tag not in ("td", "th", "tr", "div", "p"):
        text = (marks.raised if place == "super" else marks.lowered)(element.text_content())
        element.text, element[:] = text, []
    elif element.text and (font := style.get("font-family")):
        element.text = marks.in_font(element.text, font.split(",")[0].strip("'\""))
