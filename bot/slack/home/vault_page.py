"""A vault's page: its state, one of its lists, and what this person may do with that list."""

import math
from dataclasses import replace

from bot.slack import phrases as common
from bot.slack.client.blocks import Button
from bot.slack.home import (
    activity,
    channels,
    documents,
    learning,
    members,
    offers,
    phrases,
    sources,
)
from bot.slack.home.layout import Content, Controls, Entry, Facts, Heading, Menu
from bot.slack.home.offers import OnVault, Page, Section
from bot.slack.home.visit import Visit
from bot.slack.runtime import permissions
from rag.core.i18n import spoken
from rag.core.people import Role
from rag.learning import experts
from rag.store import membership, summaries, vectors
from rag.store import sources as store_sources
from rag.store.tables import VaultRow

_LISTS = {
    "sources": sources.draw,
    "members": members.draw,
    "channels": channels.draw,
    "activity": activity.draw,
    "usage": learning.draw_usage,
}
_FOR_OWNERS = ("usage",)
_ONLY_IF_ANY = ("thread", "verified", "warnings")
# Who may add to which lists, and by which form.
_ADDING: list[tuple[type[OnVault], str, Role, tuple[Section, ...]]] = [
    (offers.AddFiles, phrases.ADD_FILES, Role.CONTRIBUTOR, ("documents", "file")),
    (offers.AddAddress, phrases.ADD_ADDRESS, Role.CONTRIBUTOR, ("documents", "sources")),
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
