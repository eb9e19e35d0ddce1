"""Who has which role in a vault, and who its experts are."""

from bot.slack import permissions, readership
from bot.slack import phrases as common
from bot.slack.blocks import bold, say
from bot.slack.context import Bot
from bot.slack.directory import Standing
from bot.slack.fields import Choice, People
from bot.slack.home import phrases
from bot.slack.home.layout import Content, Entry, Facts
from bot.slack.home.offers import AddMembers, ChangeMember, NameExperts, SetRole
from bot.slack.home.roles import channels_of, require_full_members, roles_in, set_role
from bot.slack.home.visit import Visit
from bot.slack.modals import Window
from bot.slack.offers import Outcome
from bot.slack.tasks import Click
from rag.core.people import Person, Role
from rag.learning import experts
from rag.store.tables import VaultRow


def draw(visit: Visit, vault: VaultRow, role: Role) -> Content:
    bot, roles = visit.bot, roles_in(visit.bot, vault.id)
    bot.directory.prefetch(roles)
    found = visit.matching(
        roles, lambda user: [visit.name_of(user), common.ROLES[roles[user].value].filled()]
    )
    found.sort(key=lambda user: (-list(Role).index(roles[user]), visit.name_of(user).casefold()))

    def entry(user: str) -> Content:
        standing = bot.directory.profile(user).standing
        facts = [
            common.ROLES[roles[user].value],
            None if standing is Standing.FULL_MEMBER else phrases.HAS_LEFT,
        ]
        change = ChangeMember(vault_id=vault.id, user=user)
        button = change.button(bot, phrases.CHANGE) if role is Role.OWNER else None
        return [Entry(visit.name_of(user), facts, button)]

    channels = channels_of(bot, vault.id)
    through_channels = Facts([phrases.CHANNELS_CONTRIBUTE] if channels else [], channels)
    return [*visit.paged(found, entry, phrases.NO_MEMBERS), through_channels]


def _role_field(role: Role) -> Choice:
    return Choice("role", phrases.ROLE, role.value, options=phrases.ROLES_EXPLAINED)


def show_adding(bot: Bot, click: Click, offer: AddMembers) -> Window:
    permissions.acting_as(bot, click.user, offer.vault_id, Role.OWNER)
    fields = [People("people", phrases.PEOPLE, most=30), _role_field(Role.VIEWER)]
    return Window(phrases.ADD_MEMBERS, fields, phrases.CONTINUE)


def add(bot: Bot, click: Click, offer: AddMembers) -> Outcome:
    role = Role(click.entered("role"))
    change = SetRole(vault_id=offer.vault_id, users=click.chosen("people"), role=role)
    return set_role(bot, click, change)


def show_changing(bot: Bot, click: Click, offer: ChangeMember) -> Window:
    vault = permissions.acting_as(bot, click.user, offer.vault_id, Role.OWNER)
    role = roles_in(bot, vault.id).get(offer.user, Role.VIEWER)
    remove = SetRole(vault_id=vault.id, users=(offer.user,), role=None)
    name = bot.directory.profile(offer.user).name
    parts: Content = [
        say(phrases.MEMBER_OF, name=bold(name), vault=bold(vault.name)),
        _role_field(role),
        remove.button(bot, phrases.REMOVE_MEMBER),
    ]
    return Window(phrases.CHANGE_ROLE, parts, common.SAVE)


def change(bot: Bot, click: Click, offer: ChangeMember) -> Outcome:
    role = Role(click.entered("role"))
    return set_role(bot, click, SetRole(vault_id=offer.vault_id, users=(offer.user,), role=role))


def show_experts(bot: Bot, click: Click, offer: NameExperts) -> Window:
    vault = permissions.acting_as(bot, click.user, offer.vault_id, Role.OWNER)
    with bot.engine.db.read() as session:
        named = tuple(person.user_id for person in experts.of_vault(session, vault.id))
    field = People("people", phrases.EXPERTS, named, optional=True, most=max(10, len(named)))
    explanation = say(phrases.EXPERTS_EXPLAINED, vault=bold(vault.name))
    return Window(phrases.NAME_EXPERTS, [explanation, field], common.SAVE)


def name_experts(bot: Bot, click: Click, offer: NameExperts) -> Outcome:
    vault = permissions.acting_as(bot, click.user, offer.vault_id, Role.OWNER)
    users = click.chosen("people")
    require_full_members(bot, users)
    with bot.engine.db.write() as session:
        experts.name(session, vault.id, (Person(bot.me.workspace, user) for user in users))
    people = readership.named(bot, users)
    return Outcome([say(phrases.EXPERTS_NAMED, vault=bold(vault.name), people=people)])
