"""Writes HTML elements into an outline: headings, paragraphs, lists and tables."""

import re

from lxml.html import HtmlElement

from rag.core.text.encoding import clean
from rag.readers import marks
from rag.readers.outline import Outline
from rag.readers.tables import one_line, table_text

_BLOCK = re.compile(
    "p|div|section|article|main|header|footer|aside|blockquote|figure|figcaption|details|summary"
    "|address|center|form|fieldset|hr|dl|dt|dd|ul|ol|li|table|caption|tr|td|th|pre|h[1-6]"
)
_HEADING = re.compile("h[1-6]")
_NOT_FILLED_IN = {"hidden", "password", "submit", "button", "reset", "image", "search"}
_WIDEST_SPAN = 100


class Writer:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._pending: list[str] = []

    def write(self, element: HtmlElement) -> None:
        tag = str(element.tag)
        is_block = _BLOCK.fullmatch(tag)
        if is_block:
            self.end_paragraph()
        if _HEADING.fullmatch(tag):
            self._outline.heading(int(tag[1]), _flat(element))
        elif tag == "pre":
            for line_break in element.iter("br"):
                line_break.text = "\n"
            self._outline.paragraph(clean(element.text_content()).expandtabs(4))
        elif tag == "table" and not _is_layout(element):
            self._outline.paragraph(" ".join(map(_flat, element.findall("caption"))))
            self._outline.paragraph(table_text(_rows(element)))
        elif tag in ("ul", "ol") and not element.xpath(".//h1|.//h2|.//h3"):
            self._outline.paragraph(_list(element))
        else:
            self._pending.append("\n" if tag == "br" else _stands_for(element))
            self.write_inside(element)
        if is_block:
            self.end_paragraph()

    def write_inside(self, element: HtmlElement) -> None:
        self._pending.append(_collapsed(element.text))
        for child in element:
            self.write(child)
            self._pending.append(_collapsed(child.tail))

    def end_paragraph(self, is_last: bool = False) -> None:
        lines = "\n".join(map(one_line, "".join(self._pending).split("\n")))
        if lines in (marks.TICKED, marks.UNTICKED) and not is_last:  # its label is the next block
            return
        for paragraph in re.split(r"\n\n+", lines):
            self._outline.paragraph(paragraph)
        self._pending = []


def _collapsed(text: str | None) -> str:
    return re.sub(r"\s+", " ", text or "")


def _stands_for(element: HtmlElement) -> str:
    """The text of an element that has none inside, such as a tick in a table."""
    classes = set(element.get("class", "").split())
    if element.tag == "input":
        kind = element.get("type", "text").lower()
        if kind in ("checkbox", "radio"):
            return f" {marks.box('checked' in element.attrib)} "
        return "" if kind in _NOT_FILLED_IN else f" {element.get('value', '')} "
    if element.get("role") in ("checkbox", "radio"):
        return f" {marks.box(element.get('aria-checked') == 'true')} "
    if classes & {"checkbox-on", "checkbox-off"}:  # Notion
        return f" {marks.box('checkbox-on' in classes)} "
    description = _collapsed(element.get("alt")) if element.tag == "img" else ""
    return f" {description} " if description and not re.search(r"\.\w{3,4}$", description) else ""


def _inner_text(element: HtmlElement) -> str:
    outline = Outline()
    writer = Writer(outline)
    writer.write_inside(element)
    writer.end_paragraph(is_last=True)
    return "\n\n".join(section.text for section in outline.reading().sections)


def _flat(element: HtmlElement) -> str:
    return one_line(_inner_text(element) if len(element) else element.text or "")


def _list(element: HtmlElement) -> str:
    number = _whole_number(element, "start")
    lines = [one_line(element.text or "")]
    for child in element:
        text = _list(child) if child.tag in ("ul", "ol") else _inner_text(child)
        if "\t" not in text:  # a table keeps the blank lines around it
            text = text.replace("\n\n", "\n")
        if text and "data-inline-task-id" in child.attrib:  # Confluence
            text = f"{marks.box('checked' in child.get('class', '').split())} {text}"
        if text and child.tag == "li":
            text = f"{number}. {text}" if element.tag == "ol" else f"• {text}"
        number += child.tag == "li"
        lines += [text, one_line(child.tail or "")]
    return "\n".join(filter(None, lines))


def _own_rows(table: HtmlElement) -> list[HtmlElement]:
    paths = ("thead/tr", "tr|tbody/tr|form/tr", "tfoot/tr")
    return [row for path in paths for row in table.xpath(path)]


def _is_layout(table: HtmlElement) -> bool:
    """Old pages and e-mails use tables to place their text."""
    rows = _own_rows(table)
    if table.get("role") == "presentation" or all(len(row) < 2 for row in rows):
        return True
    has_header = any(row.find("th") is not None for row in rows)
    return not has_header and bool(table.xpath(".//table|.//h1|.//h2"))


def _rows(table: HtmlElement) -> list[list[str]]:
    rows = _own_rows(table)
    grid: list[dict[int, str]] = [{} for _ in rows]
    for index, row in enumerate(rows):
        column = 0
        for cell in row.xpath("td|th"):
            while column in grid[index]:
                column += 1
            text, width = _flat(cell), min(_whole_number(cell, "colspan"), _WIDEST_SPAN)
            # A header names every column below it; a value counts once.
            spread = text if cell.tag == "th" and len(row) > 1 else ""
            for cells in grid[index : index + max(1, _whole_number(cell, "rowspan"))]:
                cells.update({column + step: spread for step in range(1, width)} | {column: text})
    return [[cells.get(n, "") for n in range(max(cells, default=0) + 1)] for cells in grid]


def _whole_number(element: HtmlElement, attribute: str) -> int:
    value = element.get(attribute, "").strip()
    return int(value) if value.isdecimal() else 1
