"""Messages and views, with every version they have had and who could read it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tests.standins.slack import markup, printing
from tests.standins.slack.workspace import APP_ID, BOT_USER_ID, TEAM_ID


class Button(NamedTuple):
    label: str
    action_id: str
    value: str | None
    block_id: str
    url: str | None


@dataclass
class Version:
    text: str = ""
    blocks: list = field(default_factory=list)
    attachments: list = field(default_factory=list)
    metadata: dict | None = None
    pings: set = field(default_factory=set)
    unfurls: set = field(default_factory=set)
    readers: set = field(default_factory=set)
    order: int = 0

    @property
    def all_text(self):
        strings = [self.text, *markup.shown_strings([self.blocks, self.attachments])]
        return "\n".join(filter(None, strings))

    @property
    def buttons(self):
        return [
            Button(
                node["text"]["text"],
                node["action_id"],
                node.get("value"),
                block["block_id"],
                node.get("url"),
            )
            for block in self.blocks
            for node in markup.nodes(block)
            if node.get("type") == "button"
        ]


class Surface:
    """Text and buttons are the current ones; readers, pings and unfurls cover all versions."""

    def __init__(self):
        self.versions = []
        self.deleted = False

    def show(self, version, readers, order):
        version.readers, version.order = set(readers), order
        # Slack makes up the ids that the app left out.
        for index, block in enumerate(version.blocks):
            block.setdefault("block_id", f"auto{order}.{index}")
            for position, node in enumerate(markup.nodes(block)):
                if node.get("type") == "button":
                    node.setdefault("action_id", f"auto{position}")
        self.versions = [*self.versions, version]

    @property
    def current(self):
        return self.versions[-1]

    @property
    def order(self):
        return self.versions[0].order

    @property
    def text(self):
        return self.current.text

    @property
    def blocks(self):
        return self.current.blocks

    @property
    def all_text(self):
        return self.current.all_text

    @property
    def readers(self):
        return set().union(*(version.readers for version in self.versions))

    @property
    def pings(self):
        return set().union(*(version.pings for version in self.versions))

    @property
    def unfurls(self):
        return set().union(*(version.unfurls for version in self.versions))

    @property
    def buttons(self):
        return self.current.buttons


class Message(Surface):
    def __init__(self, conversation, author, ts, thread_ts=None, recipient=None, files=()):
        super().__init__()
        self.conversation = conversation
        self.author = author
        self.ts = ts
        self.thread_ts = thread_ts
        self.recipient = recipient
        self.files = list(files)
        self.edited = None
        self.streaming = False
        self.reactions = set()
        self.reactions_seen = set()
        self.deliveries = []

    def __repr__(self):
        audience = f" only for {self.recipient}" if self.ephemeral else ""
        thread = f" under {self.thread_ts}" if self.thread_ts else ""
        return (
            f"<{self.ts} in #{self.conversation.name}{thread}{audience}: {self.all_text[:400]!r}>"
        )

    @property
    def channel(self):
        return self.conversation.id

    @property
    def ephemeral(self):
        return self.recipient is not None

    def as_json(self, with_metadata=True):
        author = self.author
        message = {"type": "message", "user": author.id, "text": self.text, "ts": self.ts}
        optional = {
            "team": None if self.files else author.team_id,
            "blocks": self.blocks,
            "attachments": self.current.attachments,
            "metadata": with_metadata and self.current.metadata,
            "thread_ts": self.thread_ts,
            "edited": self.edited,
            "files": [file.in_message() for file in self.files],
            "reactions": [{"name": name, "count": 1} for name in sorted(self.reactions)],
        }
        message |= {key: value for key, value in optional.items() if value}
        if author.bot:
            message["bot_id"] = f"B{author.id[1:]}"
        if author.id == BOT_USER_ID:
            message["app_id"] = APP_ID
        if self.conversation.shared:
            message |= {"user_team": author.team_id, "source_team": author.team_id}
        if replies := self.conversation.replies_to(self.ts):
            message |= {
                "thread_ts": self.ts,
                "reply_count": len(replies),
                "reply_users": list(dict.fromkeys(reply.author.id for reply in replies))[:5],
                "latest_reply": replies[-1].ts,
            }
        return message


class View(Surface):
    """A modal or a Home tab."""

    def __init__(self, view_id, user_id):
        super().__init__()
        self.id = view_id
        self.user_id = user_id
        self.definition = {}

    def __repr__(self):
        return f"<{self.definition['type']} for {self.user_id}: {self.all_text[:400]!r}>"

    def __str__(self):
        return printing.as_text(self.definition)

    @property
    def hash(self):
        return f"hash.{self.current.order}"

    def render(self, definition, order):
        self.definition = definition
        title = definition.get("title", {}).get("text", "")
        self.show(Version(title, definition["blocks"]), {self.user_id}, order)

    def as_json(self):
        defaults = {"private_metadata": "", "callback_id": "", "state": {"values": {}}}
        ids = {"id": self.id, "hash": self.hash, "team_id": TEAM_ID, "app_id": APP_ID}
        return defaults | self.definition | ids
