"""What a page's looks say that its characters don't: raised, struck, unseen or ticked."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from ctypes import byref, c_float, c_int, c_size_t, c_uint, c_void_p, cast
from itertools import repeat
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from rag.readers import marks
from rag.readers.pdf.lines import Box, PageText, address, bare

_ERASED = "\u200b"  # it holds the character's place until its line is cleaned
_MAY_BE_SHIFTED = re.compile(r"[0-9]+(?:[,.][0-9]+)*|[a-z](?<=[0-9].)(?![a-z])")
_MAY_BE_SYMBOL = re.compile(r"[\uf020-\uf0ff¨þýoqrxRSTPOü£](?:(?<!\S.)(?!\S)|(?<=[^\0-\x7fü£]))")
_LONGEST_MARK = 10
_DEEPEST_FORM = 5
_SAMPLED_TEXTS = 200
# Some PDFs have an object for each letter, and all have to be looked at to find the paths.
_object_on_page = bare(raw.FPDFPage_GetObject, c_size_t)
_kind, _bounds = bare(raw.FPDFPageObj_GetType), bare(raw.FPDFPageObj_GetBounds)
_fill = bare(raw.FPDFPageObj_GetFillColor)
_NOT_TEXT = re.compile(b"[^%c]" % raw.FPDF_PAGEOBJ_TEXT)


class Shape(NamedTuple):
    pointer: int
    box: Box

    @property
    def handle(self) -> Any:
        return cast(self.pointer, raw.FPDF_PAGEOBJECT)


class _Drawing(NamedTuple):
    paths: list[Shape]
    pictures: list[Box]
    white_text: list[Box]


def apply(page: pdfium.PdfPage, text: PageText, left_out: set[str]) -> list[Shape]:
    """Changes what `text` shows. Gives the paths that the page itself draws."""
    drawing = _Drawing([], [], [])
    count = raw.FPDFPage_CountObjects(page)
    own = address(cast(page.raw, c_void_p).value)
    objects = list(map(_object_on_page, repeat(own), range(count)))
    own_paths = _collect(objects, text, [], drawing)
    _shift_marks(text)
    _show_symbols(text)
    _show_drawn_boxes(text, drawing.paths)
    erase(text, list(_struck(text, drawing.paths)), marks.STRUCK, left_out)
    erase(text, list(_white_on_white(text, drawing)), marks.HIDDEN, left_out)
    return own_paths


def erase(
    text: PageText, indexes: list[int], why: str = "", left_out: set[str] | None = None
) -> None:
    text.shown.update(dict.fromkeys(indexes, _ERASED))
    if left_out is not None and any(text.text[index].isalnum() for index in indexes):
        left_out.add(why)


def label_beside(text: PageText, box: Box) -> tuple[int | None, int | None]:
    """The nearest character to the left of `box`, and the nearest that is not."""
    reach = max(box.height / 2, 5)
    level = list(text.between(box.middle[1] - reach, box.middle[1] + reach))
    level = [index for index in level if text.shown.get(index) != _ERASED]
    left = [index for index in level if text.box(index).middle[0] < box.left]
    right = [index for index in level if text.box(index).middle[0] >= box.left]
    return (
        max(left, key=lambda index: text.box(index).right, default=None),
        min(right, key=lambda index: text.box(index).left, default=None),
    )


def put_boxes(text: PageText, boxes: list[tuple[Box, bool]]) -> list[tuple[Box, bool]]:
    """Writes each tick box beside its label, and gives those that have none."""
    for box, _ in boxes:  # the square that is printed under a field, or a tick that is typed
        if len(under := text.inside(box)) <= 2:
            erase(text, under)
    unlabelled = []
    for box, is_ticked in sorted(boxes, key=lambda each: each[0].left):
        left, right = label_beside(text, box)
        if right is not None and text.box(right).left - box.right < 2.5 * max(box.height, 10):
            text.add(right, before=f" {marks.box(is_ticked)} ")
        elif left is not None:
            is_in_grid = text.written(left, left + 1)[-1] in marks.BOXES
            is_far = box.left - text.box(left).right > 3 * box.height
            in_row = sum(abs(other.bottom - box.bottom) < 3 for other, _ in boxes) > 1
            gap = "\t" if is_in_grid or (is_far and in_row) else " "
            text.add(left, after=gap + marks.box(is_ticked))
            text.filled_in.add(left)
        else:
            unlabelled.append((box, is_ticked))
    return unlabelled


def _collect(
    objects: list[int], text: PageText, outer: list[pdfium.PdfMatrix], drawing: _Drawing
) -> list[Shape]:
    """`outer` has the matrices of the forms that these objects are in, innermost first."""
    edges = left, bottom, right, top = [c_float() for _ in range(4)]
    to_edges = list(map(byref, edges))

    def box_of(pointer: int) -> Box:
        _bounds(address(pointer), *to_edges)
        bounds = left.value, bottom.value, right.value, top.value
        for matrix in outer:
            bounds = matrix.on_rect(*bounds)
        return text.turned(*bounds)

    kinds = bytes(map(_kind, map(address, objects)))
    colour = [c_uint() for _ in range(4)]
    to_colour = list(map(byref, colour))
    for at in range(0, len(objects), kinds.count(raw.FPDF_PAGEOBJ_TEXT) // _SAMPLED_TEXTS + 1):
        is_text = kinds[at] == raw.FPDF_PAGEOBJ_TEXT
        if is_text and _fill(address(objects[at]), *to_colour) and colour[0].value > 250:
            shape = Shape(objects[at], box_of(objects[at]))
            is_drawn = raw.FPDFTextObj_GetTextRenderMode(shape.handle) == 0  # not a scan's text
            if is_drawn and _lightness(raw.FPDFPageObj_GetFillColor, shape.handle) > 250:
                drawing.white_text.append(shape.box)
    paths = []
    for at in (found.start() for found in _NOT_TEXT.finditer(kinds)):
        shape = Shape(objects[at], box_of(objects[at]))
        if kinds[at] == raw.FPDF_PAGEOBJ_PATH:
            paths.append(shape)
        elif kinds[at] == raw.FPDF_PAGEOBJ_FORM and len(outer) < _DEEPEST_FORM:
            raw.FPDFPageObj_GetMatrix(shape.handle, matrix := raw.FS_MATRIX())
            count = raw.FPDFFormObj_CountObjects(shape.handle)
            handles = map(raw.FPDFFormObj_GetObject, repeat(shape.handle), range(count))
            inner = [cast(handle, c_void_p).value or 0 for handle in handles]
            _collect(inner, text, [pdfium.PdfMatrix.from_raw(matrix), *outer], drawing)
        else:
            drawing.pictures.append(shape.box)
    drawing.paths.extend(paths)
    return paths


def _paint(path: Shape, lightest: int = 250) -> tuple[bool, bool]:
    """Whether a path is filled, and whether it is stroked, with a colour that is not too light."""
    shape, filled, stroked = path.handle, c_int(), c_int()
    raw.FPDFPath_GetDrawMode(shape, filled, stroked)
    return (
        bool(filled.value) and _lightness(raw.FPDFPageObj_GetFillColor, shape) <= lightest,
        bool(stroked.value) and _lightness(raw.FPDFPageObj_GetStrokeColor, shape) <= lightest,
    )


def _lightness(getter: Any, *arguments: Any) -> int:
    """From 0 to 255, which is white. A pattern counts as dark."""
    red, green, blue, alpha = (c_uint() for _ in range(4))
    getter(*arguments, red, green, blue, alpha)
    return min(red.value, green.value, blue.value)


def _shift_marks(text: PageText) -> None:
    """Looks closer only at the figures that are off the baseline of what stands before them."""
    chars = text.text
    for found in _MAY_BE_SHIFTED.finditer(chars):
        last, before = found.end() - 1, found.start() - 1
        while before >= 0 and chars[before] in " \r\n(-−–+,":
            before -= 1
        if before >= 0 and abs(text.baseline(before) - text.baseline(last)) < 0.5:
            continue
        if last in text.shown:
            continue
        start, end = _level_run(text, last, -1), _level_run(text, last, 1) + 1
        if end - start > _LONGEST_MARK or not (shift := _shift(text, start, end)):
            continue
        written = (marks.raised if shift > 0 else marks.lowered)(chars[start:end])
        if len(written) == end - start:
            text.shown.update(zip(range(start, end), written, strict=True))
        else:
            text.add(start, before="^")


def _level_run(text: PageText, index: int, step: int) -> int:
    """How far the word at `index` goes on in one direction without changing its baseline."""
    level, first = text.baseline(index), index
    while abs(index - first) < _LONGEST_MARK and 0 <= index + step < len(text.text):
        if text.text[index + step].isspace() or abs(text.baseline(index + step) - level) > 0.5:
            break
        index += step
    return index


def _shift(text: PageText, start: int, end: int) -> int:
    """1 if these characters are raised against their neighbour, -1 if lowered, else 0."""
    before, after = start - 1, end
    while before >= 0 and text.text[before].isspace():
        before -= 1
    while after < len(text.text) and text.text[after].isspace():
        after += 1
    own, level = text.box(start), text.baseline(start)
    for neighbour in (before, after):
        if not 0 <= neighbour < len(text.text):
            continue
        base = text.box(neighbour)
        gap = own.left - base.right if neighbour < start else base.left - text.box(end - 1).right
        rise = (level - text.baseline(neighbour)) / max(base.height, 1)
        if not -0.4 * base.height < gap < 0.6 * base.height or not -0.6 < rise < 0.7:
            continue
        if own.height < 0.9 * base.height:
            return 1 if rise > 0.12 else -1 if rise < -0.06 and neighbour < start else 0
        is_glued = neighbour < start and gap < 0.15 * base.height and text.text[before].isalnum()
        if is_glued and rise > 0.2 and own.height < 1.05 * base.height:
            return 1
    return 0


def _show_symbols(text: PageText) -> None:
    symbols = {
        found.start(): shown
        for found in _MAY_BE_SYMBOL.finditer(text.text)
        if (shown := marks.in_font(found[0], text.font(found.start()))) != found[0]
    }
    has_ticks = any(tick in text.text or tick in symbols.values() for tick in "☑☒")
    for index, shown in symbols.items():  # without any tick, an empty square is a bullet
        text.shown[index] = shown if has_ticks or shown != marks.UNTICKED else "•"


def _show_drawn_boxes(text: PageText, paths: list[Shape]) -> None:
    """Squares that are drawn, as on a printed form. They count if only some hold a tick."""
    small = [path for path in paths if path.box.width < 20 and 2 < path.box.height < 20]
    squares = [path.box for path in small if _is_square(path)] if len(small) < 500 else []
    boxes = []
    for square in dict.fromkeys(squares):
        if any(other.holds(square) and other.width > square.width + 0.5 for other in squares):
            continue
        typed = "".join(text.written(index, index + 1) for index in text.inside(square))
        inner = (path for path in small if square.holds(path.box) and path.box not in squares)
        is_drawn = any(any(_paint(path)) for path in inner)
        if typed in ("", *"xX✓✔✗✘×"):
            boxes.append((square, is_drawn or bool(typed)))
    if len({is_ticked for _, is_ticked in boxes}) == 2:
        put_boxes(text, boxes)


def _is_square(path: Shape) -> bool:
    if path.box.height < 6 or abs(path.box.width - path.box.height) > 1:
        return False
    return raw.FPDFPath_CountSegments(path.handle) in (4, 5) and _paint(path) == (False, True)


def _struck(text: PageText, paths: list[Shape]) -> Iterator[int]:
    """Under a thin rule that begins and ends with the words, as a table's or a chart's doesn't."""
    rules = [path for path in paths if (box := path.box)[3] - box[1] < 7 and box[2] - box[0] > 2.5]
    if not rules:
        return
    middles = sorted((box.middle[1], box.height) for ends in text.line_ends() for box in ends)
    crossed: dict[int, bool] = {}
    struck: dict[Box, list[int]] = {}
    for shape in rules:
        rule = shape.box
        level = (rule.bottom + rule.top) / 2
        if (key := round(level * 4)) not in crossed:
            at = bisect_left(middles, (level, 0))
            near = middles[max(0, at - 2) : at + 2]
            crossed[key] = any(abs(middle - level) < 0.22 * height for middle, height in near)
        if not crossed[key]:
            continue
        under = text.inside(Box(rule.left, level - 6, rule.right, level + 6))
        under = [at for at in under if _crosses(text.box(at), level)]
        if not under or not any(_paint(shape, lightest=150)):
            continue
        boxes = [text.box(index) for index in under]
        if rule.height > max(3, 0.15 * boxes[0].height):
            continue
        slack = 0.6 * boxes[0].height
        begins = abs(min(box.left for box in boxes) - rule.left) < slack
        if begins and abs(max(box.right for box in boxes) - rule.right) < slack:
            struck[rule] = under
    for rule, under in struck.items():
        # A page's own rule, of which there are others, may have strayed onto a line.
        alike = (box for _, box in rules if (box.left, box.right) == (rule.left, rule.right))
        is_stray = any(box not in struck and abs(box.top - rule.top) > 10 for box in alike)
        if not is_stray and (len(under) > 1 or text.text[under[0]].isdigit()):
            yield from under


def _crosses(letter: Box, level: float) -> bool:
    return letter.bottom + 0.3 * letter.height < level < letter.bottom + 0.68 * letter.height


def _white_on_white(text: PageText, drawing: _Drawing) -> Iterator[int]:
    if not drawing.white_text:
        return
    grounds = drawing.pictures + [path.box for path in drawing.paths if _is_filled(path)]
    for bottom, top in {(round(box.bottom), round(box.top)) for box in drawing.white_text}:
        level = [
            ground for ground in grounds if ground.bottom < top + 4 and bottom - 4 < ground.top
        ]
        for index in text.between(bottom - 4, top + 4):
            is_white = _lightness(raw.FPDFText_GetFillColor, text.handle, index) > 250
            if is_white and not any(ground.holds(text.box(index)) for ground in level):
                yield index


def _is_filled(shape: Shape) -> bool:
    """A stroke counts if it is broad enough to write on."""
    filled, stroked = _paint(shape)
    raw.FPDFPageObj_GetStrokeWidth(shape.handle, width := c_float())
    return filled or (stroked and width.value > 4)
