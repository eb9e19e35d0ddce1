"""Commands, clicks, submissions and shortcuts."""

from typing import Any, Self

from bot.slack.tasks.base import Task, Value
from bot.slack.tasks.messages import unescape
from rag.jobs.queue import Lane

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
