"""The Slack app's definition."""

import json
from typing import Any
from urllib.parse import quote

COMMAND = "/syncbot"
SAVE_SHORTCUT = "save_thread"
EVENTS_PATH = "/slack/events"

# Each scope, and what the bot can't do without it.
SCOPES = {
    "app_mentions:read": "hear mentions",
    "channels:history": "save threads and check its replies in a public channel",
    "channels:read": "see who is in a public channel",
    "chat:write": "reply",
    "commands": f"offer {COMMAND}",
    "files:read": "read attached files",
    "files:write": "send the page that proves an answer, and the original file",
    "groups:history": "save threads and check its replies in a private channel",
    "groups:read": "see who is in a private channel",
    "im:history": "hear direct messages",
    "im:read": "find direct messages that it missed while it was down",
    "im:write": "send a direct message",
    "mpim:history": "check that a reply in a group message arrived",
    "mpim:read": "see who is in a group message",
    "reactions:read": "save a thread by emoji",
    "reactions:write": "show that it is working",
    "users:read": "tell guests from full members",
}

AGENT_SCOPE = "assistant:write"
AGENT_STOPPED = "agent_session_stopped"
_DESCRIPTION = "Answers from your documents, with the page and words that prove it."

_EVENTS = [
    "app_home_opened",
    "app_mention",
    "channel_archive",
    "channel_deleted",
    "channel_id_changed",
    "channel_left",
    "channel_rename",
    "channel_shared",
    "channel_unarchive",
    "channel_unshared",
    "file_deleted",
    "group_archive",
    "group_deleted",
    "group_left",
    "group_rename",
    "group_unarchive",
    "member_joined_channel",
    "member_left_channel",
    "message.channels",
    "message.groups",
    "message.im",
    "message.mpim",
    "reaction_added",
    "user_change",
]


def app_manifest(public_url: str | None = None, *, agent_view: bool = False) -> dict[str, Any]:
    """For Socket Mode, unless there is an address for Slack to post to."""
    url = public_url and public_url.rstrip("/").removesuffix(EVENTS_PATH) + EVENTS_PATH
    request_url = {"request_url": url} if url else {}
    events = [*([AGENT_STOPPED] if agent_view else []), *_EVENTS]
    command = {
        "command": COMMAND,
        "description": "Ask in private, link vaults, and add to them",
        "usage_hint": "ask | link | add | annotate | list | status | help",
        "should_escape": False,
    }
    return {
        "display_information": {
            "name": "SyncBot",
            "description": _DESCRIPTION,
        },
        "features": {
            "app_home": {
                "home_tab_enabled": True,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": False,
            },
            "bot_user": {"display_name": "SyncBot", "always_online": True},
            "shortcuts": [
                {
                    "name": "Save thread to vault",
                    "type": "message",
                    "callback_id": SAVE_SHORTCUT,
                    "description": "Lets SyncBot answer from this thread",
                }
            ],
            "slash_commands": [command | ({"url": url} if url else {})],
            **({"agent_view": {"agent_description": _DESCRIPTION}} if agent_view else {}),
        },
        "oauth_config": {"scopes": {"bot": [*SCOPES, *([AGENT_SCOPE] if agent_view else [])]}},
        "settings": {
            "event_subscriptions": {"bot_events": events, **request_url},
            "interactivity": {"is_enabled": True, **request_url},
            "org_deploy_enabled": False,
            "socket_mode_enabled": not url,
            "token_rotation_enabled": False,
        },
    }


def creation_link(manifest: dict[str, Any]) -> str:
    encoded = quote(json.dumps(manifest, separators=(",", ":")), safe="")
    return f"https://api.slack.com/apps?new_app=1&manifest_json={encoded}"
