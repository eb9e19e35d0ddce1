"""Which addresses belong to a site: those under its prefix that robots.txt allows."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from lxml import etree
from protego import Protego

from rag import readers
from rag.errors import UnreadableError
from rag.sources.fetching import AGENT, Fetcher, StatusError, collect, joined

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
