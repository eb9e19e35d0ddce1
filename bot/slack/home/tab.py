"""Puts a page on a person's Home tab. Which page is kept in SQL, for any process to redraw."""

import logging
from collections.abc import Callable, Iterator
from typing import Any

from bot.slack import phrases as common
from bot.slack.client.api import SlackRefused, SlackUnavailable
from bot.slack.client.blocks import say
from bot.slack.home import conversations, notes, overview, phrases, vault_page, vaults
from bot.slack.home.layout import Content, Controls, Divider, OpenHome, Visit, current_page, turn_to
from bot.slack.home.offers import Page, Section
from bot.slack.runtime import modals
from bot.slack.runtime.context import Bot
from bot.slack.runtime.offers import Outcome
from bot.slack.runtime.permissions import NotAllowed
from bot.slack.runtime.tasks import Click, RedrawHome, Task
from rag.core.errors import NotFoundError, StorageUnavailable
from rag.jobs.queue import Job
from rag.jobs.workers import RetryLater, describe

log = logging.getLogger(__name__)

_PAGES: dict[Section, Callable[[Visit], Content]] = {
    "vaults": overview.draw,
    **dict.fromkeys(phrases.PRIVATE, notes.draw),
    "conversations": conversations.draw,
    "ownerless": vaults.draw,
}
_TABS: dict[Section, str] = {
    "vaults": phrases.VAULTS,
    "notes": phrases.NOTES,
    "conversations": phrases.CONVERSATIONS,
}


def tasks_for(bot: Bot, event: dict[str, Any], event_id: str) -> Iterator[Task]:
    if event["type"] == "app_home_opened" and event.get("tab") == "home":
        yield OpenHome(user=event["user"], run=event_id)
    # Slack keeps showing the last page, with what the person may no longer read.
    elif (user := _who_lost_access(event)) and current_page(bot, user):
        yield RedrawHome(user=user, run=event_id)


def _who_lost_access(event: dict[str, Any]) -> str | None:
    if event["type"] == "user_change" and event["user"].get("is_restricted"):
        return str(event["user"]["id"])
    return event["user"] if event["type"] == "member_left_channel" else None


def open_home(bot: Bot, job: Job, task: OpenHome) -> None:
    turn_to(bot, task.user, Page())
    redraw(bot, job, task)


def redraw(bot: Bot, job: Job, task: RedrawHome) -> None:
    drawn = None
    # A slower job must not leave an earlier page on top of the one that was asked for since.
    while (page := current_page(bot, task.user)) and page != drawn:
        blocks = modals.within_limits(modals.blocks_of(_content(bot, job, task.user, page)))
        try:
            bot.client.views_publish(user_id=task.user, view={"type": "home", "blocks": blocks})
        except SlackRefused as error:
            log.warning("A Home tab can't be shown: %s", error)
            return
        drawn = page


def navigate(bot: Bot, click: Click, page: Page) -> Outcome:
    if click.values is not None:
        page = page.but(text=" ".join(click.entered("search").split()))
    turn_to(bot, click.user, page)
    return Outcome([])


def _content(bot: Bot, job: Job, user: str, page: Page) -> Content:
    try:
        if not (member := bot.directory.member(user)):
            return [say(phrases.NO_HOME_FOR_GUESTS)]
        return _page(Visit(bot, member, page))
    except SlackRefused as error:  # such as a missing scope
        return [say(phrases.CANNOT_SHOW, cause=str(error))]
    except (RetryLater, SlackUnavailable, StorageUnavailable):
        raise
    except Exception as error:
        log.error("Job %s could not draw Home: %s", job.id, describe(error))
        return [say(common.BROKE, job=job.id)]


def _page(visit: Visit) -> Content:
    bot, section = visit.bot, visit.page.section
    tabs = {each: Page(section=each).button(bot, label) for each, label in _TABS.items()}
    current = tabs.get("notes" if section in phrases.PRIVATE else section)
    top: Content = [Controls(list(tabs.values()), stressed=current), Divider()]
    try:
        return top + _PAGES.get(section, vault_page.draw)(visit)
    except (NotAllowed, NotFoundError):  # the vault is gone, or the person's access to it
        if section == "vaults":
            raise
        return _page(Visit(bot, visit.member, Page()))
