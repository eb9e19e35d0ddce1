from urllib.request import Request, urlopen

import pytest
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError


def refusal(call, **arguments):
    with pytest.raises(SlackApiError) as caught:
        call(**arguments)
    return caught.value.response


def error_of(call, **arguments):
    return refusal(call, **arguments)["error"]


def section(text, **options):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text, **options}}


def buttons(*action_ids, label="Go", value="1"):
    button = {"type": "button", "text": {"type": "plain_text", "text": label}, "value": value}
    return {"type": "actions", "elements": [button | {"action_id": name} for name in action_ids]}


def fetch(url, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    with urlopen(Request(url, headers=headers)) as response:
        return response.read()


def test_tokens_scopes_and_methods(slack, client, al):
    assert error_of(WebClient("xoxb-no", base_url=slack.api_url).auth_test) == "invalid_auth"
    wrong_kind = error_of(client.apps_connections_open, app_token=slack.bot_token)
    assert wrong_kind == "not_allowed_token_type"
    assert error_of(client.pins_list, channel="C1") == "unknown_method"
    assert "users:read" in client.auth_test().headers["x-oauth-scopes"]
    slack.revoke_scope("users:read")
    response = refusal(client.users_info, user=al.id)
    assert (response["error"], response["needed"]) == ("missing_scope", "users:read")
    assert "users:read" not in response["provided"]


def test_each_block_limit_fails_the_call_and_is_recorded(slack, client, docs):
    too_much = [
        [section("x")] * 51,
        [section("x" * 3001)],
        [section("")],
        [{"type": "paragraph"}],
        [section("x") | {"block_id": "same"}] * 2,
        [{"type": "header", "text": {"type": "plain_text", "text": "x" * 151}}],
        [{"type": "context", "elements": [section("x")["text"]] * 11}],
        [{"type": "section", "fields": [section("x")["text"]] * 11}],
        [{"type": "markdown", "text": "x" * 6001}] * 2,
        [buttons("a", "a")],
        [buttons(*map(str, range(26)))],
        [buttons("a" * 256)],
        [buttons("a", label="x" * 76)],
        [buttons("a", value="x" * 2001)],
    ]
    for blocks in too_much:
        error = error_of(client.chat_postMessage, channel=docs.id, text="x", blocks=blocks)
        assert error in ("invalid_blocks", "msg_blocks_too_long")
    assert (len(slack.violations), slack.posts) == (len(too_much), [])
    at_the_limits = [section("x" * 3000)] * 49 + [buttons("a", label="x" * 75)]
    assert client.chat_postMessage(channel=docs.id, text="x", blocks=at_the_limits)["ok"]


def test_update_has_a_lower_limit_and_erases_blocks(slack, client, docs):
    ts = client.chat_postMessage(channel=docs.id, text="x" * 4001, blocks=[section("old")])["ts"]
    assert error_of(client.chat_update, channel=docs.id, ts=ts, text="x" * 4001) == "msg_too_long"
    client.chat_update(channel=docs.id, ts=ts, text="new")
    assert (slack.posts[0].all_text, slack.posts[0].blocks) == ("new", [])


def test_membership_decides_where_the_bot_can_post(slack, client, al, docs):
    public = slack.channel("public", [al], with_bot=False)
    private = slack.channel("private", [al], private=True, with_bot=False)
    stranger = slack.user("bo").id
    error = error_of(client.chat_postEphemeral, channel=docs.id, user=stranger, text="x")
    assert error == "user_not_in_channel"
    slack.archive(docs)
    errors = [
        error_of(client.chat_postMessage, channel=channel.id, text="x")
        for channel in (public, private, docs)
    ]
    assert errors == ["not_in_channel", "channel_not_found", "is_archived"]


def test_a_threaded_ephemeral_shows_only_in_an_existing_thread(slack, client, al, docs):
    question = al.say(docs, "?")
    where = {"channel": docs.id, "thread_ts": question.ts}
    client.chat_postEphemeral(**where, user=al.id, text="lost")
    client.chat_postMessage(**where, text="reply")
    client.chat_postEphemeral(**where, user=al.id, text="shown")
    assert al.seen_text() == "reply\nshown"
    assert len(slack.replies(question)) == 3


def test_readers_include_later_joiners_but_not_for_replaced_text(slack, client, al, docs):
    bo, gus = slack.user("bo"), slack.user("gus", guest=True)
    private = slack.channel("private", [al], private=True)
    client.chat_postMessage(channel=docs.id, text="public")
    ts = client.chat_postMessage(channel=private.id, text="draft")["ts"]
    client.chat_update(channel=private.id, ts=ts, text="final")
    assert [post.readers for post in slack.posts] == [{al.id, bo.id}, {al.id}]
    gus.join(private)
    assert gus.seen_text() == "final"
    assert al.seen_text() == "public\ndraft\nfinal"


def test_pings_and_unfurls(slack, client, al, docs):
    def post(text="x", **options):
        client.chat_postMessage(channel=docs.id, text=text, **options)
        return slack.posts[-1]

    assert post(f"<!here> <@{al.id}> &lt;!channel&gt;").pings == {"here", al.id}
    assert post(blocks=[section("hi @everyone")]).pings == {"everyone"}
    assert not post(blocks=[section("hi @everyone", verbatim=True)]).pings
    url = "https://example.com/a"
    assert post(url, unfurl_links=False).unfurls == {url}
    quiet = post(url, unfurl_links=False, unfurl_media=False)
    assert not quiet.unfurls
    client.chat_update(channel=docs.id, ts=quiet.ts, text=url)
    assert quiet.unfurls == {url}


def test_pages_are_short(slack, client):
    crowd = slack.channel("crowd", [slack.user(name) for name in "abcd"])
    pages = [page["members"] for page in client.conversations_members(channel=crowd.id, limit=200)]
    assert [len(page) for page in pages] == [2, 2, 1]
    assert error_of(client.conversations_members, channel=crowd.id, cursor="x") == "invalid_cursor"


def test_history_lists_and_reactions(slack, client, al, docs):
    question = al.say(docs, "question")
    al.say(docs, "reply", thread=question)
    slack.channel("hidden", [al], private=True, with_bot=False)
    history = client.conversations_history(channel=docs.id)["messages"]
    assert [(message["text"], message["reply_count"]) for message in history] == [("question", 1)]
    assert len(client.conversations_replies(channel=docs.id, ts=question.ts)["messages"]) == 2
    listed = client.users_conversations(user=al.id, types="public_channel,private_channel")
    assert [channel["name"] for channel in listed["channels"]] == ["docs"]
    assert client.conversations_open(users=al.id)["channel"]["id"] == al.dm_channel.id
    eyes = {"channel": docs.id, "timestamp": question.ts, "name": "eyes"}
    client.reactions_add(**eyes)
    assert error_of(client.reactions_add, **eyes) == "already_reacted"
    client.reactions_remove(**eyes)
    assert (question.reactions, question.reactions_seen) == (set(), {"eyes"})


def test_rate_limits(slack, client):
    with pytest.raises(SlackApiError) as caught:
        for _ in range(40):
            client.users_list()
    assert caught.value.response.status_code == 429
    slack.advance(int(caught.value.response.headers["Retry-After"]))
    assert client.users_list()["ok"]


def test_injected_faults(slack, client, docs):
    slack.fail_next("auth.test", status=429, retry_after=7)
    slack.fail_next("auth.test", status=500)
    assert refusal(client.auth_test).headers["Retry-After"] == "7"
    assert refusal(client.auth_test).status_code == 500
    client.retry_handlers = []
    slack.drop_next_response("chat.postMessage")
    with pytest.raises(ConnectionError):
        client.chat_postMessage(channel=docs.id, text="accepted")
    assert [post.text for post in slack.posts] == ["accepted"]


def test_downloads(slack, client, al, docs):
    stub = slack.file("a b.pdf", b"%PDF", stub=True)
    gone, elsewhere = slack.file("b.pdf", tombstone=True), slack.file("c.pdf", external=True)
    message = al.say(docs, "files", files=[stub, gone, elsewhere])
    assert "url_private" not in message.as_json()["files"][0]
    assert error_of(client.files_info, file=gone.id) == "file_deleted"
    url = client.files_info(file=stub.id)["file"]["url_private"]
    assert fetch(url, slack.bot_token) == b"%PDF"
    assert b"Sign in" in fetch(url)
    slack.revoke_scope("files:read")
    assert b"Sign in" in fetch(url, slack.bot_token)
    fetch(elsewhere.url, slack.bot_token)
    assert "redirect" in slack.violations[0] and "external file" in slack.violations[1]


def test_a_timeout_explains_itself(slack, client, al, docs):
    client.chat_postMessage(channel=docs.id, text="something else")
    refusal(client.users_info, user="U404")
    with pytest.raises(AssertionError, match=r"(?s)needle.*something else.*user_not_found"):
        al.wait_for_text("needle", timeout=0)
