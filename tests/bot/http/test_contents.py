"""Files, sources and annotations."""

import io
import zipfile

import pytest

from bot.http.routes import files
from tests.bot.http.calling import add_file, ok, refusal, vault_id
from tests.standins.website import page

LIFT = b"The lift is inspected by Hochwerk."


def answer(client, question="Who inspects the lift?"):
    return ok(client.post("/v1/ask", json={"question": question}))["text"]


@pytest.mark.slow
def test_a_file_is_added_replaced_annotated_and_removed(api, server, al, bo, channel, linked):
    owner, contributor = api(al), api(bo)
    vault = vault_id(contributor)
    added = ok(add_file(contributor, vault, "C:\\Docs\\lift ü.txt", LIFT))
    document = added["results"][0]["document"]
    assert (added["chunks"], document["name"], document["author_name"]) == (1, "lift ü.txt", "bo")
    assert "Hochwerk" in server.reply_to(al.mention(channel, "Who inspects the lift?")).text

    path = f"/v1/documents/{document['id']}"
    on = {"text": "The lift key is with the porter.", "document_id": document["id"]}
    note = ok(contributor.post(f"/v1/vaults/{vault}/annotations", json=on))
    assert note["chunks"] == 1 and "porter" in answer(owner, "Who has the lift key?")
    ok(owner.put(f"/v1/annotations/{note['id']}", json={"text": "The lift key is in the safe."}))
    assert "edited" in owner.get(f"/v1/documents/{note['id']}/text").text
    listed = ok(owner.get("/v1/documents", params={"parent_id": document["id"]}))
    assert [each["id"] for each in listed["items"]] == [note["id"]]

    assert "file is empty" in refusal(contributor.put(f"{path}/file", content=b""))
    assert contributor.get(f"{path}/file").content == LIFT
    replaced = ok(contributor.put(f"{path}/file", content=LIFT.replace(b"Hoch", b"Tief")))
    assert replaced["results"][0]["document"]["id"] == document["id"]
    assert "Tiefwerk" in answer(owner)

    assert "409 Its annotations (1)" in refusal(contributor.delete(path))
    assert "not an annotation" in refusal(contributor.delete(f"/v1/annotations/{document['id']}"))
    assert ok(contributor.delete(path, params={"with_annotations": True}))["chunks"] == 2
    assert [each.name for each in linked.documents()] == ["building.txt"]


@pytest.mark.slow
def test_names_never_replace_and_keys_replace_only_one_s_own(api, al, bo, linked, web, tmp_path):
    owner, contributor = api(al), api(bo)
    vault = vault_id(owner)

    def outcome(client, content, **key):
        added = ok(add_file(client, vault, "lift.txt", content, **key))
        return added["results"][0]["status"], added["chunks"]

    assert [outcome(owner, LIFT), outcome(owner, LIFT)] == [("added", 1)] * 2
    assert [outcome(owner, text, key="a") for text in (LIFT, LIFT, b"New words.")] == [
        ("added", 1),
        ("unchanged", 0),
        ("replaced", 1),
    ]
    assert outcome(contributor, LIFT, key="a") == ("added", 1)
    notes = [{"text": text, "key": "a"} for text in ("One.", "Two.")]
    assert (
        len({ok(owner.post(f"/v1/vaults/{vault}/annotations", json=n))["id"] for n in notes}) == 1
    )

    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("roof.txt", "The roof was repaired by Dachfix.")
        archive.writestr("empty.txt", "")
    unpacked = ok(add_file(owner, vault, "all.zip", packed.getvalue()))
    assert unpacked["chunks"] == 1 and len(unpacked["results"]) == 2

    web.pages["docs.test/bins"] = page("Bins", "The bins are emptied on Tuesday.")
    source = ok(owner.post(f"/v1/vaults/{vault}/sources", json={"url": "http://docs.test/bins"}))
    assert source["results"][0]["document"]["url"] == "http://docs.test/bins"
    assert "Tuesday" in answer(owner, "When are the bins emptied?")
    assert str(tmp_path) not in owner.get("/v1/documents").text


def test_what_can_t_be_added_is_refused_with_its_remedy(api, al, linked, web, monkeypatch, write):
    client = api(al)
    vault = vault_id(client)
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 3 * 2**20)
    web.addresses["inside.test"] = ["127.0.0.1"]
    sources, notes = f"/v1/vaults/{vault}/sources", f"/v1/vaults/{vault}/annotations"
    form = {"params": {"name": "a.txt"}, "files": {"file": LIFT}}
    for expected, response in {
        "Save it as .docx": add_file(client, vault, "old.doc", LIFT),
        "name is empty": add_file(client, vault, "a/ ", LIFT),
        "413 The body is over the limit of 3": add_file(client, vault, "a.txt", b"a" * 2**22),
        "--data-binary": client.post(f"/v1/vaults/{vault}/files", **form),
        "not a web address": client.post(sources, json={"url": str(write("own.txt", LIFT))}),
        "private or local": client.post(sources, json={"url": "http://inside.test/"}),
        "has no words": client.post(notes, json={"text": "\0 ?"}),
        "has no pages": client.post(notes, json={"text": "Hm.", "document_id": 1, "page": 2}),
    }.items():
        assert expected in refusal(response)
    assert len(linked.documents()) == 1 and not linked.sources() and not web.requests


def test_roles_hold_as_in_slack(api, slack, al, bo, linked):
    viewer = slack.user("cy")
    linked.set_member(viewer.id, "viewer")
    vault = vault_id(api(al))
    note = ok(api(al).post(f"/v1/vaults/{vault}/annotations", json={"text": "Mine."}))
    for client in (api(bo), api(viewer)):
        for response in (
            client.delete("/v1/documents/1"),
            client.put("/v1/documents/1/file", content=LIFT),
            client.put(f"/v1/annotations/{note['id']}", json={"text": "Yours."}),
            client.delete(f"/v1/annotations/{note['id']}"),
        ):
            assert "403 That needs the role owner" in refusal(response)
    for response in (
        add_file(client, vault, "lift.txt", LIFT),
        client.post(f"/v1/vaults/{vault}/annotations", json={"text": "Yours."}),
        client.post(f"/v1/vaults/{vault}/sources", json={"url": "http://docs.test/"}),
    ):
        assert "403 That needs the role contributor" in refusal(response)
    assert "Warmhaus" in answer(client, "Who services the boiler?")
