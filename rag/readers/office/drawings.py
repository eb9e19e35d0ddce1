"""Text, charts and diagrams in the drawing language that Word, PowerPoint and Excel share."""

from collections.abc import Iterator
from typing import Any

from rag.readers import marks
from rag.readers.office.cells import displayed
from rag.readers.tables import one_line, table_text

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
C = "{http://schemas.openxmlformats.org/drawingml/2006/chart}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
WIDE_PICTURE = 8 * 360_000  # 8 cm: more than a logo


def text_of(element: Any, left_out: set[str], links: dict[str, str] | None = None) -> str:
    """One line for each paragraph. `links` has the addresses, by the id of their relation."""
    paragraphs = list(element.iter(f"{A}p"))
    lines = [_paragraph(paragraph, left_out, links or {}) for paragraph in paragraphs]
    bullets = list(map(_bullet, paragraphs))
    if {"☑", "☒"} & set(bullets):  # else an empty square is just a bullet
        pairs = zip(bullets, lines, strict=True)
        lines = [f"{sign} {line}" if line and sign in marks.BOXES else line for sign, line in pairs]
    return "\n".join(filter(None, lines))


def _paragraph(paragraph: Any, left_out: set[str], links: dict[str, str]) -> str:
    runs: list[marks.Run] = []
    for run in paragraph.iterchildren(f"{A}r", f"{A}fld", f"{A}br"):
        text = " " if run.tag == f"{A}br" else run.findtext(f"{A}t") or ""
        if _setting(run, "", "strike") not in ("", "noStrike"):
            left_out.add(marks.STRUCK)
            continue
        if not text.isascii():
            text = marks.in_font(text, _setting(run, "sym", "typeface"))
        text = marks.in_font(text, _setting(run, "latin", "typeface"))
        shift = float(_setting(run, "", "baseline").rstrip("%") or 0)
        link = links.get(_setting(run, "hlinkClick", f"{R}id"), "")
        runs.append(marks.Run(text, (shift > 0) - (shift < 0), link))
    return one_line(marks.joined(runs))


def _bullet(paragraph: Any) -> str:
    bullet, font = paragraph.find(f"{A}pPr/{A}buChar"), paragraph.find(f"{A}pPr/{A}buFont")
    sign = "" if bullet is None else bullet.get("char")
    return marks.in_font(sign, None if font is None else font.get("typeface"))


def _setting(run: Any, child: str, attribute: str) -> str:
    found = run.find(f"{A}rPr/{A}{child}" if child else f"{A}rPr")
    return "" if found is None else str(found.get(attribute, ""))


def chart_blocks(chart: Any) -> Iterator[str]:
    """Its titles, and its data as a table. The XML has one form for all types of chart."""
    yield "\n".join(filter(None, (text_of(title, set()) for title in chart.iter(f"{C}title"))))
    names: list[str] = []
    rows: dict[tuple[int, str], dict[int, str]] = {}
    for column, series in enumerate(chart.iter(f"{C}ser")):
        names.append(" ".join(name.text or "" for name in series.iterfind(f"{C}tx//{C}v")))
        labels = _categories(series) or _points(series.find(f"{C}xVal"))
        amounts = _points(series.find(f"{C}val")) or _points(series.find(f"{C}yVal"))
        for index, amount in amounts.items():
            rows.setdefault((index, labels.get(index, "")), {})[column] = amount
    body = [
        [label, *(amounts.get(column, "") for column in range(len(names)))]
        for (_, label), amounts in sorted(rows.items())
    ]
    yield table_text([["Category", *names], *body]) if body else ""


def _categories(series: Any) -> dict[int, str]:
    """Each under its groups, as "2032 H1". A group is saved only at its first category."""
    levels = [_points(level) for level in series.iterfind(f"{C}cat//{C}lvl")]
    if not levels:
        return _points(series.find(f"{C}cat"))
    labels, groups = {}, [""] * len(levels)
    for index in sorted({index for level in levels for index in level}):
        for depth, level in enumerate(reversed(levels)):
            if index in level:
                groups[depth:] = [level[index], *[""] * (len(levels) - depth - 1)]
        labels[index] = " ".join(filter(None, groups))
    return labels


def _points(data: Any) -> dict[int, str]:
    if data is None:
        return {}
    number_format = data.findtext(f".//{C}formatCode")
    points: dict[int, str] = {}
    for point in data.iter(f"{C}pt"):
        text = point.findtext(f"{C}v") or ""
        is_number = number_format and text.lstrip("-").replace(".", "", 1).isdecimal()
        shown = displayed(float(text), number_format) if is_number else text
        points.setdefault(int(point.get("idx")), shown)
    return points
