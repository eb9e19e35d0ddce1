"""What the app's manifest entitles it to."""

from tests.standins.slack.errors import SlackError


class Manifest:
    def __init__(self, manifest):
        features, settings = manifest.get("features", {}), manifest.get("settings", {})
        home = features.get("app_home", {})
        self.bot_name = features.get("bot_user", {}).get("display_name", "bot")
        self.scopes = set(manifest.get("oauth_config", {}).get("scopes", {}).get("bot", []))
        self.events = set(settings.get("event_subscriptions", {}).get("bot_events", []))
        self.commands = {entry["command"]: entry for entry in features.get("slash_commands", [])}
        self.message_shortcuts = {
            entry["name"]: entry["callback_id"]
            for entry in features.get("shortcuts", [])
            if entry["type"] == "message"
        }
        self.interactive = settings.get("interactivity", {}).get("is_enabled", False)
        self.home_tab = home.get("home_tab_enabled", False)
        self.messages_tab = home.get("messages_tab_enabled", False)
        self.takes_dms = self.messages_tab and not home.get("messages_tab_read_only_enabled", True)

    @property
    def granted(self):
        return ",".join(sorted(self.scopes))

    def require_scope(self, scope):
        if scope not in self.scopes:
            raise SlackError("missing_scope", needed=scope, provided=self.granted)
