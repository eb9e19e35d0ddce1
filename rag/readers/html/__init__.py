"""HTML: the main text without navigation, one section for each heading."""

import re

from lxml import etree
from lxml.html import HtmlElement, HTMLParser, document_fromstring

from rag.core.errors import UnreadableError
from rag.core.text.encoding import decode
from rag.readers.base import MAX_DEPTH, TOO_DEEP, Reading, Upload
from rag.readers.html import styles
from rag.readers.html.blocks import Writer
from rag.readers.html.content import drop_non_text, main_content
from rag.readers.outline import Outline
from rag.readers.tables import one_line

_CHARSET = re.compile(rb"<(?:meta|\?xml)[^>]*?(?:charset|encoding)\s*=\s*[\"']?([\w-]+)", re.I)
# The parser drops whatever follows these, which browsers show.
_EARLY_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)


def read(upload: Upload) -> Reading:
    meta = _CHARSET.search(upload.data, 0, 8192)
    return from_html(decode(upload.data, upload.encoding or (meta[1].decode() if meta else None)))


def from_html(source: str) -> Reading:
    page = _parsed(source)
    if page is None:
        return Reading([])
    outline = Outline()
    recorded = one_line(page.findtext("head/title") or "")
    outline.warn(*_as_shown(page))
    content = main_content(page)
    outline.title = _title(recorded, page)
    _write(content, outline)
    return outline.reading()


def write_whole(source: str, outline: Outline) -> None:
    """For HTML that is all content, such as an e-mail's."""
    if (page := _parsed(source)) is not None:
        outline.warn(*_as_shown(page))
        _write(page, outline)


def _parsed(source: str) -> HtmlElement | None:
    parser = HTMLParser(encoding="utf-8", huge_tree=True)
    try:
        page = document_fromstring(_EARLY_END.sub("", source).encode(), parser)
    except etree.ParserError:  # it has no element at all
        return None
    if any("depth" in error.message for error in parser.error_log):  # it dropped the rest
        raise UnreadableError(TOO_DEEP)
    return page


def _as_shown(page: HtmlElement) -> list[str]:
    warnings = styles.apply(page)
    drop_non_text(page)
    # Old editors leave these open, which nests a page deeper than can be walked.
    etree.strip_tags(page, "font", "b", "i", "u")
    if page.xpath("/*" * (MAX_DEPTH + 1)):
        raise UnreadableError(TOO_DEEP)
    return warnings


def _write(content: HtmlElement, outline: Outline) -> None:
    styles.add_addresses(content)
    writer = Writer(outline)
    writer.write(content)
    writer.end_paragraph(is_last=True)


def _title(recorded: str, page: HtmlElement) -> str | None:
    """The main heading, if the recorded title only adds the site's name to it."""
    headings = (one_line(heading.text_content()) for heading in page.iter("h1"))
    shown = max((heading for heading in headings if heading in recorded), key=len, default="")
    return (shown or recorded)[:300] or None
