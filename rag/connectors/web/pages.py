"""Turns one fetched address into a document."""

import hashlib
import re
from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote, urlsplit

from lxml import etree
from lxml.html import HtmlElement, document_fromstring

from rag import readers
from rag.connectors.web.client import NEEDS_LOGIN, Fetched, joined
from rag.core.errors import UnreadableError
from rag.core.results import Addition
from rag.engine import Engine
from rag.ingest import intake
from rag.readers.base import Reading, Section, Upload
from rag.store import documents, sources
from rag.store.documents import Identity
from rag.store.tables import SourceRow

KIND = "source"
DESCRIPTION = "Description of the source"
_LOGIN_PAGE_CHARACTERS = 1500
_LOGIN_ADDRESS = re.compile(
    r"(?:^|[/._-])(?:log[_-]?(?:in|on)|sign[_-]?in|sso|saml2?|oauth2?|authorize)(?:$|[/._-])", re.I
)
_LOGIN_TITLE = re.compile(r"(?:please )?(?:log ?in|sign[ -]?in|anmelden|iniciar sesión)\b", re.I)
_LOGIN_TITLE_CHARACTERS = 300


def read(asked_for: str, fetched: Fetched) -> Reading:
    if fetched.url != asked_for and _is_login_address(fetched.url) > _is_login_address(asked_for):
        raise _login_page()
    page = _parsed(fetched)
    asks_for_password = page is not None and any(
        field.get("type", "").lower() == "password" for field in page.iter("input")
    )
    try:
        reading = readers.read(
            Upload(f"page{_suffix(fetched)}", fetched.body, None, fetched.charset)
        )
    except UnreadableError:
        if asks_for_password:
            raise _login_page() from None
        raise
    # A long page may have a login box at its side.
    length = sum(len(section.text) for section in reading.sections)
    called_login = page is not None and _LOGIN_TITLE.match(reading.title or "")
    if (asks_for_password and length < _LOGIN_PAGE_CHARACTERS) or (
        called_login and length < _LOGIN_TITLE_CHARACTERS
    ):
        raise _login_page()
    return reading


def links(fetched: Fetched) -> list[str]:
    if (page := _parsed(fetched)) is None:
        return []
    base, found = fetched.url, []
    for element in page.iter("base", "a"):
        if element.get("href") and "nofollow" not in element.get("rel", ""):
            with suppress(UnreadableError):  # such as mailto:
                target = joined(base, element.get("href", ""))
                if element.tag == "base":
                    base = target
                else:
                    found.append(target)
    return found


def fingerprint(reading: Reading) -> str:
    """Of the text alone, since many pages differ in their markup each time they are fetched."""
    parts = [reading.title, *((each.heading, each.page, each.text) for each in reading.sections)]
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def store(engine: Engine, source: SourceRow, url: str, body: bytes, reading: Reading) -> Addition:
    with engine.db.read() as session:
        sources.get(session, source.id)  # it may have been removed during the fetch
    sections, title = list(reading.sections), reading.title
    if url == source.location and (source.title or source.description):
        about = "\n\n".join(filter(None, [source.title, source.description]))
        sections.insert(0, Section(about, heading=DESCRIPTION))
        title = title or source.title
    reading = replace(reading, title=title, sections=[replace(s, link=url) for s in sections])
    identity = Identity(
        origin=url,
        name=(source.title if url == source.location else "") or title or _last_part(url) or url,
        kind=KIND,
        author=sources.author(source),
        author_name=source.author_name,
        automatic=True,
    )
    return intake.add_content(
        engine, source.vault_id, identity, body, lambda: reading, fingerprint(reading)
    )


def store_description(engine: Engine, source: SourceRow) -> Addition | None:
    """For an address that can't be fetched: its title and description, with the last good text."""
    body, reading = b"", Reading([])
    with engine.db.read() as session:
        if found := documents.current(session, source.vault_id, source.location):
            document, version = found
            rows = documents.sections(session, source.vault_id, document.id)
            kept = [documents.as_section(row) for row in rows if row.heading != DESCRIPTION]
            body = documents.original(session, source.vault_id, document.id)
            reading = Reading(kept, version.title if kept else None, version.page_count)
    if not (source.title or source.description or reading.sections):
        return None
    return store(engine, source, source.location, body, reading)


def _suffix(fetched: Fetched) -> str:
    named = readers.suffix(_last_part(fetched.url))
    declared = readers.suffix_for(fetched.content_type)
    if fetched.body.startswith(b"%PDF-"):
        return ".pdf"
    # Servers call Markdown and CSV plain text, and anything that they don't know a stream.
    if named and readers.FORMATS.get(named) and declared in (None, ".txt"):
        return named
    if declared is None and fetched.content_type:
        kind = fetched.content_type.partition(";")[0][:60]
        raise UnreadableError(f"its type, {kind}, can't be read. Download it, and add the file.")
    return declared or ".html"


def _last_part(url: str) -> str:
    return " ".join(unquote(urlsplit(url).path.rpartition("/")[2]).split())


def _parsed(fetched: Fetched) -> HtmlElement | None:
    if "html" in (fetched.content_type or "html"):
        with suppress(etree.LxmlError, ValueError):
            return document_fromstring(fetched.body)
    return None


def _is_login_address(url: str) -> bool:
    parts = urlsplit(url)
    return bool(_LOGIN_ADDRESS.search(f"{parts.hostname}{parts.path}"))


def _login_page() -> UnreadableError:
    return UnreadableError(f"the site shows a login page instead. {NEEDS_LOGIN}")
