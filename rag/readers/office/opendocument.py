"""LibreOffice's texts, sheets and slides (.odt, .ods, .odp), read as their Office twins are."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any
from zipfile import ZipFile

from rag.core.errors import UnreadableError
from rag.readers import marks, sheets
from rag.readers.base import Reading, Section, Upload, check_page_count
from rag.readers.office import checked, name_of, own_title, parse_xml
from rag.readers.office.numbering import spelled
from rag.readers.outline import Outline
from rag.readers.tables import filled_cells, is_value, one_line, table_text

Look = dict[str, str]

_NOT_SHOWN = {"tracked-changes", "table-of-content", "forms", "placeholder", "title", "desc"}
_NOT_SHOWN |= {"number", "ruby-text", "binary-data", "script", "annotation-end"}
_CHARACTERS = {"s": " ", "tab": " ", "line-break": "\n"}
_ROW_GROUPS = {"table-header-rows", "table-rows", "table-row-group"}
_COLUMN_GROUPS = {"table-header-columns", "table-columns", "table-column-group"}
_RUNNING = ("footer", "header", "page-number", "date-time")
_STRIKE_STYLE, _STRIKE_TYPE = "text-line-through-style", "text-line-through-type"
_MOST_CELLS = 5_000_000
_LAST_COLUMN = 16_384


def read(upload: Upload) -> Reading:
    with ZipFile(checked(upload)) as package:
        if b"encryption-data" in package.read("META-INF/manifest.xml"):
            raise UnreadableError("it is encrypted with a password. Add a copy without it.")
        file = _File(package)
        body = file.content.find("{*}body/*")
        kinds = {"text": _text, "spreadsheet": _spreadsheet}
        reading = kinds.get(name_of(body), _slides)(file, body)
        recorded = own_title(file.part("meta.xml").findtext(".//{*}title"))
    warnings = reading.warnings + sorted(file.left_out)
    return replace(reading, title=reading.title or recorded, warnings=warnings)


def _settings(element: Any) -> Look:
    return {key.rpartition("}")[2]: text for key, text in element.items()}


class _File:
    def __init__(self, package: ZipFile) -> None:
        self._package = package
        self.content, self.styles = parse_xml(package.read("content.xml")), self.part("styles.xml")
        self.left_out: set[str] = set()
        self.definitions = {
            (own.get("family", name_of(style)), own.get("name")): style
            for root in (self.styles, self.content)
            for style in root.iter("{*}style", "{*}list-style")
            if (own := _settings(style))
        }
        self.controls = {
            _settings(each).get("id"): each for each in self.content.iterfind(".//{*}form/*")
        }
        self.look = cache(self._look)

    def part(self, path: str) -> Any:
        return parse_xml(self._package.read(path) if path in self._package.NameToInfo else b"<a/>")

    def _look(self, family: str, name: str | None) -> Look:
        """A style's settings, with those that it inherits."""
        look: Look = {}
        for _ in range(10):  # styles can be based on each other in a circle
            if (style := self.definitions.get((family, name))) is None:
                break
            for group in style.iterchildren("{*}*"):
                look = _settings(group) | look
            look["is-title"] = look.get("is-title") or "true" * (name == "Title")
            name = _settings(style).get("parent-style-name")
        return look


class _Writer:
    def __init__(self, file: _File, has_white_paper: bool = False) -> None:
        self.outline = Outline()
        self._file, self._has_white_paper = file, has_white_paper
        self._asides: list[Any] = []
        self._counts: dict[Any, Counter[int]] = {}

    def write(self, container: Any) -> None:
        for block in container:
            name, own = name_of(block), _settings(block)
            if name in ("p", "h"):
                self._paragraph(block, own)
            elif name == "list":
                self.outline.paragraph("\n".join(self._items(block, own.get("style-name"), 1)))
            elif name == "table":
                self._table(block)
            elif name == "object":
                self._object(own.get("href", "").removeprefix("./"))
            elif name == "object-ole":
                self._file.left_out.add(marks.EMBEDDED)
            elif name == "annotation":
                self._file.left_out.add(marks.COMMENTS)
            elif own.get("display") == "none" or own.get("is-hidden") == "true":
                self._file.left_out.add(marks.HIDDEN)
            elif name not in _NOT_SHOWN and own.get("class") not in _RUNNING:
                self.write(block)
            asides, self._asides = self._asides, []
            if asides:
                self.write(asides)

    def text(self) -> str:
        return "\n\n".join(section.text for section in self.outline.reading().sections)

    def line(self, paragraph: Any, inherited: Look | None = None) -> str:
        look = self._file.look("paragraph", _settings(paragraph).get("style-name"))
        lines = marks.joined(self._runs(paragraph, (inherited or {}) | look, "")).split("\n")
        return "\n".join(filter(None, map(one_line, lines)))

    def _paragraph(self, paragraph: Any, own: Look) -> None:
        text = self.line(paragraph)
        if self._file.look("paragraph", own.get("style-name")).get("is-title") and text:
            self.outline.title = self.outline.title or one_line(text)
            self.outline.heading(1, text)
        elif name_of(paragraph) == "h":
            level = int(own.get("outline-level", 1))
            scheme = self._file.styles.find(".//{*}outline-style")
            marker = "" if own.get("is-list-header") == "true" else self._marker(scheme, level)
            self.outline.heading(level, f"{marker} {text}" if text else "")
        else:
            self.outline.paragraph(text)

    def _items(self, items: Any, style: str | None, level: int) -> Iterator[str]:
        scheme = self._file.definitions.get(("list-style", style))
        if level == 1 and not _settings(items).keys() & {"continue-numbering", "continue-list"}:
            self._counts.pop(scheme, None)
        for item in items:
            start = _settings(item).get("start-value")
            for at, block in enumerate(item):
                if name_of(block) == "list":
                    yield from self._items(block, style, level + 1)
                    continue
                is_marked = not at and name_of(item) == "list-item"
                marker = self._marker(scheme, level, start) if is_marked else ""
                if (text := self.line(block)) and name_of(block) == "h":
                    self.outline.heading(level, f"{marker} {text}")
                elif text:
                    yield f"{marker} {text}".strip()

    def _marker(self, scheme: Any, level: int, start: str | None = None) -> str:
        levels = dict(enumerate(map(_settings, [] if scheme is None else scheme), 1))
        own, counts = levels.get(level, {}), self._counts.setdefault(scheme, Counter())
        if not own.get("num-format"):
            sign = own.get("bullet-char", "")
            return sign if sign in marks.BOXES else "•" * bool(sign)
        counts[level] = int(start or (counts[level] + 1 if counts[level] else _first(own)))
        for deeper in [each for each in counts if each > level]:
            del counts[deeper]
        styles = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
        numbers = (
            spelled(counts[n] or _first(levels[n]), styles.get(levels[n].get("num-format", "")))
            for n in range(max(1, level + 1 - int(own.get("display-levels", 1))), level + 1)
        )
        return own.get("num-prefix", "") + ".".join(numbers) + own.get("num-suffix", "")

    def _table(self, table: Any) -> None:
        rows: sheets.Rows = {}
        spans = []
        for number, row in enumerate(_children(table, "table-row", _ROW_GROUPS), 1):
            cells: list[str] = []
            for cell in row:
                own = _settings(cell)
                if (height := int(own.get("number-rows-spanned", 1))) > 1:
                    spans.append((number, len(cells), number + height - 1, len(cells)))
                repeats = min(int(own.get("number-columns-repeated", 1)), _LAST_COLUMN)
                cells += [self._cell(cell) if name_of(cell) == "table-cell" else ""] * repeats
            rows[number] = filled_cells(cells)
        for span in spans:
            sheets.fill_merged(rows, *span)
        width = max((max(cells, default=0) for cells in rows.values()), default=0) + 1
        grid = ([cells.get(at, "") for at in range(width)] for cells in rows.values())
        self.outline.paragraph(table_text(grid))

    def _cell(self, cell: Any) -> str:
        writer = _Writer(self._file)
        writer._counts = self._counts
        writer.write(cell)
        return writer.text()

    def _object(self, folder: str) -> None:
        """A chart holds its data as a table."""
        chart = self._file.part(f"{folder}/content.xml").find("{*}body/{*}chart")
        if chart is None:
            self._file.left_out.add(marks.EMBEDDED)
            return
        titles = (self.line(each) for each in chart.iterfind(".//{*}title/{*}p"))
        self.outline.paragraph("\n".join(titles))
        rows = [
            [(cell.findtext("{*}p") or "").replace("NaN", "") for cell in row]
            for row in chart.iter("{*}table-row")
        ]
        if rows:
            rows[0][0] = rows[0][0] or "Category"
        self.outline.paragraph(table_text(rows))

    def _runs(self, element: Any, look: Look, link: str) -> Iterator[marks.Run]:
        yield self._run(element.text or "", look, link)
        for child in element:
            name, own = name_of(child), _settings(child)
            if name in _CHARACTERS:
                yield marks.Run(_CHARACTERS[name], link=link)
            elif name == "note":
                mark = child.findtext("{*}note-citation") or ""
                self.outline.note(mark, " ".join(map(self.line, child.iterfind(".//{*}p"))))
                yield marks.Run(mark, 1)
            elif name in ("control", "fieldmark") or own.get("checkbox") == "true":
                yield marks.Run(_form_value(self._file.controls.get(own.get("control"), child)))
            elif name == "annotation" or ":drawing:" in str(child.tag):
                self._asides.append(child)
            elif own.get("is-hidden") == "true":
                self._file.left_out.add(marks.HIDDEN)
            elif name not in _NOT_SHOWN and own.get("showing-place-holder") != "true":
                inner = look | self._file.look("text", own.get("style-name"))
                yield from self._runs(child, inner, own.get("href", link))
            yield self._run(child.tail or "", look, link)

    def _run(self, text: str, look: Look, link: str) -> marks.Run:
        text = re.sub(r"[ \t\r\n]+", " ", text)
        is_bare = self._has_white_paper and look.get("fill", "none") == "none"
        is_bare &= look.get("background-color", "transparent") in ("transparent", "#ffffff")
        is_struck = (look.get(_STRIKE_STYLE) or look.get(_STRIKE_TYPE, "none")) != "none"
        is_white = is_bare and look.get("color", "").lower() == "#ffffff"
        if text.strip() and (is_struck or is_white or look.get("display") == "none"):
            self._file.left_out.add(marks.STRUCK if is_struck else marks.HIDDEN)
            return marks.Run(" " * (text != text.strip()))
        place = look.get("text-position", "0").split()[0].rstrip("%")
        lift = {"super": 1, "sub": -1}.get(place) or float(place)
        font = look.get("font-family") or look.get("font-name")
        return marks.Run(
            marks.in_font(text, font and font.strip("'")), (lift > 0) - (lift < 0), link
        )


def _first(level: Look) -> int:
    return int(level.get("start-value", 1))


def _form_value(control: Any) -> str:
    name, own = name_of(control), _settings(control)
    if name in ("checkbox", "radio"):
        is_ticked = own.get("current-state") == "checked" or own.get("current-selected") == "true"
        return f" {marks.box(is_ticked)} {own.get('label', '')} "
    inner = [_settings(each) for each in control]
    given = {each.get("name"): each.get("value", "") for each in inner}
    if own.get("checkbox") or own.get("type", "").endswith("FORMCHECKBOX"):
        return f" {marks.box('true' in (own.get('checked'), given.get('Checkbox_Checked')))} "
    if options := [each["value"] for each in inner if each.get("name") == "Dropdown_ListEntry"]:
        return "".join(options[int(given.get("Dropdown_Selected", 0)) :][:1])
    chosen = [each.get("label", "") for each in inner if each.get("current-selected") == "true"]
    return "" if name == "password" else ", ".join(chosen) or own.get("current-value", "")


def _children(parent: Any, name: str, groups: set[str]) -> Iterator[Any]:
    for child in parent:
        if name_of(child) == name:
            yield child
        elif name_of(child) in groups:
            yield from _children(child, name, groups)


def _text(file: _File, body: Any) -> Reading:
    writer = _Writer(file, has_white_paper=body.find(".//{*}frame") is None)
    writer.write(body)
    margins = file.styles.iterfind(".//{*}master-page/*")
    shown = (each for each in margins if _settings(each).get("display") != "false")
    writer.outline.margins(writer.line(p) for margin in shown for p in margin.iter("{*}p"))
    return writer.outline.reading()


def _slides(file: _File, body: Any) -> Reading:
    pages = body.findall("{*}page")
    check_page_count(len(pages), "slide")
    sections, hidden = [], []
    for number, page in enumerate(pages, 1):
        look = file.look("drawing-page", _settings(page).get("style-name"))
        if look.get("visibility") == "hidden":
            hidden.append(number)
            continue
        writer = _Writer(file)
        titles = [each for each in page if _settings(each).get("class") == "title"]
        heading = " ".join(writer.line(p) for each in titles for p in each.iter("{*}p"))
        writer.write(sorted(page, key=lambda shape: (shape not in titles, _place(shape))))
        if text := writer.text():
            sections.append(Section(text, number, heading=one_line(heading) or None, unit="slide"))
    title = sections[0].heading if sections else None
    return Reading(sections, title, len(pages), marks.hidden_slides(hidden))


def _place(shape: Any) -> list[float]:
    """Notes have none, and come last."""
    return [float(_settings(shape).get(axis, "1e9").rstrip("cminptx")) for axis in "yx"]


def _spreadsheet(file: _File, body: Any) -> Reading:
    sections, titles, hidden, warnings = [], [], [], []
    for table in body.iterfind("{*}table"):
        own = _settings(table)
        name = one_line(own.get("name", ""))
        if file.look("table", own.get("style-name")).get("display") == "false":
            hidden.append(name)
            continue
        columns = [
            column
            for column in map(_settings, _children(table, "table-column", _COLUMN_GROUPS))
            for _ in range(min(int(column.get("number-columns-repeated", 1)), _LAST_COLUMN))
        ]
        rows, unseen_rows, bold = _sheet_rows(file, table, columns)
        used = {column for cells in rows.values() for column in cells}
        unseen = [n for n, each in enumerate(columns, 1) if _is_collapsed(each) and n in used]
        warnings += sheets.hidden_warning(name, unseen_rows, unseen)
        shown = sheets.without(rows, unseen_rows, unseen)
        found, title = sheets.sheet_sections(shown, name, set(unseen_rows), bold)
        sections += found
        titles += [title] if found else []
    warnings += sheets.hidden_sheets(hidden)
    return Reading(sections, next(iter(titles), None), warnings=warnings)


def _is_collapsed(settings: Look) -> bool:
    """Hidden by hand. What a filter hides is as true as what it shows."""
    return settings.get("visibility") == "collapse"


def _sheet_rows(
    file: _File, table: Any, columns: list[Look]
) -> tuple[sheets.Rows, list[int], set[int]]:
    """The rows, the numbers of those that are hidden, and of those that are bold."""
    rows: sheets.Rows = {}
    hidden: list[int] = []
    bold: set[int] = set()
    spans, number, size = [], 1, 0
    for row in _children(table, "table-row", _ROW_GROUPS):
        cells: dict[int, str] = {}
        weights, at = set(), 1
        for cell in row:
            own = _settings(cell)
            repeats = min(int(own.get("number-columns-repeated", 1)), _LAST_COLUMN)
            usual = columns[at - 1].get("default-cell-style-name") if at <= len(columns) else None
            look = file.look("table-cell", own.get("style-name", usual))
            if name_of(cell) == "table-cell" and (text := _sheet_cell(file, cell, own, look)):
                cells |= dict.fromkeys(range(at, at + repeats), text)
                weights.add(look.get("font-weight"))
                down, across = (int(own.get(f"number-{n}-spanned", 1)) for n in ("rows", "columns"))
                if down + across > 2:
                    spans.append((number, at, number + down - 1, at + across - 1))
            at += repeats
        numbers = range(number, number + int(_settings(row).get("number-rows-repeated", 1)))
        if (size := size + len(cells) * len(numbers)) > _MOST_CELLS:
            raise UnreadableError(
                f"a sheet has more than {_MOST_CELLS:,} filled cells. Split it into smaller files."
            )
        if cells:
            rows |= {each: dict(cells) for each in numbers}
            hidden += numbers if _is_collapsed(_settings(row)) else ()
            bold.update(numbers if weights == {"bold"} else ())
        number = numbers.stop
    for span in spans:
        sheets.fill_merged(rows, *span)
    return rows, hidden, bold


def _sheet_cell(file: _File, cell: Any, own: Look, look: Look) -> str:
    if not len(cell):
        return ""
    if cell.find("{*}annotation") is not None:
        file.left_out.add(marks.COMMENTS)
    writer = _Writer(file, has_white_paper=True)
    text = one_line(" ".join(writer.line(each, look) for each in cell.iterfind("{*}p")))
    if text and (moment := own.get("date-value")):  # year first, which is unambiguous
        return moment[:16].replace("T", " ").removesuffix(" 00:00")
    # A figure or a code has to stay whole, to be added up or looked up.
    return label if is_value(label := marks.without_addresses(text).strip()) else text
