"""A message to the bot, and the steps to its reply."""

import re
from typing import Any, Self

from bot.slack.tasks.base import Task, Value
from rag.core.results import Addition
from rag.jobs.queue import Lane


class Pressed(Value):
    """What a question has beyond its text when it comes from a button."""

    trigger: str
    skip: int
    version: int | None
    of_form: bool


class Message(Value):
    channel: str
    ts: str
    thread_ts: str | None
    user: str
    text: str
    file_ids: tuple[str, ...]
    direct: bool
    pressed: Pressed | None = None
    """If set, `ts` and `thread_ts` are those of the question that the button's answer was to."""
    response_url: str = ""
    """Set for `/syncbot ask`, which counts as a direct message but is answered where typed."""

    @classmethod
    def parse(cls, event: dict[str, Any], bot_user: str) -> Self:
        return cls(
            channel=event["channel"],
            ts=event["ts"],
            thread_ts=event.get("thread_ts"),
            user=event["user"],
            text=plain_text(re.sub(rf"<@{bot_user}(\|[^>]*)?>[:,]?", " ", event.get("text") or "")),
            file_ids=tuple(file["id"] for file in event.get("files") or ()),
            direct=event.get("channel_type") == "im" or event["channel"].startswith("D"),
        )

    @property
    def id(self) -> str:
        """Unique within its channel."""
        return f"{self.ts}:{self.pressed.trigger}" if self.pressed else self.ts

    @property
    def thread(self) -> str:
        """Where the reply goes. Empty for the main flow of a direct message."""
        return self.thread_ts or ("" if self.direct else self.ts)


def plain_text(text: str) -> str:
    """A message's text without Slack's markup for links, people and channels."""

    def unwrap(match: re.Match[str]) -> str:
        target, _, label = match[1].partition("|")
        return label or ("" if target.startswith(("!", "#")) else target)

    return unescape(re.sub(r"<([^<>]*)>", unwrap, text)).strip()


def unescape(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


class MessageTask(Task):
    message: Message

    @property
    def key(self) -> str:
        # A redelivery, an edit and the twin `message` event all share the channel and `ts`.
        return f"{self.kind}:{self.message.channel}:{self.message.id}"

    @property
    def addressee(self) -> str:
        return self.message.user


class Receive(MessageTask):
    kind = "receive"


class Overheard(MessageTask):
    """Said in one of the bot's threads, without a mention."""

    kind = "overheard"


class ReadAttachments(MessageTask):
    kind = "read-attachments"
    lane = Lane.READ


class Reply(MessageTask):
    kind = "reply"
    lane = Lane.ANSWER
    attachments: tuple[Addition, ...] = ()


class ClearSign(MessageTask):
    kind = "clear-sign"
