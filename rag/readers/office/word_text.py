"""The words of a Word paragraph as they are shown: its runs, fields and content controls."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rag.readers import marks
from rag.readers.office import name_of
from rag.readers.office.drawings import WIDE_PICTURE, R
from rag.readers.office.numbering import W, value
from rag.readers.tables import one_line

# "Fallback" is a second copy of a text box, for older programs. "rt" is a guide to pronunciation.
NOT_SHOWN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt"}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_ASIDES = {"txbxContent", "chart", "relIds"}
_NOTES = {"footnoteReference": "footnotes", "endnoteReference": "endnotes"}
_SHIFTS = {"superscript": 1, "subscript": -1, "sup": 1, "sub": -1}
_OFF = (None, "0", "false", "off")
_NO_COLOUR = (None, "auto", "none", "FFFFFF")
_LINK_FIELD = re.compile(r'\s*HYPERLINK\s+"?([^"\s][^"]*?)(?:"|\s|$)(?:.*?\\l\s+"([^"]+)")?')


class Styles:
    def __init__(self, definitions: Any) -> None:
        self._by_id = {style.get(f"{W}styleId"): style for style in definitions}
        self._lineages: dict[str | None, list[Any]] = {}

    def lineage(self, style_id: str | None) -> list[Any]:
        """The style, and then those that it is based on, which may go round in a circle."""
        if style_id not in self._lineages:
            found = self._lineages[style_id] = []
            style = self._by_id.get(style_id) if style_id else None
            while style is not None and style not in found:
                found.append(style)
                style = self._by_id.get(value(style, "basedOn") or "")
        return self._lineages[style_id]

    def of_paragraph(self, paragraph: Any, *path: str) -> str | None:
        owners = [paragraph, *self.lineage(value(paragraph, "pPr", "pStyle"))]
        return next((v for each in owners if (v := value(each, "pPr", *path)) is not None), None)

    def of_run(self, run: Any, paragraph: Any) -> dict[str, dict[str, str]]:
        """The attributes of each setting that holds for the run."""
        inherited = (value(run, "rPr", "rStyle"), value(paragraph, "pPr", "pStyle"))
        owners = [run, *(style for each in inherited for style in self.lineage(each))]
        return {
            name_of(setting): {"val": ""} | {k.removeprefix(W): v for k, v in setting.items()}
            for owner in reversed(owners)
            for setting in owner.iterfind(f"{W}rPr/*")
        }


@dataclass
class _Field:
    code: str = ""
    shows_result: bool = False
    has_value: bool = False
    """A tick box or drop-down, whose value is in its settings."""


class Paragraphs:
    """Reads the paragraphs of one part in order, since a field may span several."""

    def __init__(self, styles: Styles, links: dict[str, str], left_out: set[str]) -> None:
        self._styles, self._links, self._left_out = styles, links, left_out
        self._fields: list[_Field] = []
        self._paragraph: Any = None
        self._cited = {"footnotes": 0, "endnotes": 0}
        self.asides: list[Any] = []
        """The text boxes, charts and diagrams that were met."""
        self.notes: list[tuple[str, str, str]] = []
        """The part, id and mark of each note that was met."""

    def text(self, paragraph: Any) -> str:
        self._paragraph = paragraph
        lines = marks.joined(self._inside(paragraph)).split("\n")
        return "\n".join(filter(None, map(one_line, lines)))

    def _inside(self, container: Any) -> Iterator[marks.Run]:
        for child in container:
            name = name_of(child)
            if name == "r":
                yield from self._run(child)
            elif name == "sdt" and (shown := control_value(child)) is not None:
                yield marks.Run(shown)
            elif name in ("hyperlink", "fldSimple"):
                link = self._target(child)
                yield from (run._replace(link=link or run.link) for run in self._inside(child))
            elif name in _SHIFTS:  # in an equation, as are the next two
                yield marks.Run(marks.joined(self._inside(child)), _SHIFTS[name])
            elif name == "f":
                above, below = (self._term(child.find(f"{{*}}{each}")) for each in ("num", "den"))
                yield marks.Run(f" {above}/{below} ")
            elif name == "rad":
                yield marks.Run(f" {marks.raised(self._term(child.find('{*}deg')))}√")
                yield marks.Run(self._term(child.find("{*}e")))
            elif name == "d":
                terms = (marks.joined(self._inside(each)) for each in child.iterfind("{*}e"))
                yield marks.Run(f"({', '.join(terms)})")
            elif name == "del":
                self._left_out.add(marks.STRUCK)
            elif name not in NOT_SHOWN:
                yield from self._inside(child)

    def _term(self, element: Any) -> str:
        text = "" if element is None else marks.joined(self._inside(element)).strip()
        return text if re.fullmatch(r"[\w.]*", text) else f"({text})"

    def _target(self, element: Any) -> str:
        if address := self._links.get(element.get(f"{R}id")):
            return "#".join(filter(None, [address, element.get(f"{W}anchor")]))
        return _field_target(element.get(f"{W}instr", ""))

    def _run(self, run: Any) -> Iterator[marks.Run]:
        look = self._styles.of_run(run, self._paragraph)
        why_not, fonts = self._why_unseen(look), look.get("rFonts", {})
        lift = re.match(r"-?\d+", _val(look, "position") or "0")
        is_lifted = lift is not None and abs(int(lift[0])) > 3 and len("".join(run.itertext())) < 9
        shift = _SHIFTS.get(_val(look, "vertAlign") or "", 0)
        shift = shift or ((-1 if lift[0][0] == "-" else 1) if lift and is_lifted else 0)
        for child in run:
            name = name_of(child)
            if name in ("fldChar", "instrText"):
                text = self._follow_field(child)
            elif any(not field.shows_result or field.has_value for field in self._fields):
                continue
            elif name == "t":
                text = marks.in_font(child.text or "", fonts.get("ascii") or fonts.get("hAnsi"))
            else:
                text = "" if why_not else self._stands_for(child)
            if why_not and text.strip():
                self._left_out.add(why_not)
                text = " " * (text != text.strip())
            link = next(filter(None, (_field_target(field.code) for field in self._fields)), "")
            yield marks.Run(text, 1 if name in _NOTES else shift, link)

    def _why_unseen(self, look: dict[str, dict[str, str]]) -> str:
        if _val(look, "strike") not in _OFF or _val(look, "dstrike") not in _OFF:
            return marks.STRUCK
        is_white = (_val(look, "color") or "").upper() == "FFFFFF"
        if _val(look, "vanish") not in _OFF or (is_white and not self._may_have_ground(look)):
            return marks.HIDDEN
        return ""

    def _may_have_ground(self, look: dict[str, dict[str, str]]) -> bool:
        """Whether there may be a colour or a picture behind the run."""
        paragraph = self._paragraph
        grounds = [look.get("shd", {}).get("fill"), _val(look, "highlight")]
        return bool(
            any(ground not in _NO_COLOUR for ground in grounds)
            or self._styles.of_paragraph(paragraph, "shd") is not None
            or next(paragraph.iterancestors(f"{W}tc", f"{W}txbxContent"), None) is not None
            or paragraph.xpath(
                "/*/*[local-name()='background']"
                "|(.|preceding-sibling::*[position()<30])//*[@behindDoc='1']"
            )
        )

    def _stands_for(self, element: Any) -> str:
        name = name_of(element)
        if name == "sym":
            symbol = chr(int(element.get(f"{W}char", "20"), 16))
            return re.sub("[\uf000-\uf0ff]", " ", marks.in_font(symbol, element.get(f"{W}font")))
        if part := _NOTES.get(name):
            has_own_mark = element.get(f"{W}customMarkFollows") not in _OFF
            self._cited[part] += not has_own_mark
            mark = "" if has_own_mark else str(self._cited[part])
            self.notes.append((part, element.get(f"{W}id"), mark))
            return mark
        if name == "ruby":
            return marks.joined(self._inside(element))
        self._collect_asides(element)
        return _CHARACTERS.get(name, "")

    def _collect_asides(self, element: Any) -> None:
        name = name_of(element)
        if name in _ASIDES:
            self.asides.append(element)
        elif name == "OLEObject":
            self._left_out.add(marks.EMBEDDED)
        elif name not in NOT_SHOWN:
            size = element.find("{*}extent") if name == "inline" else None
            is_wide = size is not None and int(size.get("cx", 0)) > WIDE_PICTURE
            if is_wide and element.find(".//{*}pic") is not None:
                self._left_out.add(marks.PICTURES)
            for child in element:
                self._collect_asides(child)

    def _follow_field(self, element: Any) -> str:
        """A field is its code, and then its result. Gives a form field's value."""
        step = element.get(f"{W}fldCharType")
        if step == "begin":
            shown = _form_value(element.find(f"{W}ffData"))
            self._fields.append(_Field(has_value=bool(shown)))
            return shown
        if self._fields and step == "separate":
            self._fields[-1].shows_result = True
        elif self._fields and step == "end":
            self._fields.pop()
        elif self._fields:
            self._fields[-1].code += element.text or ""
        return ""


def control_value(control: Any) -> str | None:
    """What a content control stands for, if that is not its content."""
    if (tick := control.find(f"{W}sdtPr/{{*}}checkbox")) is not None:
        state = tick.find("{*}checked")
        is_ticked = state is not None and next(iter(state.values()), "1") not in _OFF
        return f" {marks.box(is_ticked)} "
    # "Choose an item." is a prompt, and no answer.
    return None if value(control, "sdtPr", "showingPlcHdr") in _OFF else ""


def _form_value(settings: Any) -> str:
    def chosen(kind: str, name: str) -> str | None:
        own = value(settings, kind, name)
        return value(settings, kind, "default") if own is None else own

    if value(settings, "checkBox") is not None:
        return f" {marks.box(chosen('checkBox', 'checked') not in _OFF)} "
    if value(settings, "ddList") is not None:
        options = [each.get(f"{W}val") for each in settings.iter(f"{W}listEntry")]
        return "".join(options[int(chosen("ddList", "result") or 0) :][:1])
    return ""


def _field_target(code: str) -> str:
    found = _LINK_FIELD.match(code)
    return "#".join(filter(None, found.groups())) if found else ""


def _val(look: dict[str, dict[str, str]], name: str) -> str | None:
    return look.get(name, {}).get("val")
