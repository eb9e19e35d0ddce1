"""What lies on top of a page: a form's fields, links, strike-outs and comments."""

import ctypes
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from rag.readers import marks
from rag.readers.pdf.appearance import erase, label_beside, put_boxes
from rag.readers.pdf.lines import Box, Line, PageText
from rag.readers.tables import one_line

_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_READ = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT)
_LINE_HEIGHT = 12.0


class Field(NamedTuple):
    box: Box
    name: str
    value: str | bool


def apply(page: pdfium.PdfPage, text: PageText, left_out: set[str]) -> list[Line]:
    """Writes them into `text`. Gives the lines of the fields that have no label on the page."""
    links = []
    for kind, note in _annotations(page):
        if kind == raw.FPDF_ANNOT_LINK and (target := _target(page, note)):
            links += [(target, text.inside(area)) for area in _areas(note, text)]
        elif kind == raw.FPDF_ANNOT_STRIKEOUT:
            struck = [index for area in _areas(note, text) for index in text.inside(area)]
            erase(text, struck, marks.STRUCK, left_out)
        elif kind not in _READ and _string(raw.FPDFAnnot_GetStringValue, note, b"Contents"):
            left_out.add(marks.COMMENTS)
    for target, parts in groupby(links, key=lambda link: link[0]):  # one part for each line
        indexes = [index for _, part in parts for index in part]
        label = one_line("".join(text.written(index, index + 1) for index in indexes))
        if ends := [at for at in indexes if text.text[at] not in ".,;:"]:
            text.add(ends[-1], after=marks.address(label, target))
    return _put_fields(text, fields(page, text))


def fields(page: pdfium.PdfPage, text: PageText) -> list[Field]:
    """The form's fields, and text that was typed onto the page."""
    found = []
    for kind, note in _annotations(page):
        if kind == raw.FPDF_ANNOT_FREETEXT:
            typed = _string(raw.FPDFAnnot_GetStringValue, note, b"Contents")
            found.append(Field(_rectangle(note, text), "", typed))
        elif kind == raw.FPDF_ANNOT_WIDGET:
            form = page.formenv
            name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, note)
            name = name or _string(raw.FPDFAnnot_GetFormFieldName, form, note).rpartition(".")[2]
            if (value := _value(form, note)) is not None:
                found.append(Field(_rectangle(note, text), name, value))
    return found


def _annotations(page: pdfium.PdfPage) -> Iterator[tuple[int, Any]]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        try:
            if not raw.FPDFAnnot_GetFlags(note) & _UNSEEN:
                yield raw.FPDFAnnot_GetSubtype(note), note
        finally:
            raw.FPDFPage_CloseAnnot(note)


def _string(getter: Any, *arguments: Any) -> str:
    size = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return one_line(buffer.raw.decode("utf-16-le", errors="ignore"))


def _target(page: pdfium.PdfPage, note: Any) -> str:
    action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(note))
    buffer = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(page.pdf, action, None, 0))
    raw.FPDFAction_GetURIPath(page.pdf, action, buffer, len(buffer))
    return one_line(buffer.value.decode(errors="replace"))


def _rectangle(note: Any, text: PageText) -> Box:
    raw.FPDFAnnot_GetRect(note, rect := raw.FS_RECTF())
    (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
    return text.turned(left, bottom, right, top)


def _areas(note: Any, text: PageText) -> list[Box]:
    areas = []
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
        raw.FPDFAnnot_GetAttachmentPoints(note, index, quad := raw.FS_QUADPOINTSF())
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        areas.append(text.turned(min(xs), min(ys), max(xs), max(ys)))
    return areas or [_rectangle(note, text)]


def _value(form: Any, note: Any) -> str | bool | None:
    """None for a button, a signature or a password."""
    kind = raw.FPDFAnnot_GetFormFieldType(form, note)
    if kind < 0:  # some programs drop the form when they merge files, and leave its fields
        state = _string(raw.FPDFAnnot_GetStringValue, note, b"AS")
        return state != "Off" if state else _string(raw.FPDFAnnot_GetStringValue, note, b"V")
    value = _string(raw.FPDFAnnot_GetFormFieldValue, form, note)
    if kind in _BOXES:
        state = _string(raw.FPDFAnnot_GetStringValue, note, b"AS")
        return state != "Off" if state else bool(raw.FPDFAnnot_IsChecked(form, note))
    if kind in _CHOICES:
        options = range(raw.FPDFAnnot_GetOptionCount(form, note))
        chosen = [n for n in options if raw.FPDFAnnot_IsOptionSelected(form, note, n)]
        return (
            ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, note, n) for n in chosen) or value
        )
    is_secret = raw.FPDFAnnot_GetFormFieldFlags(form, note) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    return value if kind == raw.FPDF_FORMFIELD_TEXTFIELD and not is_secret else None


def _put_fields(text: PageText, found: list[Field]) -> list[Line]:
    boxes = [field for field in found if isinstance(field.value, bool)]
    unlabelled = put_boxes(text, [(field.box, bool(field.value)) for field in boxes])
    loose = [
        _line(f"{marks.box(bool(field.value))} {field.name}", field.box)
        for field in boxes
        if (field.box, field.value) in unlabelled
    ]
    typed = [field for field in found if isinstance(field.value, str)]
    for field in typed:
        if field.value:
            erase(text, [at for at in text.inside(field.box) if text.text[at] in "_.…"])
    rows = _rows(typed)
    for row in rows:
        if not any(field.value for field in row):
            continue
        left = [_label_to_the_left(text, field, row) for field in row]
        in_grid = len(row) > 1 and all(label is None for label in left[1:])
        if in_grid and _is_table_row(text, row, rows, has_label=left[0] is not None):
            values = "\t".join(str(field.value) for field in row)
            if left[0] is None:
                loose.append(_line(values, row[0].box._replace(right=row[-1].box.right)))
            else:
                text.add(left[0], after=f"\t{values}")
                text.filled_in.add(left[0])
            continue
        previous = None
        for field, label in zip(row, left, strict=True):
            label = _label_around(text, field.box) if label is None else label
            label = previous = previous if label is None else label  # a date in three parts
            if field.value and label is not None:
                _put_value(text, label, field)
            elif field.value:
                loose.append(
                    _line(": ".join(filter(None, [field.name, str(field.value)])), field.box)
                )
    return loose


def _rows(typed: list[Field]) -> list[list[Field]]:
    rows: list[list[Field]] = []
    for field in sorted(typed, key=lambda field: -field.box.top):
        if rows and rows[-1][0].box.top - field.box.top < _LINE_HEIGHT / 2:
            rows[-1].append(field)
        else:
            rows.append([field])
    return [sorted(row, key=lambda field: field.box.left) for row in rows]


def _is_table_row(
    text: PageText, row: list[Field], rows: list[list[Field]], has_label: bool
) -> bool:
    """Whether another row has the same columns, with no labels between the two."""
    at, edges = rows.index(row), [round(field.box.left / 4) for field in row]
    for other in rows[max(0, at - 1) : at + 2]:
        if other is not row and [round(field.box.left / 4) for field in other] == edges:
            bottom = min(row[0].box.bottom, other[0].box.bottom)
            area = row[-1].box._replace(bottom=bottom, top=max(row[0].box.top, other[0].box.top))
            if has_label or not text.inside(area):
                return True
    return False


def _label_to_the_left(text: PageText, field: Field, row: list[Field]) -> int | None:
    box = field.box
    first_line = box._replace(bottom=max(box.bottom, box.top - 2 * _LINE_HEIGHT))
    label = label_beside(text, first_line)[0]
    label = label_beside(text, box)[0] if label is None else label
    if label is None or any(text.box(label).left < other.box.left < box.left for other in row):
        return None
    return label


def _label_around(text: PageText, box: Box) -> int | None:
    """The end of the words that stand just above the field or, failing that, just below."""
    above = Box(box.left - 4, box.top - _LINE_HEIGHT / 2, box.right, box.top + 1.5 * _LINE_HEIGHT)
    below = Box(box.left - 4, box.bottom - _LINE_HEIGHT, box.right, box.bottom)
    options = [(abs(text.box(at).bottom - box.top), -at) for at in text.inside(above)]
    # A label is far more often above its field, so one below has to be much nearer.
    options += [(abs(box.bottom - text.box(at).top) + 6, -at) for at in text.inside(below)]
    options = [(round(far), at) for far, at in options if text.text[-at] != "_"]
    if not options:
        return None
    end = -min(options)[1]
    while (rest := text.text[end + 1 : end + 3]).strip() and rest[0] not in "\r\n":
        following = end + 1 + (rest[0] == " ")
        if abs(text.box(following).left - text.box(end).right) > 0.6 * text.box(end).height:
            break
        end = following
    return end


def _put_value(text: PageText, label: int, field: Field) -> None:
    right = label_beside(text, field.box)[1]
    goes_on = right is not None and (text.text[right].islower() or text.text[right] in ",.")
    is_plain = text.text[label] in ":?$€£#" or label in text.filled_in or goes_on
    text.add(label, after=f"{'' if is_plain else ':'} {field.value} ")
    text.filled_in.add(label)


def _line(words: str, box: Box) -> Line:
    baseline = max(box.bottom, box.top - _LINE_HEIGHT)
    return Line(words, box.left, box.right, baseline, baseline, _LINE_HEIGHT, 0, is_filled_in=True)
