"""Chat, search and history."""

import pytest

from rag.answers import dialogue
from rag.core.errors import ModelError
from tests.bot.http.calling import add_file, events, ok, refusal, vault_id

QUESTION = {"question": "Who services the boiler?"}
GUIDE = """# Guide

## Parking

Visitors park in the north yard.

Who empties the yard?

The porter empties the yard.

Who locks the gate?

The guard locks the gate.
"""


@pytest.mark.slow
def test_a_conversation_is_streamed_followed_up_read_and_cleared(api, al, linked):
    client = api(al)
    [(first, piece), (last, done)] = events(client.post("/v1/chat", json=QUESTION))
    assert (first, last) == ("text", "done") and piece["text"] == done["text"]
    [citation] = done["citations"]
    [section] = ok(client.get(f"/v1/documents/{citation['document_id']}/text"))["sections"]
    assert "Warmhaus" in citation["quote"] and citation["quote"] in section["text"]

    same = {"conversation_id": done["conversation_id"]}
    followed = ok(client.post("/v1/ask", json={"question": "When is it serviced?"} | same))
    assert "October" in followed["text"] and followed["conversation_id"] == done["conversation_id"]
    other = ok(client.post("/v1/ask", json={"question": "What is the share price?"}))
    assert (other["status"], other["citations"]) == ("not_found", [])

    newest = ok(client.get("/v1/conversations", params={"limit": 1}))
    oldest = ok(client.get("/v1/conversations", params={"cursor": newest["next"]}))
    assert [each["title"] for each in oldest["items"]] == [QUESTION["question"]]
    assert (newest["items"][0]["id"], oldest["next"]) == (other["conversation_id"], None)
    path = f"/v1/conversations/{done['conversation_id']}"
    assert ["Warmhaus" in turn["answer"] for turn in ok(client.get(path))["turns"]] == [True] * 2
    linked.remove("building.txt")
    assert "Warmhaus" not in client.get(path).text

    assert client.delete("/v1/conversations/").status_code == 404  # an id left empty
    ok(client.delete(path))
    assert "404 You have no conversation" in refusal(client.post("/v1/chat", json=QUESTION | same))
    assert len(ok(client.get("/v1/conversations"))["items"]) == 1
    ok(client.delete("/v1/conversations"))
    assert ok(client.get("/v1/conversations"))["items"] == []
    assert "no vault with documents" in ok(client.post("/v1/ask", json=QUESTION))["notices"][0]


def test_a_question_can_be_narrowed_and_a_suggestion_taken(api, al, linked):
    client = api(al)
    guide = ok(add_file(client, vault_id(client), "guide.md", GUIDE))["results"][0]["document"]
    only = {"document_id": guide["id"]}
    assert "Warmhaus" in client.post("/v1/search", json={"query": "boiler"}).text
    assert "Warmhaus" not in client.post("/v1/search", json={"query": "boiler"} | only).text
    assert "body.vault: Extra" in refusal(client.post("/v1/ask", json=QUESTION | {"vault": "docs"}))
    assert "422 The question is empty" in refusal(client.post("/v1/chat", json={"question": " "}))
    assert "Content-Type" in refusal(client.post("/v1/ask", data=QUESTION))
    assert "413" in refusal(client.post("/v1/ask", json={"question": "x" * 2**21}))

    done = ok(client.post("/v1/ask", json={"question": "Where do visitors park?"} | only))
    taken = done["suggestions"][0]
    assert taken.pop("label") and taken["based_on"]
    assert ok(client.post("/v1/ask", json=taken))["citations"][0]["document"] == "guide.md"
    linked.remove("guide.md")
    assert "is gone" in refusal(client.post("/v1/ask", json=taken))


@pytest.mark.slow
def test_a_written_answer_comes_by_the_sentence_and_stops_when_access_ends(
    llm, api, slack, al, bo, channel, linked, monkeypatch
):
    said = (
        "The boiler is serviced by Warmhaus [[Warmhaus]]. It is serviced every October [[boiler]]."
    )
    llm.say(said)
    *pieces, (_, done) = events(api(bo).post("/v1/chat", json=QUESTION))
    assert len(pieces) == 2 and "".join(data["text"] for _, data in pieces).strip() == done["text"]

    def leaving_meanwhile(*arguments, converse=dialogue.converse, **options):
        bo.leave(channel)
        slack.settle()
        return converse(*arguments, **options)

    monkeypatch.setattr(dialogue, "converse", leaving_meanwhile)
    llm.say(said)
    [(name, data)] = events(api(bo).post("/v1/chat", json=QUESTION))
    assert (name, data["error"]["code"]) == ("error", "conflict")


def test_a_failure_ends_visibly_and_its_words_reach_nobody(api, al, linked, monkeypatch, caplog):
    client = api(al)
    for error, status in ((KeyError("boiler"), 500), (ModelError("No model in /srv."), 503)):

        def fail(*arguments, error=error, **options):
            raise error

        monkeypatch.setattr(dialogue, "converse", fail)
        [(name, streamed)] = events(client.post("/v1/chat", json=QUESTION))
        whole = client.post("/v1/ask", json=QUESTION)
        assert (name, whole.status_code, whole.json()) == ("error", status, streamed)
        assert "boiler" not in whole.text + caplog.text and "/srv" not in whole.text
    assert "KeyError at" in caplog.text


@pytest.mark.slow
def test_the_rate_limit_is_shared_with_slack(api, server, al, bo, channel, linked):
    server.engine.settings = server.engine.settings.model_copy(
        update={"syncbot_questions_per_minute": 2}
    )
    assert "Warmhaus" in server.reply_to(al.mention(channel, QUESTION["question"])).text
    ok(api(al).post("/v1/search", json={"query": "boiler"}))
    refused = api(al).post("/v1/chat", json=QUESTION)
    assert "429 You may ask 2 times" in refusal(refused) and refused.headers["Retry-After"]
    assert "Warmhaus" not in server.reply_to(al.mention(channel, QUESTION["question"])).text
    ok(api(bo).post("/v1/ask", json=QUESTION))
