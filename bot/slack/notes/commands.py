"""`/syncbot notes`, `shares`, `requests` and `mydata`. Each shows the person's own alone."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from pydantic_core import to_json

from bot.slack import phrases as common
from bot.slack.client.blocks import Paragraph, Part, Row, Run, bold, listed, say
from bot.slack.notes import delivery, people, phrases
from bot.slack.notes.tasks import (
    BeFound,
    EraseData,
    ExportData,
    ForgetNotes,
    Listing,
    ListNotes,
    ListRequests,
    ListShares,
    MarkRead,
    OfferNotes,
    Revoke,
    ShowData,
    ShowRequest,
    Withdraw,
)
from bot.slack.runtime import permissions
from bot.slack.runtime.context import Bot
from bot.slack.runtime.offers import Outcome
from bot.slack.runtime.tasks import Click, Interaction
from rag.core.people import Person
from rag.notes import inquiries, ledger, notebook, requests, shares
from rag.notes.records import Findable, Inquiry, Note, Request, Share
from rag.operations import personal_data

T = TypeVar("T")

_PAGE = 8
_MOST_NEWS = 5


def list_notes(bot: Bot, interaction: Interaction, offer: ListNotes) -> Outcome:
    person = people.acting(bot, interaction.user)
    notes, parts = notebook.notes_of(bot.engine, person), list[Part]()
    if page := _page(notes, offer):
        parts.append(say(phrases.NOTES, first=page[0][0], last=page[-1][0], all=len(notes)))
    for n, note in page:
        parts += _note_parts(bot, n, note)
    how = notebook.findable(bot.engine, person)
    parts = [*(parts or [say(phrases.NO_NOTES)]), *_more(bot, notes, offer)]
    others = [each for each in Findable if each is not how]
    return Outcome([*parts, say(phrases.FINDABLE[how]), *findable_buttons(bot, others)])


def findable_buttons(bot: Bot, options: Sequence[Findable]) -> list[Part]:
    buttons = [BeFound(how=how).button(bot, phrases.FINDABLE_LABELS[how]) for how in options]
    return [replace(button, row=Row.SUGGESTIONS) for button in buttons]


def _note_parts(bot: Bot, n: int, note: Note) -> list[Part]:
    facts = [people.day(note.created_at), "" if note.offered else phrases.IS_NEVER_OFFERED.filled()]
    about = Run(f" ({', '.join(filter(None, facts))})", "italic")
    label = phrases.NEVER_OFFER_NUMBER if note.offered else phrases.OFFER_NUMBER
    delete = ForgetNotes(note_ids=(note.id,), asks_first=True)
    return [
        Paragraph([Run(f"{n}. {people.brief(note.file_name or note.text)}"), about]),
        delete.button(bot, phrases.DELETE_NUMBER.filled(n=n)),
        OfferNotes(note_ids=(note.id,), offered=not note.offered).button(bot, label.filled(n=n)),
    ]


def list_shares(bot: Bot, interaction: Interaction, offer: ListShares) -> Outcome:
    person = people.acting(bot, interaction.user)
    received = shares.received(bot.engine, people.private_scope(bot, person.user_id))
    found = [*shares.given(bot.engine, person), *received]
    parts = [part for n, each in _page(found, offer) for part in share_parts(bot, person, n, each)]
    return Outcome([*parts, *_more(bot, found, offer)] or [say(phrases.NO_SHARES)])


def share_parts(bot: Bot, person: Person, n: int, share: Share) -> list[Part]:
    is_own = share.owner == person.user_id
    line = say(
        phrases.GIVEN_LINE if is_own else phrases.RECEIVED_LINE,
        n=n,
        name=people.name(bot, share.recipient if is_own else share.owner),
        day=people.day(share.created_at),
        question=people.brief(share.question),
    )
    parts: list[Part] = [line, people.quoted(people.brief(share.text, 700))]
    if is_own:
        label = phrases.REVOKE_NUMBER.filled(n=n)
        parts.append(Revoke(request_id=share.request_id).button(bot, label))
    return parts


def list_requests(bot: Bot, interaction: Interaction, offer: ListRequests) -> Outcome:
    person = people.acting(bot, interaction.user)
    found: list[Request | Inquiry] = [
        *requests.to_owner(bot.engine, person, pending_only=True),
        *inquiries.of_asker(bot.engine, person, waiting_only=True),
    ]
    parts = [*_waiting(bot, _page(found, offer)), *_more(bot, found, offer)]
    return Outcome([*_news(bot, person), *(parts or [say(phrases.NO_REQUESTS)])])


def _waiting(bot: Bot, page: Sequence[tuple[int, Request | Inquiry]]) -> list[Part]:
    words, parts, last = phrases, list[Part](), None
    for n, each in page:
        if type(each) is not last:
            heading = words.WAITING_FOR_YOU if isinstance(each, Request) else words.YOU_ARE_WAITING
            parts.append(Paragraph([bold(heading.filled())]))
        last, question = type(each), people.brief(each.question)
        if isinstance(each, Request):
            name, day = people.name(bot, each.asker), people.day(each.expires_at)
            parts.append(say(words.REQUEST_LINE, n=n, name=name, question=question, day=day))
            parts.append(
                ShowRequest(request_id=each.id).button(bot, words.REVIEW_NUMBER.filled(n=n))
            )
        else:
            whom = [people.name(bot, user) for user in each.named]
            names = listed([*whom, *([Run(words.ANYONE.filled())] if each.to_anyone else [])])
            day = people.day(each.closes_at)
            parts.append(say(words.INQUIRY_LINE, n=n, names=names, question=question, day=day))
            parts.append(
                Withdraw(inquiry_id=each.id).button(bot, words.WITHDRAW_NUMBER.filled(n=n))
            )
    return parts


def _news(bot: Bot, person: Person) -> list[Part]:
    """What came of the person's own questions. A request to them is news until it is decided."""
    unread = ledger.notifications_of(bot.engine, person, unread_only=True)
    shown = [each for each in unread if each.kind in phrases.UNREAD][:_MOST_NEWS]
    parts: list[Part] = [
        say(
            phrases.UNREAD[each.kind],
            name=people.name(bot, each.colleague) if each.colleague else "",
            question=people.brief(each.question),
        )
        for each in shown
    ]
    ids = tuple(each.id for each in shown)
    return [*parts, MarkRead(ids=ids).button(bot, phrases.MARK_READ)] if shown else []


def mark_read(bot: Bot, click: Click, offer: MarkRead) -> Outcome:
    ledger.mark_read(bot.engine, people.acting(bot, click.user), offer.ids)
    return Outcome([] if click.from_home and not click.in_modal else [say(common.DONE)])


def _page(items: Sequence[T], offer: Listing) -> list[tuple[int, T]]:
    return list(enumerate(items, 1))[offer.skip :][:_PAGE]


def _more(bot: Bot, items: Sequence[object], offer: Listing) -> list[Part]:
    following = offer.model_copy(update={"skip": offer.skip + _PAGE})
    return [following.button(bot, common.SHOW_MORE)] if following.skip < len(items) else []


_FILE = "syncbot-my-data.json"


def show(bot: Bot, interaction: Interaction, offer: ShowData) -> Outcome:
    held = personal_data.held_about(bot.engine, permissions.full_member(bot, interaction.user))
    lines = (f"• {label.filled()}: {len(held[kind])}" for kind, label in phrases.KINDS_HELD.items())
    return Outcome(
        [
            say(phrases.HELD),
            Paragraph([Run("\n".join(lines))]),
            ExportData().button(bot, phrases.EXPORT),
            EraseData().button(bot, phrases.ERASE),
        ]
    )


def export(bot: Bot, click: Click, offer: ExportData) -> Outcome:
    held = personal_data.held_about(bot.engine, permissions.full_member(bot, click.user))
    direct = bot.directory.direct_channel(click.user)
    bot.client.files_upload_v2(channel=direct, filename=_FILE, content=to_json(held, indent=2))
    return Outcome([say(phrases.EXPORTED, file=bold(_FILE))])


def erase(bot: Bot, click: Click, offer: EraseData) -> Outcome:
    person = people.acting(bot, click.user)
    if not offer.only_for:
        sure = EraseData(only_for=click.user).button(bot, phrases.ERASE_EVERYTHING)
        return Outcome([say(phrases.CONFIRM_ERASE), sure])
    personal_data.erase(bot.engine, person)
    delivery.queue_waiting(bot)
    return Outcome([say(phrases.ERASED)], replaces_message=True)
