"""Notion and Confluence on loopback. They refuse unknown paths, parameters and logins."""

import base64
import json
import re
import uuid
from urllib.parse import urlencode

from tests.standins.loopback import LoopbackServer, Response

TOKEN = "s3cret-token"
PER_PAGE = 2
"""Either service may give fewer results than were asked for."""


class _Service:
    """`fault` may give a Response to send in place of the real one."""

    def __init__(self):
        self.calls, self.files, self.fault = [], {}, lambda request: None
        self._api, self._media = LoopbackServer(self._route), LoopbackServer(self._serve_file)
        self.url, self.media_url = self._api.url, self._media.url

    def __enter__(self):
        return self

    def __exit__(self, *exc_info):
        self._api.stop()
        self._media.stop()

    def _route(self, request):
        self.calls.append(request.path)
        return self.fault(request) or self._answer(request)

    def _serve_file(self, request):
        self.calls.append(request.path)
        if "Authorization" in request.headers:
            return Response("Only one auth mechanism allowed", 400)
        return Response(self.files[request.path])


def text(words, **annotations):
    annotations = {"strikethrough": False} | annotations
    return [{"type": "text", "plain_text": words, "href": None, "annotations": annotations}]


def _error(status, code):
    return Response({"object": "error", "status": status, "code": code, "message": code}, status)


class FakeNotion(_Service):
    """API version 2025-09-03. Deleting from `objects` unshares."""

    query_limit = 10_000

    def __init__(self):
        super().__init__()
        self.objects, self.blocks, self.children, self._count = {}, {}, {}, 0
        self.user = self._new("user", name="Ada")["id"]

    def _new(self, kind, **fields):
        self._count += 1
        id_, time = uuid.UUID(int=self._count), f"2024-03-01T10:{self._count:02}:00.000Z"
        self.children[str(id_)] = []
        made = self.objects[str(id_)] = {
            "object": kind,
            "id": str(id_),
            "url": f"https://www.notion.so/A-title-{id_.hex}",
            "in_trash": False,
            "created_time": time,
            "last_edited_time": time,
            "last_edited_by": {"object": "user", "id": str(uuid.UUID(int=1))},
        } | fields
        return made

    def block(self, parent, kind, words=None, id_=None, **own):
        if words is not None:
            own["rich_text"] = text(words) if isinstance(words, str) else words
        made = self.objects.pop(self._new("block", type=kind, **{kind: own})["id"])
        made["id"] = id_ or made["id"]
        self.blocks[made["id"]] = made
        self.children[parent["id"]].append(made)
        return made

    def page(self, parent, title, *paragraphs, **properties):
        page = self._new("page", properties=properties)
        page["properties"]["Name"] = {"type": "title", "title": text(title)}
        for words in paragraphs:
            self.block(page, "paragraph", words)
        if parent and parent["object"] == "data_source":
            self.children[parent["id"]].append(page)
        elif parent:
            self.block(parent, "child_page", id_=page["id"], title=title)
        return page

    def database(self, parent, title, **columns):
        """Gives its one data source."""
        database = self._new("database", title=text(title))
        above = {"type": "database_id", "database_id": database["id"]}
        source = self._new("data_source", parent=above, properties=columns)
        source["properties"]["Name"] = {"type": "title", "title": {}}
        database["data_sources"] = [{"id": source["id"], "name": title}]
        self.block(parent, "child_database", id_=database["id"], title=title)
        return source

    def file(self, parent, name, data):
        self.files[f"/{name}"] = data
        link = {"url": f"{self.media_url}/{name}?signature=1"}
        return self.block(parent, "file", type="file", file=link, name=name, caption=[])

    def _answer(self, request):
        if request.bearer != TOKEN:
            return _error(401, "unauthorized")
        if request.headers["Notion-Version"] != "2025-09-03":
            return _error(400, "missing_version")
        kind, id_, *rest = request.path.removeprefix("/v1/").split("/")
        id_, kind = str(uuid.UUID(id_)), kind.removesuffix("s")
        found = (kind == "block" and self.blocks.get(id_)) or self.objects.get(id_)
        if not found:
            return _error(404, "object_not_found")
        match request.verb, kind, rest:
            case "GET", "block", ["children"] if found["object"] in ("page", "block"):
                inner = self.children[id_]
                blocks = [b | {"has_children": bool(self.children[b["id"]])} for b in inner]
                return self._listed(blocks, **request.query)
            case "POST", "data_source", ["query"] if found["object"] == kind:
                return self._query(id_, **json.loads(request.body))
            case "GET", _, [] if found["object"] == kind and not request.query:
                return Response(found)
        return _error(400, "validation_error")

    def _query(self, id_, sorts, filter=None, **paging):
        assert sorts == [{"timestamp": "created_time", "direction": "ascending"}]
        since = filter[filter["timestamp"]]["on_or_after"] if filter else ""
        rows = [row for row in self.children[id_] if row["created_time"] >= since]
        listed = self._listed(rows[: self.query_limit], **paging)
        if len(rows) > self.query_limit and not listed.body["has_more"]:
            listed.body["request_status"] = {"type": "incomplete"}
        return listed

    def _listed(self, results, page_size=100, start_cursor="at-0"):
        assert int(page_size) <= 100
        end = int(start_cursor.removeprefix("at-")) + PER_PAGE
        more = {"has_more": end < len(results), "next_cursor": None}
        more["next_cursor"] = f"at-{end}" if more["has_more"] else None
        return Response({"object": "list", "results": results[end - PER_PAGE : end], **more})


class FakeConfluence(_Service):
    """One space, ENG. Cloud has the second API for pages, and Data Center only the first."""

    def __init__(self, is_cloud):
        super().__init__()
        self.is_cloud, self.content, self.unlisted, self.token = is_cloud, {}, set(), TOKEN
        self.base = self.url + ("/wiki" if is_cloud else "/confluence")

    def add(self, title, body="", parent=None, kind="page", restricted_to=None):
        id_ = "att" * (kind == "attachment") + str(100 + len(self.content))
        made = {"id": id_, "title": title, "body": body, "type": kind, "status": "current"}
        self.content[id_] = made | {"parent": parent, "number": 1, "restricted_to": restricted_to}
        return self.content[id_]

    def _answer(self, request):
        basic = "Basic " + base64.b64encode(f"al@example.com:{self.token}".encode()).decode()
        is_known = request.headers["Authorization"] == (
            basic if self.is_cloud else f"Bearer {self.token}"
        )
        path, query = (self.url + request.path).removeprefix(self.base), dict(request.query)
        if path == "/rest/api/user/current":
            return Response({"type": "known" if is_known else "anonymous"})
        if not is_known:
            return Response({"message": "Not permitted"}, 404)
        id_ = (re.findall(r"(?<=/)(?:att)?\d{3}\b", path) or [None])[-1]
        route = re.sub(r"(?<=/)(?:att)?\d{3}\b", "ID", path)
        handler = (self._cloud if self.is_cloud else self._data_center)(query) | {
            "/rest/api/content/ID/restriction/byOperation/read": self._restrictions,
            "/rest/api/user": lambda _: {"displayName": "Ada"},
        }
        if route not in handler or (id_ and id_ not in self.content):
            return Response({"message": "Not found"}, 404)
        found = handler[route](self.content.get(id_))
        if isinstance(found, list):
            found = self._listed(found, path, query)
        return found if isinstance(found, Response) else Response(found)

    def _cloud(self, query):
        def shown(each):
            version = {"number": each["number"], "authorId": "a1"}
            return self._common(each) | {
                "parentId": each["parent"] and each["parent"]["id"],
                "version": version | {"createdAt": "2024-03-01T10:00:00.000Z"},
            }

        def download(each):
            self.files[f"/{each['id']}"] = each["body"]
            return Response("", 302, {"Location": f"{self.media_url}/{each['id']}"})

        def body(each):
            return {"body": {query["body-format"]: {"value": each["body"]}}}

        return {
            "/api/v2/spaces": lambda _: [{"id": "7", "key": "ENG"}] * (query["keys"] == "ENG"),
            "/api/v2/spaces/7/pages": lambda _: list(map(shown, self._current("page"))),
            "/api/v2/pages/ID": lambda each: shown(each) | body(each),
            "/api/v2/pages/ID/ancestors": self._ancestors,
            "/api/v2/pages/ID/attachments": lambda page: list(map(shown, self._attached(page))),
            "/rest/api/content/ID/child/attachment/ID/download": download,
        }

    def _data_center(self, query):
        def shown(each):
            version = {"number": each["number"], "when": "2024-03-01T11:00:00.000+01:00"}
            parts = {
                "version": version | {"by": {"displayName": "Ada"}},
                "ancestors": self._ancestors(each),
                "space": {"key": "ENG"},
                "body.storage": {"storage": {"value": each["body"]}},
            }
            asked = query.get("expand", "").split(",")
            return self._common(each) | {name.partition(".")[0]: parts[name] for name in asked}

        return {
            "/rest/api/space/ENG": lambda _: {"key": "ENG", "_links": {"base": self.base}},
            "/rest/api/content": lambda _: list(map(shown, self._current(query["type"]))),
            "/rest/api/content/ID": shown,
            "/rest/api/content/ID/child/attachment": lambda p: list(map(shown, self._attached(p))),
            "/download/attachments/ID": lambda each: each["body"],
        }

    def _common(self, each):
        links = {"webui": f"/x/{each['id']}", "download": f"/download/attachments/{each['id']}?v=1"}
        return {name: each[name] for name in ("id", "title", "status")} | {"_links": links}

    def _current(self, kind):
        listed = (each for each in self.content.values() if each["id"] not in self.unlisted)
        return [each for each in listed if (each["type"], each["status"]) == (kind, "current")]

    def _attached(self, page):
        return [each for each in self._current("attachment") if each["parent"] is page]

    def _ancestors(self, each):
        parent = each["parent"]
        return [*self._ancestors(parent), {"id": parent["id"]}] if parent else []

    def _restrictions(self, each):
        lists = {who: [{"id": "1"}] * (each["restricted_to"] == who) for who in ("user", "group")}
        return {"restrictions": {who: {"results": found} for who, found in lists.items()}}

    def _listed(self, results, path, query):
        marker = "cursor" if self.is_cloud else "start"
        end, links = int(query.get(marker, 0)) + PER_PAGE, {"base": self.base}
        if end < len(results):
            links["next"] = f"{'/wiki' * self.is_cloud}{path}?{urlencode(query | {marker: end})}"
        return {"results": results[end - PER_PAGE : end], "_links": links}
