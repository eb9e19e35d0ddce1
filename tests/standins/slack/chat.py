"""Writing messages: the chat.* and reactions.* methods, and the steps that they share."""

import re

from tests.standins.slack import markup
from tests.standins.slack.arguments import flag, structured
from tests.standins.slack.blocks import check_blocks
from tests.standins.slack.errors import LimitError, require
from tests.standins.slack.messages import Message, Version
from tests.standins.slack.workspace import BOT_USER_ID, DOMAIN


class Chat:
    def __init__(self, workspace, events):
        self._workspace = workspace
        self._events = events

    def compose(self, args, ephemeral=False):
        """Check what the app wants to show, and work out what Slack would do with it."""
        text, blocks = str(args.get("text") or ""), structured(args, "blocks") or []
        attachments = structured(args, "attachments") or []
        if "markdown_text" in args:
            if text or blocks:
                raise LimitError("markdown_text_conflict", "markdown_text must come alone")
            blocks = [{"type": "markdown", "text": args["markdown_text"]}]
        if not (text.strip() or blocks or attachments):
            raise LimitError("no_text", "the message is empty")
        check_blocks(blocks)
        if len(text) > 40_000:
            self._workspace.violations.append(f"text of {len(text)} characters was cut at 40000")
            text = text[:40_000]
        tree = [blocks, attachments]
        unfurls = markup.images(tree)
        if not ephemeral and (flag(args, "unfurl_links", True) or flag(args, "unfurl_media", True)):
            unfurls |= markup.links(text, tree)
        pings = markup.pings(text, tree, flag(args, "link_names") or args.get("parse") == "full")
        return Version(text, blocks, attachments, structured(args, "metadata"), pings, unfurls)

    def publish(self, channel, author, version, thread_ts=None, recipient=None, files=()):
        workspace = self._workspace
        parent = channel.find(thread_ts)
        if parent and parent.thread_ts:
            thread_ts = parent.thread_ts
        thread_exists = bool(thread_ts and channel.replies_to(thread_ts))
        if recipient:
            readers = {recipient} if thread_exists or not thread_ts else set()
        else:
            readers = workspace.audience(channel)
            if not (parent or thread_exists):  # A reply to nothing lands in the channel.
                thread_ts = None
        message = Message(channel, author, workspace.new_ts(), thread_ts, recipient, files)
        message.show(version, readers, workspace.tick())
        channel.messages.append(message)
        if author.id == BOT_USER_ID:
            workspace.posts.append(message)
        if not recipient:
            self._events.posted(message)
        return message

    def publish_as_bot(self, channel, args, recipient=None):
        version = self.compose(args, ephemeral=bool(recipient))
        bot = self._workspace.users[BOT_USER_ID]
        return self.publish(channel, bot, version, args.get("thread_ts"), recipient)

    def revise(self, message, version):
        workspace = self._workspace
        if message.ephemeral:
            message.show(version, message.readers, workspace.tick())
            return
        previous = message.as_json()
        message.edited = {"user": message.author.id, "ts": workspace.new_ts()}
        message.show(version, workspace.audience(message.conversation), workspace.tick())
        self._events.changed(message, previous)

    def remove(self, message):
        message.deleted = True
        if not message.ephemeral:
            self._events.deleted(message)

    def post_message(self, args):
        message = self.publish_as_bot(self.writable(args), args)
        return {"channel": message.channel, "ts": message.ts, "message": message.as_json()}

    def post_ephemeral(self, args):
        channel = self.writable(args)
        user = self._workspace.users.get(args.get("user"))
        require(user and user.id in channel.members and not user.deleted, "user_not_in_channel")
        return {"message_ts": self.publish_as_bot(channel, args, user.id).ts}

    def update(self, args):
        message = self.message(args, "ts")
        require(message.author.id == BOT_USER_ID, "cant_update_message")
        require(not message.conversation.archived, "is_inactive")
        require(not message.streaming, "streaming_state_conflict")
        if (size := len(args.get("text", "").encode())) > 4000:
            raise LimitError("msg_too_long", f"{size} bytes, limit 4000")
        # This method has no unfurl arguments, so passing them changes nothing.
        version = self.compose(args | {"unfurl_links": True})
        if "metadata" not in args:
            version.metadata = message.current.metadata
        self.revise(message, version)
        ids = {"channel": message.channel, "ts": message.ts}
        return ids | {"text": message.text, "message": message.as_json()}

    def delete(self, args):
        message = self.message(args, "ts")
        require(message.author.id == BOT_USER_ID, "cant_delete_message")
        self.remove(message)
        return {"channel": message.channel, "ts": message.ts}

    def get_permalink(self, args):
        message = self.message(args, "message_ts")
        url = (
            f"https://{DOMAIN}.slack.com/archives/{message.channel}/p{message.ts.replace('.', '')}"
        )
        if message.thread_ts:
            url += f"?thread_ts={message.thread_ts}&cid={message.channel}"
        return {"channel": message.channel, "permalink": url}

    def add_reaction(self, args):
        message, name = self.message(args, "timestamp"), args.get("name", "")
        require(re.fullmatch(r"[a-z0-9_+-]+", name), "invalid_name")
        require(message.conversation.has_bot, "not_in_channel")
        require(not message.conversation.archived, "is_archived")
        require(name not in message.reactions, "already_reacted")
        message.reactions.add(name)
        message.reactions_seen.add(name)
        return {}

    def remove_reaction(self, args):
        message = self.message(args, "timestamp")
        require(args.get("name") in message.reactions, "no_reaction")
        message.reactions.remove(args["name"])
        return {}

    def writable(self, args):
        workspace = self._workspace
        if user := workspace.users.get(args.get("channel")):
            require(not (user.outsider or user.deleted), "channel_not_found")
            channel = workspace.dm_with(user)
        else:
            channel = workspace.channel(args.get("channel"))
        require(channel.kind != "im" or workspace.manifest.messages_tab, "messages_tab_disabled")
        require(not channel.archived, "is_archived")
        may_post = channel.has_bot or "chat:write.public" in workspace.manifest.scopes
        require(may_post, "not_in_channel")
        return channel

    def message(self, args, key):
        message = self._workspace.channel(args.get("channel")).find(args.get(key))
        require(message, "message_not_found")
        return message
