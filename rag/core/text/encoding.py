"""Bytes as people save them, to clean text."""

import codecs
import re
import unicodedata

from rag.core.errors import UnreadableError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_WESTERN = ("cp1252", "mac_roman", "cp850")
_OTHER_SCRIPTS = ["gb18030", "big5", "cp932", "cp949", "cp1251", "cp1253", "cp1255", "cp1256"]
# What programs really write when they declare these.
_SUPERSETS = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
_USUAL_IN_WESTERN_TEXT = frozenset("àáâãäåæçèéêëíîïñòóôõöøùúûüßœÄÅÉÖØÜÑ¿¡€£§°«»–—‘’“”„…•\xa0")

_PLAIN = re.compile(r"[\t\n -~’“”–—•]*")
_LINE_END = re.compile(r"\r+\n|[\r\x0b\x85\u2028]")
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\ufeff\ufffe\uffff\ud800-\udfff]")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_ODD_SPACE = re.compile(r"[\xa0\u2000-\u200a\u202f]")
_LIGATURE = re.compile(r"[\ufb00-\ufb06]")


def detect_encoding(data: bytes, declared: str | None = None) -> str:
    """Declarations are often stale, so one counts only where the bytes are not Unicode."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:4096]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 and min(even, odd) < len(head) / 40:
        return "utf-16-le" if odd > even else "utf-16-be"
    as_utf8 = data.decode("utf-8", errors="replace")
    broken = as_utf8.count("\ufffd")
    # A few stray bytes do not make a UTF-8 file anything else.
    if not broken or len(as_utf8) - len(as_utf8.encode("ascii", errors="ignore")) > 4 * broken:
        return "utf-8"
    return _declared_encoding(data, declared) or _legacy_encoding(_lines_beyond_ascii(data))


def _declared_encoding(data: bytes, declared: str | None) -> str | None:
    try:
        name = codecs.lookup(declared or "").name
        name = _SUPERSETS.get(name, name)
        data.decode(name)
    except (LookupError, ValueError):
        return None
    return None if name.startswith("utf") else name


def _lines_beyond_ascii(data: bytes) -> bytes:
    """A sample that tells encodings apart, even if the first accent comes late in the file."""
    return b"\n".join(line for line in data.splitlines() if not line.isascii())[:200_000]


def _legacy_encoding(data: bytes) -> str:
    high = bytes(byte for byte in data if byte > 127)
    in_runs = sum(len(run) for run in re.findall(rb"[\x80-\xff]{3,}", data))
    if in_runs > len(high) / 2:  # whole words of such bytes: not a Latin script
        from charset_normalizer import from_bytes

        if best := from_bytes(data, cp_isolation=_OTHER_SCRIPTS).best():
            return best.encoding

    def plausibility(encoding: str) -> int:
        text = data.decode(encoding, errors="replace")
        usual = sum(char in _USUAL_IN_WESTERN_TEXT for char in text)
        return usual - 2 * len(re.findall(r"[a-z][„…€£§°«»¿¡•][a-z]|[a-z][ÄÅÉÖØÜÑ]", text))

    return max(_WESTERN, key=plausibility)


def decode(data: bytes, declared: str | None = None) -> str:
    text = data.decode(detect_encoding(data, declared), errors="replace").rstrip("\x00")
    head = text[:8192]
    if len(re.findall(r"[\x00-\x08\x0e-\x19]", head)) > max(2, len(head) / 100):
        raise UnreadableError("it is a binary file, not text. Save it as UTF-8 text or as a PDF.")
    return clean(text)


def clean(text: str) -> str:
    """One spelling for what looks the same: line ends, accents, spaces and ligatures."""
    if _PLAIN.fullmatch(text):
        return text
    text = _LINE_END.sub("\n", text).replace("\x0c", "\n\n").replace("\u2029", "\n\n")
    text = _ODD_SPACE.sub(" ", _INVISIBLE.sub("", _TERMINAL_COLOUR.sub("", text)))
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return unicodedata.normalize("NFC", text)
