"""Looks for a quote in the original file, without trusting the product's readers."""

import io
import json
import logging
import re
import unicodedata
from collections.abc import Callable
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import PurePath

import pypdfium2
from pypdf import PdfReader

from evals.records import Hit
from rag.core.text.encoding import detect_encoding
from rag.labels.wording import letters, prose

logging.getLogger("pypdf").setLevel(logging.ERROR)  # it remarks on every flaw of a readable file

_TEXT_SUFFIXES = (".md", ".markdown", ".txt", ".text", ".rst", ".log")
# PDFium marks a hyphen at the end of a line with U+FFFE or U+0002. A list's bullet is often a
# symbol font's private character, or a drawing.
_LAYOUT = re.compile(r"[\s\x00-\x1f\xad\u200b\ufeff\ufffe\u2010\u2011•\ue000-\uf8ff-]")
_WORD = re.compile(r"[^\W\d_]{3,}")
_STRAY_SIGN = re.compile(r"[^\w\s.,%$€£()–—−-]")


def without_layout(text: str) -> str:
    """Only white space, hyphenation, bullets and Unicode form are set aside."""
    return _LAYOUT.sub("", unicodedata.normalize("NFKD", text))


class Originals:
    def __init__(self, original: Callable[[str], list[bytes]]) -> None:
        self._original = lru_cache(maxsize=32)(original)

    def verify(self, citation: Hit) -> bool | None:
        """None for a format or page that there is no second way to read."""
        verdicts = [_holds(data, citation) for data in self._original(citation.document)]
        return None if None in verdicts and not any(verdicts) else any(verdicts)


def _holds(data: bytes, citation: Hit) -> bool | None:
    if b"%PDF-" in data[:1024] and citation.page is not None:
        return _on_page(data, citation.page, citation.text)
    text = data.decode(detect_encoding(data), errors="replace")
    if record := _record(text):  # its id may look like a file's name
        text = record
    elif PurePath(citation.document).suffix.lower() not in _TEXT_SUFFIXES:
        return None
    # Markup is not part of a quote, so text files are compared by letters and digits.
    return letters(citation.text) in letters(text) or prose(citation.text) in prose(text)


def _record(line: str) -> str | None:
    try:
        record = json.loads(line, strict=False)
        return f"{record.get('title') or ''}\n{record['text']}"
    except (ValueError, KeyError, AttributeError):
        return None


def _on_page(data: bytes, page: int, quote: str) -> bool | None:
    """Two libraries order a page's words differently. Either may confirm the quote."""
    first = second = ""
    with suppress(pypdfium2.PdfiumError), closing(pypdfium2.PdfDocument(data)) as document:
        if not 1 <= page <= len(document):
            return False
        first = document[page - 1].get_textpage().get_text_range()
    if _stands_in(quote, first):
        return True
    with suppress(Exception):  # pypdf raises all kinds for a damaged or locked file
        second = PdfReader(io.BytesIO(data)).pages[page - 1].extract_text()
    if _stands_in(quote, second):
        return True
    return False if _is_legible(first if first.strip() else second) else None


def _stands_in(quote: str, page: str) -> bool:
    """A PDF may draw a table's cells in any order, so each is sought on its own."""
    text = without_layout(page)
    pieces = re.split(r"[\t\n]", quote) if "\t" in quote else [quote]
    return bool(text) and all(without_layout(piece) in text for piece in pieces)


def _is_legible(page: str) -> bool:
    """A scan has no text, and a font without a character map gives signs in place of words."""
    return sum(map(len, _WORD.findall(page))) > len(_STRAY_SIGN.findall(page))
