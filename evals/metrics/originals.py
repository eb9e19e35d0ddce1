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

from evals.metrics.relevance import letters
from evals.records import Hit
from rag.core.text.encoding import detect_encoding

logging.getLogger("pypdf").setLevel(logging.ERROR)  # it remarks on every flaw of a readable file

_TEXT_SUFFIXES = (".md", ".markdown", ".txt", ".text", ".rst", ".log")
# PDFium marks a hyphen at the end of a line with U+FFFE or U+0002.
_LAYOUT = re.compile(r"[\s\x00-\x1f\xad\u200b\ufeff\ufffe\u2010\u2011-]")
_LINK_TARGET = re.compile(r"(?<=\])\([^)\s]*\)")


def without_layout(text: str) -> str:
    """Only white space, hyphenation and Unicode form are set aside."""
    return _LAYOUT.sub("", unicodedata.normalize("NFKD", text))


class Originals:
    def __init__(self, original: Callable[[str], list[bytes]]) -> None:
        self._original = lru_cache(maxsize=32)(original)

    def verify(self, citation: Hit) -> bool | None:
        """None for a format that there is no second way to read."""
        verdicts = [_holds(data, citation) for data in self._original(citation.document)]
        return None if None in verdicts and not any(verdicts) else any(verdicts)


def _holds(data: bytes, citation: Hit) -> bool | None:
    if b"%PDF-" in data[:1024] and citation.page is not None:
        return _on_page(data, citation.page, without_layout(citation.text))
    text = data.decode(detect_encoding(data), errors="replace")
    if PurePath(citation.document).suffix.lower() not in _TEXT_SUFFIXES:
        try:
            record = json.loads(text, strict=False)
            title, body = record.get("title") or "", record["text"]
        except (ValueError, KeyError, AttributeError):
            return None
        text = f"{title}\n{body}"
    # Markup is not part of a quote, so text files are compared by letters and digits.
    return any(letters(citation.text) in letters(t) for t in (text, _LINK_TARGET.sub("", text)))


def _on_page(data: bytes, page: int, quote: str) -> bool | None:
    """Two libraries order a page's words differently. Either may confirm the quote."""
    first = second = ""
    with suppress(pypdfium2.PdfiumError), closing(pypdfium2.PdfDocument(data)) as document:
        if not 1 <= page <= len(document):
            return False
        first = without_layout(document[page - 1].get_textpage().get_text_range())
    if quote in first:
        return True
    with suppress(Exception):  # pypdf raises all kinds for a damaged or locked file
        second = without_layout(PdfReader(io.BytesIO(data)).pages[page - 1].extract_text())
    return quote in second if first or second else None  # a scan has no text to compare with
