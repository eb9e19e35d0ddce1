"""What Slack sends, parsed once into typed values, and the work that follows from it.

These are stored as jobs, so `kind` and the fields have to stay readable by later releases.
"""

import re
from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict

from rag.core.results import Addition
from rag.jobs.queue import Lane

CLIP = "slack_audio"


class Value(BaseModel):
    model_config = ConfigDict(frozen=True)


class Task(Value):
    kind: ClassVar[str]
    lane: ClassVar[Lane] = Lane.QUICK

    @property
    def key(self) -> str:
        """The same for every delivery of the same thing."""
        raise NotImplementedError

    @property
    def addressee(self) -> str | None:
        """The user in whose language the bot speaks while it does this."""
        return None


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
    clip_ids: tuple[str, ...] = ()
    """The files that are audio clips, or may be: an event from a shared channel doesn't say."""
    heard: str = ""
    """The part of `text` that was spoken."""

    @classmethod
    def parse(cls, event: dict[str, Any], bot_user: str) -> Self:
        return cls(
            channel=event["channel"],
            ts=event["ts"],
            thread_ts=event.get("thread_ts"),
            user=event["user"],
            text=plain_text(re.sub(rf"<@{bot_user}(\|[^>]*)?>[:,]?", " ", event.get("text") or "")),
            file_ids=tuple(file["id"] for file in event.get("files") or ()),
            clip_ids=tuple(
                file["id"]
                for file in event.get("files") or ()
                if file.get("subtype") == CLIP or file.get("file_access") == "check_file_info"
            ),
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


LONGEST_TITLE = 24


class Interaction(Task):
    """Something that one person did, and gets a private response to."""

    user: str
    channel: str
    response_url: str
    """Empty for a reaction and for Home, which have none."""
    trigger: str
    thread: str = ""
    """The thread that the clicked message is in, where the response belongs too."""
    marker: str = ""
    """The clicked message's. By it, a job that was cut short knows that it has posted."""

    @property
    def direct(self) -> bool:
        return not self.channel or self.channel.startswith("D")

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.user}:{self.trigger}"

    @property
    def addressee(self) -> str:
        return self.user


class Command(Interaction):
    kind = "command"
    name: str
    argument: str
    text: str = ""
    """The argument with any quotation marks at its ends."""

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
            text=argument.strip(),
        )


class Origin(Value):
    """The click that opened a modal. The modal carries it as its private metadata."""

    offer_id: str = ""
    channel: str = ""
    response_url: str = ""
    thread: str = ""
    marker: str = ""
    from_home: bool = True


class Click(Interaction):
    """On a message, on Home or in a modal. Submitting a modal is a click with `values`.

    From Home, `channel` is empty until the job has looked up the person's direct message.
    """

    kind = "click"
    offer_id: str
    from_home: bool = False
    """Also in a modal that was opened from Home."""
    view_id: str = ""
    external_id: str = ""
    """Either of these two names the modal that shows the outcome."""
    title: str = "SyncBot"
    values: dict[str, tuple[str, ...]] | None = None

    @classmethod
    def parse(cls, body: dict[str, Any]) -> Self:
        fields: dict[str, Any] = {"user": body["user"]["id"], "trigger": body["trigger_id"]}
        if view := body.get("view"):
            fields |= dict(Origin.model_validate_json(view.get("private_metadata") or "{}"))
            if view["type"] == "modal":
                fields |= {"view_id": view["id"], "title": view["title"]["text"]}
        else:
            fields |= {"channel": body["channel"]["id"], "response_url": body["response_url"]}
            fields["thread"] = body.get("container", {}).get("thread_ts", "")
            for block in body.get("message", {}).get("blocks", [])[:1]:
                fields["marker"] = block.get("block_id", "")
        if body["type"] == "view_submission":
            state = body["view"]["state"]["values"]
            values = {name: _entered(*inputs.values()) for name, inputs in state.items()}
            return cls.model_validate(fields | {"values": values, "view_id": ""})
        action = body["actions"][0]
        if action["type"] == "plain_text_input":  # a search box, whose block is named by its offer
            fields |= {"offer_id": action["block_id"], "values": {"search": _entered(action)}}
            return cls(**fields)
        label = action.get("selected_option", action)["text"]["text"]
        if len(label) <= LONGEST_TITLE:
            fields.setdefault("title", label)
        return cls.model_validate(fields | {"offer_id": _entered(action)[0]})

    @property
    def in_modal(self) -> bool:
        return bool(self.view_id or self.external_id)

    def chosen(self, field: str) -> tuple[str, ...]:
        return (self.values or {}).get(field, ())

    def entered(self, field: str) -> str:
        return "".join(self.chosen(field)[:1])


def _entered(state: dict[str, Any]) -> tuple[str, ...]:
    """What an element holds, whichever kind it is."""
    keys = (
        "value",
        "selected_option",
        "selected_users",
        "selected_conversation",
        "files",
    )
    held: Any = next((state[key] for key in keys if state.get(key)), [])
    items = held if isinstance(held, list) else [held]
    texts = (each if isinstance(each, str) else each.get("value") or each["id"] for each in items)
    return tuple(text.strip() for text in texts if text.strip())


class SlowClick(Click):
    """A click whose offer takes long enough to be kept out of the quick lane."""

    kind = "slow-click"
    lane = Lane.READ


class Save(Interaction):
    """The message shortcut, or the emoji."""

    kind = "save"
    lane = Lane.READ
    ts: str

    @classmethod
    def from_shortcut(cls, body: dict[str, Any]) -> Self:
        return cls(
            user=body["user"]["id"],
            channel=body["channel"]["id"],
            response_url=body["response_url"],
            trigger=body["trigger_id"],
            ts=body["message"].get("thread_ts") or body["message"]["ts"],
        )

    @classmethod
    def from_reaction(cls, event: dict[str, Any], event_id: str) -> Self:
        channel, ts = event["item"]["channel"], event["item"]["ts"]
        return cls(user=event["user"], channel=channel, response_url="", trigger=event_id, ts=ts)


Followed = Literal["files", "messages"]


class ChannelTask(Task):
    event_id: str
    channel: str

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.event_id}"


class RepeatedTask(Task):
    run: str
    """Tells this time from the other times that the same work is done."""


class RedrawHome(RepeatedTask):
    """Brings the page that a person has on their Home tab up to date, if they have opened it."""

    kind = "redraw-home"
    user: str

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.user}:{self.run}"

    @property
    def addressee(self) -> str:
        return self.user
