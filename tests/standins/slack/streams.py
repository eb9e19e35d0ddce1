"""chat.startStream, appendStream and stopStream. They take no unfurl arguments."""

import html
import re

from tests.standins.slack import markup
from tests.standins.slack.arguments import structured
from tests.standins.slack.blocks import check_blocks
from tests.standins.slack.errors import LimitError, require
from tests.standins.slack.messages import Version
from tests.standins.slack.workspace import BOT_USER_ID

STREAM_SECONDS = 300
_MARKDOWN_LINK = re.compile(r"\]\(([^)\s]+)|\b(\w+\.(?:com|org|net|example)\b)")


class Streams:
    def __init__(self, workspace, chat):
        self._workspace, self._chat = workspace, chat
        self._started_at = {}

    def start(self, args):
        channel = self._chat.writable(args)
        if not channel.find(args.get("thread_ts")):
            raise LimitError("invalid_thread_ts", "a stream has to be a reply")
        if channel.kind != "im":
            recipient = self._workspace.users.get(args.get("recipient_user_id"))
            if not recipient:
                raise LimitError("missing_recipient_user_id", "a channel's stream needs one")
            if args.get("recipient_team_id") != recipient.team_id:
                raise LimitError("missing_recipient_team_id", "it has to be the recipient's team")
        bot = self._workspace.users[BOT_USER_ID]
        message = self._chat.publish(channel, bot, _version("", args), args["thread_ts"])
        message.streaming, self._started_at[message] = True, self._workspace.now()
        return {"channel": message.channel, "ts": message.ts}

    def append(self, args):
        if not args.get("markdown_text"):
            raise LimitError("no_text", "there is nothing to append")
        message = self._open(args)
        self._chat.revise(message, _version(message.text, args))
        return {"channel": message.channel, "ts": message.ts}

    def stop(self, args):
        message = self._open(args)
        self._chat.revise(message, _version(message.text, args, structured(args, "blocks") or []))
        message.streaming = False
        return {"channel": message.channel, "ts": message.ts, "message": message.as_json()}

    def _open(self, args):
        message = self._chat.message(args, "ts")
        require(message.author.id == BOT_USER_ID, "message_not_owned_by_app")
        if message.streaming and self._workspace.now() - self._started_at[message] > STREAM_SECONDS:
            message.streaming = False
        require(message.streaming, "message_not_in_streaming_state")
        return message


def _version(so_far, args, blocks=()):
    """Assumes the worst: all the text so far is parsed together, after entities and escapes."""
    added = args.get("markdown_text", "")
    if len(added) > 12_000:
        raise LimitError("msg_too_long", f"{len(added)} characters of markdown, limit 12000")
    check_blocks(list(blocks))
    text = so_far + added
    parsed = html.unescape(re.sub(r"\\(\W)", r"\1", text))
    tree = [{"type": "markdown", "text": parsed}, *blocks]
    unfurls = markup.links("", tree) | {"".join(each) for each in _MARKDOWN_LINK.findall(parsed)}
    return Version(text, list(blocks), pings=markup.pings("", tree), unfurls=unfurls)
