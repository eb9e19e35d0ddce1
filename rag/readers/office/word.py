"""DOCX, as it reads with every tracked change accepted: one section for each heading."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import docx
from docx.oxml.parser import parse_xml

from rag.readers import marks
from rag.readers.base import Reading, Upload
from rag.readers.office import checked, drawings, links_of, name_of, own_title
from rag.readers.office.drawings import R
from rag.readers.office.numbering import Numbering, W, value
from rag.readers.office.word_text import NOT_SHOWN, Paragraphs, Styles, control_value
from rag.readers.outline import Outline
from rag.readers.tables import one_line, table_text

_BODY_TEXT_LEVEL = 9


def read(upload: Upload) -> Reading:
    document = docx.Document(checked(upload))
    writer = _Writer(document)
    writer.write(document.element.body)
    writer.end_list()
    writer.outline.margins(writer.margin_lines())
    writer.outline.warn(*sorted(writer.left_out))
    reading = writer.outline.reading()
    title = writer.shown_title or own_title(document.core_properties.title) or reading.title
    return replace(reading, title=title)


class _Writer:
    """Walks the XML, because python-docx leaves out insertions, content controls and notes."""

    def __init__(self, document: Any) -> None:
        self.outline = Outline()
        self.shown_title: str | None = None
        self.left_out: set[str] = set()
        self._document = document
        self._styles = Styles(document.styles.element)
        self._numbering = Numbering(self._children("numbering"))
        self._paragraphs = self._reader_of(document.part)
        self._notes = {
            (kind, note.get(f"{W}id")): note
            for kind in ("footnotes", "endnotes")
            for note in self._children(kind)
        }
        self._items: list[str] = []
        if self._children("comments"):
            self.left_out.add(marks.COMMENTS)

    def write(self, container: Any) -> None:
        for block in _find(container, "p", "tbl", "altChunk"):
            if name_of(block) == "p":
                self._paragraph(block)
            elif name_of(block) == "tbl":
                self._table(block)
            else:
                self.left_out.add(marks.EMBEDDED)
            self._write_asides()

    def end_list(self) -> None:
        self.outline.paragraph("\n".join(self._items))
        self._items = []

    def margin_lines(self) -> Iterator[str]:
        """The headers and footers that some page shows."""
        settings = self._document.settings.element
        for reference in self._document.element.iter(f"{W}headerReference", f"{W}footerReference"):
            switches = {
                "first": value(reference.getparent(), "titlePg"),
                "even": value(settings, "evenAndOddHeaders"),
            }
            part = self._document.part.related_parts.get(reference.get(f"{R}id"))
            if part and switches.get(reference.get(f"{W}type"), "") not in (None, "0", "false"):
                reader, waiting = self._reader_of(part), [parse_xml(part.blob)]
                while waiting:
                    yield from map(reader.text, _find(waiting.pop(0), "p"))
                    waiting, reader.asides = waiting + reader.asides, []

    def _write_asides(self) -> None:
        """The notes, text boxes, charts and diagrams of the block that was just written."""
        reader = self._paragraphs
        asides, notes, reader.asides, reader.notes = reader.asides, reader.notes, [], []
        for aside in asides:
            key = aside.get(f"{R}id") or aside.get(f"{R}dm")
            if name_of(aside) == "txbxContent":
                self.write(aside)
            elif part := self._document.part.related_parts.get(key):
                self.end_list()
                drawn = parse_xml(part.blob)
                is_chart = name_of(aside) == "chart"
                blocks = drawings.chart_blocks(drawn) if is_chart else [self._diagram(drawn)]
                for block in blocks:
                    self.outline.paragraph(block)
        for kind, key, mark in notes:
            if (note := self._notes.pop((kind, key), None)) is not None:
                lines = map(self._reader_of(self._part(kind)).text, _find(note, "p"))
                self.outline.note(mark, "\n".join(filter(None, lines)))

    def _diagram(self, data: Any) -> str:
        return drawings.text_of(data, self.left_out)

    def _paragraph(self, paragraph: Any) -> None:
        lineage = self._styles.lineage(value(paragraph, "pPr", "pStyle"))
        style = (value(lineage[0], "name") or "").lower() if lineage else ""
        text = self._paragraphs.text(paragraph)
        # An item that is struck out still takes up its number. One that is deleted doesn't.
        is_gone = any(value(paragraph, "pPr", "rPr", n) is not None for n in ("del", "vanish"))
        marker = "" if is_gone and not text else self._marker(paragraph)
        if not text or re.fullmatch(r"toc \d", style):
            return
        level = self._heading_level(paragraph, style)
        text = f"{marker} {text}".strip()
        if (marker or text[0] in marks.BOXES) and not level:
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
                text = self._cell(cell)
                if grid and value(cell, "tcPr", "vMerge") in ("", "continue"):
                    text = "".join(grid[-1][len(cells) : len(cells) + 1])
                cells += [text, *[""] * (int(value(cell, "tcPr", "gridSpan") or 1) - 1)]
            grid.append(cells)
        self.outline.paragraph(table_text(grid))

    def _cell(self, cell: Any) -> str:
        control = cell.getparent().getparent()
        if name_of(control) == "sdt" and (shown := control_value(control)) is not None:
            return shown
        items = ((self._marker(each), self._paragraphs.text(each)) for each in _find(cell, "p"))
        return " ".join(f"{marker} {text}" for marker, text in items if text or marker != "•")

    def _marker(self, paragraph: Any) -> str:
        list_id = self._styles.of_paragraph(paragraph, "numPr", "numId")
        if not list_id:
            return ""
        depth = int(self._styles.of_paragraph(paragraph, "numPr", "ilvl") or 0)
        return self._numbering.next_marker(list_id, depth)

    def _heading_level(self, paragraph: Any, style: str) -> int | None:
        if named := re.fullmatch(r"heading (\d)", style):
            return int(named[1])
        level = int(self._styles.of_paragraph(paragraph, "outlineLvl") or _BODY_TEXT_LEVEL)
        return level + 1 if level < _BODY_TEXT_LEVEL else None

    def _reader_of(self, part: Any) -> Paragraphs:
        return Paragraphs(self._styles, links_of(part), self.left_out)

    def _part(self, kind: str) -> Any:
        for relation in self._document.part.rels.values():
            if relation.reltype.endswith(f"/{kind}") and not relation.is_external:
                return relation.target_part
        return None

    def _children(self, kind: str) -> list[Any]:
        part = self._part(kind)
        return list(parse_xml(part.blob)) if part else []


def _find(container: Any, *names: str) -> Iterator[Any]:
    """The outermost elements with one of these names, in order, however they are wrapped."""
    for child in container:
        name = name_of(child)
        is_prompt = name == "sdt" and control_value(child) == "" and "p" in names
        if name in names:
            yield child
        elif name not in NOT_SHOWN and not is_prompt:
            yield from _find(child, *names)
