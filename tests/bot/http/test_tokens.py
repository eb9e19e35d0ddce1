"""Getting a token, and losing it."""

import re

from bot.slack.tokens import queue_notices
from rag.store import tokens
from tests.bot.http.calling import ok, refusal

SECRET = re.compile(r"syncbot_[0-9a-f]{64}")


def test_a_person_makes_and_revokes_a_token_in_slack_and_nobody_else_can(
    api, server, slack, al, bo, channel, home
):
    slack.fail_next("response_url", status=500)  # so the job runs twice
    al.command(channel, "/syncbot token new Help desk")
    made = al.wait_for_text("Copy it now")
    [secret] = set(SECRET.findall(al.seen_text()))
    client = api.with_token(secret)
    assert ok(client.get("/v1/me")) == {"user_id": al.id, "name": "al", "read_only": False}
    with server.engine.db.read() as session:
        [row] = tokens.listing(session)

    bo.command(channel, f"/syncbot token revoke {row.id}")
    bo.wait_for_text("You have no such token")
    bo.command(channel, "/syncbot token")
    bo.wait_for_text("makes one")
    assert "Help desk" not in bo.seen_text() and secret not in bo.seen_text()
    assert not any(secret.encode() in f.read_bytes() for f in home.rglob("*") if f.is_file())

    al.command(channel, "/syncbot token")
    assert "Help desk" in al.wait_for_text("last used").text
    al.click(made, f"Revoke #{row.id}")
    al.wait_for_text("is revoked")
    assert "401 The token is missing, mistyped or revoked" in refusal(client.get("/v1/me"))

    guest = slack.user("gus", guest=True)
    guest.join(channel)
    guest.command(channel, "/syncbot token new mine")
    server.wait_until_idle()
    assert "full members" in guest.seen_text() and not SECRET.search(guest.seen_text())


def test_the_operator_makes_lists_and_revokes_tokens(api, syncbot, al):
    made = syncbot("token", "create", al.id, "--name", "wiki", "--read-only")
    client = api.with_token(made.out.strip())
    assert ok(client.get("/v1/me"))["read_only"]
    [[listed]] = syncbot("token", "list", "--json").records
    assert (listed["user"], listed["name"], bool(listed["used"])) == (al.id, "wiki", True)
    assert "wiki" in syncbot("token", "list", al.id).out
    assert syncbot("token", "revoke", listed["id"]).ok
    assert client.get("/v1/me").status_code == 401
    assert "no token" in syncbot("token", "revoke", 10**30).err
    assert syncbot("token", "create", "al").status == 2


def test_a_token_follows_its_holder_s_standing_and_channels(api, slack, al, bo, channel, linked):
    client = api(bo)
    slack.fail_next("users.info", status=500)
    unknown = client.get("/v1/documents/1")
    assert "503 Slack can't be asked" in refusal(unknown) and unknown.headers["Retry-After"]
    ok(client.get("/v1/documents/1"))
    for change, holder, status in (
        (lambda: bo.leave(channel), client, 404),
        (lambda: bo.join(channel), client, 200),
        (lambda: slack.make_guest(bo), client, 403),
        (lambda: None, api(al), 200),
        (lambda: slack.deactivate(al), api(al), 403),
    ):
        change()
        slack.settle()
        assert holder.get("/v1/documents/1").status_code == status


def test_a_person_learns_of_the_operators_token_even_if_it_is_revoked_at_once(
    server, syncbot, al, channel
):
    assert (
        syncbot("token", "create", al.id, "--name", "peek").ok and syncbot("token", "revoke", 1).ok
    )
    for _ in range(2):
        queue_notices(server.bot)
    told = server.reply_to(0)
    assert told.readers == {al.id} and "peek" in told.text and "private notes" in told.text
    listed = server.reply_to(al.command(channel, "/syncbot token"))
    assert "made by the operator" in listed.text and "revoked 20" in listed.text
    [trail] = syncbot("audit", al.id, "--json").records
    assert [each["action"] for each in trail] == ["token_made_by_operator", "token_revoked"]
