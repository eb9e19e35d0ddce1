"""One person at one page of Home: which page, and the paging and searching that lists share."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from bot.slack.client.blocks import say
from bot.slack.home import phrases
from bot.slack.home.layout import Content, Controls, Facts, SearchBox
from bot.slack.home.offers import Page
from bot.slack.runtime.context import Bot
from bot.slack.runtime.tasks import RedrawHome
from rag.access import scopes
from rag.core.i18n import in_german
from rag.store import offers
from rag.store.summaries import has_words

T = TypeVar("T")

PER_PAGE = 10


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
    date = f"{moment:%d.%m.%Y}" if in_german() else f"{moment:%Y-%m-%d}"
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
