import re
import time

import pytest
from slack_bolt import BoltRequest
from slack_sdk.errors import SlackApiError
from slack_sdk.webhook import WebhookClient

from tests.standins.loopback import LoopbackServer, Response

IMPATIENT = {"ack_timeout": 0.25, "retry_delays": (0, 0, 0)}
LABEL = {"type": "plain_text", "text": "Go"}
BUTTON = [{"type": "actions", "elements": [{"type": "button", "action_id": "go", "text": LABEL}]}]
MODAL = {"type": "modal", "callback_id": "form", "title": LABEL, "blocks": BUTTON}


def record_events(app):
    requests = []
    app.event(re.compile(".*"))(lambda request: requests.append(request))
    return requests


def sent_events(slack):
    return [delivery.payload["event"] for delivery in slack.deliveries]


def test_a_mention_arrives_twice_and_can_be_redelivered(slack, connected_app, al, docs):
    requests = record_events(connected_app)
    message = al.mention(docs, "a < b & https://example.com.")
    slack.wait_for(lambda: len(requests) == 2)
    slack.redeliver(message)
    slack.wait_for(lambda: len(requests) == 4)
    slack.settle()
    events = [request.body["event"] for request in requests]
    assert {event["type"] for event in events} == {"app_mention", "message"}
    assert events[0]["text"] == f"<@{slack.bot_user_id}> a &lt; b &amp; <https://example.com>."
    assert [request.headers["x-slack-retry-num"][0] for request in requests] == list("0011")
    assert len({request.body["event_id"] for request in requests}) == 2
    assert not slack.violations


def test_an_edit_mentions_again(slack, al, docs):
    message = al.mention(docs, "old")
    al.edit(message, "new")
    changed, again = sent_events(slack)[2:]
    assert changed["previous_message"]["text"].endswith("old")
    assert changed["ts"] != message.ts
    assert (again["type"], again["ts"], "edited" in again) == ("app_mention", message.ts, True)


def test_only_what_the_app_is_entitled_to_is_sent(slack, al, docs):
    al.mention(slack.channel("no-bot", [al], with_bot=False), "hi")
    al.say(slack.channel("unsubscribed", [al], private=True), "hi")
    slack.rename(docs, "quiet", silent=True)
    slack.revoke_scope("channels:history")
    al.say(docs, "hi")
    assert not slack.deliveries
    al.dm(f"<@{slack.bot_user_id}> hi")
    assert [event["channel_type"] for event in sent_events(slack)] == ["im"]
    with pytest.raises(AssertionError, match="not in the manifest"):
        al.command(docs, "/other")


def test_administration_raises_slacks_events(slack, client, al, docs):
    slack.rename(slack.channel("private", [al], private=True), "renamed")
    slack.archive(docs)
    slack.unarchive(docs)
    slack.change_id(docs)
    slack.share(docs, slack.user("olga", outsider=True))
    slack.remove_bot(docs)
    al.invite_bot(docs)
    al.leave(docs)
    slack.make_guest(al)
    assert client.conversations_info(channel=docs.id)["channel"]["is_ext_shared"]
    assert client.users_info(user=al.id)["user"]["is_restricted"]
    slack.delete(docs)
    assert [event["type"] for event in sent_events(slack) if event["type"] != "message"] == [
        "group_rename",
        "channel_archive",
        "channel_unarchive",
        "channel_id_changed",
        "channel_shared",
        "member_joined_channel",
        "channel_left",
        "member_joined_channel",
        "member_left_channel",
        "user_change",
        "channel_deleted",
    ]


@pytest.mark.parametrize("slack", [IMPATIENT], indirect=True)
def test_missing_and_late_acks_are_violations(slack, connected_app, al, docs):
    @connected_app.command("/tiny")
    def dawdle(ack):
        time.sleep(0.4)
        ack("too late")

    unheard = al.say(docs, "no listener takes this")
    command = al.command(docs, "/tiny")
    slack.settle()
    assert [attempt.number for attempt in unheard.deliveries[0].attempts] == [0, 1, 2, 3]
    assert slack.wait_for(lambda: command.ack_seconds) >= 0.4
    assert (len(slack.violations), slack.posts) == (5, [])


@pytest.mark.parametrize("abrupt", [False, True])
def test_the_app_reconnects(slack, connected_app, al, abrupt):
    requests = record_events(connected_app)
    slack.drop_connection(abrupt)
    slack.wait_connected()
    al.dm("still there?")
    assert slack.wait_for(lambda: requests)[0].body["event"]["text"] == "still there?"
    assert len(slack.calls_to("apps.connections.open")) == 2


def test_commands_clicks_and_response_urls(slack, connected_app, al, docs):
    connected_app.command("/tiny")(lambda ack: ack(text="Sure?", blocks=BUTTON))
    connected_app.action("go")(lambda ack: ack())
    command = al.command(docs, "/tiny link x")
    prompt = al.wait_for_text("Sure?", after=command)
    assert (command.ack_seconds < 3, prompt.ephemeral, prompt.readers) == (True, True, {al.id})
    with pytest.raises(AssertionError, match="cannot see"):
        slack.user("bo").click(prompt, "Go")

    click = al.click(prompt, "Go")
    assert "message" not in click.payload
    hook = WebhookClient(click.payload["response_url"])
    statuses = [hook.send(text="Done", replace_original=True).status_code for _ in range(6)]
    assert statuses == [200] * 5 + [404]
    assert al.wait_for_text("Done", after=click) is prompt
    assert not prompt.buttons

    stale = al.click(prompt, "go", force=True)
    WebhookClient(stale.payload["response_url"]).send(delete_original=True)
    assert prompt.deleted
    slack.advance(1801)
    assert "expired_url" in WebhookClient(command.payload["response_url"]).send(text="x").body


def test_triggers_and_views(slack, connected_app, client, al, docs):
    connected_app.command("/tiny")(lambda ack: ack())
    connected_app.view("form")(lambda ack: ack())
    first, second = (al.command(docs, "/tiny").payload["trigger_id"] for _ in range(2))
    with pytest.raises(SlackApiError, match="limit 24"):
        client.views_open(trigger_id=first, view=MODAL | {"title": LABEL | {"text": "x" * 25}})
    view_id = client.views_open(trigger_id=first, view=MODAL)["view"]["id"]
    with pytest.raises(SlackApiError, match="exchanged_trigger_id"):
        client.views_open(trigger_id=first, view=MODAL)
    slack.advance(3)
    with pytest.raises(SlackApiError, match="expired_trigger_id"):
        client.views_open(trigger_id=second, view=MODAL)
    with pytest.raises(SlackApiError, match="hash_conflict"):
        client.views_update(view_id=view_id, hash="stale", view=MODAL)
    al.submit(al.modal)
    client.views_publish(user_id=al.id, view={"type": "home", "blocks": BUTTON})
    assert (al.modal, al.home.all_text) == (None, "Go")


def test_signed_http_delivery(slack, app, al, docs):
    def dispatch(request):
        response = app.dispatch(
            BoltRequest(body=request.body.decode(), headers=dict(request.headers))
        )
        content_type = response.first_headers()["content-type"]
        return Response(response.body, response.status, {"Content-Type": content_type})

    app.event("app_mention")(lambda say, event: say("Hello", blocks=BUTTON, thread_ts=event["ts"]))
    app.event("message")(lambda: None)
    app.command("/tiny")(lambda ack: ack("Only you"))
    app.action("go")(lambda ack: ack())
    server = LoopbackServer(dispatch)
    try:
        slack.deliver_over_http(f"{server.url}/slack/events")
        question = al.mention(docs, "hi")
        reply = al.wait_for_text("Hello")
        assert slack.replies(question) == [reply]
        assert al.click(reply, "Go").acked
        al.command(docs, "/tiny")
        assert al.wait_for_text("Only you").ephemeral
        slack.settle()
        assert not slack.violations
    finally:
        server.stop()
