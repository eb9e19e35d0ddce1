"""PPTX: one section for each slide, with its tables, charts, diagrams and speaker notes."""

from collections.abc import Iterator
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.oxml import parse_xml
from pptx.shapes.group import GroupShape

from rag.readers.base import Reading, Section, Upload, check_page_count
from rag.readers.office.cells import displayed
from rag.readers.office.package import checked, own_title
from rag.readers.tables import one_line, table_text

_A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_C = "{http://schemas.openxmlformats.org/drawingml/2006/chart}"
_RUNNING = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE)


def read(upload: Upload) -> Reading:
    deck = pptx.Presentation(checked(upload))
    check_page_count(len(deck.slides), "slide")
    sections = [_section(slide, number) for number, slide in enumerate(deck.slides, 1)]
    # A recorded title is often left over from the deck that this one was copied from.
    title = (sections[0].heading if sections else None) or own_title(deck.core_properties.title)
    return Reading([section for section in sections if section.text], title, len(sections))


def _section(slide: Any, number: int) -> Section:
    title = slide.shapes.title
    heading = one_line(title.text) if title is not None and title.has_text_frame else ""
    blocks = [heading, *_blocks([shape for shape in slide.shapes if shape != title])]
    notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
    if notes is not None:
        blocks.append(_frame_text(notes))
    text = "\n\n".join(filter(None, blocks))
    return Section(text, page=number, heading=heading or None, unit="slide")


def _blocks(shapes: Any) -> Iterator[str]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if shape.is_placeholder and shape.placeholder_format.type in _RUNNING:
            continue
        if isinstance(shape, GroupShape):
            yield from _blocks(shape.shapes)
        elif shape.has_text_frame:
            yield _frame_text(shape.text_frame)
        elif getattr(shape, "has_table", False):
            yield _table(shape.table)
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart.element)
        else:
            for relation in shape.element.xpath(".//*[local-name()='relIds']/@r:dm"):
                diagram = parse_xml(shape.part.related_part(relation).blob)
                yield "\n".join(filter(None, map(_drawn_text, diagram.iter(f"{_A}p"))))


def _frame_text(frame: Any) -> str:
    return "\n".join(filter(None, (one_line(paragraph.text) for paragraph in frame.paragraphs)))


def _drawn_text(element: Any) -> str:
    return one_line("".join(run.text or "" for run in element.iter(f"{_A}t")))


def _table(table: Any) -> str:
    grid = [[cell.text for cell in row.cells] for row in table.rows]
    for index, row in enumerate(table.rows):
        for column, cell in enumerate(row.cells):
            if cell.is_merge_origin:
                for below in grid[index + 1 : index + cell.span_height]:
                    below[column] = cell.text
    return table_text(grid)


def _chart(chart: Any) -> Iterator[str]:
    """Its titles, and its data as a table. The XML has one form for all types of chart."""
    yield "\n".join(filter(None, map(_drawn_text, chart.iter(f"{_C}title"))))
    names: list[str] = []
    rows: dict[tuple[int, str], dict[int, str]] = {}
    for column, series in enumerate(chart.iter(f"{_C}ser")):
        names.append(" ".join(name.text or "" for name in series.iterfind(f"{_C}tx//{_C}v")))
        labels = _points(series, "cat") or _points(series, "xVal")
        for index, amount in (_points(series, "val") or _points(series, "yVal")).items():
            rows.setdefault((index, labels.get(index, "")), {})[column] = amount
    body = [
        [label, *(amounts.get(column, "") for column in range(len(names)))]
        for (_, label), amounts in sorted(rows.items())
    ]
    yield table_text([["Category", *names], *body]) if body else ""


def _points(series: Any, kind: str) -> dict[int, str]:
    number_format = series.findtext(f"{_C}{kind}//{_C}formatCode")
    points: dict[int, str] = {}
    for point in series.iterfind(f"{_C}{kind}//{_C}pt"):
        text = point.findtext(f"{_C}v") or ""
        is_number = number_format and text.lstrip("-").replace(".", "", 1).isdecimal()
        shown = displayed(float(text), number_format) if is_number else text
        points.setdefault(int(point.get("idx")), shown)
    return points
