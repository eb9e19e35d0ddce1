"""Saved e-mail (.eml, .mbox, Outlook's .msg): each message, and then its attachments."""

import codecs
import email
import email.policy
import mimetypes
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from email.message import EmailMessage
from email.utils import parsedate_to_datetime
from functools import cache, cached_property
from typing import Any

import compressed_rtf
import oxmsg
from oxmsg.domain import constants as outlook
from oxmsg.properties import Properties

from rag import readers
from rag.core.errors import UnreadableError
from rag.core.text.encoding import clean, decode, detect_encoding
from rag.readers import archive, isolation
from rag.readers.base import Reading, Section, Upload
from rag.readers.html import write_whole
from rag.readers.office import COMPOUND_FILE
from rag.readers.outline import Outline
from rag.readers.plain import unwrapped
from rag.readers.tables import one_line

_NEXT_MESSAGE = re.compile(rb"(?:\A|(?<=\n))From \S+ .*\d:\d\d.*\n(?=[\w-]+:)")
# Gateways and editors add spaces to lines, which Python's parser minds in these places.
_PADDING = re.compile(rb"(=|-Encoding: *[\w-]+)[ \t]+(?=\r?\n)")
_HEADERS = ("From", "To", "Cc")
_SEALED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_PRINT_IT = "Print it to a PDF in your mail program, and add that."
_ATTACHMENT_SECONDS = isolation.TIME_LIMIT_SECONDS / 2
_DEEPEST = 5
_IS_A_MESSAGE = 5  # as Outlook's method of attaching
_MOST_WARNINGS = 10
_RTF_WORDS = {b"par": "\n", b"line": "\n", b"tab": " ", b"endash": "–", b"emdash": "—"}
_RTF_WORDS |= {b"lquote": "‘", b"rquote": "’", b"ldblquote": "“", b"rdblquote": "”"}
_RTF_WORDS |= {b"~": " ", b"_": "-", b"-": ""}
_CODE_PAGES = {0: 1252, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 204: 1251, 238: 1250}
_RTF_FONT = re.compile(rb"\{\\f(\d+)[^;{}]*?\\fcharset(\d+)")
_RTF_TOKEN = re.compile(rb"\\([a-z]+)(-?\d+)? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}\r\n]+)")


@dataclass
class _Letter:
    subject: str
    headers: dict[str, str]
    sent: datetime | None
    bodies: list[tuple[bool, str]] = field(default_factory=list)
    """Whether it is HTML, and the text."""
    attachments: "list[Upload | _Letter]" = field(default_factory=list)
    is_sealed: bool = False


def read(upload: Upload) -> Reading:
    letters = list(_letters(upload))
    if all(letter.is_sealed for letter in letters):
        raise UnreadableError(f"it is encrypted or sealed. {_PRINT_IT}")
    writer = _Writer(upload)
    for letter in letters:
        writer.write(letter, [letter.subject] * (len(letters) > 1))
    warnings = list(writer.warnings)
    if (more := len(warnings) - _MOST_WARNINGS) > 0:
        warnings[_MOST_WARNINGS:] = [f"There are {more:,} more such remarks."]
    title = letters[0].subject[:300] if len(letters) == 1 else ""
    return Reading(writer.sections, title or None, warnings=warnings)


class _Writer:
    def __init__(self, upload: Upload) -> None:
        self.sections: list[Section] = []
        self.warnings: dict[str, None] = {}
        self._upload = upload
        self._deadline = time.monotonic() + _ATTACHMENT_SECONDS

    def write(self, letter: _Letter, path: list[str]) -> None:
        outline = Outline()
        outline.title = letter.subject  # so that a heading in the body stays a heading
        outline.paragraph(letter.subject)
        sent = f"{letter.sent:%Y-%m-%d %H:%M %z}".strip() if letter.sent else ""
        headers = letter.headers | {"Date": sent}
        outline.paragraph("\n".join(f"{name}: {text}" for name, text in headers.items() if text))
        for is_html, body in letter.bodies:
            if is_html:
                write_whole(body, outline)
            else:
                outline.paragraph(_plain(body))
        if letter.is_sealed:
            outline.warn(f"“{letter.subject}” is encrypted or sealed. {_PRINT_IT}")
        self._add(outline.reading(), path)
        for attachment in letter.attachments:
            self._attach(attachment, path)

    def _attach(self, item: Upload | _Letter, path: list[str]) -> None:
        name = item.subject if isinstance(item, _Letter) else item.name
        try:
            left = self._deadline - time.monotonic()
            if left < 0 or len(path) > _DEEPEST:
                raise UnreadableError("there are too many. Save it, and add it on its own.")
            if isinstance(item, _Letter):
                self.write(item, [*path, name])
            elif readers.FORMATS.get(readers.suffix(name)) is readers.MAIL:
                for letter in _letters(item):
                    self.write(letter, [*path, letter.subject])
            elif archive.is_archive(name):
                for member in archive.members(item):
                    if isinstance(member, Upload):
                        self._attach(member, [*path, name])
                    else:
                        self._skip(member.name, member.reason)
            else:
                seconds = min(left, self._upload.ocr_seconds)
                item = replace(item, password=self._upload.password, ocr_seconds=seconds)
                self._add(readers.read(item, is_isolated=True), [*path, name], f"{name}: ")
        except UnreadableError as error:
            self._skip(name, str(error))

    def _skip(self, name: str, cause: str) -> None:
        self.warnings[f"The attachment {name} was not read: {cause}"] = None

    def _add(self, reading: Reading, path: list[str], whose: str = "") -> None:
        """An attachment's page is no page of the e-mail, so it goes into the heading."""
        self.warnings |= dict.fromkeys(whose + warning for warning in reading.warnings)
        for section in reading.sections:
            page = f"{section.unit} {section.page}" if section.page else None
            heading = " > ".join(filter(None, [*path, page, section.heading]))
            self.sections.append(
                replace(section, heading=heading or None, page=None, page_label=None)
            )


def _plain(body: str) -> str:
    """Each quoted paragraph keeps one ">", which tells it from the reply."""
    parts = re.split(r"((?:^>.*\n?)+)", body, flags=re.MULTILINE)
    for at in range(1, len(parts), 2):
        quoted = unwrapped(re.sub(r"(?m)^[> ]+", "", parts[at]))
        parts[at] = re.sub(r"(?m)^(?=.)", "> ", quoted)
    parts[::2] = map(unwrapped, parts[::2])
    return "\n\n".join(filter(None, parts))


def _letters(upload: Upload) -> Iterator[_Letter]:
    if upload.data.startswith(COMPOUND_FILE):
        yield _from_outlook(oxmsg.Message.load(upload.data))
        return
    data = upload.data
    if re.match(r"utf-(?:8-sig|16|32)", encoding := detect_encoding(data[:4096])):  # by an editor
        data = data.decode(encoding, errors="replace").encode()
    data = data if b"\n" in data else data.replace(b"\r", b"\n")
    sources = [data := _PADDING.sub(rb"\1", data.lstrip())]
    if _NEXT_MESSAGE.match(data):
        parts = filter(None, _NEXT_MESSAGE.split(data))
        sources = [re.sub(rb"(?m)^>(>*From )", rb"\1", part) for part in parts]
    for source in sources:
        message = email.message_from_bytes(source, policy=email.policy.default)
        if len(sources) == 1 and not any(name in message for name in (*_HEADERS, "Subject")):
            raise UnreadableError(
                "it has no sender or subject, so it is not an e-mail. "
                "Save it again from your mail program."
            )
        yield _from_mime(message)


def _from_mime(message: EmailMessage) -> _Letter:
    raw = {name.title(): text for name, text in message.raw_items()}
    headers = {name: _header(raw.get(name, "")) for name in _HEADERS}
    letter = _Letter(_header(raw.get("Subject", "")), headers, None)
    with suppress(ValueError):
        letter.sent = parsedate_to_datetime(raw.get("Date", ""))
    _take_part(message, letter)
    return letter


def _header(raw: str) -> str:
    """As plain words: the parser of addresses gives up on much that real programs write."""
    text = raw if raw.isascii() else decode(raw.encode(errors="surrogateescape"))
    return one_line(str(email.policy.default.header_fetch_parse("Subject", text)))


def _take_part(part: Any, letter: _Letter) -> None:
    kind, name = part.get_content_type(), one_line(part.get_filename() or "")
    if kind in _SEALED:
        letter.is_sealed = True
    elif kind == "message/rfc822":
        letter.attachments += map(_from_mime, part.get_payload())
    elif kind == "multipart/alternative" and part.is_multipart():
        # The last is the richest, and only HTML shows what is struck out.
        shown = [each for each in part.get_payload() if each.get_body(("html", "plain"))]
        for each in shown[-1:]:
            _take_part(each, letter)
    elif part.is_multipart():
        for each in part.get_payload()[: 1 if kind == "multipart/signed" else None]:
            _take_part(each, letter)
    elif kind in ("text/plain", "text/html") and not (name or part.is_attachment()):
        text = decode(part.get_payload(decode=True), part.get_content_charset())
        if part.get_param("format") == "flowed":
            joint = "" if part.get_param("delsp") == "yes" else " "
            text = re.sub(r"(?m)^(?!-- $)([^>\n].*) \n(?=[^>\n])", rf"\1{joint}", text)
        letter.bodies.append((kind == "text/html", text))
    elif part.is_attachment() or not (kind.startswith("image/") and "Content-ID" in part):
        if not readers.suffix(name):
            name = (name or "unnamed") + (mimetypes.guess_extension(kind) or ".bin")
        data = part.get_payload(decode=True)
        letter.attachments.append(Upload(name, data, encoding=part.get_content_charset()))


def _from_outlook(message: oxmsg.Message) -> _Letter:
    properties = message.properties
    sender = _header(message.sender or "")
    headers = {
        "From": re.sub(r" ?</[oO]=.*>", "", sender),  # Exchange's own address says nothing
        "To": one_line(properties.str_prop_value(outlook.PID_DISPLAY_TO) or ""),
        "Cc": one_line(properties.str_prop_value(outlook.PID_DISPLAY_CC) or ""),
    }
    letter = _Letter(one_line(message.subject), headers, message.sent_date)
    if html := _outlook_html(message):
        letter.bodies.append((True, html))
    elif body := properties.str_prop_value(outlook.PID_BODY):
        letter.bodies.append((False, clean(body)))
    for attachment in message.attachments:
        label = attachment.properties.str_prop_value(outlook.PID_DISPLAY_NAME)
        content_id = attachment.properties.str_prop_value(outlook.PID_ATTACH_CONTENT_ID)
        if attachment.properties.int_prop_value(outlook.PID_ATTACH_METHOD) == _IS_A_MESSAGE:
            inner: Any = attachment._storage
            letter.attachments += (_from_outlook(_AttachedMessage(each)) for each in inner.storages)
        elif attachment.mime_type in _SEALED:
            letter.is_sealed = True
        elif attachment.mime_type == "multipart/signed":
            signed = attachment.file_bytes or b""
            letter.bodies.clear()
            _take_part(email.message_from_bytes(signed, policy=email.policy.default), letter)
        elif not (content_id and f"cid:{clean(content_id)}" in html):
            name = one_line(attachment.file_name or label or "unnamed")
            letter.attachments.append(Upload(name, attachment.file_bytes or b""))
    return letter


class _AttachedMessage(oxmsg.Message):
    """Its properties have a shorter header than those of the file's own message."""

    @cached_property
    def properties(self) -> Properties:
        return Properties(self._storage, properties_header_offset=24)


def _outlook_html(message: oxmsg.Message) -> str:
    properties = message.properties
    for found in properties:
        if found.pid == outlook.PID_HTML and isinstance(found.value, bytes):
            return decode(found.value, properties.body_encoding)
        if found.pid == outlook.PID_HTML:
            return clean(str(found.value))
    packed = properties.binary_prop_value(outlook.PID_RTF_COMPRESSED)
    rtf = compressed_rtf.decompress(packed) if packed else b""
    return clean("".join(_html_in(rtf))) if rb"\fromhtml" in rtf[:200] else ""


def _html_in(rtf: bytes) -> Iterator[str]:
    """Outlook mostly keeps HTML wrapped in RTF, as [MS-OXRTFEX] describes."""
    declared = re.search(rb"\\ansicpg(\d+)", rtf[:200])
    usual = int(declared[1]) if declared else 1252
    pages = {font: _CODE_PAGES.get(int(charset), usual) for font, charset in _RTF_FONT.findall(rtf)}
    decoder = cache(lambda page: codecs.getincrementaldecoder(f"cp{page}")("replace"))
    is_rtf_only, is_aside, page, outer = False, False, usual, []
    stand_ins = 0  # bytes that repeat a Unicode character for older readers
    for word, number, code, sign, brace, text in _RTF_TOKEN.findall(rtf):
        if brace == b"{":
            outer.append((is_rtf_only, is_aside, page))
        elif brace and outer:
            is_rtf_only, is_aside, page = outer.pop()
        elif word == b"f":
            page = pages.get(number, usual)
        elif word == b"htmlrtf":
            is_rtf_only = number != b"0"
        elif word == b"htmltag":
            is_rtf_only, is_aside, page = False, False, usual
        elif sign == b"*" or word in (b"fonttbl", b"colortbl", b"stylesheet", b"pntext"):
            is_aside = True
        elif is_rtf_only or is_aside:
            continue
        elif word == b"u":
            stand_ins = 1
            yield chr(int(number) % 2**16)
        elif word or sign in _RTF_WORDS:
            yield _RTF_WORDS.get(word or sign, "")
        else:
            yield decoder(page).decode((bytes.fromhex(code.decode()) or sign or text)[stand_ins:])
            stand_ins = 0
