"""Pages, sites and folders."""

import shutil
from functools import partial

import pytest

from rag.connectors import sync
from rag.connectors.base import Item, ListedConnector, Listing
from rag.core.errors import UnreadableError
from rag.ingest import intake
from rag.readers.base import Upload
from rag.store.documents import Identity
from tests.pdfs import make_pdf
from tests.standins.loopback import Response
from tests.standins.website import page

URL = "http://docs.test/guide"
LOGIN_PAGE = '<html><title>Wiki</title><form>Who are you? <input type="password"></form></html>'


def statuses(results):
    return sorted(result.status for result in results)


def refresh(vault):
    """Without the embedding that `Vault.refresh` goes on to."""
    return list(sync.refresh(vault._engine, 1))


def test_a_page_and_a_pdf_are_cited_with_links_that_open_at_the_place(web, vault):
    web.pages["docs.test/guide"] = page("Guide", "The boiler is serviced by Warmhaus.")
    web.pages["docs.test/get"] = make_pdf(["A manual.", "The crane lifts 18 tonnes."])
    vault.add(f"{URL}#top", "http://docs.test/get")
    assert vault.search("boiler").passages[0].url.startswith(f"{URL}#:~:text=The%20boiler")
    assert vault.search("crane").passages[0].url == "http://docs.test/get#page=2"
    assert (vault.document("Guide").kind, vault.document("Guide").origin) == ("source", URL)


def test_a_page_is_read_again_from_its_stored_bytes(web, vault, monkeypatch):
    web.pages["docs.test/guide"] = page("Guide", "The boiler is serviced by Warmhaus.")
    vault.add(URL, description="About heating")
    sections = vault.read("Guide")
    monkeypatch.setattr("rag.readers.READER_VERSION", 99)
    assert statuses(vault.read_again()) == ["unchanged"]
    assert vault.read("Guide") == sections


@pytest.mark.parametrize(
    "response", [LOGIN_PAGE, Response("", 403), Response("", 302, {"Location": "/sso/start"})]
)
def test_a_login_page_is_a_failure_and_the_description_still_counts(web, vault, text_of, response):
    web.pages |= {"docs.test/guide": response, "docs.test/sso/start": page("Acme", "Who are you?")}
    [result] = vault.add(URL, title="Travel rules", description="Per diem rates.", wait=False)
    assert result.status == "failed" and "SYNCBOT_SITE_LOGINS" in result.message
    assert text_of(vault) == "Travel rules\n\nPer diem rates."
    web.pages["docs.test/guide"] = page("Guide", "Lunch is 14 euros.")
    refresh(vault)
    assert "Per diem" in text_of(vault) and "14 euros" in text_of(vault)
    assert vault.sources()[0].failure is None


@pytest.mark.parametrize("url", [URL, "http://nowhere.test/", "ftp://docs.test/", "http://a:b@c/"])
def test_an_address_that_gives_nothing_leaves_nothing(web, vault, url):
    [result] = vault.add(url, wait=False)
    assert result.status == "failed" and "a:b" not in result.name
    assert vault.sources() == vault.documents() == []


def test_a_refresh_asks_conditionally_and_keeps_the_last_good_text(web, vault, text_of):
    web.pages["docs.test/guide"] = page("Guide", "Lunch is 14 euros.")
    vault.add(URL, wait=False)
    assert statuses(refresh(vault)) == ["unchanged"]
    assert "If-None-Match" in web.requests[-1].headers
    web.pages["docs.test/guide"] += "<!-- made at 12:01 -->"
    assert statuses(refresh(vault)) == ["unchanged"]
    web.pages["docs.test/guide"] = page("Guide", "Lunch is 16 euros.")
    assert statuses(refresh(vault)) == ["replaced"]
    web.pages["docs.test/guide"] = Response("", 500)
    assert statuses(refresh(vault)) == ["failed"]
    assert text_of(vault) == "Lunch is 16 euros." and "500" in vault.sources()[0].failure
    vault.remove("Guide")
    assert vault.sources() == []


@pytest.fixture
def site(web):
    links = ["a", "index.html", "secret", "/shop", "http://other.test/", "a?action=edit"]
    web.pages |= {
        "docs.test/robots.txt": b"User-agent: *\nDisallow: /wiki/secret",
        "docs.test/wiki/": page("Home", "Welcome here.", *links),
        "docs.test/wiki/index.html": page("Home", "Welcome here."),
        "docs.test/wiki/a": page("A", "About apples.", "b#part", "mailto:x@docs.test"),
        "docs.test/wiki/b": page("B", "About bees.", "a"),
    }
    return "http://docs.test/wiki/"


def names(vault):
    return sorted(document.name for document in vault.documents())


def test_a_crawl_stays_under_its_prefix_and_obeys_robots_txt(web, vault, site):
    vault.add(site, site=True, wait=False)
    assert names(vault) == ["A", "B", "Home"]
    asked = {request.headers["Host"] + request.path for request in web.requests}
    assert not asked & {"docs.test/wiki/secret", "docs.test/shop", "other.test/"}
    assert not any(request.query for request in web.requests)


def test_a_crawl_resumes_and_is_bounded(web, library, vault, site):
    source = sync.register(vault._engine, vault._id, "site", site)
    crawl = sync.refresh(vault._engine, source)
    next(crawl), next(crawl)
    crawl.close()
    refresh(vault)
    assert names(vault) == ["A", "B", "Home"] and len(web.requests_for("docs.test/wiki/a")) == 1
    small = type(library)(syncbot_site_pages=2).vault("small", create=True)
    assert "SYNCBOT_SITE_PAGES" in small.add(site, site=True, wait=False)[-1].message
    assert len(small.documents()) == 2


def test_a_site_loses_only_pages_that_are_gone_and_a_removed_page_stays_out(web, vault, site):
    vault.add(site, site=True, wait=False)
    web.pages["docs.test/wiki/a"] = Response("", 500)
    del web.pages["docs.test/wiki/b"]
    refresh(vault)
    assert names(vault) == ["A", "Home"] and "wiki/a" in vault.sources()[0].failure
    web.pages["docs.test/wiki/a"] = page("A", "About apricots.")
    web.pages["docs.test/wiki/"] = page("Home", "Welcome again.", "a")
    vault.remove("A")
    refresh(vault)
    assert "A" not in names(vault)
    before = names(vault)
    web.pages.clear()
    assert statuses(refresh(vault)) == ["failed"] and names(vault) == before
    assert vault.remove_source(site) == len(before) and names(vault) == []


def test_a_sitemap_index_brings_exactly_its_pages(web, vault, site):
    xml = '<{0} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{1}</{0}>'
    urls = "".join(f"<url><loc>{url}</loc></url>" for url in (f"{site}b", "http://other.test/"))
    part = "<sitemap><loc>http://docs.test/part.xml</loc></sitemap>"
    web.pages["docs.test/sitemap.xml"] = xml.format("sitemapindex", part).encode()
    web.pages["docs.test/part.xml"] = xml.format("urlset", urls).encode()
    vault.add("http://docs.test/sitemap.xml", site=True, wait=False)
    assert names(vault) == ["B"]


def test_a_folder_is_kept_in_step(vault, write, text_of):
    folder = write("team/a.txt", "Apples.").parent
    gone = write("team/deep/b.txt", "Bees.")
    write("team/d.txt", "Dates.")
    vault.add(folder, sync=True, wait=False)
    vault.remove("d.txt")
    write("team/a.txt", "Apricots.")
    write("team/c.txt", "Cats.")
    gone.unlink()
    assert statuses(refresh(vault)) == ["added", "removed", "replaced", "skipped"]
    assert text_of(vault) == "Apricots.\nCats."


@pytest.mark.parametrize("recreated", [False, True])
def test_a_folder_that_is_missing_or_empty_deletes_nothing(vault, write, recreated):
    folder = write("team/a.txt", "Apples.").parent
    vault.add(folder, sync=True, wait=False)
    shutil.rmtree(folder)
    if recreated:
        folder.mkdir()
    assert statuses(refresh(vault)) == ["failed"] and names(vault) == ["a.txt"]
    assert "nothing was removed" in vault.sources()[0].failure


class Shelf(ListedConnector):
    """All that a further kind of source has to write."""

    kind, label = "shelf", "Shelf"

    def __init__(self, books):
        self.books, self.fetched = books, []

    def takes(self, given):
        return given.startswith("shelf:")

    def location(self, given):
        return given.lower()

    def listing(self, engine, source, password):
        def add(name):
            self.fetched.append(name)
            identity = Identity(f"shelf:{name}", name, automatic=True)
            upload = Upload(name, self.books[name].encode())
            return intake.add_upload(engine, source.vault_id, identity, upload)

        if not self.books:
            raise UnreadableError("it is out of reach.")
        return Listing([Item(f"shelf:{n}", n, t, partial(add, n)) for n, t in self.books.items()])


def test_a_new_kind_of_source_needs_only_a_listing(fast_models, vault, monkeypatch):
    shelf = Shelf({"a.txt": "Lunch is at noon.", "b.txt": "The gate closes at six."})
    monkeypatch.setattr(sync, "CONNECTORS", {shelf.kind: shelf} | sync.CONNECTORS)
    assert statuses(vault.add("shelf:Top", wait=False)) == ["added", "added"]
    shelf.books = {"a.txt": "Lunch is at noon.", "c.txt": "Tea is free."}
    assert statuses(refresh(vault)) == ["added", "removed", "unchanged"]
    assert shelf.fetched == ["a.txt", "b.txt", "c.txt"]
    shelf.books = {}
    assert statuses(refresh(vault)) == ["failed"]
    assert vault.remove_source("shelf:TOP") == 2
