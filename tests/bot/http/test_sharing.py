"""Knowledge requests, with the bot doing the matching and the telling."""

import pytest

from rag.core.people import Person
from rag.notes import notebook
from tests.bot.http.calling import ok, refusal

QUESTION = {"question": "Who has the archive key?"}


@pytest.mark.slow
def test_a_request_is_made_decided_once_used_and_revoked(api, server, slack, al, bo):
    note = "Dana has the archive key."
    notebook.remember(server.engine, Person(slack.team_id, al.id), "al", "1", note)
    owner, asker = api(al), api(bo)
    assert "Dana" not in asker.post("/v1/ask", json=QUESTION).text
    [own] = ok(owner.post("/v1/ask", json=QUESTION))["citations"]
    assert (own["kind"], own["document_id"], own["quote"]) == ("note", None, note)

    sent = ok(asker.post("/v1/requests", json=QUESTION))
    al.wait_for_text(QUESTION["question"])
    [received] = ok(owner.get("/v1/requests/received"))["items"]
    assert (received["asker"], received["text"]) == (bo.id, note)
    assert ok(asker.get("/v1/requests/sent"))["items"] == [sent]
    path = f"/v1/requests/received/{received['id']}/response"
    assert "leave it out" in refusal(owner.post(path, json={"decision": "decline", "text": "No."}))
    ok(owner.post(path, json={"decision": "share", "text": "Reception has the archive key."}))
    assert "409" in refusal(owner.post(path, json={"decision": "decline"}))

    bo.wait_for_text("Reception")
    [told] = ok(asker.get("/v1/notifications", params={"unread": True}))["items"]
    assert (told["kind"], told["colleague"], told["sent_request_id"]) == (
        "share",
        al.id,
        sent["id"],
    )
    ok(asker.post("/v1/notifications/read", json={"ids": [told["id"]]}))
    assert ok(asker.get("/v1/notifications", params={"unread": True}))["items"] == []
    answer = ok(asker.post("/v1/ask", json=QUESTION))
    assert "Reception" in answer["text"] and "Dana" not in str(answer) + bo.seen_text()

    [share] = ok(owner.get("/v1/shares/given"))["items"]
    ok(owner.delete(f"/v1/shares/given/{share['id']}"))
    assert "Reception" not in asker.get(f"/v1/conversations/{answer['conversation_id']}").text

    statuses = [asker.post("/v1/requests", json={"question": f"Why {n}?"}) for n in range(10)]
    assert [each.status_code for each in statuses] == [202] * 9 + [429]
    first = ok(asker.get("/v1/requests/sent", params={"limit": 6}))
    rest = ok(asker.get("/v1/requests/sent", params={"cursor": first["next"]}))
    assert len({each["id"] for each in first["items"] + rest["items"]}) == 10 and not rest["next"]
