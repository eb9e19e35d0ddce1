"""The SDK's real client, against the running bot's address and against `syncbot mcp`."""

import os
import subprocess
import sys

import anyio
import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from rag.answers import pipeline
from rag.core.people import Person
from rag.notes import notebook
from rag.store import tokens
from tests.bot.http.calling import refusal
from tests.standins import fast_syncbot

BOILER = {"question": "Who services the boiler?"}
LIST_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


async def outcome(client, tool, arguments):
    """What the tool gave, or its refusal in words."""
    if tool == "tools":
        return {each.name: each for each in (await client.list_tools()).tools}
    result = await client.call_tool(tool, arguments)
    return result.content[0].text if result.is_error else result.structured_content


@pytest.fixture
def assistant(api, server):
    def connected(person, *, read_only=False, own=True, mode="auto"):
        with server.engine.db.write() as session:
            key = os.urandom(8).hex() if own else None
            issued = tokens.issue(session, person.id, "mcp", read_only=read_only, request_key=key)

        async def call(tool, arguments):
            headers = {"Authorization": f"Bearer {issued.secret}", "Host": "bot.example.com"}
            async with (
                httpx2.AsyncClient(headers=headers, timeout=120, verify=False) as http,
                Client(streamable_http_client(f"{api.url}/mcp", http_client=http), mode=mode) as c,
            ):
                return await outcome(c, tool, arguments)

        def use(tool, **arguments):
            return anyio.run(call, tool, arguments)

        use.token = issued
        return use

    return connected


@pytest.mark.slow
def test_an_assistant_asks_reads_checks_and_annotates(assistant, linked, write, al):
    lines = "".join(f"Line {n} of the log.\n\n" for n in range(900))
    linked.add(write("log.md", f"# Log\n\n## Short\n\nOne line.\n\n## Long\n\n{lines}"))
    use = assistant(al)
    [cited] = use("ask", **BOILER)["citations"]
    assert cited["source"] == "building.txt" and "Warmhaus" in cited["quote"]
    assert "Warmhaus" in use("search", query="boiler", vault="Docs")["passages"][0]["text"]
    assert "only these arguments: query, vault," in use("search", query="boiler", vault_id=2)
    assert use("list_vaults") == {"vaults": [{"name": "docs", "role": "owner", "documents": 2}]}

    [log] = use("list_documents", words="log")["documents"]
    first = use("read_page", document_id=log["id"], heading="Long")
    rest = use("read_page", document_id=log["id"], heading="Long", skip=first["next"])
    read = first["sections"][0]["text"] + rest["sections"][0]["text"]
    assert read.split()[-4500:] == lines.split() and rest["next"] is None
    assert "has no pages" in use("read_page", document_id=log["id"], page=2)

    true = use("check_claim", claim="The boiler is serviced by Warmhaus every October.")
    false = use("check_claim", claim="The boiler is serviced by Warmhaus every March.")
    assert true["supported"] and true["passage"]["document"] == "building.txt"
    assert not false["supported"] and "October" in false["quote"]

    assert use("add_annotation", vault="docs", text="Quince is in season.")["author_id"] == al.id
    older = assistant(al, read_only=True, mode="legacy")
    assert older("search", query="quince")["passages"][0]["kind"] == "annotation"
    assert all(tool.annotations.read_only_hint for tool in older("tools").values())
    assert "Unknown tool" in older("add_annotation", vault="docs", text="No.")


@pytest.mark.slow
def test_scope_notes_rate_limit_and_revocation_are_those_of_the_token(
    assistant, api, server, slack, linked, al, monkeypatch
):
    notebook.remember(
        server.engine, Person(slack.team_id, al.id), "al", "1", "The door code is 4711."
    )
    door, cy = {"question": "What is the door code?"}, slack.user("cy")
    own, other = assistant(al), assistant(cy)
    assert "4711" in own("ask", **door)["text"]
    by_the_operator = assistant(al, own=False)
    seen = by_the_operator("ask", **door), by_the_operator("search", query="door code")
    assert "Warmhaus" in str(seen) and "4711" not in str(seen)

    document = own("list_documents")["documents"][0]["id"]
    assert other("ask", **BOILER)["status"] == "not_found"
    assert other("list_documents")["total"] == 0
    assert other("read_page", document_id=document) == other("read_page", document_id=987)
    assert "no vault of that name" in other("search", query="boiler", vault="docs")
    linked.set_member("everyone", "viewer")
    assert "Warmhaus" in other("ask", **BOILER)["text"]
    assert "needs the role contributor" in other("add_annotation", vault="docs", text="No.")

    def revoked_meanwhile(request, answer=pipeline.answer):
        with server.engine.db.write() as session:
            tokens.revoke(session, own.token.row.id)
        return answer(request)

    monkeypatch.setattr(pipeline, "answer", revoked_meanwhile)
    assert "mistyped or revoked" in own("ask", **door)

    few = server.engine.settings.model_copy(update={"syncbot_questions_per_minute": 2})
    monkeypatch.setattr(server.engine, "settings", few)
    assert "2 times a minute" in other("check_claim", claim="It is cold.")

    assert refusal(api.with_token(own.token.secret).post("/mcp", json=LIST_TOOLS))[:3] == "401"
    assert refusal(api(slack.user("gus", guest=True)).post("/mcp", json=LIST_TOOLS))[:3] == "403"


@pytest.mark.slow
def test_over_stdio_it_is_the_operator_with_every_vault(linked, library, write):
    library.vault("kitchen", create=True).add(write("menu.txt", "Soup is served on Mondays."))

    async def talk(*arguments):
        program, *command = [*fast_syncbot.COMMAND, "mcp", *arguments]
        child = StdioServerParameters(command=program, args=command, env=dict(os.environ))
        async with Client(child) as client:
            return await outcome(client, "ask", BOILER), await outcome(client, "list_vaults", {})

    answer, listed = anyio.run(talk)
    assert "Warmhaus" in answer["text"] and len(listed["vaults"]) == 2
    answer, listed = anyio.run(talk, "kitchen")
    assert "Warmhaus" not in str(answer) and len(listed["vaults"]) == 1


@pytest.mark.slow
def test_starting_the_bot_imports_no_optional_feature():
    code = "import sys, bot.cli, bot.slack.app.server; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "bot.http.app" in loaded and not {"mcp", "av", "faster_whisper"} & set(loaded)
