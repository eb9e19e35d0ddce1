"""What a person can do and see. An act that Slack's client would not offer fails an assertion."""

from tests.standins.slack import forms, markup
from tests.standins.slack.messages import Message, Version
from tests.standins.slack.workspace import BOT_USER_ID, User


def _action(block, element):
    ids = {"block_id": block["block_id"], "action_id": element["action_id"]}
    return ids | {"type": element["type"]}


class Person(User):
    def __init__(self, slack, name, **traits):
        super().__init__(slack.workspace.new_id("U"), name, **traits)
        self._slack = slack
        self._workspace = slack.workspace

    @property
    def dm_channel(self):
        return self._workspace.dm_with(self)

    @property
    def modal(self):
        return self._slack.views.showing(self.id, "modal")

    @property
    def home(self):
        return self._slack.views.showing(self.id, "home")

    def join(self, channel, silent=False):
        self._slack.add_member(channel, self, silent)

    def invite_bot(self, channel, silent=False):
        self._check_can_write(channel)
        bot = self._workspace.users[BOT_USER_ID]
        self._slack.add_member(channel, bot, silent, inviter=self.id)

    def leave(self, channel, silent=False):
        with self._workspace.lock:
            channel.members.remove(self.id)
            if not silent:
                self._slack.events.membership("member_left_channel", channel, self)

    def say(self, channel, text, files=(), thread=None):
        """`thread` is any message in the thread, or its ts."""
        self._check_can_write(channel)
        thread_ts = (thread.thread_ts or thread.ts) if isinstance(thread, Message) else thread
        with self._workspace.lock:
            for file in files:
                file.user = file.user or self.id
                file.channels.append(channel)
            version = Version(markup.as_typed(text))
            return self._slack.chat.publish(channel, self, version, thread_ts, files=files)

    def mention(self, channel, text, files=(), thread=None):
        return self.say(channel, f"<@{BOT_USER_ID}> {text}".strip(), files, thread)

    def dm(self, text, files=(), thread=None):
        assert self._workspace.manifest.takes_dms, "the manifest's Messages tab takes no messages"
        assert not self.outsider, "people from another organisation cannot DM the app"
        return self.say(self.dm_channel, text, files, thread)

    def edit(self, message, text, keep_mention=True):
        assert message.author is self, "only the author can edit a message"
        mention = f"<@{BOT_USER_ID}>"
        if keep_mention and message.text.startswith(mention) and mention not in text:
            text = f"{mention} {text}"
        with self._workspace.lock:
            self._slack.chat.revise(message, Version(markup.as_typed(text)))

    def delete(self, message):
        assert message.author is self or self.admin, "only the author or an admin can delete"
        with self._workspace.lock:
            self._slack.chat.remove(message)

    def command(self, channel, line):
        self._check_can_write(channel)
        return self._slack.interactions.command(self, channel, line)

    def click(self, surface, name, force=False, beside=None):
        """Click by label or action_id. `force` allows a hidden, deleted or replaced button.

        `beside` is part of the text of the section that the button stands in.
        """
        with self._workspace.lock:
            assert force or self.can_see(surface), f"{self.name} cannot see {surface}"
            versions = surface.versions[::-1] if force else [surface.current]
            buttons = [button for version in versions for button in version.buttons]
        if beside:
            rows = [b for b in surface.blocks if beside in b.get("text", {}).get("text", "")]
            buttons = [b for b in buttons if b.block_id in {row["block_id"] for row in rows}]
        button = next((each for each in buttons if name in (each.label, each.action_id)), None)
        assert button, f"no button {name!r} among {buttons}"
        return self._slack.interactions.click(self, surface, button)

    def choose(self, surface, label):
        """Picks the item that begins with `label`, from a drop-down or an overflow menu."""
        assert self.can_see(surface), f"{self.name} cannot see {surface}"
        for block in surface.blocks:
            for menu in block["elements"] if block["type"] == "actions" else ():
                for option in menu.get("options", ()):
                    if option["text"]["text"].startswith(label):
                        action = _action(block, menu) | {"selected_option": option}
                        return self._slack.interactions.act(self, surface, action)
        raise AssertionError(f"no menu item {label!r} in {surface}")

    def type_and_enter(self, surface, text):
        """Into the one input that sends its text by itself."""
        assert self.can_see(surface), f"{self.name} cannot see {surface}"
        [block] = [block for block in surface.blocks if block.get("dispatch_action")]
        action = _action(block, block["element"]) | {"value": text or None}
        return self._slack.interactions.act(self, surface, action)

    def shortcut(self, message, name):
        assert self.can_see(message) and not message.ephemeral, f"{message} has no menu"
        return self._slack.interactions.shortcut(self, message, name)

    def react(self, message, name):
        """Returns the moment just before, to wait from."""
        assert self.can_see(message) and not message.ephemeral, f"{message} takes no reaction"
        with self._workspace.lock:
            before = self._workspace.tick()
            message.reactions.add(name)
            self._slack.events.reacted(message, self, name)
        return before

    def submit(self, view, values=None):
        """`values` is Slack's `state.values`: {block_id: {action_id: {"value": ...}}}."""
        assert self.can_see(view), f"{self.name} cannot see {view}"
        return self._slack.interactions.submit(self, view, values or {})

    def fill(self, **entries):
        """Submits the open modal. Give a choice by label or value, people and files as lists.

        Returns the errors that the app put on the fields, if any.
        """
        view = self.modal
        assert view and "submit" in view.definition, f"{view} is no form"
        delivery = self.submit(view, forms.state(view, self, entries))
        return (delivery.ack_payload or {}).get("errors", {})

    def close_modal(self):
        self.modal.deleted = True

    def open_home(self, tab="home"):
        self._slack.events.emit(
            "app_home_opened", user=self.id, channel=self.dm_channel.id, tab=tab
        )

    def can_see(self, surface):
        """Whether the message or view is within this person's reach right now."""
        if self.deleted or surface.deleted or self.id not in surface.current.readers:
            return False
        channel = getattr(surface, "conversation", None)
        return channel is None or self.id in self._workspace.audience(channel)

    def seen_text(self, after=0):
        """All that the app ever put within this person's reach, modals and Home included."""
        return "\n".join(version.all_text for _, version in self._seen(after))

    def wait_for_text(self, needle, timeout=30, after=None):
        """The post or view that first showed `needle`, even if it has changed since.

        `after` is a message, a delivery or `slack.mark()`: only what came later counts.
        """
        start = getattr(after, "order", after) or 0

        def find():
            for surface, version in self._seen(start):
                if needle in version.all_text:
                    return surface
            return None

        return self._slack.wait_for(find, timeout, what=f"{self.name} to see {needle!r}")

    def _seen(self, after=0):
        with self._workspace.lock:
            seen = [
                (surface, version)
                for surface in self._workspace.posts + self._workspace.views
                for version in surface.versions
                if version.order > after and self.id in version.readers
            ]
        return sorted(seen, key=lambda pair: pair[1].order)

    def _check_can_write(self, channel):
        assert not self.deleted, f"{self.name} is deactivated"
        assert self.id in channel.members, f"{self.name} is not in #{channel.name}"
        assert not (channel.archived or channel.deleted), f"#{channel.name} is closed"
