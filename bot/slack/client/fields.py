"""The inputs of a modal. A submission gives each one's values, as strings, under its name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from rag.core.i18n import spoken

LONGEST_TEXT = 3000
_MOST_RADIO_BUTTONS = 5
_MOST_OPTIONS = 100

Json = dict[str, Any]


def shortened(text: str, most: int) -> str:
    """Slack counts in UTF-16, where most emoji are two characters."""
    units = text.encode("utf-16-le", "replace")
    if len(units) <= 2 * most:
        return text
    return units[: 2 * (most - 1)].decode("utf-16-le", "ignore").rstrip() + "…"


def plain(text: str, most: int) -> Json:
    return {"type": "plain_text", "text": shortened(spoken(text), most) or "…", "emoji": False}


class Piece:
    """What a view can show beyond a message's parts."""

    def blocks(self) -> list[Json]:
        raise NotImplementedError


@dataclass(frozen=True)
class Field(Piece):
    name: str
    label: str
    initial: str | tuple[str, ...] = ""
    optional: bool = False
    hint: str = ""

    def element(self) -> Json:
        raise NotImplementedError

    def blocks(self) -> list[Json]:
        block = {
            "type": "input",
            "block_id": self.name,
            "label": plain(self.label, 2000),
            "optional": self.optional,
            "element": self.element() | {"action_id": "value"},
            **({"hint": plain(self.hint, 2000)} if self.hint else {}),
        }
        return [block]

    @property
    def preset(self) -> list[str]:
        values = [self.initial] if isinstance(self.initial, str) else self.initial
        return [value for value in values if value]


@dataclass(frozen=True)
class Text(Field):
    multiline: bool = False
    longest: int = LONGEST_TEXT

    def element(self) -> Json:
        element = {"type": "plain_text_input", "multiline": self.multiline}
        initial = {"initial_value": shortened(self.preset[0], self.longest)} if self.preset else {}
        return element | {"max_length": self.longest} | initial


@dataclass(frozen=True)
class Choice(Field):
    """One of `options`, which maps each value to its label. The first 100 are offered."""

    options: Mapping[str, str] = field(default_factory=dict)

    def element(self) -> Json:
        options = self._options(_MOST_OPTIONS)
        kind = "radio_buttons" if len(options) <= _MOST_RADIO_BUTTONS else "static_select"
        chosen = [each for each in options if each["value"] in self.preset]
        initial = {"initial_option": chosen[0]} if chosen else {}
        return {"type": kind, "options": options} | initial

    def _options(self, most: int) -> list[Json]:
        pairs = list(self.options.items())[:most]
        return [{"text": plain(label, 75), "value": value} for value, label in pairs]


@dataclass(frozen=True)
class People(Field):
    """User ids. Slack offers guests and bots too, so the handler has to check them."""

    most: int = 50

    def element(self) -> Json:
        initial = {"initial_users": self.preset} if self.preset else {}
        return {"type": "multi_users_select", "max_selected_items": self.most} | initial


@dataclass(frozen=True)
class Channel(Field):
    """A channel's id."""

    def element(self) -> Json:
        initial = {"initial_conversation": self.preset[0]} if self.preset else {}
        only = {"include": ["public", "private"]}
        return {"type": "conversations_select", "filter": only} | initial


@dataclass(frozen=True)
class Files(Field):
    """Slack file ids."""

    most: ClassVar[int] = 10

    def element(self) -> Json:
        return {"type": "file_input", "max_files": self.most}
