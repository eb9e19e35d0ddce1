"""The Home tab and its first page. Which page is shown is kept in SQL, for any process."""

import logging
from collections.abc import Callable, Iterator
from typing import Any

from bot.slack import phrases as common
from bot.slack.ask import posted
from bot.slack.client.api import SlackRefused, SlackUnavailable
from bot.slack.client.blocks import Run, bold, say
from bot.slack.home import conversations, notes, phrases, vault_page, vaults
from bot.slack.home.layout import (
    Content,
    Controls,
    Divider,
    Entry,
    Heading,
    OpenHome,
    Visit,
    current_page,
    turn_to,
)
from bot.slack.home.offers import AskStarter, CreateVault, Page, Section
from bot.slack.runtime import modals, permissions, responses
from bot.slack.runtime.context import Bot
from bot.slack.runtime.offers import Ask, Outcome
from bot.slack.runtime.permissions import NotAllowed
from bot.slack.runtime.tasks import Click, RedrawHome, Task
from bot.slack.vaults import links
from rag.access import scopes
from rag.answers import suggestions
from rag.core.errors import NotFoundError, StorageUnavailable
from rag.core.people import Role
from rag.jobs.queue import Job
from rag.jobs.workers import RetryLater, describe
from rag.store import membership, sources
from rag.store.tables import VaultRow

_NO_MESSAGE = "0"


def _overview(visit: Visit) -> Content:
    bot = visit.bot
    own = bot.session(visit.member)
    scope, roles = own.scope, own.roles()
    mine = sorted((vault for vault in scope.vaults if vault.id in roles), key=lambda v: v.key)
    found = visit.matching(mine, lambda vault: [vault.name])
    create = CreateVault().button(bot, phrases.NEW_VAULT)
    return [
        *responses.scope_notice(bot),
        *vaults.reminder(visit),
        *notes.inbox_summary(visit),
        Heading(phrases.YOUR_VAULTS),
        *visit.paged(found, lambda v: [_entry(bot, v, roles[v.id])], phrases.NO_VAULTS_YET),
        *([] if mine else links.where_to_join(bot)),
        Controls([create], stressed=None if mine else create),
        *([] if visit.page.text or visit.page.skip else _starters(bot, scope)),
    ]


def _entry(bot: Bot, vault: VaultRow, role: Role) -> Entry:
    catalog = bot.engine.catalog(vault)
    with bot.engine.db.read() as session:
        channels = sorted(link.channel_id for link in membership.links_of(session, vault.id))
        failing = sum(bool(source.failure) for source in sources.of_vault(session, vault.id))
    facts = [common.DOCUMENTS.counted(catalog.document_count), common.ROLES[role.value]]
    if catalog.without_vectors:
        facts.append(common.BEING_INDEXED.filled(count=len(catalog.without_vectors)))
    if failing:
        facts.append("⚠️ " + common.FAILING.filled(sources=common.SOURCES.counted(failing)))
    button = Page(section="documents", vault_id=vault.id).button(bot, phrases.OPEN)
    return Entry(vault.name, facts, button, channels)


def _starters(bot: Bot, scope: scopes.Scope) -> Content:
    buttons = [
        AskStarter(text=choice.question, version=choice.version).button(bot, choice.label)
        for choice in suggestions.starters(bot.engine, scope)
    ]
    return [Heading(phrases.TRY_ASKING), Controls(buttons)] if buttons else []


def ask_starter(bot: Bot, click: Click, offer: AskStarter) -> Outcome:
    permissions.full_member(bot, click.user)
    direct = bot.directory.direct_channel(click.user)
    ask = Ask(
        text=offer.text, version=offer.version, channel=direct, ts=_NO_MESSAGE, thread_ts=None
    )
    posted.ask_choice(bot, click.model_copy(update={"channel": direct}), ask)
    link = Run(phrases.MESSAGES_TAB.filled(), url=f"{bot.me.url}archives/{direct}")
    return Outcome([say(phrases.ANSWERING, question=bold(offer.text), messages=link)])


log = logging.getLogger(__name__)

_PAGES: dict[Section, Callable[[Visit], Content]] = {
    "vaults": _overview,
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
