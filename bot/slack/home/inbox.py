"""Requests that wait for a person, the questions that they wait on, and their unread news."""

from bot.slack.home import phrases
from bot.slack.home.layout import Content, Controls, Entry, Heading
from bot.slack.home.offers import Page
from bot.slack.home.visit import Visit, day
from bot.slack.notes.offers import MarkRead, ShowRequest, Withdraw
from rag.notes import inquiries, outbox, requests
from rag.notes.records import Inquiry, Notification, Request

_ON_THE_FIRST_PAGE = 3

Item = Request | Notification | Inquiry


def _for_them(visit: Visit) -> list[Item]:
    """The notification of a request is left out, since the request itself is listed."""
    engine, person = visit.bot.engine, visit.member.person
    unread = outbox.notifications_of(engine, person, unread_only=True)
    news = [each for each in unread if each.kind in phrases.NEWS]
    return [*requests.to_owner(engine, person, pending_only=True), *news]


def summary(visit: Visit) -> Content:
    if not (items := _for_them(visit)):
        return []
    label = phrases.SHOW_ALL.filled(count=len(items))
    has_more = len(items) > _ON_THE_FIRST_PAGE
    return [
        Heading(phrases.WAITING_FOR_YOU),
        *(_entry(visit, item) for item in items[:_ON_THE_FIRST_PAGE]),
        Controls([Page(section="inbox").button(visit.bot, label)] if has_more else []),
    ]


def draw(visit: Visit) -> Content:
    own = inquiries.of_asker(visit.bot.engine, visit.member.person, waiting_only=True)
    items = [*_for_them(visit), *own]
    found = visit.matching(items, lambda item: [item.question, *_people(visit, item)])
    return visit.paged(found, lambda item: [_entry(visit, item)], phrases.NOTHING_WAITING)


def _people(visit: Visit, item: Item) -> list[str]:
    if isinstance(item, Inquiry):
        return list(map(visit.name_of, item.named))
    user = item.asker if isinstance(item, Request) else item.colleague
    return [visit.name_of(user)] if user else []


def _entry(visit: Visit, item: Item) -> Entry:
    bot, names = visit.bot, ", ".join(_people(visit, item))
    if isinstance(item, Request):
        until = phrases.OPEN_UNTIL.filled(day=day(bot, visit.user, item.expires_at))
        facts = [phrases.ASKS_YOU.filled(name=names), until]
        button = ShowRequest(request_id=item.id).button(bot, phrases.REVIEW)
    elif isinstance(item, Inquiry):
        until = phrases.OPEN_UNTIL.filled(day=day(bot, visit.user, item.closes_at))
        facts = [phrases.YOU_ASKED.filled(name=names) if names else phrases.YOU_ASKED_ANYONE, until]
        button = Withdraw(inquiry_id=item.id).button(bot, phrases.WITHDRAW)
    else:
        facts = [phrases.NEWS[item.kind].filled(name=names), day(bot, visit.user, item.created_at)]
        button = MarkRead(ids=(item.id,)).button(bot, phrases.MARK_READ)
    return Entry(item.question, facts, button)
