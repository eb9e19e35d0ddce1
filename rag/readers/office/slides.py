"""PPTX: one section for each slide, with its tables, charts, diagrams and speaker notes."""

from collections.abc import Iterator
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.opc.constants import RELATIONSHIP_TYPE as RT
from pptx.oxml import parse_xml
from pptx.shapes.group import GroupShape

from rag.readers import marks
from rag.readers.base import Reading, Section, Upload, check_page_count
from rag.readers.office import checked, drawings, links_of, own_title
from rag.readers.tables import one_line, table_text

_RUNNING = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE)
_WHITE_RUNS = ".//a:r[a:rPr/a:solidFill/*[@val='FFFFFF' or @val='bg1'][not(*)]]"
_GROUNDS = (
    "//p:pic|//a:blipFill|//a:gradFill|//a:pattFill|//p:spPr/a:solidFill|//p:sp/p:style"
    "|//p:bg//*[@val][@val!='bg1' and @val!='FFFFFF']|//p:bgRef[@idx>1001]|//@bg1[.!='lt1']"
)


def read(upload: Upload) -> Reading:
    deck = pptx.Presentation(checked(upload))
    check_page_count(len(deck.slides), "slide")
    sections, hidden = [], []
    left_out: set[str] = set()
    for number, slide in enumerate(deck.slides, 1):
        if slide.element.get("show") in ("0", "false"):
            hidden.append(number)
        else:
            sections.append(_Slide(slide, left_out).section(number))
    # A recorded title is often left over from the deck that this one was copied from.
    title = (sections[0].heading if sections else None) or own_title(deck.core_properties.title)
    warnings = marks.hidden_slides(hidden) + sorted(left_out)
    return Reading([each for each in sections if each.text], title, len(deck.slides), warnings)


class _Slide:
    def __init__(self, slide: Any, left_out: set[str]) -> None:
        self._slide, self._left_out = slide, left_out
        self._links = links_of(slide.part)
        if any(each.reltype.endswith("/comments") for each in slide.part.rels.values()):
            left_out.add(marks.COMMENTS)

    def section(self, number: int) -> Section:
        slide, title = self._slide, self._slide.shapes.title
        heading = "" if title is None else one_line(drawings.text_of(title.element, self._left_out))
        blocks = [heading, *self._blocks([shape for shape in slide.shapes if shape != title])]
        notes = slide.notes_slide.notes_placeholder if slide.has_notes_slide else None
        if notes is not None:
            blocks.append(drawings.text_of(notes.element, self._left_out, links_of(notes.part)))
        text = "\n\n".join(filter(None, blocks))
        return Section(text, page=number, heading=heading or None, unit="slide")

    def _blocks(self, shapes: Any) -> Iterator[str]:
        for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
            if shape.is_placeholder and shape.placeholder_format.type in _RUNNING:
                continue
            if shape.element.xpath("*/p:cNvPr[@hidden='1' or @hidden='true']"):
                self._left_out.add(marks.HIDDEN)
            elif isinstance(shape, GroupShape):
                yield from self._blocks(shape.shapes)
            elif shape.has_text_frame:
                self._drop_white_on_white(shape)
                target = "".join(shape.element.xpath("*/p:cNvPr/a:hlinkClick/@r:id"))
                yield marks.linked(self._text(shape.element), self._links.get(target, ""))
            elif getattr(shape, "has_table", False):
                yield self._table(shape.table)
            elif getattr(shape, "has_chart", False):
                yield from drawings.chart_blocks(shape.chart.element)
            elif shape.element.xpath(".//p:oleObj"):
                self._left_out.add(marks.EMBEDDED)
            elif shape.element.xpath("self::p:pic"):
                if (shape.width or 0) > drawings.WIDE_PICTURE:
                    self._left_out.add(marks.PICTURES)
            else:
                for relation in shape.element.xpath(".//*[local-name()='relIds']/@r:dm"):
                    yield self._text(parse_xml(shape.part.related_part(relation).blob))

    def _drop_white_on_white(self, shape: Any) -> None:
        """Only where nothing at all could put a colour behind it."""
        runs, layout = shape.element.xpath(_WHITE_RUNS), self._slide.slide_layout
        layers = (self._slide, layout, layout.slide_master)
        if runs and not any(layer.element.xpath(_GROUNDS) for layer in layers):
            theme = parse_xml(layout.slide_master.part.part_related_by(RT.THEME).blob)
            if "FFFFFF" in theme.xpath("//*[local-name()='lt1']/*/@*"):
                self._left_out.add(marks.HIDDEN)
                for run in runs:
                    run.getparent().remove(run)

    def _text(self, element: Any) -> str:
        return drawings.text_of(element, self._left_out, self._links)

    def _table(self, table: Any) -> str:
        grid = [[self._text(cell._tc) for cell in row.cells] for row in table.rows]
        for index, row in enumerate(table.rows):
            for column, cell in enumerate(row.cells):
                if cell.is_merge_origin:
                    for below in grid[index + 1 : index + cell.span_height]:
                        below[column] = grid[index][column]
        return table_text(grid)
