"""Bytes as people save them, to clean text."""

import re
import unicodedata

import webencodings

from rag.core.errors import UnreadableError

_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# Each further code page would now and then be mistaken for the Western one.
_OTHER_SCRIPTS = ["cp1251", "cp932", "cp949", "big5", "gb18030"]

_PLAIN = re.compile(r"[\t\n -~’“”–—•]*")
_LINE_END = re.compile(r"\r+\n|[\r\x0b\x85\u2028]")
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\ufeff\ufffe\uffff\ud800-\udfff]")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_ODD_SPACE = re.compile(r"[\xa0\u2000-\u200a\u202f]")
_LIGATURE = re.compile(r"[\ufb00-\ufb06]")


def detect_encoding(data: bytes, declared: str | None = None, western: str = "cp1252") -> str:
    """Declarations are often stale, so one counts only where the bytes are not Unicode."""
    import chardet  # its models are slow to load

    label = webencodings.lookup(declared or "")  # as browsers take it: Latin-1 is Windows-1252
    legacy = [western, *_OTHER_SCRIPTS]
    if label and not label.name.startswith(("utf", "x-", "replacement")):
        legacy = [label.codec_info.name]
    guesses = chardet.detect_all(
        data,
        ignore_threshold=True,
        max_bytes=len(data) + 1,
        include_encodings=_UNICODE + legacy,
        no_match_encoding=legacy[0],
        compat_names=False,
    )
    best = max(guesses, key=lambda guess: (guess["confidence"], guess["encoding"] == western))
    return (best["encoding"] or "utf-8").replace("ascii", "utf-8")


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
