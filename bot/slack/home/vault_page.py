"""A vault's page: its state, one of its lists, and what this person may do with that list."""

import math
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from bot.slack import phrases as common
from bot.slack.client.blocks import Button
from bot.slack.home import channels, documents, learning, members, offers, phrases, sources
from bot.slack.home.layout import (
    Content,
    Controls,
    Entry,
    Facts,
    Heading,
    Menu,
    Visit,
    day,
    one_line,
)
from bot.slack.home.offers import OnVault, Page, Section
from bot.slack.runtime import permissions
from rag.core.i18n import spoken
from rag.core.people import Role
from rag.learning import experts
from rag.store import documents as stored
from rag.store import membership, summaries, vaults, vectors
from rag.store import sources as store_sources
from rag.store.tables import DocumentRow, VaultRow
from rag.store.tables.vaults import EventRow
from rag.store.vaults import Deed

_MOST = 200
_LONGEST_NAME = 90
_ON_A_CHANNEL = (Deed.LINKED, Deed.UNLINKED, Deed.OPENED, Deed.CLOSED)
_ON_A_DOCUMENT = (Deed.SUPERSEDED, Deed.RESTORED, Deed.MADE_OFFICIAL, Deed.MADE_UNOFFICIAL)
_ON_A_PERSON = (Deed.MADE_VIEWER, Deed.MADE_CONTRIBUTOR, Deed.MADE_OWNER, Deed.REMOVED_MEMBER)


class Happening(NamedTuple):
    at: datetime
    text: str
    channels: tuple[str, ...] = ()


def _activity(visit: Visit, vault: VaultRow, role: Role) -> Content:
    bot = visit.bot
    with bot.engine.db.read() as session:
        changed = summaries.last_changed(session, vault.id, _MOST)
        done = vaults.latest_events(session, vault.id, _MOST)
        ids = [int(event.subject) for event in done if event.deed in _ON_A_DOCUMENT]
        names = {str(each.id): each.name for each in stored.listing(session, vault.id, ids)}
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


_LISTS = {
    "sources": sources.draw,
    "members": members.draw,
    "channels": channels.draw,
    "activity": _activity,
    "usage": learning.draw_usage,
    "tuning": learning.draw_tuning,
}
_FOR_OWNERS = ("usage", "tuning")
_ONLY_IF_ANY = ("thread", "verified", "warnings")
# Who may add to which lists, and by which form.
_ADDING: list[tuple[type[OnVault], str, Role, tuple[Section, ...]]] = [
    (offers.AddFiles, phrases.ADD_FILES, Role.CONTRIBUTOR, ("documents", "file")),
    (offers.AddAddress, phrases.ADD_ADDRESS, Role.CONTRIBUTOR, ("documents", "sources")),
    (offers.Connect, phrases.CONNECT, Role.OWNER, ("documents", "sources")),
    (offers.WriteAnnotation, phrases.ANNOTATE, Role.CONTRIBUTOR, ("documents", "annotation")),
    (offers.AddMembers, phrases.ADD_MEMBERS, Role.OWNER, ("members",)),
    (offers.AddChannel, phrases.ADD_CHANNEL, Role.OWNER, ("channels",)),
]
_MANAGING: list[tuple[type[OnVault], str]] = [
    (offers.NameExperts, phrases.NAME_EXPERTS),
    (offers.RenameVault, phrases.RENAME_VAULT),
    (offers.DeleteVault, phrases.DELETE_VAULT),
]


def draw(visit: Visit) -> Content:
    bot, page = visit.bot, visit.page
    vault, role = permissions.vault_and_role(bot, visit.member, page.vault_id)
    if page.section in _FOR_OWNERS and role is not Role.OWNER:
        return draw(replace(visit, page=Page(section="documents", vault_id=vault.id)))
    with bot.engine.db.read() as session:
        links = sorted(link.channel_id for link in membership.links_of(session, vault.id))
        followed = store_sources.of_vault(session, vault.id)
        named = experts.of_vault(session, vault.id)
        is_open = membership.is_open_to_everyone(session, vault.id)
        kinds = summaries.kinds(session, vault.id)
        counts = dict(kinds) | {
            "documents": kinds.total(),
            "warnings": len(summaries.warnings(session, vault.id)),
            "sources": len(followed),
            "members": len(membership.members(session, vault.id)),
            "channels": len(links),
        }
    names = ", ".join(visit.name_of(person.user_id) for person in named[:5])
    facts = [
        phrases.YOUR_ROLE.filled(role=spoken(common.ROLES[role.value])),
        common.OPEN_TO_EVERYONE if is_open else "",
        "" if links else phrases.NO_CHANNEL_YET,
        names and phrases.EXPERTS_ARE.filled(names=names + "…" * (len(named) > 5)),
    ]
    return [
        Heading(vault.name),
        Facts(facts, links),
        *_progress(visit, vault),
        *_failures(visit, sum(bool(source.failure) for source in followed)),
        Controls([_sections(visit, role, counts), *_actions(visit, role)]),
        *_LISTS.get(page.section, documents.draw)(visit, vault, role),
    ]


def _progress(visit: Visit, vault: VaultRow) -> Content:
    catalog = visit.bot.engine.catalog(vault)
    if not catalog.without_vectors:
        return []
    with visit.bot.engine.db.read() as session:
        minutes = max(1, math.ceil(vectors.seconds_to_embed(session, vault) / 60))
    total = catalog.document_count
    title = phrases.INDEXING.filled(done=total - len(catalog.without_vectors), all=total)
    sign, outlook = "⏳", phrases.MINUTES_LEFT.filled(minutes=minutes)
    if vault.id in visit.bot.engine.stalled:
        sign, outlook = "⚠️", phrases.STALLED.filled()
    facts = [outlook, phrases.FOUND_BY_KEYWORD]
    return [Entry(f"{sign} {title}", facts, visit.page.button(visit.bot, phrases.REFRESH))]


def _failures(visit: Visit, failing: int) -> Content:
    if not failing or visit.page.section == "sources":
        return []
    title = common.FAILING.filled(sources=common.SOURCES.counted(failing))
    page = Page(section="sources", vault_id=visit.page.vault_id)
    return [Entry(f"⚠️ {title}", button=page.button(visit.bot, phrases.SHOW))]


def _sections(visit: Visit, role: Role, counts: dict[str, int]) -> Menu:
    items: dict[Section, Button] = {}
    for section, name in phrases.SECTIONS.items():
        if section in _FOR_OWNERS and role is not Role.OWNER:
            continue
        count = counts.get(section, 0)
        if count or section not in _ONLY_IF_ANY or section == visit.page.section:
            label = f"{spoken(name)} ({count})" if count else name
            page = Page(section=section, vault_id=visit.page.vault_id)
            items[section] = page.button(visit.bot, label)
    return Menu(list(items.values()), current=items[visit.page.section])


def _actions(visit: Visit, role: Role) -> list[Button | Menu]:
    bot, vault_id = visit.bot, visit.page.vault_id
    actions: list[Button | Menu] = [
        form(vault_id=vault_id).button(bot, label)
        for form, label, least, sections in _ADDING
        if role.includes(least) and visit.page.section in sections
    ]
    if role is Role.OWNER:
        actions.append(Menu([form(vault_id=vault_id).button(bot, s) for form, s in _MANAGING]))
    return actions
