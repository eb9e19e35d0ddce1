"""Fixtures for the stand-ins' own tests."""

import pytest
from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk import WebClient

from tests.standins.slack import FakeSlack

SCOPES = """app_mentions:read channels:history channels:read chat:write commands files:read
groups:history groups:read im:history im:write reactions:write users:read"""
EVENTS = """app_mention message.channels message.im member_joined_channel member_left_channel
channel_left channel_rename group_rename channel_archive channel_unarchive channel_deleted
channel_id_changed channel_shared user_change"""
MANIFEST = {
    "features": {
        "app_home": {
            "home_tab_enabled": True,
            "messages_tab_enabled": True,
            "messages_tab_read_only_enabled": False,
        },
        "slash_commands": [{"command": "/tiny"}],
    },
    "oauth_config": {"scopes": {"bot": SCOPES.split()}},
    "settings": {
        "event_subscriptions": {"bot_events": EVENTS.split()},
        "interactivity": {"is_enabled": True},
    },
}


@pytest.fixture
def slack(request):
    with FakeSlack(MANIFEST, **getattr(request, "param", {})) as fake:
        yield fake


@pytest.fixture
def client(slack):
    return WebClient(slack.bot_token, base_url=slack.api_url)


@pytest.fixture
def al(slack):
    return slack.user("al")


@pytest.fixture
def docs(slack, al):
    return slack.channel("docs", members=[al])


@pytest.fixture
def app(slack, client):
    return App(client=client, signing_secret=slack.signing_secret)


@pytest.fixture
def connected_app(slack, app):
    handler = SocketModeHandler(app, slack.app_token, ping_interval=0.3)
    handler.connect()
    slack.wait_connected()
    yield app
    handler.close()
