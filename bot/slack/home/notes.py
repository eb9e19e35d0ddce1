"""A person's private notes and shares, and their inbox of requests and news."""

from bot.slack.client.blocks import Paragraph, bold, say, shortened
from bot.slack.home import phrases
from bot.slack.home.layout import Content, Controls, Entry, Facts, Heading, Menu, Visit, day
from bot.slack.home.offers import Page, ShowFindability, ShowNote, ShowShare
from bot.slack.notes import commands, people
from bot.slack.notes import phrases as of_notes
from bot.slack.notes.tasks import (
    ForgetNotes,
    MarkRead,
    OfferNotes,
    Revoke,
    ShowData,
    ShowRequest,
    Withdraw,
)
from bot.slack.runtime.context import Bot
from bot.slack.runtime.modals import Window
from bot.slack.runtime.tasks import Click
from rag.core.people import Person
from rag.notes import inquiries, ledger, notebook, requests, shares
from rag.notes.records import Findable, Inquiry, Note, Notification, Request, Share

_ON_THE_FIRST_PAGE = 3

Item = Request | Notification | Inquiry
_LONGEST_SHOWN = 20_000


def _for_them(visit: Visit) -> list[Item]:
    """The notification of a request is left out, since the request itself is listed."""
    engine, person = visit.bot.engine, visit.member.person
    unread = ledger.notifications_of(engine, person, unread_only=True)
    news = [each for each in unread if each.kind in phrases.NEWS]
    return [*requests.to_owner(engine, person, pending_only=True), *news]


def inbox_summary(visit: Visit) -> Content:
    if not (items := _for_them(visit)):
        return []
    label = phrases.SHOW_ALL.filled(count=len(items))
    has_more = len(items) > _ON_THE_FIRST_PAGE
    return [
        Heading(phrases.WAITING_FOR_YOU),
        *(_entry(visit, item) for item in items[:_ON_THE_FIRST_PAGE]),
        Controls([Page(section="inbox").button(visit.bot, label)] if has_more else []),
    ]


def _inbox(visit: Visit) -> Content:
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


def draw(visit: Visit) -> Content:
    bot, section = visit.bot, visit.page.section
    lists = {each: Page(section=each).button(bot, name) for each, name in phrases.PRIVATE.items()}
    settings = [
        ShowFindability().button(bot, phrases.FINDABILITY),
        ShowData().button(bot, phrases.MY_DATA),
    ]
    listing = {"notes": _notes, "shares": _shares, "inbox": _inbox}[section]
    return [
        Heading(phrases.PRIVATE[section]),
        Controls([Menu(list(lists.values()), current=lists[section]), Menu(settings)]),
        *listing(visit),
    ]


def _notes(visit: Visit) -> Content:
    def entry(note: Note) -> Content:
        button = ShowNote(note_id=note.id).button(visit.bot, phrases.OPEN)
        return [
            Entry(note.file_name or note.text, _note_facts(visit.bot, visit.user, note), button)
        ]

    every = notebook.notes_of(visit.bot.engine, visit.member.person)
    found = visit.matching(every, lambda note: [note.file_name, note.text])
    return visit.paged(found, entry, phrases.NO_NOTES)


def _note_facts(bot: Bot, user: str, note: Note) -> list[str | None]:
    return [
        phrases.KINDS["file"] if note.file_name else None,
        day(bot, user, note.created_at),
        None if note.offered else of_notes.IS_NEVER_OFFERED,
    ]


def show_note(bot: Bot, click: Click, offer: ShowNote) -> Window:
    note = notebook.get(bot.engine, people.acting(bot, click.user), offer.note_id)
    offering = OfferNotes(note_ids=(note.id,), offered=not note.offered)
    parts: Content = [
        people.quoted(shortened(note.file_name or note.text, _LONGEST_SHOWN)),
        Facts(_note_facts(bot, click.user, note)),
        Facts([None if note.file_name else phrases.HOW_TO_EDIT_A_NOTE]),
        offering.button(bot, of_notes.NEVER_OFFER if note.offered else of_notes.OFFER_AGAIN),
        ForgetNotes(note_ids=(note.id,), asks_first=True).button(bot, phrases.DELETE_NOTE),
    ]
    return Window(phrases.NOTE, parts)


def show_findability(bot: Bot, click: Click, offer: ShowFindability) -> Window:
    how = notebook.findable(bot.engine, people.acting(bot, click.user))
    others = commands.findable_buttons(bot, [each for each in Findable if each is not how])
    return Window(phrases.FINDABILITY, [say(of_notes.FINDABLE[how]), *others])


def _all_shares(bot: Bot, person: Person) -> list[Share]:
    received = shares.received(bot.engine, people.private_scope(bot, person.user_id))
    return sorted([*shares.given(bot.engine, person), *received], key=lambda share: -share.id)


def _share_facts(bot: Bot, user: str, share: Share) -> list[str | None]:
    is_own = share.owner == user
    name = bot.directory.profile(share.recipient if is_own else share.owner).name
    phrase = phrases.SHARED_WITH if is_own else phrases.SHARED_BY
    return [phrase.filled(name=name), day(bot, user, share.created_at)]


def _shares(visit: Visit) -> Content:
    bot = visit.bot

    def entry(share: Share) -> Content:
        button = ShowShare(share_id=share.id).button(bot, phrases.OPEN)
        return [Entry(share.text, _share_facts(bot, visit.user, share), button)]

    found = visit.matching(
        _all_shares(bot, visit.member.person),
        lambda share: [share.question, share.text, *_share_facts(bot, visit.user, share)],
    )
    return visit.paged(found, entry, phrases.NO_SHARES)


def show_share(bot: Bot, click: Click, offer: ShowShare) -> Window:
    every = _all_shares(bot, people.acting(bot, click.user))
    if not (share := next((each for each in every if each.id == offer.share_id), None)):
        return Window(phrases.SHARE, [say(phrases.SHARE_GONE)])
    parts: Content = [
        Paragraph([bold(share.question)]),
        people.quoted(share.text),
        Facts(_share_facts(bot, click.user, share)),
    ]
    if share.owner == click.user:
        parts.append(Revoke(request_id=share.request_id).button(bot, phrases.REVOKE))
    return Window(phrases.SHARE, parts)
