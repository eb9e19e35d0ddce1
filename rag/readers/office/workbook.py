"""XLSX: one section for each table on a sheet, with the values that were last calculated."""

import io
import re
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from typing import Any, NamedTuple
from zipfile import ZipFile

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.packaging.relationship import get_dependents
from openpyxl.worksheet._reader import WorkSheetParser
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.table import Table

from rag.readers import marks
from rag.readers.base import Reading, Section, Upload
from rag.readers.office import checked, drawings, own_title, parse_xml
from rag.readers.office.cells import displayed
from rag.readers.sheets import (
    Rows,
    fill_merged,
    hidden_sheets,
    hidden_warning,
    sheet_sections,
    without,
)
from rag.readers.tables import is_value, one_line

_UNCALCULATED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_SHIFTS = {"superscript": 1, "subscript": -1}
_LAST_COLUMN = 16_384


def read(upload: Upload) -> Reading:
    file = checked(upload)
    sections, titles, hidden, uncalculated, warnings = [], [], [], [], []
    left_out: set[str] = set()
    workbook = openpyxl.load_workbook(
        file, read_only=True, data_only=True, keep_links=False, rich_text=True
    )
    with closing(workbook), ZipFile(file) as package:
        worksheets: list[Any] = workbook.worksheets
        for worksheet in worksheets:
            name = one_line(worksheet.title)
            if worksheet.sheet_state != "visible":
                hidden.append(name)
                continue
            sheet = _Sheet(worksheet, package, left_out)
            if _UNCALCULATED.search(sheet.source):
                uncalculated.append(name)
            rows, columns = sheet.hidden_rows(), sheet.hidden_columns()
            warnings += hidden_warning(name, sorted(rows), columns)
            found, title = sheet_sections(
                without(sheet.rows, rows, columns), name, rows, sheet.bold
            )
            sections += found + [Section(text, heading=name) for text in sheet.text_boxes()]
            titles += [title] if found else []
    warnings += hidden_sheets(hidden)
    if uncalculated:
        warnings.append(
            f"Formulas have no saved result on {', '.join(uncalculated)}. "
            "Open the file in a spreadsheet program, save it, and add it again."
        )
    title = own_title(workbook.properties.title) or next(iter(titles), None)
    return Reading(sections, title, warnings=warnings + sorted(left_out))


class _Style(NamedTuple):
    number_format: str
    font: Any
    is_white_on_white: bool


class _Sheet:
    """Uses openpyxl's parser itself: its streaming sheets don't tell what is hidden or merged."""

    def __init__(self, worksheet: Any, package: ZipFile, left_out: set[str]) -> None:
        self.source = package.read(worksheet._worksheet_path)
        self.rows: Rows = {}
        self.bold: set[int] = set()
        self._worksheet, self._package, self._left_out = worksheet, package, left_out
        path = "{}/_rels/{}.rels".format(*worksheet._worksheet_path.rsplit("/", 1))
        related: Any = get_dependents(package, path) if path in package.NameToInfo else []
        self._relations: dict[str, Any] = {relation.Id: relation for relation in related}
        # Either may put a colour behind white text.
        self._may_be_coloured = b"tablePart" in self.source or b"cfRule" in self.source
        self._style = cache(self._style_of)
        book = worksheet.parent
        self._parser: Any = WorkSheetParser(
            io.BytesIO(self.source),
            worksheet._shared_strings,
            data_only=True,
            epoch=book.epoch,
            date_formats=book._date_formats,
            timedelta_formats=book._timedelta_formats,
            rich_text=True,
        )
        self._read_cells()
        self._add_addresses()
        for merged in self._parser.merged_cells.mergeCell if self._parser.merged_cells else []:
            fill_merged(self.rows, merged.min_row, merged.min_col, merged.max_row, merged.max_col)
        if any(self._parts("comments")):
            left_out.add(marks.COMMENTS)

    def hidden_rows(self) -> set[int]:
        """Those hidden by hand. What a filter hides is as true as what it shows."""
        hidden = {
            int(number)
            for number, row in self._parser.row_dimensions.items()
            if _is_hidden(row, "ht") and int(number) in self.rows
        }
        filters = [
            getattr(Table.from_tree(parse_xml(xml)), "autoFilter", None)
            for xml in self._parts("table")
        ]
        for rule in filter(None, [getattr(self._parser, "auto_filter", None), *filters]):
            hidden = {number for number in hidden if not self._is_filtered(number, rule)}
        return hidden

    def hidden_columns(self) -> list[int]:
        hidden = {
            column
            for each in self._parser.column_dimensions.values()
            if _is_hidden(each, "width")
            for column in range(int(each["min"]), min(int(each["max"]), _LAST_COLUMN) + 1)
        }
        return sorted(hidden & {column for cells in self.rows.values() for column in cells})

    def text_boxes(self) -> Iterator[str]:
        for part in self._parts("drawing"):
            bodies = parse_xml(part).xpath(
                "//*[local-name()='txBody'][not(ancestor::*[local-name()='Fallback'])]"
                "[not(..//*[local-name()='cNvPr'][@hidden='1'])]"
            )
            if text := "\n\n".join(
                filter(None, (drawings.text_of(b, self._left_out) for b in bodies))
            ):
                yield text

    def _parts(self, kind: str) -> Iterator[bytes]:
        for relation in self._relations.values():
            if relation.Type.endswith(f"/{kind}") and relation.target in self._package.NameToInfo:
                yield self._package.read(relation.target)

    def _is_filtered(self, number: int, rule: Any) -> bool:
        area = CellRange(rule.ref)
        if not area.min_row < number <= area.max_row:
            return False
        for column in rule.filterColumn:
            cell = self.rows[number].get(area.min_col + column.colId)
            others = (column.customFilters, column.top10, column.dynamicFilter, column.colorFilter)
            if any(others) or (column.filters and cell not in column.filters.filter):
                return True
        return False

    def _read_cells(self) -> None:
        for number, row in self._parser.parse():
            filled = [cell for cell in row if cell["value"] is not None]
            if cells := {cell["column"]: text for cell in filled if (text := self._text(cell))}:
                self.rows[number] = cells
                if all(self._style(cell["style_id"]).font.b for cell in filled):
                    self.bold.add(number)

    def _style_of(self, style_id: int) -> _Style:
        cell: Any = ReadOnlyCell(self._worksheet, 1, 1, None, style_id=style_id)
        colour = cell.font.color
        is_white = colour and not colour.tint and str(colour.value)[-6:] in ("FFFFFF", "0")
        is_bare = not getattr(cell.fill, "fill_type", True) and not self._may_be_coloured
        return _Style(
            cell.number_format, cell.font, is_white and colour.type != "indexed" and is_bare
        )

    def _text(self, cell: dict[str, Any]) -> str:
        style, value = self._style(cell["style_id"]), cell["value"]
        if style.number_format == ";;;" or style.is_white_on_white:
            self._left_out.add(marks.HIDDEN)
            return ""
        is_rich = isinstance(value, CellRichText)
        runs = []
        for part in value if is_rich else [displayed(value, style.number_format)]:
            font: Any = part.font if isinstance(part, TextBlock) else style.font
            if font.strike:
                self._left_out.add(marks.STRUCK)
                continue
            text = marks.in_font(str(part), font.rFont if font is not style.font else font.name)
            runs.append(marks.Run(text, _SHIFTS.get(font.vertAlign, 0) if is_rich else 0))
        return one_line(marks.joined(runs))

    def _add_addresses(self) -> None:
        for link in self._parser.hyperlinks.hyperlink:
            place, relation = CellRange(link.ref), self._relations.get(link.id)
            cells = self.rows.get(place.min_row, {})
            # A figure or a code has to stay whole, to be added up or looked up.
            if relation and not is_value(label := cells.get(place.min_col, "0")):
                cells[place.min_col] = marks.linked(label, relation.Target)


def _is_hidden(dimension: dict[str, str], size: str) -> bool:
    return dimension.get("hidden") in ("1", "true") or not float(dimension.get(size, 1))
