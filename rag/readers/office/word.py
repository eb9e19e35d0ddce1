"""DOCX, as it reads with every tracked change accepted: one section for each heading."""

import re
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml.parser import parse_xml

from rag.readers.base import Reading, Upload
from rag.readers.office.numbering import Numbering, W, value
from rag.readers.office.package import checked, own_title
from rag.readers.outline import Outline
from rag.readers.tables import one_line, table_text

# "Fallback" is a second copy of a text box, for older programs.
_NOT_SHOWN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr"}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = {"footnoteReference": "footnotes", "endnoteReference": "endnotes"}
_BODY_TEXT_LEVEL = 9


def read(upload: Upload) -> Reading:
    document = docx.Document(checked(upload))
    writer = _Writer(document)
    writer.write(document.element.body)
    writer.end_list()
    reading = writer.outline.reading()
    title = writer.shown_title or own_title(document.core_properties.title) or reading.title
    return Reading(reading.sections, title)


class _Writer:
    """Walks the XML, because python-docx leaves out insertions, content controls and notes."""

    def __init__(self, document: Any) -> None:
        self.outline = Outline()
        self.shown_title: str | None = None
        self._styles = {style.get(f"{W}styleId"): style for style in document.styles.element}
        self._numbering = Numbering(_part(document, "numbering"))
        self._notes = {
            (reference, note.get(f"{W}id")): note
            for reference, part in _NOTES.items()
            for note in _part(document, part)
        }
        self._items: list[str] = []
        self._asides: list[Any] = []  # the text boxes and notes of the block being written

    def write(self, container: Any) -> None:
        for block in _find(container, "p", "tbl"):
            if _name(block) == "p":
                self._paragraph(block)
            else:
                self._table(block)
            asides, self._asides = self._asides, []
            for aside in asides:
                self.write(aside)

    def end_list(self) -> None:
        self.outline.paragraph("\n".join(self._items))
        self._items = []

    def _paragraph(self, paragraph: Any) -> None:
        style = (value(self._styles.get(value(paragraph, "pPr", "pStyle")), "name") or "").lower()
        text = self._text(paragraph)
        if not text or re.fullmatch(r"toc \d", style):
            return
        marker, level = self._marker(paragraph), self._heading_level(paragraph, style)
        text = f"{marker} {text}".strip()
        if marker and not level:
            self._items.append(text)
            return
        self.end_list()
        if style == "title" and not self.shown_title:
            self.shown_title = self.outline.title = one_line(text)
            self.outline.heading(1, text)
        elif level and len(text) < 300:
            self.outline.heading(level, text)
        else:
            self.outline.paragraph(text)

    def _table(self, table: Any) -> None:
        self.end_list()
        rows = [row for row in _find(table, "tr") if value(row, "trPr", "del") is None]
        if all(len(list(_find(row, "tc"))) == 1 for row in rows):  # a frame around text
            for row in rows:
                self.write(row)
            return
        grid: list[list[str]] = []
        for row in rows:
            cells = [""] * int(value(row, "trPr", "gridBefore") or 0)
            for cell in _find(row, "tc"):
                text = " ".join(map(self._marked_text, _find(cell, "p")))
                if grid and value(cell, "tcPr", "vMerge") in ("", "continue"):
                    text = "".join(grid[-1][len(cells) : len(cells) + 1])
                cells += [text, *[""] * (int(value(cell, "tcPr", "gridSpan") or 1) - 1)]
            grid.append(cells)
        self.outline.paragraph(table_text(grid))

    def _marked_text(self, paragraph: Any) -> str:
        return f"{self._marker(paragraph)} {self._text(paragraph)}"

    def _text(self, paragraph: Any) -> str:
        pieces = []
        for element in _find(paragraph, "t", "txbxContent", *_CHARACTERS, *_NOTES):
            name = _name(element)
            if name == "txbxContent":
                self._asides.append(element)
            elif name in _NOTES:
                if (note := self._notes.pop((name, element.get(f"{W}id")), None)) is not None:
                    self._asides.append(note)
            elif value(element.getparent(), "rPr", "vanish") in (None, "0", "false"):
                pieces.append(_CHARACTERS.get(name) or element.text or "")
        return "\n".join(filter(None, map(one_line, "".join(pieces).split("\n"))))

    def _marker(self, paragraph: Any) -> str:
        list_id = self._setting(paragraph, "numPr", "numId")
        if not list_id:
            return ""
        depth = int(self._setting(paragraph, "numPr", "ilvl") or 0)
        return self._numbering.next_marker(list_id, depth)

    def _heading_level(self, paragraph: Any, style: str) -> int | None:
        if named := re.fullmatch(r"heading (\d)", style):
            return int(named[1])
        level = int(self._setting(paragraph, "outlineLvl") or _BODY_TEXT_LEVEL)
        return level + 1 if level < _BODY_TEXT_LEVEL else None

    def _setting(self, paragraph: Any, *path: str) -> str | None:
        """A paragraph's own setting, or else the one that it inherits from its styles."""
        owner, parent = paragraph, value(paragraph, "pPr", "pStyle")
        for _ in range(10):  # styles can be based on each other in a circle
            if (found := value(owner, "pPr", *path)) is not None or parent is None:
                return found
            owner = self._styles.get(parent)
            parent = value(owner, "basedOn")
        return None


def _part(document: Any, kind: str) -> list[Any]:
    for relation in document.part.rels.values():
        if relation.reltype.endswith(f"/{kind}") and not relation.is_external:
            return list(parse_xml(relation.target_part.blob))
    return []


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _find(container: Any, *names: str) -> Iterator[Any]:
    """The outermost elements with one of these names, in order, however they are wrapped."""
    for child in container:
        if _name(child) in names:
            yield child
        elif _name(child) not in _NOT_SHOWN:
            yield from _find(child, *names)
