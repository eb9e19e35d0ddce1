"""Looking things up: the conversations.*, users.* and files.* methods."""

from decimal import Decimal

from tests.standins.slack.arguments import flag, page
from tests.standins.slack.errors import require
from tests.standins.slack.workspace import BOT_USER_ID, SCOPE_FAMILIES

KINDS = {"public_channel": "channel", "private_channel": "group", "im": "im", "mpim": "mpim"}


def _user(user, args):
    return user.as_json() | ({"locale": user.locale} if flag(args, "include_locale") else {})


class Directory:
    def __init__(self, workspace, page_size):
        self._workspace = workspace
        self.page_size = page_size

    def conversation_info(self, args):
        channel = self._channel(args, "read")
        count = {"num_members": len(channel.members)} if flag(args, "include_num_members") else {}
        return {"channel": channel.as_json() | count}

    def members(self, args):
        return self._page("members", self._channel(args, "read").members, args)

    def history(self, args):
        messages = [message for message in self._joined(args).history() if not message.thread_ts]
        if "oldest" in args and "latest" not in args:  # the page nearest to `oldest` comes first
            result = self._message_page(messages, args)
            return result | {"messages": result["messages"][::-1]}
        return self._message_page(messages[::-1], args)

    def replies(self, args):
        channel, ts = self._joined(args), args.get("ts")
        thread = [message for message in channel.history() if ts in (message.ts, message.thread_ts)]
        require(ts and thread, "thread_not_found")
        return self._message_page(thread, args)

    def open(self, args):
        require(args.get("users"), "users_list_not_supplied")
        user = self._workspace.user(args["users"])
        require(not user.deleted, "user_disabled")
        require(not user.outsider, "user_not_visible")
        return {"channel": {"id": self._workspace.dm_with(user).id}}

    def conversations(self, args):
        return self._page("channels", [channel.as_json() for channel in self._listed(args)], args)

    def user_conversations(self, args):
        user = self._workspace.user(args.get("user", BOT_USER_ID))
        channels = [
            channel.as_json() for channel in self._listed(args) if user.id in channel.members
        ]
        for channel in channels:
            channel.pop("is_member", None)
        return self._page("channels", channels, args)

    def user_info(self, args):
        return {"user": _user(self._workspace.user(args.get("user")), args)}

    def users(self, args):
        users = [_user(user, args) for user in self._workspace.users.values() if not user.outsider]
        return self._page("members", users, args)

    def file_info(self, args):
        file = self._workspace.files.get(args.get("file"))
        require(file and file.shared_with_bot, "file_not_found")
        require(not file.tombstone, "file_deleted")
        return {"file": file.as_json()}

    def _channel(self, args, action):
        channel = self._workspace.channel(args.get("channel"))
        self._workspace.manifest.require_scope(channel.scope(action))
        return channel

    def _joined(self, args):
        channel = self._channel(args, "history")
        require(channel.has_bot, "not_in_channel")
        return channel

    def _listed(self, args):
        kinds = [KINDS.get(name.strip()) for name in args.get("types", "public_channel").split(",")]
        require(all(kinds), "invalid_types")
        for kind in kinds:
            self._workspace.manifest.require_scope(f"{SCOPE_FAMILIES[kind]}:read")
        return [
            channel
            for channel in self._workspace.channels
            if channel.kind in kinds
            and self._workspace.bot_can_see(channel)
            and not (channel.archived and flag(args, "exclude_archived"))
        ]

    def _message_page(self, messages, args):
        oldest, latest = Decimal(args.get("oldest", 0)), Decimal(args.get("latest", "inf"))
        edges = (oldest, latest) if flag(args, "inclusive") else ()
        found = [
            message.as_json(with_metadata=flag(args, "include_all_metadata"))
            for message in messages
            if oldest < Decimal(message.ts) < latest or Decimal(message.ts) in edges
        ]
        result = self._page("messages", found, args)
        return result | {"has_more": bool(result["response_metadata"]["next_cursor"])}

    def _page(self, key, items, args):
        items, metadata = page(items, args, self.page_size)
        return {key: items, **metadata}
