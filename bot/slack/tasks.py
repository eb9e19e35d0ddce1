"""What Slack sends, parsed once into typed values, and the work that follows from it.

These are stored as jobs, so `kind` and the fields have to stay readable by later releases.
"""

import re
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict

from rag.jobs import Lane
from rag.results import Addition


class _Value(BaseModel):
    model_config = ConfigDict(frozen=True)


class Task(_Value):
    kind: ClassVar[str]
    lane: ClassVar[Lane] = Lane.QUICK

    @property
    def key(self) -> str:
        """The same for every delivery of the same thing."""
        raise NotImplementedError


class Message(_Value):
    channel: str
    ts: str
    thread_ts: str | None
    user: str
    text: str
    file_ids: tuple[str, ...]
    direct: bool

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
        return f"{self.kind}:{self.message.channel}:{self.message.ts}"


class Receive(MessageTask):
    kind = "receive"


class ReadAttachments(MessageTask):
    kind = "read-attachments"
    lane = Lane.READ


class Reply(MessageTask):
    kind = "reply"
    lane = Lane.ANSWER
    attachments: tuple[Addition, ...] = ()


class ClearSign(MessageTask):
    kind = "clear-sign"


class Interaction(Task):
    """Something that one person did, and gets a private response to."""

    user: str
    channel: str
    response_url: str
    trigger: str

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.user}:{self.trigger}"


class Command(Interaction):
    kind = "command"
    name: str
    argument: str

    @classmethod
    def parse(cls, body: dict[str, Any]) -> Self:
        name, argument = [*unescape(body.get("text", "")).split(maxsplit=1), "", ""][:2]
        return cls(
            user=body["user_id"],
            channel=body["channel_id"],
            response_url=body["response_url"],
            trigger=body["trigger_id"],
            name=name.lower(),
            argument=argument.strip().strip('"“”'),
        )


class Click(Interaction):
    kind = "click"
    offer_id: str

    @classmethod
    def parse(cls, body: dict[str, Any]) -> Self:
        return cls(
            user=body["user"]["id"],
            channel=body["channel"]["id"],
            response_url=body["response_url"],
            trigger=body["trigger_id"],
            offer_id=body["actions"][0]["value"],
        )


class SlowClick(Click):
    """A click whose offer takes long enough to be kept out of the quick lane."""

    kind = "slow-click"
    lane = Lane.READ


class ChannelTask(Task):
    event_id: str
    channel: str

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.event_id}"


class Greet(ChannelTask):
    kind = "greet"


class MoveChannel(ChannelTask):
    kind = "move-channel"
    new_id: str


class ForgetChannel(ChannelTask):
    kind = "forget-channel"
