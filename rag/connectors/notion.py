"""Follows a Notion page or database with all that is under it: `notion:PAGE`.

Search misses pages, so this walks down. A page's item notes what it leads to, for the next walk.
"""

import csv
import hashlib
import io
import json
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from html import escape
from itertools import groupby
from typing import Any
from urllib.parse import unquote, urlsplit

import httpx

from rag.connectors import remote
from rag.connectors.base import ItemAway
from rag.connectors.remote import Content, Entry, Refused, RemoteConnector, Visit
from rag.connectors.web.client import Fetcher
from rag.core.errors import UnreadableError
from rag.core.i18n import Phrase
from rag.core.settings import Settings
from rag.store.tables import now

NOTION_PAGE = Phrase("Notion page")

Json = dict[str, Any]

_VERSION = "2025-09-03"
_ID = re.compile(r"([\da-f]{32})/?$")
_UNSETTLED = timedelta(minutes=2)  # times are whole minutes, so a fresh page may change unseen
_TRUSTED = timedelta(days=7)  # some edits by other integrations leave a page's time as it was
_NOT_SHARED = (
    "the page is deleted, or not shared with the integration. "
    "In Notion, open its ••• menu, choose Connections, and add the integration."
)
_HEADINGS = {"heading_1": "h2", "heading_2": "h3", "heading_3": "h4", "heading_4": "h5"}
_LISTS = {"bulleted_list_item": "ul", "to_do": "ul", "numbered_list_item": "ol"}
_QUIET = logging.Logger("notion", logging.CRITICAL)  # the client would log titles
_QUIET.addHandler(logging.NullHandler())


class Notion(RemoteConnector):
    kind, label, prefix = "notion", NOTION_PAGE, "notion:"
    longest_interval = timedelta(hours=6)

    def location(self, given: str) -> str:
        address, _, query = given.strip().lower().partition("#")[0].partition("?")
        peeked = re.search(r"\bp=([\da-f]{32})", query)  # a page opened beside another
        if not (found := peeked or _ID.search(address.replace("-", ""))):
            raise UnreadableError("it names no page. Write notion: and then the page's link.")
        return self.prefix + found[1]

    def host(self, settings: Settings, location: str) -> str:
        return urlsplit(settings.notion_api_url).netloc

    def check(self, settings: Settings, location: str) -> None:
        with closing(_Api(settings)) as api:
            api.top(location.removeprefix(self.prefix))

    def entries(self, visit: Visit) -> Iterator[Entry]:
        top = visit.source.location.removeprefix(self.prefix)
        with closing(_Api(visit.settings)) as api:
            yield from _Walk(visit, api).under(visit.once("top", partial(api.top, top)))
            api.top(top)  # if it was unshared on the way, the rest only seemed to be gone


class _Api:
    def __init__(self, settings: Settings) -> None:
        from notion_client import Client

        if not settings.notion_token:
            raise UnreadableError(
                "NOTION_TOKEN is not set. Make an internal integration at "
                "notion.so/profile/integrations, and set its secret."
            )
        self.sdk = Client(
            auth=settings.notion_token.get_secret_value(),
            base_url=settings.notion_api_url.rstrip("/"),
            notion_version=_VERSION,
            retry=False,
            logger=_QUIET,
        )

    def close(self) -> None:
        self.sdk.close()

    def call(
        self, method: Callable[..., Any], id_: str, absent: tuple[int, ...] = (404,), **more: Any
    ) -> Json | None:
        """None for what is in the trash, or gives a status in `absent`."""
        from notion_client.errors import APIResponseError, HTTPResponseError, RequestTimeoutError

        try:
            found: Json = method(id_, **more)
        except HTTPResponseError as error:
            if error.status in (429, 529):
                raise remote.wait_for(error.headers.get("retry-after")) from None
            if error.status in absent and isinstance(error, APIResponseError):  # not a proxy's
                return None
            causes = {
                401: "Notion refused the token. Check NOTION_TOKEN.",
                403: "the integration may not read content. Allow that in its Capabilities.",
            }
            otherwise = f"Notion answered with the error {error.status}. Try again later."
            raise UnreadableError(causes.get(error.status, otherwise)) from None
        except (RequestTimeoutError, httpx.HTTPError, ValueError):
            raise UnreadableError("Notion can't be reached. Try again later.") from None
        return None if found.get("in_trash") or found.get("archived") else found

    def top(self, id_: str) -> Json:
        for method in (self.sdk.pages.retrieve, self.sdk.databases.retrieve):
            if found := self.call(method, id_, (400, 404)):
                return found
        raise UnreadableError(_NOT_SHARED)


@dataclass
class _Body:
    html: str = ""
    anchors: list[tuple[str, str]] = field(default_factory=list)
    leads_to: list[list[str]] = field(default_factory=list)
    """The kind and id of each page and database; of a file, also its name and stamp."""
    borrows: bool = False
    """It shows blocks of another page, which change without it."""


class _Walk:
    def __init__(self, visit: Visit, api: _Api) -> None:
        self._visit, self._api, self._sdk = visit, api, api.sdk
        self._waiting: list[list[str]] = []
        self._objects: dict[str, Json] = {}

    def under(self, top: Json) -> Iterator[Entry]:
        self._queue(top)
        seen = set()
        while self._waiting:
            kind, id_, *file = self._waiting.pop()
            if id_ in seen:
                continue
            seen.add(id_)
            if kind == "file":
                name, stamp, page_id = file
                if self._visit.takes_file(name):
                    yield Entry(f"notion:{id_}", name, stamp, partial(self._file, id_, page_id))
            elif kind == "page":
                if page := self._objects.get(id_) or self._get(self._sdk.pages.retrieve, id_):
                    yield self._page(page)
            elif database := self._get(self._sdk.databases.retrieve, id_, (400, 404)):
                yield from self._tables(database)
            else:
                self._visit.skip(_address(id_), "it is a view, or a database that is not shared.")

    def _queue(self, found: Json) -> None:
        self._objects[_id(found["id"])] = found
        self._waiting.append([found["object"], _id(found["id"])])

    def _get(self, method: Callable[..., Any], id_: str, *absent: Any, **more: Any) -> Json | None:
        key = (method.__qualname__, id_, repr(more))
        return self._visit.once(key, partial(self._api.call, method, id_, *absent, **more))

    def _all(self, method: Callable[..., Any], id_: str, **more: Any) -> tuple[list[Json], bool]:
        """Every result, and whether Notion let it be all of them."""
        results: list[Json] = []
        cursors: set[str | None] = {None}
        while batch := self._get(method, id_, page_size=100, **more):
            results += batch["results"]
            if not batch["has_more"]:
                return results, (batch.get("request_status") or {}).get("type") != "incomplete"
            if batch["next_cursor"] in cursors:
                break
            cursors.add(batch["next_cursor"])
            more["start_cursor"] = batch["next_cursor"]
        return results, False

    def _page(self, page: Json) -> Entry:
        id_, edited = _id(page["id"]), datetime.fromisoformat(page["last_edited_time"])
        values = page["properties"].values()
        title = next((_value(each) for each in values if each["type"] == "title"), "") or "Untitled"
        shown = hashlib.sha256(repr([_value(each) for each in values]).encode()).hexdigest()[:16]
        age = now() - edited
        stamp = f"{edited} {age // _TRUSTED} {shown}" if age > _UNSETTLED else None
        fetch = partial(self._content, page, title)
        known = self._visit.known.get(_address(id_))
        if known and known.last_modified and not self._visit.is_due(_address(id_), stamp):
            leads_to = json.loads(known.last_modified)
        else:
            body = self._body(id_)
            leads_to, stamp = body.leads_to, None if body.borrows else stamp
        self._waiting += reversed(leads_to)
        return Entry(_address(id_), title, stamp, fetch, 0, ".html", json.dumps(leads_to))

    def _content(self, page: Json, title: str) -> Content | None:
        body = self._body(_id(page["id"]))
        if not body.html:  # a row's properties are in its table
            return None
        facts = "".join(
            f"<p>{escape(name)}: {escape(_value(value))}</p>"
            for name, value in page["properties"].items()
            if value["type"] not in ("title", "number") and _value(value)
        )

        def anchors(headings: list[str]) -> list[str]:
            left = iter(body.anchors)  # in order, as a heading may come twice
            known = {text for text, _ in body.anchors}
            return [
                next((id_ for text, id_ in left if text == each), "") if each in known else ""
                for each in headings
            ]

        data = remote.web_page(title, facts + body.html)
        return Content(data, *self._last_edit(page), page["url"], anchors)

    def _last_edit(self, found: Json) -> tuple[str | None, datetime]:
        user = self._get(self._sdk.users.retrieve, found["last_edited_by"]["id"], (403, 404))
        return (user or {}).get("name"), datetime.fromisoformat(found["last_edited_time"])

    def _body(self, page_id: str) -> _Body:
        def make() -> _Body:
            body, before = _Body(), set(self._visit.memory)
            body.html = self._blocks(page_id, page_id, body, borrowed=False)
            for key in self._visit.memory.keys() - before:  # blocks are many times their text
                del self._visit.memory[key]
            return body

        return self._visit.once(("body", page_id), make)

    def _blocks(self, parent_id: str, page_id: str, body: _Body, *, borrowed: bool) -> str:
        blocks, is_whole = self._all(self._sdk.blocks.children.list, parent_id)
        if not is_whole and (blocks or not borrowed):
            raise UnreadableError("Notion gave only part of a page. Try again later.")
        html = ""
        for tag, run in groupby(blocks, lambda block: _LISTS.get(block["type"])):
            inner = "".join(self._block(block, page_id, body, borrowed) for block in run)
            html += f"<{tag}>{inner}</{tag}>" if tag else inner
        return html

    def _block(self, block: Json, page_id: str, body: _Body, borrowed: bool) -> str:
        kind, id_, own = block["type"], _id(block["id"]), block.get(block["type"]) or {}
        leads_to = [] if borrowed else body.leads_to
        if kind in ("child_page", "child_database"):
            leads_to.append([kind.removeprefix("child_"), id_])
            return ""
        if own.get("synced_from"):
            body.borrows = True
            return self._blocks(own["synced_from"]["block_id"], page_id, body, borrowed=True)
        text, caption = _html(own.get("rich_text", ())), _html(own.get("caption", ()))
        if kind in _HEADINGS:
            body.anchors.append((" ".join(_plain(own["rich_text"]).split()), id_))
        has_inner = block["has_children"] and kind != "unsupported"
        inner = self._blocks(id_, page_id, body, borrowed=borrowed) if has_inner else ""
        if own.get("type") == "file":
            path = urlsplit(own["file"]["url"]).path  # what follows it is a signature
            name = own.get("name") or unquote(path.rpartition("/")[2])
            stamp = hashlib.sha256(f"{path} {name}".encode()).hexdigest()
            leads_to.append(["file", id_, name, stamp, page_id])
        if kind in _HEADINGS:
            return f"<{_HEADINGS[kind]}>{text}</{_HEADINGS[kind]}>{inner}"
        if kind in _LISTS:
            box = {True: "☑ ", False: "☐ ", None: ""}[own.get("checked")]
            return f"<li>{box}{text}{inner}</li>"
        if kind == "table":
            head, end, rest = inner.partition("</tr>")
            head = head.replace("td>", "th>") if own["has_column_header"] else head
            return f"<table>{head}{end}{rest}</table>"
        if kind == "table_row":
            return f"<tr>{''.join(f'<td>{_html(cell)}</td>' for cell in own['cells'])}</tr>"
        if kind == "code":
            return f"<pre>{escape(_plain(own['rich_text']))}</pre><p>{caption}</p>"
        other = own.get("expression") or own.get("url") or own.get("external", {}).get("url", "")
        words = " ".join(filter(None, [text, caption, escape(other)]))
        return (words and f"<p>{words}</p>") + inner

    def _file(self, block_id: str, page_id: str) -> Content:
        """Its link lasts an hour, so it is asked for anew."""
        block = self._api.call(self._sdk.blocks.retrieve, block_id)
        if not block or "file" not in block[block["type"]]:
            raise Refused("it is no longer on its page.")
        settings = self._visit.settings
        allowed = settings.syncbot_allowed_hosts.replace(",", " ").split()
        try:
            with Fetcher([*allowed, urlsplit(settings.notion_api_url).netloc], {}) as fetcher:
                data = fetcher.get(block[block["type"]]["file"]["url"]).body
        except UnreadableError as error:
            raise ItemAway(str(error)) from None
        return Content(data, *self._last_edit(block), f"{_address(page_id)}#{block_id}")

    def _tables(self, database: Json) -> Iterator[Entry]:
        for source in database["data_sources"]:
            if not (schema := self._get(self._sdk.data_sources.retrieve, source["id"])):
                continue
            if _id(schema["parent"].get("database_id", "")) != _id(database["id"]):
                continue  # a view of a database that lies elsewhere
            found = self._rows(source["id"])
            self._waiting += [
                ["database", _id(each["parent"]["database_id"])]
                for each in found
                if each["object"] == "data_source" and "database_id" in each["parent"]
            ]
            if rows := [each for each in found if each["object"] == "page"]:
                for row in reversed(rows):
                    self._queue(row)
                data = _table(schema["properties"], rows)
                latest = max(rows, key=lambda row: row["last_edited_time"])
                name = source["name"] or _plain(database["title"]) or "Untitled"
                origin = f"{_address(_id(database['id']))}?source={_id(source['id'])}"
                stamp = hashlib.sha256(name.encode() + data).hexdigest()
                fetch = partial(self._table_content, data, latest, database["url"])
                yield Entry(origin, name, stamp, fetch, len(data), ".csv")

    def _table_content(self, data: bytes, latest: Json, link: str) -> Content:
        return Content(data, *self._last_edit(latest), link)

    def _rows(self, source_id: str) -> list[Json]:
        """A query ends at 10,000 rows, so the next goes on from the time of the last."""
        rows: dict[str, Json] = {}
        query: Json = {"sorts": [{"timestamp": "created_time", "direction": "ascending"}]}
        while True:
            batch, is_whole = self._all(self._sdk.data_sources.query, source_id, **query)
            has_new = any(row["id"] not in rows for row in batch)
            rows |= {row["id"]: row for row in batch}
            if is_whole:
                return list(rows.values())
            if not has_new:
                raise UnreadableError("Notion gave only part of a database. Try again later.")
            since = {"on_or_after": batch[-1]["created_time"]}
            query["filter"] = {"timestamp": "created_time", "created_time": since}


def _id(dashed: str) -> str:
    return dashed.replace("-", "")


def _address(id_: str) -> str:
    return f"https://www.notion.so/{id_}"


def _plain(rich_text: list[Json]) -> str:
    return "".join(each["plain_text"] for each in rich_text)


def _html(rich_text: list[Json]) -> str:
    html = ""
    for each in rich_text:
        piece = escape(each["plain_text"]).replace("\n", "<br>")
        piece = f"<del>{piece}</del>" if each["annotations"]["strikethrough"] else piece
        html += f'<a href="{escape(each["href"])}">{piece}</a>' if each.get("href") else piece
    return html


def _value(value: Json) -> str:
    """A property as Notion shows it. A relation holds only ids, and gives nothing."""
    own: Any = value.get(kind := value["type"])
    if kind in ("title", "rich_text"):
        return _plain(own or [])
    match own:
        case bool():
            return "Yes" if own else "No"
        case str() | int() | float():
            return str(own)
        case {"start": start}:
            return " to ".join(filter(None, [start, own.get("end")]))
        case {"name": name}:
            return name or ""
        case {"prefix": prefix, "number": number}:
            return f"{prefix}-{number}" if prefix else str(number)
        case {"type": _} if kind in ("formula", "rollup"):
            return _value(own)
        case list():
            names = (_value(each) if kind == "array" else each.get("name") for each in own)
            return ", ".join(filter(None, names))
    return ""


def _table(columns: Json, rows: list[Json]) -> bytes:
    names = [name for name, column in columns.items() if column["type"] != "relation"]
    names.sort(key=lambda name: columns[name]["type"] != "title")
    units = {name: (columns[name].get("number") or {}).get("format", "number") for name in names}

    def cell(row: Json, name: str) -> str:
        text = _value(row["properties"][name]) if name in row["properties"] else ""
        return f"{float(text) * 100:.10g}%" if text and units[name] == "percent" else text

    def header(name: str) -> str:
        is_money = not units[name].startswith(("number", "percent"))
        return f"{name} ({units[name].replace('_', ' ')})" if is_money else name

    out = io.StringIO()
    lines = [list(map(header, names)), *([cell(row, name) for name in names] for row in rows)]
    csv.writer(out, quoting=csv.QUOTE_ALL).writerows(lines)
    return f"sep=,\n{out.getvalue()}".encode()
