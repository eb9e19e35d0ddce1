"""Refreshes one web page, or crawls a site. The crawl's queue is in SQL, so it can be resumed."""

import re
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from urllib.parse import unquote, urlsplit

from lxml import etree
from protego import Protego

from rag import readers
from rag.connectors.base import Connector
from rag.connectors.web import pages
from rag.connectors.web.client import (
    AGENT,
    Fetched,
    Fetcher,
    StatusError,
    collect,
    joined,
    normalized,
)
from rag.core.errors import UnreadableError
from rag.core.i18n import Phrase
from rag.core.results import Addition
from rag.engine import Engine
from rag.ingest import files, intake
from rag.readers.base import NoTextError, Reading
from rag.store import documents, sources, vaults
from rag.store.tables import SourceItemRow, SourceRow

WEB_PAGE = Phrase("Web page")
WEBSITE = Phrase("Website")

_GONE = (404, 410)
_SLOW_DOWN = 429
_MOST_SITEMAPS = 50
_MOST_SITEMAP_BYTES = 50 * 2**20
_LONGEST_DELAY_SECONDS = 10.0
_NOT_PAGES = re.compile(r"\.(?:css|js|json|xml|rss|atom|ico|svg|woff2?|zip|gz|tgz|mp[34]|exe|dmg)$")
# A wiki links each page to its own editor and history, and to ending the operator's login.
_ACTIONS = re.compile(
    r"[?&](?:action|do|oldid|diff|printable|replytocom)=|/(?:log|sign)[_-]?out\b|/Special:", re.I
)


def is_sitemap(url: str) -> bool:
    return urlsplit(url).path.endswith((".xml", ".xml.gz"))


class Bounds:
    def __init__(self, fetcher: Fetcher, start: str) -> None:
        self._fetcher, self._start = fetcher, start
        address = start.partition("?")[0]
        folder, _, last = address.rpartition("/")
        is_file = is_sitemap(start) or last.endswith((".php", ".aspx", ".action"))
        is_file |= readers.suffix(last) in readers.FORMATS.keys() - {""}
        self._prefix = f"{folder}/" if is_file or not last else f"{address}/"
        self._robots = self._read_robots()
        self.delay = min(self._robots.crawl_delay(AGENT) or 0, _LONGEST_DELAY_SECONDS)

    def contain(self, url: str) -> bool:
        path = unquote(urlsplit(url).path).lower()
        inside = url == self._start or f"{url.partition('?')[0]}/".startswith(self._prefix)
        escapes = ".." in re.split(r"[/\\;]", path)
        unwanted = _NOT_PAGES.search(path) or readers.is_image(path) or _ACTIONS.search(url)
        return inside and not escapes and not unwanted and self._robots.can_fetch(url, AGENT)

    def listed_pages(self) -> Iterator[str]:
        """What the sitemaps list. Only one that was asked for by name has to exist."""
        waiting = [self._start]
        if not is_sitemap(self._start):
            usual = [f"{self._prefix}sitemap.xml", joined(self._start, "/sitemap.xml")]
            waiting = list(dict.fromkeys([*self._robots.sitemaps, *usual]))
        for done, sitemap in enumerate(waiting):  # an index appends to it
            if done == _MOST_SITEMAPS:
                return
            try:
                is_index, urls = self._read_sitemap(joined(self._start, sitemap))
            except UnreadableError:
                if sitemap == self._start:
                    raise
                continue
            if is_index:
                waiting += [url for url in urls[:_MOST_SITEMAPS] if url not in waiting]
            else:
                yield from filter(self.contain, urls)

    def _read_robots(self) -> Protego:
        try:
            body = self._fetcher.get(joined(self._start, "/robots.txt")).body
        except StatusError as error:
            if error.status >= 500 or error.status == 429:  # its wishes are unknown
                raise
            body = b""
        return Protego.parse(body[: 2**19].decode("utf-8-sig", errors="replace"))

    def _read_sitemap(self, url: str) -> tuple[bool, list[str]]:
        if urlsplit(url).netloc != urlsplit(self._start).netloc:
            return False, []
        body = self._fetcher.get(url).body
        try:
            body = collect([body], _MOST_SITEMAP_BYTES, compressed=body.startswith(b"\x1f\x8b"))
            root = etree.fromstring(body.strip(), etree.XMLParser(resolve_entities=False))
        except (etree.LxmlError, zlib.error):
            raise UnreadableError("it is not a sitemap. Give the site's first page.") from None
        urls = []
        for location in root.iterfind("{*}*/{*}loc"):
            with suppress(UnreadableError):
                urls.append(joined(url, location.text or ""))
        return etree.QName(root).localname == "sitemapindex", urls


class _Web(Connector):
    takes_a_title = True

    def takes(self, given: str) -> bool:
        return files.is_url(given)

    def location(self, given: str) -> str:
        return normalized(given)

    def after_failure(self, engine: Engine, source: SourceRow) -> Addition | None:
        described = pages.store_description(engine, source)
        if described and described.document_id:
            with engine.db.write() as session:
                sources.add_items(session, source.id, [source.location])
                if not self.is_one_document and sources.count_items(session, source.id) == 1:
                    sources.update_items(session, source.id, state="failed")  # no crawl to resume
        return described


class Page(_Web):
    kind, label = "page", WEB_PAGE
    is_one_document = True

    def refresh(
        self, engine: Engine, source: SourceRow, password: str | None
    ) -> Iterator[Addition]:
        return _read_page(engine, source)

    def can_pause(self, engine: Engine, source: SourceRow, last: Addition) -> bool:
        return False


class Site(_Web):
    kind, label = "site", WEBSITE

    def refresh(
        self, engine: Engine, source: SourceRow, password: str | None
    ) -> Iterator[Addition]:
        return _crawl(engine, source)

    def can_pause(self, engine: Engine, source: SourceRow, last: Addition) -> bool:
        with engine.db.read() as session:
            is_under_way = sources.next_due(session, source.id) is not None
        return is_under_way and last.name != source.location


def _fetcher(engine: Engine, source: SourceRow) -> Fetcher:
    """A member's source gets a login only in the vaults that the operator named for it."""
    with engine.db.read() as session:
        vault = vaults.get(session, source.vault_id)
    logins = {
        host: login
        for host, login in engine.settings.syncbot_site_logins.items()
        if not source.author_id or vault.key in map(str.casefold, login.vaults)
    }
    return Fetcher(engine.settings.syncbot_allowed_hosts.replace(",", " ").split(), logins)


def _read_page(engine: Engine, source: SourceRow) -> Iterator[Addition]:
    with engine.db.write() as session:
        sources.add_items(session, source.id, [source.location])
        item = sources.items(session, source.id)[0]
    with _fetcher(engine, source) as fetcher:
        fetched = fetcher.get(item.origin, item.etag, item.last_modified)
    if fetched.unchanged:
        yield _unchanged(engine, source, item)
        return
    added = pages.store(engine, source, item.origin, fetched.body, pages.read(item.origin, fetched))
    _record(engine, item, "read", fetched)
    yield added


def _crawl(engine: Engine, source: SourceRow) -> Iterator[Addition]:
    limit = engine.settings.syncbot_site_pages
    with _fetcher(engine, source) as fetcher:
        start = source.location
        if not is_sitemap(start):  # the site is wherever its first page leads
            first = fetcher.get(start)
            start = _checked_start(start, first)
        bounds = Bounds(fetcher, start)
        with engine.db.read() as session:
            resuming = sources.next_due(session, source.id) is not None
        if not resuming:
            _begin(engine, source, bounds, start)
        while item := _next(engine, source):
            yield _visit(engine, source, fetcher, bounds, item)
            time.sleep(bounds.delay)
    with engine.db.write() as session:
        if not sources.count_items(session, source.id, "read"):
            raise UnreadableError("none of its pages could be read. Check the address.")
        is_full = sources.count_items(session, source.id) >= limit
        removed = [
            name
            for item in sources.items(session, source.id, "gone")
            for name in sources.drop_item(session, source, item)
        ]
    yield from (Addition(name=name, status="removed") for name in removed)
    if is_full:
        advice = f"the crawl stopped at {limit:,} pages. Raise SYNCBOT_SITE_PAGES for more."
        yield Addition(name=source.location, status="skipped", message=advice)


def _checked_start(asked_for: str, first: Fetched) -> str:
    with suppress(NoTextError):  # a page of nothing but links is a good start
        pages.read(asked_for, first)
    stays_on_page = first.url.rstrip("/") == asked_for.rstrip("/")
    leads_deeper = first.url.startswith(asked_for.rstrip("/") + "/")
    return asked_for if stays_on_page or leads_deeper else first.url


def _begin(engine: Engine, source: SourceRow, bounds: Bounds, start: str) -> None:
    limit = engine.settings.syncbot_site_pages
    seeds = [*filter(bounds.contain, [start]), *islice(bounds.listed_pages(), limit)]
    if not seeds:
        raise UnreadableError(
            "it lists no page under its address that robots.txt allows. Add single pages instead."
        )
    with engine.db.write() as session:
        sources.update_items(session, source.id, state="due", failure=None)
        sources.add_items(session, source.id, seeds, limit)


def _next(engine: Engine, source: SourceRow) -> SourceItemRow | None:
    with engine.db.read() as session:
        return sources.next_due(session, source.id)


def _visit(
    engine: Engine, source: SourceRow, fetcher: Fetcher, bounds: Bounds, item: SourceItemRow
) -> Addition:
    url, fetched = item.origin, None
    try:
        if not bounds.contain(url):
            return _skip(engine, item, "robots.txt does not allow it.", state="gone")
        fetched = fetcher.get(url, item.etag, item.last_modified)
        if fetched.unchanged:
            _record(engine, item, "read")
            return _unchanged(engine, source, item)
        if not is_sitemap(source.location):
            _queue_links(engine, source, bounds, fetched)
        reading = pages.read(url, fetched)
    except NoTextError as error:
        return _skip(engine, item, str(error))
    except UnreadableError as error:
        status = error.status if isinstance(error, StatusError) else None
        if status == _SLOW_DOWN:
            raise
        if status in _GONE:
            return _skip(engine, item, str(error), state="gone")
        with engine.db.write() as session:
            sources.update_item(session, item.id, state="failed", failure=str(error))
        return intake.failure(url, error)
    if not bounds.contain(fetched.url):
        return _skip(engine, item, "it leads out of the site.")
    if _is_held_otherwise(engine, source, url, reading):
        return _skip(engine, item, "the vault has this page already.")
    added = pages.store(engine, source, url, fetched.body, reading)
    _record(engine, item, "read", fetched)
    return added


def _queue_links(engine: Engine, source: SourceRow, bounds: Bounds, fetched: Fetched) -> None:
    inside = list(filter(bounds.contain, dict.fromkeys(pages.links(fetched))))
    with engine.db.write() as session:
        wanted = [url for url in inside if not documents.is_excluded(session, source.vault_id, url)]
        sources.add_items(session, source.id, wanted, engine.settings.syncbot_site_pages)


def _is_held_otherwise(engine: Engine, source: SourceRow, url: str, reading: Reading) -> bool:
    """As a source of its own, or under another address, as `/` and `/index.html` are."""
    with engine.db.read() as session:
        own = sources.find(session, source.vault_id, url)
        if own and own.id != source.id:
            return True
        if documents.current(session, source.vault_id, url):
            return False
        twin = documents.with_content(session, source.vault_id, pages.fingerprint(reading))
        return twin is not None


def _skip(engine: Engine, item: SourceItemRow, why: str, state: str = "read") -> Addition:
    _record(engine, item, state)
    return Addition(name=item.origin, status="skipped", message=why)


def _record(
    engine: Engine, item: SourceItemRow, state: str, fetched: Fetched | None = None
) -> None:
    validators = {}
    if fetched:
        headers = fetched.headers
        validators = {"etag": headers.get("etag"), "last_modified": headers.get("last-modified")}
    with engine.db.write() as session:
        sources.update_item(session, item.id, state=state, failure=None, **validators)


def _unchanged(engine: Engine, source: SourceRow, item: SourceItemRow) -> Addition:
    with engine.db.read() as session:
        found = documents.current(session, source.vault_id, item.origin)
    name, document_id = (found[0].name, found[0].id) if found else (item.origin, None)
    return Addition(name=name, status="unchanged", document_id=document_id)
