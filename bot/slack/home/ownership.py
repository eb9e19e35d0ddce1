"""An admin takes over a vault whose owners have left. Until then they see its name only."""

from bot.slack import permissions, readership
from bot.slack.blocks import bold, say
from bot.slack.context import Bot
from bot.slack.home import phrases
from bot.slack.home.current import turn_to
from bot.slack.home.layout import Content, Entry, Heading
from bot.slack.home.offers import Page, TakeOver
from bot.slack.home.visit import Visit
from bot.slack.offers import Outcome
from bot.slack.permissions import NotAllowed
from bot.slack.tasks import Click
from rag.access import scopes
from rag.core.people import Role
from rag.store import membership, vaults
from rag.store.tables import VaultRow
from rag.store.vaults import Deed


def _ownerless(bot: Bot, admin: scopes.Member) -> list[tuple[VaultRow, set[str]]]:
    """Each with its former owners.

    One that never had any is the operator's, and counts only if the admin can read it anyway.
    """
    if not bot.directory.profile(admin.person.user_id).admin:
        raise NotAllowed(say(phrases.ADMINS_ONLY))
    with bot.engine.db.read() as session:
        every, owners = vaults.visible(session), membership.owners_by_vault(session)
        readable = scopes.roles(session, admin)
    bot.directory.prefetch(set().union(*owners.values()))
    return [
        (vault, owners.get(vault.id, set()))
        for vault in every
        if (vault.id in owners or vault.id in readable)
        and not any(map(bot.directory.is_full_member, owners.get(vault.id, ())))
    ]


def reminder(visit: Visit) -> Content:
    bot = visit.bot
    if not bot.directory.profile(visit.user).admin or not (found := _ownerless(bot, visit.member)):
        return []
    title = phrases.WITHOUT_OWNER.filled(vaults=phrases.VAULT_COUNT.counted(len(found)))
    button = Page(section="ownerless").button(bot, phrases.SHOW)
    return [Entry(title, [phrases.AS_AN_ADMIN], button)]


def draw(visit: Visit) -> Content:
    def entry(found: tuple[VaultRow, set[str]]) -> Content:
        vault, former = found
        names = ", ".join(sorted(map(visit.name_of, former)))
        button = TakeOver(vault_id=vault.id).button(visit.bot, phrases.TAKE_OVER)
        return [Entry(vault.name, [names and phrases.WAS_OWNED_BY.filled(names=names)], button)]

    found = visit.matching(_ownerless(visit.bot, visit.member), lambda each: [each[0].name])
    return [Heading(phrases.OWNERLESS), *visit.paged(found, entry, phrases.ALL_HAVE_OWNERS)]


def take_over(bot: Bot, click: Click, offer: TakeOver) -> Outcome:
    admin = permissions.full_member(bot, click.user)
    found = [each for each in _ownerless(bot, admin) if each[0].id == offer.vault_id]
    if not found:
        raise NotAllowed(say(phrases.HAS_AN_OWNER))
    [(vault, former)] = found
    if not offer.only_for:
        you = readership.named(bot, [click.user])
        confirm = offer.confirmed_by(click.user).button(bot, phrases.CONFIRM)
        return Outcome([say(phrases.CONFIRM_TAKE_OVER, vault=bold(vault.name), you=you), confirm])
    with bot.engine.db.write() as session:
        # Looked at again, so that of two admins one gets it.
        if not membership.owners_by_vault(session).get(vault.id, set()) <= former:
            raise NotAllowed(say(phrases.HAS_AN_OWNER))
        membership.set_role(session, vault.id, admin.person, Role.OWNER)
        vaults.record_event(session, vault.id, click.user, Deed.TOOK_OVER)
    turn_to(bot, click.user, Page(section="members", vault_id=vault.id))
    return Outcome([say(phrases.TAKEN_OVER, vault=bold(vault.name))])
