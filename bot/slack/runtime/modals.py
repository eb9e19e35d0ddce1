"""Modals and their inputs. A button opens one, and its submission counts as a further click.

A submission gives each input's values, as strings, under its name.
"""

import json
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, ClassVar

from bot.slack import phrases
from bot.slack.client.api import SlackRefused
from bot.slack.client.blocks import Button, Part, messages, say, shortened
from bot.slack.runtime.context import Bot
from bot.slack.runtime.offers import Outcome
from bot.slack.runtime.tasks import LONGEST_TITLE, Click, Origin
from rag.core.i18n import spoken

LONGEST_TEXT = 3000
_MOST_RADIO_BUTTONS = 5
_MOST_OPTIONS = 100

Json = dict[str, Any]
CALLBACK = "modal"
_MOST_BLOCKS = 100
_MOST_BYTES = 200_000
_PAUSES_FOR_THE_ACK = (0.2, 0.4, 0.8, 1.6)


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


@dataclass(frozen=True)
class Window:
    """What a modal shows. Slack cuts the title and the submit label at 24 characters."""

    title: str
    parts: Sequence[Part | Piece]
    submit: str = ""
    offer_id: str = ""
    """What submitting stands for, if that is more than the button did: say, who was named."""

    def refilled(self, values: Mapping[str, tuple[str, ...]], above: Sequence[Part]) -> "Window":
        """The form as the person left it."""
        parts = [
            replace(part, initial=values.get(part.name, ())) if isinstance(part, Field) else part
            for part in self.parts
        ]
        return replace(self, parts=[*above, *parts])


@dataclass(frozen=True)
class Modal:
    """The handlers of an offer whose button opens a modal. Each of them checks who clicked."""

    show: Callable[[Bot, Click, Any], Window]
    submit: Callable[[Bot, Click, Any], Outcome] | None = None
    check: Callable[[Bot, Click, Any], Mapping[str, str]] = lambda bot, click, offer: {}
    """What is wrong with each field, by name. It runs in the listener, so it must be quick."""
    closes: bool = False
    """Whether submitting closes it. If not, it stays open to show the outcome."""


def blocks_of(parts: Iterable[Part | Piece]) -> list[Json]:
    """In the order given, with neighbouring buttons in one row."""
    blocks: list[Json] = []
    for _, neighbours in groupby(parts, key=lambda part: isinstance(part, Button)):
        group = list(neighbours)
        buttons = [part for part in group if isinstance(part, Button)]
        blocks += _as_in_a_message(buttons)
        for part in [] if buttons else group:
            blocks += part.blocks() if isinstance(part, Piece) else _as_in_a_message([part])
    return blocks


def _as_in_a_message(parts: Sequence[Part]) -> list[Json]:
    return [block for payload in messages(parts) for block in payload["blocks"]]


def within_limits(blocks: list[Json]) -> list[Json]:
    """A view that is too large would not show at all. Its end is cut, and says so."""
    size = 0
    for n, block in enumerate(blocks):
        size += len(json.dumps(block))
        if size > _MOST_BYTES or (n == _MOST_BLOCKS - 1 and len(blocks) > _MOST_BLOCKS):
            return [*blocks[:n], *blocks_of([say(phrases.TOO_LONG_TO_SHOW)])]
    return blocks


def view(window: Window, click: Click) -> Json:
    carried = click.model_dump(include=set(Origin.model_fields))
    origin = Origin.model_validate(carried | {"offer_id": window.offer_id or click.offer_id})
    return {
        "type": "modal",
        "callback_id": CALLBACK,
        "private_metadata": origin.model_dump_json(),
        "title": plain(window.title, LONGEST_TITLE),
        "close": plain(phrases.CANCEL if window.submit else phrases.CLOSE, 24),
        "blocks": within_limits(blocks_of(window.parts)),
        **({"submit": plain(window.submit, 24)} if window.submit else {}),
        **({"external_id": click.external_id} if click.external_id else {}),
    }


def waiting(click: Click) -> Json:
    return view(Window(click.title, [say(phrases.ONE_MOMENT)]), click)


def open_empty(bot: Bot, click: Click) -> Click:
    """The same click, with a modal to show its outcome in."""
    opened = bot.client.views_open(trigger_id=click.trigger, view=waiting(click))
    return click.model_copy(update={"view_id": opened["view"]["id"]})


def show(bot: Bot, click: Click, window: Window) -> bool:
    """False if the person has closed the modal.

    A submission's job can overtake the acknowledgement, which would then cover the outcome with
    "One moment". So the job addresses the modal by an id that only the acknowledgement gives it.
    """
    where: Json = {"external_id": click.external_id, "view_id": click.view_id or None}
    pauses = _PAUSES_FOR_THE_ACK if click.external_id else ()
    for pause in (0, *pauses):
        time.sleep(pause)
        try:
            bot.client.views_update(view=view(window, click), **where)
        except SlackRefused as error:
            if error.code != "not_found":
                raise
        else:
            return True
    return False
