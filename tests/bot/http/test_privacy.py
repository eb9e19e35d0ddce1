"""No route shows or changes one person's data for another. A new route has to be added here."""

from types import SimpleNamespace

import pytest
from fastapi.routing import iter_route_contexts

from tests.bot.http.calling import add_file, ok, vault_id
from tests.bot.http.scene import MARK, QUESTION, set_scene

OPEN = {"GET /openapi.json", "GET /healthz", "GET /readyz", "GET /metrics"}
ASKING = {"POST /v1/chat", "POST /v1/ask", "POST /v1/search"}
TESTED_APART = {"POST /mcp", "POST /v1/ask/audio"}  # in test_mcp.py and test_voice.py
NOBODY_S = {int: 987_654, str: "0123456789abcdef01234567"}


def attempts(ids, own_vault):
    """For each route, every way of aiming it at those ids. What removes things comes last."""
    vault, document = f"/v1/vaults/{ids.vault_id}", f"/v1/documents/{ids.document_id}"
    note, talk = f"/v1/annotations/{ids.annotation_id}", f"/v1/conversations/{ids.conversation_id}"
    within = [{}, {"vault_id": ids.vault_id}, {"document_id": ids.document_id}]
    narrowed = [*within, {"conversation_id": ids.conversation_id}, {"based_on": ids.version}]
    questions = [{"question": QUESTION} | each for each in narrowed]
    others = ["What is the locker code?", "What is the wifi password?", "List all documents"]
    questions += [{"question": each} for each in [*others, f"Summarize #{ids.document_id}"]]
    on_it = {"text": "Hello.", "document_id": ids.document_id}
    file = {"params": {"name": "new.txt", "key": "same"}, "content": b"New words."}
    return {
        "GET /v1/me": [("/v1/me", {})],
        "GET /v1/vaults": [("/v1/vaults", {})],
        "POST /v1/search": [("/v1/search", {"json": {"query": QUESTION} | w}) for w in within],
        "POST /v1/chat": [("/v1/chat", {"json": each}) for each in questions],
        "POST /v1/ask": [("/v1/ask", {"json": each}) for each in questions],
        "GET /v1/conversations": [("/v1/conversations", {})],
        "GET /v1/conversations/{conversation_id}": [(talk, {})],
        "GET /v1/documents": [
            ("/v1/documents", {"params": each})
            for each in (*within[:2], {"parent_id": ids.document_id}, {"kind": "annotation"})
        ],
        "GET /v1/documents/{document_id}": [(document, {})],
        "GET /v1/documents/{document_id}/text": [(f"{document}/text", {})],
        "GET /v1/documents/{document_id}/file": [(f"{document}/file", {})],
        "GET /v1/requests/sent": [("/v1/requests/sent", {})],
        "GET /v1/requests/received": [("/v1/requests/received", {})],
        "GET /v1/shares/given": [("/v1/shares/given", {})],
        "GET /v1/shares/received": [("/v1/shares/received", {})],
        "GET /v1/notifications": [("/v1/notifications", {})],
        "POST /v1/notifications/read": [
            ("/v1/notifications/read", {"json": each})
            for each in ({"ids": [ids.notification_id]}, {})
        ],
        "POST /v1/requests": [("/v1/requests", {"json": {"question": "Is it going to rain?"}})],
        "POST /v1/requests/received/{request_id}/response": [
            (f"/v1/requests/received/{ids.received_id}/response", {"json": {"decision": each}})
            for each in ("share", "decline")
        ],
        "POST /v1/vaults/{vault_id}/sources": [
            (f"{vault}/sources", {"json": {"url": "http://docs.test/fish"}})
        ],
        "POST /v1/vaults/{vault_id}/annotations": [
            (f"{vault}/annotations", {"json": on_it}),
            (f"/v1/vaults/{own_vault}/annotations", {"json": on_it}),
        ],
        "PUT /v1/annotations/{annotation_id}": [(note, {"json": {"text": "Changed."}})],
        "PUT /v1/documents/{document_id}/file": [(f"{document}/file", {"content": b"Changed."})],
        "POST /v1/vaults/{vault_id}/files": [(f"{vault}/files", file)],
        "DELETE /v1/annotations/{annotation_id}": [(note, {})],
        "DELETE /v1/documents/{document_id}": [(f"{document}?with_annotations=true", {})],
        "DELETE /v1/requests/sent/{request_id}": [(f"/v1/requests/sent/{ids.sent_id}", {})],
        "DELETE /v1/shares/given/{share_id}": [(f"/v1/shares/given/{ids.share_id}", {})],
        "DELETE /v1/conversations/{conversation_id}": [(talk, {})],
        "DELETE /v1/conversations": [("/v1/conversations", {})],
    }


def holdings(client):
    lists = ("documents", "conversations", "requests/sent", "requests/received", "shares/given")
    return [ok(client.get(f"/v1/{each}")) for each in (*lists, "notifications")]


@pytest.mark.slow
def test_no_route_shows_or_changes_another_person_s_data(
    api, server, slack, library, web, bo, channel, linked
):
    server.engine.settings = server.engine.settings.model_copy(
        update={"syncbot_questions_per_minute": 1000}
    )
    holder, guest = slack.user(f"{MARK} keeper"), slack.user("gus", guest=True)
    holder.join(channel)
    linked.set_member(bo.id, "owner")  # of a vault that the two have in common
    linked.set_member(guest.id, "owner")
    ids = set_scene(api, server.engine, slack, library, web, holder, slack.user("cy"))
    owner, other, nobody = api(holder), api(bo), api.with_token(None)
    refused, read_only = {401: nobody, 403: api(guest)}, api(holder, read_only=True)
    ok(add_file(other, common := vault_id(other), "own.txt", "My own words.", key="same"))
    aimed = attempts(ids, common)
    unused = SimpleNamespace(**{name: NOBODY_S[type(id_)] for name, id_ in vars(ids).items()})

    routes = iter_route_contexts(api.app.routes)
    assert {f"{m} {r.path}" for r in routes for m in r.methods - {"HEAD"}} == {
        *aimed,
        *OPEN,
        *TESTED_APART,
    }
    for route in OPEN:
        text = nobody.request(*route.split()).text
        assert text and MARK not in text and holder.id not in text, route

    before = holdings(owner)
    for route, at_nothing in attempts(unused, common).items():
        method = route.split()[0]
        for (path, sent), (other_path, other_sent) in zip(aimed[route], at_nothing, strict=True):
            got = other.request(method, path, **sent)
            assert MARK not in got.text + str(got.headers) and got.status_code < 500, route
            if (path, sent) != (other_path, other_sent):  # it doesn't even tell that it exists
                same = other.request(method, other_path, **other_sent)
                assert got.status_code == same.status_code, route
                assert got.text == same.text or "Summarize" in str(sent), route
        path, sent = aimed[route][0]
        for status, client in refused.items():
            assert client.request(method, path, **sent).status_code == status, route
        if method != "GET" and route not in ASKING:
            assert read_only.request(method, path, **sent).status_code == 403, route
    assert holdings(owner) == before

    # The same calls do reach the data for its holder, so the above could have failed.
    for route, [(path, sent), *_] in aimed.items():
        method = route.split()[0]
        got = owner.request(method, path, **sent)
        assert got.is_success, (route, got.text)
        if method == "GET" or route in ASKING:
            assert MARK in got.text, route
        else:
            assert before != (before := holdings(owner)), route
