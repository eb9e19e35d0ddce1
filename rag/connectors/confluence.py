"""Follows the pages and attachments of a Confluence space: `confluence:SPACE`.

A page with a read restriction, its own or an ancestor's, is left out with its attachments.
"""

import html
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, quote, urlsplit

from lxml import etree

from rag.connectors import remote
from rag.connectors.base import ItemAway
from rag.connectors.remote import Content, Entry, Refused, RemoteConnector, Visit
from rag.core.errors import UnreadableError
from rag.core.i18n import Phrase
from rag.core.settings import Settings

SPACE = Phrase("Confluence space")

Json = dict[str, Any]

_KEY = re.compile(r"confluence:(?:https?://\S*?/(?:spaces|display)/([^/?#\s]+)\S*|(\S+))", re.I)
_REFUSED = (
    "Confluence refused the token. Check CONFLUENCE_TOKEN. "
    "Cloud also needs CONFLUENCE_EMAIL, and Data Center needs it unset."
)
_CUT_OFF = "Confluence gave only part of a list. Try again later."


class Confluence(RemoteConnector):
    kind, label, prefix = "confluence", SPACE, "confluence:"
    longest_interval = timedelta(hours=6)

    def location(self, given: str) -> str:
        found = _KEY.fullmatch(given.strip())
        if not found or not re.fullmatch(r"\w+|~[\w.@:-]+", key := found[1] or found[2]):
            raise UnreadableError("it names no space. Write its key, as in confluence:ENG.")
        return self.prefix + key

    def host(self, settings: Settings, location: str) -> str:
        return urlsplit(settings.confluence_url or "").hostname or "Confluence"

    def check(self, settings: Settings, location: str) -> None:
        with closing(_Site(settings)) as site:
            site.space(location.removeprefix(self.prefix))

    def entries(self, visit: Visit) -> Iterator[Entry]:
        key = visit.source.location.removeprefix(self.prefix)
        with closing(_Site(visit.settings)) as site:
            yield from _Space(visit, site, visit.once("space", partial(site.space, key))).entries()
            site.space(key)  # if access ended on the way, the rest only seemed to be gone


class _Site:
    def __init__(self, settings: Settings) -> None:
        from atlassian.rest_client import AtlassianRestAPI

        if not settings.confluence_url or not settings.confluence_token:
            raise UnreadableError(
                "CONFLUENCE_URL and CONFLUENCE_TOKEN are not both set. Set them, "
                "and for Cloud also CONFLUENCE_EMAIL."
            )
        logging.getLogger("atlassian").setLevel(logging.WARNING)  # below that, it logs pages
        token, url = settings.confluence_token.get_secret_value(), settings.confluence_url
        self.is_cloud = bool(settings.confluence_email)
        self.url = url.rstrip("/").removesuffix("/wiki") + "/wiki" if self.is_cloud else url
        login: Json = {"token": token}
        if self.is_cloud:
            login = {"username": settings.confluence_email, "password": token}
        self._client = AtlassianRestAPI(self.url, retry_with_header=False, **login)

    def close(self) -> None:
        self._client.close()

    def _request(self, path: str, accept: str, **query: Any) -> Any:
        try:
            response = self._client.request(
                path=path, params=query, headers={"Accept": accept}, advanced_mode=True
            )
        except OSError:
            raise UnreadableError(
                "Confluence can't be reached. Check CONFLUENCE_URL, or try again later."
            ) from None
        status, wait = response.status_code, response.headers.get("Retry-After")
        if status == 429 or (status == 403 and (wait or "rate limit" in response.text.lower())):
            raise remote.wait_for(wait)
        return response

    def get(self, path: str, **query: Any) -> Json | None:
        """None if there is no such thing, for this account."""
        response = self._request(path, "application/json", **query)
        if response.status_code in (401, 403):
            raise UnreadableError(_REFUSED)
        try:
            found: Json = response.json()
        except ValueError:  # a proxy's page, whatever its status
            raise UnreadableError(
                f"something other than Confluence answered ({response.status_code}). "
                "Check CONFLUENCE_URL, or try again later."
            ) from None
        if response.status_code not in (200, 404):
            raise UnreadableError(
                f"Confluence answered with the error {response.status_code}. Try again later."
            )
        return found if response.status_code == 200 else None

    def download(self, path: str) -> bytes:
        """The client drops the login when it is sent on to the media host."""
        response = self._request(path, "*/*")
        if response.status_code in (403, 404):
            raise Refused("it may not be downloaded, or has been deleted.")
        if response.status_code != 200:
            raise ItemAway(f"its download gave the error {response.status_code}.")
        return bytes(response.content)

    def space(self, key: str) -> Json:
        # With a token that has expired, a site may show its public pages as if they were all.
        if (self.get("rest/api/user/current") or {}).get("type", "anonymous") == "anonymous":
            raise UnreadableError(_REFUSED)
        space: Json | None
        if self.is_cloud:
            found = self.get("api/v2/spaces", keys=key) or {}
            space = next(
                (each | {"_links": found["_links"]} for each in found.get("results", ())), None
            )
        else:
            space = self.get(f"rest/api/space/{quote(key)}")
        if not space:
            raise UnreadableError(
                "there is no such space, or the account may not view it. "
                "Check its key, which follows /spaces/ in its address."
            )
        return space


class _Page(NamedTuple):
    id: str
    title: str
    version: Json
    link: str
    parent: str | None
    ancestors: list[str] | None
    """Cloud's list gives only the parent."""


class _Space:
    def __init__(self, visit: Visit, site: _Site, space: Json) -> None:
        self._visit, self._site, self._space = visit, site, space
        self._base = (space["_links"].get("base") or site.url).rstrip("/")
        self._origin = f"{self._base}/pages/viewpage.action?pageId="

    def entries(self) -> Iterator[Entry]:
        pages = self._pages()
        if not pages:
            raise UnreadableError("the space shows no pages, so nothing was removed.")
        restricted = 0
        for page in pages.values():
            if any(self._is_restricted(id_, id_ in pages) for id_ in self._line_of(page, pages)):
                restricted += 1  # even its title may be a secret
                self._visit.skip(f"Page {page.id}", "only some people may read it in Confluence.")
                continue
            stamp, fetch = f"{page.version['number']} {page.title}", partial(self._content, page)
            yield Entry(self._origin + page.id, page.title, stamp, fetch, suffix=".html")
            yield from self._attachments(page)
        if restricted:
            self._visit.remark = f"Pages left out for their read restrictions: {restricted:,}."

    def _get(self, path: str, **query: Any) -> Json | None:
        return self._visit.once((path, repr(query)), partial(self._site.get, path, **query))

    def _all(self, path: str, **query: Any) -> list[Json]:
        """Only the query of a `next` link is used: its path may lack a gateway's prefix."""
        results: list[Json] = []
        query["limit"], seen = 100, set()
        while (batch := self._get(path, **query)) and "results" in batch:
            results += batch["results"]
            if not (following := batch.get("_links", {}).get("next")):
                return results
            if following in seen:
                break
            seen.add(following)
            query |= parse_qsl(urlsplit(following).query)
        raise UnreadableError(_CUT_OFF)

    def _pages(self) -> dict[str, _Page]:
        if self._site.is_cloud:
            found = self._all(f"api/v2/spaces/{self._space['id']}/pages", status="current")
        else:
            query = {"spaceKey": self._space["key"], "type": "page", "expand": "version,ancestors"}
            found = self._all("rest/api/content", **query)
            # It pages by offset, so a deletion on the way hides some other page.
            held = [o.removeprefix(self._origin) for o in self._visit.known]
            for id_ in sorted({*filter(str.isdecimal, held)} - {each["id"] for each in found}):
                page = self._get(f"rest/api/content/{id_}", expand="version,ancestors,space")
                if page and (page["status"], page["space"]["key"]) == (
                    "current",
                    query["spaceKey"],
                ):
                    found.append(page)
        return {
            each["id"]: _Page(
                each["id"],
                each["title"],
                each["version"],
                self._base + each["_links"]["webui"],
                each.get("parentId"),
                None if self._site.is_cloud else [above["id"] for above in each["ancestors"]],
            )
            for each in found
        }

    def _line_of(self, page: _Page, pages: dict[str, _Page]) -> list[str | None]:
        """The page and its ancestors, from the top. None stands for those that can't be known."""
        line = [page.id]
        while page.parent in pages and page.parent not in line:
            page = pages[page.parent or ""]
            line.insert(0, page.id)
        if not page.parent:
            return [*(page.ancestors or ()), *line]
        # The parent is a folder or the like, which can be restricted too.
        above = (self._get(f"api/v2/pages/{page.id}/ancestors", limit=250) or {}).get("results")
        return [*(each["id"] for each in above), *line] if above else [None]

    def _is_restricted(self, id_: str | None, is_listed: bool) -> bool:
        path = f"rest/api/content/{id_}/restriction/byOperation/read"
        if not (found := id_ and self._get(path, expand="restrictions.user,restrictions.group")):
            if is_listed:  # deleted just now, or the site has a fault
                raise UnreadableError(_CUT_OFF)
            return True
        try:
            return any(found["restrictions"][who]["results"] for who in ("user", "group"))
        except KeyError:
            raise UnreadableError(
                "Confluence does not say who may read its pages. Check the token's scopes."
            ) from None

    def _content(self, page: _Page) -> Content:
        if self._site.is_cloud:
            found = self._site.get(f"api/v2/pages/{page.id}", **{"body-format": "storage"})
        else:
            found = self._site.get(f"rest/api/content/{page.id}", expand="body.storage")
        if not found:
            raise Refused("it has been deleted, or may no longer be read.")

        def anchor(heading: str) -> str:
            if self._site.is_cloud:
                return quote(heading.replace(" ", "-"))
            return heading and quote(f"{page.title}-{heading}".replace(" ", ""))

        data = remote.web_page(page.title, as_html(found["body"]["storage"]["value"], self._name))
        author, date = self._last_edit(page.version)
        return Content(data, author, date, page.link, lambda every: list(map(anchor, every)))

    def _attachments(self, page: _Page) -> Iterator[Entry]:
        old_path = f"rest/api/content/{page.id}/child/attachment"
        if self._site.is_cloud:
            found = self._all(f"api/v2/pages/{page.id}/attachments", status="current")
        else:
            found = self._all(old_path, expand="version")
        for each in (each for each in found if self._visit.takes_file(each["title"])):
            # On Cloud, the link that is listed refuses API tokens.
            cloud_path = f"{old_path}/{each['id']}/download"
            path = cloud_path if self._site.is_cloud else each["_links"]["download"]
            yield Entry(
                f"confluence:{self._base}/{each['id']}",
                each["title"],
                f"{each['version']['number']} {page.id} {each['title']}",
                partial(self._attachment, each, path),
                each.get("fileSize") or each.get("extensions", {}).get("fileSize") or 0,
            )

    def _attachment(self, attachment: Json, path: str) -> Content:
        author, date = self._last_edit(attachment["version"])
        link = self._base + attachment["_links"]["webui"]
        return Content(self._site.download(path), author, date, link)

    def _last_edit(self, version: Json) -> tuple[str | None, datetime]:
        author = version.get("by", {}).get("displayName") or self._name(version.get("authorId"))
        when = datetime.fromisoformat(version.get("createdAt") or version["when"])
        return author, when.astimezone(UTC)

    def _name(self, user: str | None) -> str | None:
        def look_up() -> str | None:
            query = {"accountId" if self._site.is_cloud else "key": user}
            try:
                return (self._site.get("rest/api/user", **query) or {}).get("displayName")
            except UnreadableError:  # the account may not see profiles
                return None

        return self._visit.once(("user", user), look_up) if user else None


# Confluence's storage format is XHTML with tags of its own.

_CDATA = re.compile(r"<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
_TAG = re.compile(r"</?\w[^<>]*>")
_PREFIX = re.compile(r"(?<=[</\s])(ac|ri|at):")
_CALL_OUTS = ("info", "note", "tip", "warning")
_INLINE_MACROS = {"status": "title", "jira": "key"}
_UNSHOWN = (
    *("ac-parameter", "ac-placeholder", "ac-adf-attribute", "ac-adf-parameter"),
    *("ac-task-id", "ac-task-uuid", "ac-task-status"),
)
_SIGNS = {"tick": "✓", "cross": "✗", "warning": "⚠", "question": "?", "plus": "+", "minus": "−"}
_AS_HTML = {
    **dict.fromkeys(["ac-layout-cell", "ac-rich-text-body", "ac-adf-content", "ac-caption"], "div"),
    **{"ac-plain-text-body": "pre", "ac-task-list": "ul", "ac-task": "li"},
}


def as_html(storage: str, name_of: Callable[[str | None], str | None]) -> str:
    """Macros become their text. Those that show other pages don't: those may be restricted."""
    text = _CDATA.sub(lambda found: html.escape(found[1]), storage)
    text = re.sub(r"&\w+;", lambda found: html.escape(html.unescape(found[0])), text)
    text = _TAG.sub(lambda found: _PREFIX.sub(r"\1-", found[0]), text)
    parser = etree.XMLParser(recover=True, resolve_entities=False, huge_tree=True)
    root = etree.fromstring(f"<div>{text}</div>", parser)
    for element in list(root.iter(etree.Element)):
        if words := _words_of(element, name_of):
            element.text = words + (element.text or "")
        if element.tag == "ac-adf-extension" and element.find(".//ac-adf-content") is not None:
            etree.strip_elements(element, "ac-adf-fallback", with_tail=False)
        if element.tag == "ac-structured-macro" and element.xpath("*[contains(name(), '-body')]"):
            element.tag = "div"
    etree.strip_elements(root, *_UNSHOWN, with_tail=False)
    for element in root.iter(*_AS_HTML):
        element.tag = _AS_HTML[element.tag]
    own = {e.tag for e in root.iter(etree.Element) if e.tag.startswith(("ac-", "ri-", "at-"))}
    etree.strip_tags(root, *own)
    return etree.tostring(root, encoding="unicode", method="html")


def _words_of(element: Any, name_of: Callable[[str | None], str | None]) -> str:
    """What Confluence shows for an element that holds it in attributes or parameters."""
    target = element.xpath(
        "string((.//@ri-content-title|.//@ri-filename|.//@ri-space-key)[last()])"
    )
    match element.tag:
        case "time":
            return "" if element.text else str(element.get("datetime", ""))
        case "ac-emoticon":
            return str(_SIGNS.get(element.get("ac-name")) or element.get("ac-emoji-fallback", ""))
        case "ac-task":
            return "☑ " if element.findtext("ac-task-status") == "complete" else "☐ "
        case "ac-link" if not element.xpath("*[contains(name(), '-body')]"):
            user = element.xpath("string(ri-user/@ri-account-id|ri-user/@ri-userkey)")
            page = element.xpath("string(*/@ri-filename|*/@ri-content-title)")
            return (name_of(user) or "[…]") if user else str(page or target)
        case "ac-structured-macro":
            name = element.get("ac-name", "")
            said = element.findtext(f"ac-parameter[@ac-name='{_INLINE_MACROS.get(name, 'title')}']")
            if name in ("include", "excerpt-include", "view-file"):
                return f"(See {target}.)"
            label = f"{name.capitalize()}: " if name in _CALL_OUTS else ""
            return label + (said or "")
    return ""
