"""The pieces that Home is made of, and one person's visit to a page, with paging and searching.

People's words go into plain text, which Slack doesn't parse.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from bot.slack.client.blocks import OFFER_ACTION, Button, Paragraph, Part, Run, say, shortened
from bot.slack.home import phrases
from bot.slack.home.offers import Page
from bot.slack.runtime.context import Bot
from bot.slack.runtime.modals import Json, Piece, plain
from bot.slack.runtime.tasks import RedrawHome
from rag.access import scopes
from rag.core.i18n import dated, spoken
from rag.store import offers
from rag.store.summaries import has_words

LONGEST_SEARCH = 100
_LONGEST_TITLE = 150
_LONGEST_FACT = 200
_LONGEST_LINK = 3000
_MOST_CHANNELS = 5

Content = list[Part | Piece]
T = TypeVar("T")

PER_PAGE = 10


def one_line(text: str, most: int) -> str:
    return shortened(" ".join(spoken(text).split()), most)


def address(url: str) -> Paragraph:
    """A link, unless it is a folder's path or longer than Slack takes."""
    is_link = url.startswith(("http://", "https://")) and len(url) <= _LONGEST_LINK
    return Paragraph([Run(shortened(url, _LONGEST_TITLE), url=url if is_link else None)])


@dataclass(frozen=True)
class Heading(Piece):
    text: str

    def blocks(self) -> list[Json]:
        return [{"type": "header", "text": plain(self.text, _LONGEST_TITLE)}]


class Divider(Piece):
    def blocks(self) -> list[Json]:
        return [{"type": "divider"}]


@dataclass(frozen=True)
class Facts(Piece):
    """One line in small grey type. Empty facts are left out."""

    facts: Sequence[str | None]
    channels: Sequence[str] = ()

    def blocks(self) -> list[Json]:
        line = " · ".join(one_line(fact, _LONGEST_FACT) for fact in self.facts if fact)
        elements = [plain(line, 3000)] if line else []
        if self.channels:
            more = len(self.channels) - _MOST_CHANNELS
            named = " ".join(f"<#{id_}>" for id_ in self.channels[:_MOST_CHANNELS])
            elements.append(_markup(named + f" +{more}" * (more > 0)))
        return [{"type": "context", "elements": elements}] if elements else []


@dataclass(frozen=True)
class Entry(Piece):
    """A line of a list, with at most one button. A `Run` as its title is a channel."""

    title: str | Run
    facts: Sequence[str | None] = ()
    button: Button | None = None
    channels: Sequence[str] = ()

    def blocks(self) -> list[Json]:
        if isinstance(self.title, Run):
            text = _markup(f"<#{self.title.channel}>")
        else:
            text = plain(one_line(self.title, _LONGEST_TITLE), _LONGEST_TITLE)
        accessory = {"accessory": _button(self.button, 0)} if self.button else {}
        section = {"type": "section", "text": text} | accessory
        return [section, *Facts(self.facts, self.channels).blocks()]


@dataclass(frozen=True)
class Menu:
    """Buttons behind one control: a drop-down that shows the `current` one, or else "⋯"."""

    items: Sequence[Button]
    current: Button | None = None


@dataclass(frozen=True)
class Controls(Piece):
    controls: Sequence[Button | Menu]
    stressed: Button | None = None

    def blocks(self) -> list[Json]:
        elements = [
            _menu(control, n)
            if isinstance(control, Menu)
            else _button(control, n) | ({"style": "primary"} if control == self.stressed else {})
            for n, control in enumerate(self.controls)
        ]
        return [{"type": "actions", "elements": elements}] if elements else []


@dataclass(frozen=True)
class SearchBox(Piece):
    label: str
    placeholder: str
    text: str
    offer_id: str

    def blocks(self) -> list[Json]:
        element = {
            "type": "plain_text_input",
            "action_id": f"{OFFER_ACTION}:search",
            "placeholder": plain(self.placeholder, 150),
            "max_length": LONGEST_SEARCH,
            "dispatch_action_config": {"trigger_actions_on": ["on_enter_pressed"]},
            **({"initial_value": self.text} if self.text else {}),
        }
        block = {"type": "input", "block_id": self.offer_id, "dispatch_action": True}
        return [block | {"label": plain(self.label, 2000), "element": element}]


def _markup(text: str) -> Json:
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def _option(button: Button) -> Json:
    return {"text": plain(button.label, 75), "value": button.offer_id}


def _button(button: Button, n: int) -> Json:
    return {"type": "button", "action_id": f"{OFFER_ACTION}:{n}"} | _option(button)


def _menu(menu: Menu, n: int) -> Json:
    element = {"action_id": f"{OFFER_ACTION}:{n}", "options": [_option(b) for b in menu.items]}
    if menu.current:
        return element | {"type": "static_select", "initial_option": _option(menu.current)}
    return element | {"type": "overflow"}


@dataclass(frozen=True)
class Visit:
    bot: Bot
    member: scopes.Member
    page: Page

    @property
    def user(self) -> str:
        return self.member.person.user_id

    def name_of(self, user: str) -> str:
        return self.bot.directory.profile(user).name

    def matching(self, items: Iterable[T], texts: Callable[[T], Iterable[str | None]]) -> list[T]:
        words = self.page.text
        return [item for item in items if not words or has_words(words, *texts(item))]

    def paged(self, found: Sequence[T], draw: Callable[[T], Content], if_empty: str) -> Content:
        """A list that fits on one page has neither a search box nor page buttons."""
        bot, page = self.bot, self.page
        last_page = max(0, len(found) - 1) // PER_PAGE * PER_PAGE
        first = min(page.skip, last_page)  # the list may have shrunk
        shown = found[first : first + PER_PAGE]
        content: Content = []
        if page.text or last_page:
            box = page.but(skip=0).stored(bot)
            content.append(SearchBox(phrases.SEARCH, phrases.SEARCH_HINT, page.text, box))
        content += [piece for item in shown for piece in draw(item)]
        if not found:
            content.append(say(phrases.NO_MATCH if page.text else if_empty))
        if last_page:
            place = {"first": first + 1, "last": first + len(shown), "all": len(found)}
            content.append(Facts([phrases.PLACE_IN_LIST.filled(**place)]))
        moves = [
            (first > 0, page.but(skip=first - PER_PAGE), phrases.PREVIOUS),
            (first < last_page, page.but(skip=first + PER_PAGE), phrases.NEXT),
            (bool(page.text), page.but(text="", skip=0), phrases.CLEAR_SEARCH),
        ]
        return [*content, Controls([to.button(bot, label) for can, to, label in moves if can])]


def day(bot: Bot, user: str, moment: datetime, *, with_time: bool = False) -> str:
    """In the person's time zone."""
    with suppress(ZoneInfoNotFoundError, ValueError):
        moment = moment.astimezone(ZoneInfo(bot.directory.profile(user).zone))
    date = dated(moment, f"{moment:%Y-%m-%d}")
    return f"{date} {moment:%H:%M}" if with_time else date


class OpenHome(RedrawHome):
    kind = "open-home"


def current_page(bot: Bot, user: str) -> Page | None:
    with bot.engine.db.read() as session:
        row = offers.find(session, f"home of {user}")
    return Page.model_validate(row.payload) if row else None


def turn_to(bot: Bot, user: str, page: Page) -> None:
    """The next drawing shows it. One follows every action on Home."""
    payload = page.model_dump(mode="json", exclude_defaults=True)
    with bot.engine.db.write() as session:
        offers.put(session, f"home of {user}", Page.kind, payload)
