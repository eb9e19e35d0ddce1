"""Which events Slack raises, and which of them the app is entitled to."""

import time

from tests.standins.slack.workspace import APP_ID, BOT_USER_ID, SCOPE_FAMILIES, TEAM_ID

# Any other event in a conversation needs that conversation's read scope.
SCOPES = {
    "agent_session_stopped": "assistant:write",
    "app_mention": "app_mentions:read",
    "app_home_opened": None,
    "file_shared": "files:read",
    "file_deleted": "files:read",
    "reaction_added": "reactions:read",
    "team_join": "users:read",
    "user_change": "users:read",
}


class Events:
    def __init__(self, workspace, courier):
        self._workspace = workspace
        self._courier = courier

    def emit(self, name, channel=None, /, **fields):
        """Returns the deliveries made: one, or none if the app may not have the event."""
        if channel and not channel.has_bot:
            return []
        if name == "message":
            subscription = f"message.{SCOPE_FAMILIES[channel.kind]}"
            scope = channel.scope("history")
            fields |= {"channel": channel.id, "channel_type": channel.kind}
        else:
            subscription = name
            scope = SCOPES.get(name, channel and channel.scope("read"))
        manifest = self._workspace.manifest
        if subscription not in manifest.events or (scope and scope not in manifest.scopes):
            return []
        event = {**fields, "type": name, "event_ts": fields.get("ts") or self._workspace.new_ts()}
        return [self._courier.deliver("events_api", self._envelope(event, channel), name)]

    def posted(self, message):
        channel, body = message.conversation, message.as_json()
        subtype = {"subtype": "file_share"} if message.files else {}
        message.deliveries += self._mention(message)
        message.deliveries += self.emit("message", channel, **body, **subtype)
        for file in message.files:
            ids = {"file_id": file.id, "user_id": message.author.id, "channel_id": channel.id}
            self.emit("file_shared", channel, file={"id": file.id}, **ids)

    def changed(self, message, previous):
        self._hidden(message, "message_changed", previous, message=message.as_json())
        self._mention(message)

    def deleted(self, message):
        self._hidden(message, "message_deleted", message.as_json(), deleted_ts=message.ts)

    def reacted(self, message, user, name):
        item = {"type": "message", "channel": message.channel, "ts": message.ts}
        fields = {"user": user.id, "reaction": name, "item": item, "item_user": message.author.id}
        return self.emit("reaction_added", message.conversation, **fields)

    def membership(self, name, channel, user, **fields):
        kind = "G" if channel.id.startswith("G") else "C"
        fields |= {"user": user.id, "team": user.team_id, "channel_type": kind}
        self.emit(name, channel, channel=channel.id, **fields)

    def joined(self, channel, user, **fields):
        self.membership("member_joined_channel", channel, user, **fields)
        notice = {"subtype": "channel_join", "text": f"<@{user.id}> has joined the channel"}
        self.emit("message", channel, user=user.id, ts=self._workspace.new_ts(), **notice)

    def _mention(self, message):
        channel = message.conversation
        mentioned = f"<@{BOT_USER_ID}>" in message.text and message.author.id != BOT_USER_ID
        if not mentioned or channel.kind == "im":
            return []
        return self.emit("app_mention", channel, **message.as_json(), channel=channel.id)

    def _hidden(self, target, subtype, previous, **fields):
        fields |= {"subtype": subtype, "hidden": True, "previous_message": previous}
        self.emit("message", target.conversation, ts=self._workspace.new_ts(), **fields)

    def _envelope(self, event, channel):
        installation = {"enterprise_id": None, "team_id": TEAM_ID, "user_id": BOT_USER_ID}
        return {
            "type": "event_callback",
            "team_id": TEAM_ID,
            "context_team_id": TEAM_ID,
            "api_app_id": APP_ID,
            "event": event,
            "event_id": self._workspace.new_id("Ev"),
            "event_time": int(time.time()),
            "authorizations": [{**installation, "is_bot": True, "is_enterprise_install": False}],
            "is_ext_shared_channel": bool(channel and channel.shared),
        }
