"""The workspace's state: people, conversations, files, and who can read what."""

import itertools
import threading
import time
from dataclasses import dataclass, field

from tests.standins.slack.errors import require

TEAM_ID = "T0HOME0001"
OTHER_TEAM_ID = "T0OTHER001"
APP_ID = "A0APP00001"
BOT_ID = "B0BOT00001"
BOT_USER_ID = "U0BOT00001"
DOMAIN = "example"
SCOPE_FAMILIES = {"channel": "channels", "group": "groups", "im": "im", "mpim": "mpim"}


@dataclass(eq=False)
class User:
    id: str
    name: str
    guest: bool = False
    outsider: bool = False
    admin: bool = False
    bot: bool = False
    deleted: bool = False
    tz: str = "UTC"
    locale: str = "en-US"

    @property
    def team_id(self):
        return OTHER_TEAM_ID if self.outsider else TEAM_ID

    def as_json(self):
        profile = {"display_name": self.name, "real_name": self.name.title(), "team": self.team_id}
        user = {"id": self.id, "team_id": self.team_id, "name": self.name, "profile": profile}
        user |= {"deleted": self.deleted, "is_bot": self.bot, "is_app_user": False}
        if self.outsider:
            # Only the team id gives away an outsider who shares a channel with the app.
            return user | {"is_stranger": False}
        if self.deleted:
            return user
        return user | {
            "real_name": self.name.title(),
            "tz": self.tz,
            "is_admin": self.admin,
            "is_owner": False,
            "is_restricted": self.guest,
            "is_ultra_restricted": False,
        }


@dataclass(eq=False)
class Channel:
    id: str
    name: str
    kind: str  # As in a message event's channel_type: channel, group or im.
    members: list
    shared: bool = False
    archived: bool = False
    deleted: bool = False
    messages: list = field(default_factory=list, repr=False)

    @property
    def private(self):
        return self.kind != "channel"

    @property
    def has_bot(self):
        return BOT_USER_ID in self.members

    def scope(self, action):
        return f"{SCOPE_FAMILIES[self.kind]}:{action}"

    def history(self):
        return [message for message in self.messages if not (message.deleted or message.ephemeral)]

    def find(self, ts):
        return next((message for message in self.history() if message.ts == ts), None)

    def replies_to(self, ts):
        return [message for message in self.history() if message.thread_ts == ts]

    def as_json(self):
        channel = {"id": self.id, "is_im": self.kind == "im", "is_archived": self.archived}
        if self.kind == "im":
            return channel | {"user": self.members[0], "is_org_shared": False}
        return channel | {
            "name": self.name,
            "name_normalized": self.name,
            "is_channel": True,
            "is_group": False,
            "is_mpim": False,
            "is_private": self.private,
            "is_member": self.has_bot,
            "is_shared": self.shared,
            "is_ext_shared": self.shared,
            "is_org_shared": False,
            "is_pending_ext_shared": False,
            "shared_team_ids": [TEAM_ID, OTHER_TEAM_ID] if self.shared else [TEAM_ID],
            "context_team_id": TEAM_ID,
            "topic": {"value": ""},
            "purpose": {"value": ""},
        }


class Workspace:
    def __init__(self, manifest):
        self.manifest = manifest
        self.lock = threading.RLock()
        self.users = {BOT_USER_ID: User(BOT_USER_ID, manifest.bot_name, bot=True)}
        self.channels = []
        self.files = {}
        self.posts = []
        self.views = []
        self.violations = []
        self.skipped_seconds = 0
        self._counter = itertools.count(1)

    def now(self):
        return time.monotonic() + self.skipped_seconds

    def tick(self):
        """A number that orders everything that happens."""
        return next(self._counter)

    def new_id(self, prefix):
        return f"{prefix}{self.tick():09d}"

    def new_ts(self):
        return f"{int(time.time())}.{self.tick():06d}"

    def user(self, user_id):
        require(user_id in self.users, "user_not_found")
        return self.users[user_id]

    def channel(self, channel_id):
        """A conversation as the bot sees it: a private one without the bot does not exist."""
        found = next((channel for channel in self.channels if channel.id == channel_id), None)
        require(found and self.bot_can_see(found), "channel_not_found")
        return found

    @staticmethod
    def bot_can_see(channel):
        return not channel.deleted and (channel.has_bot or not channel.private)

    def dm_with(self, user):
        with self.lock:
            for channel in self.channels:
                if channel.kind == "im" and channel.members[0] == user.id:
                    return channel
            channel = Channel(self.new_id("D"), "directmessage", "im", [user.id, BOT_USER_ID])
            self.channels.append(channel)
            return channel

    def audience(self, channel):
        """Everyone who can read the conversation now, whether or not they have joined it."""
        return {
            user.id
            for user in self.users.values()
            if not (user.deleted or channel.deleted or user.id == BOT_USER_ID)
            and (
                user.id in channel.members
                or not (channel.private or user.guest or user.outsider or user.bot)
            )
        }

    def admit_new_readers(self):
        """Whoever gains access to a conversation can scroll back through all of it."""
        for channel in self.channels:
            audience = self.audience(channel)
            for message in channel.history():
                message.current.readers |= audience
