"""What has lately happened in a vault. Questions are no part of it."""

from datetime import datetime, timedelta
from typing import NamedTuple

from bot.slack.home import phrases
from bot.slack.home.layout import Content, Entry, one_line
from bot.slack.home.visit import Visit, day
from rag.core.people import Role
from rag.store import documents, summaries, vaults
from rag.store.tables import DocumentRow, VaultRow
from rag.store.tables.vaults import EventRow
from rag.store.vaults import Deed

_MOST = 200
_LONGEST_NAME = 90
_ON_A_CHANNEL = (Deed.LINKED, Deed.UNLINKED, Deed.OPENED, Deed.CLOSED)
_ON_A_DOCUMENT = (Deed.SUPERSEDED, Deed.RESTORED)
_ON_A_PERSON = (Deed.MADE_VIEWER, Deed.MADE_CONTRIBUTOR, Deed.MADE_OWNER, Deed.REMOVED_MEMBER)


class Happening(NamedTuple):
    at: datetime
    text: str
    channels: tuple[str, ...] = ()


def draw(visit: Visit, vault: VaultRow, role: Role) -> Content:
    bot = visit.bot
    with bot.engine.db.read() as session:
        changed = summaries.last_changed(session, vault.id, _MOST)
        done = vaults.latest_events(session, vault.id, _MOST)
        ids = [int(event.subject) for event in done if event.deed in _ON_A_DOCUMENT]
        names = {str(each.id): each.name for each in documents.listing(session, vault.id, ids)}
    people = {event.subject for event in done if event.deed in _ON_A_PERSON}
    bot.directory.prefetch(people | {event.actor for event in done})
    names |= {user: visit.name_of(user) for user in people}
    every = [*map(_of_document, changed), *(_of_event(visit, event, names) for event in done)]
    latest = sorted(every, reverse=True)[:_MOST]

    def entry(each: Happening) -> Content:
        when = day(bot, visit.user, each.at, with_time=True)
        return [Entry(each.text, [when], channels=each.channels)]

    return visit.paged(visit.matching(latest, lambda each: [each.text]), entry, phrases.NONE_YET)


def _of_document(document: DocumentRow) -> Happening:
    phrase = phrases.ADDED_BY if document.author_name else phrases.ADDED
    if document.updated_at - document.added_at > timedelta(seconds=1):
        phrase = phrases.UPDATED
    name = one_line(document.name, _LONGEST_NAME)
    return Happening(document.updated_at, phrase.filled(name=name, who=document.author_name))


def _of_event(visit: Visit, event: EventRow, names: dict[str, str]) -> Happening:
    name = one_line(names.get(event.subject, phrases.A_REMOVED_DOCUMENT), _LONGEST_NAME)
    text = phrases.DEEDS[Deed(event.deed)].filled(who=visit.name_of(event.actor), name=name)
    return Happening(event.at, text, (event.subject,) if event.deed in _ON_A_CHANNEL else ())
