"""Who has which role in a vault, and who its experts are. A vault always keeps an owner."""

from collections.abc import Collection
from contextlib import suppress

from bot.slack import phrases as common
from bot.slack.client.api import SlackRefused
from bot.slack.client.blocks import Part, bold, channel, listed, messages, say
from bot.slack.client.directory import Standing
from bot.slack.home import phrases
from bot.slack.home.layout import Content, Entry, Facts, Visit
from bot.slack.home.offers import AddMembers, AdmitEveryone, ChangeMember, NameExperts, SetRole
from bot.slack.runtime import consent, permissions
from bot.slack.runtime.context import Bot
from bot.slack.runtime.modals import Choice, People, Window
from bot.slack.runtime.offers import Outcome
from bot.slack.runtime.permissions import NotAllowed
from bot.slack.runtime.posts import Destination, post
from bot.slack.runtime.tasks import Click, RedrawHome
from rag.core.people import EVERYONE, Person, Role
from rag.jobs.queue import Job
from rag.learning import experts
from rag.store import membership, vaults
from rag.store.tables import VaultRow
from rag.store.vaults import Deed


class TellOfRole(RedrawHome):
    kind = "tell-of-role"
    vault_id: int
    by: str


def roles_in(bot: Bot, vault_id: int) -> dict[str, Role]:
    with bot.engine.db.read() as session:
        return {who.user_id: role for who, role in membership.members(session, vault_id).items()}


def channels_of(bot: Bot, vault_id: int) -> list[str]:
    with bot.engine.db.read() as session:
        return sorted(link.channel_id for link in membership.links_of(session, vault_id))


def require_full_members(bot: Bot, users: Collection[str]) -> None:
    if others := [user for user in users if not bot.directory.is_full_member(user)]:
        raise NotAllowed(say(phrases.NOT_FULL_MEMBERS, people=consent.named(bot, others)))


def set_role(bot: Bot, click: Click, offer: SetRole) -> Outcome:
    vault = permissions.acting_as(bot, click.user, offer.vault_id, Role.OWNER)
    before = roles_in(bot, vault.id)
    if offer.role:
        require_full_members(bot, offer.users)
    staying = [
        user
        for user, role in before.items()
        if role is Role.OWNER and user not in offer.users and bot.directory.is_full_member(user)
    ]
    if offer.role is not Role.OWNER and not staying:
        raise NotAllowed(say(phrases.LAST_OWNER))
    people = consent.named(bot, offer.users)
    role = common.ROLES[offer.role.value] if offer.role else ""
    if not offer.only_for and (question := _question(click, offer, before)):
        confirm = offer.confirmed_by(click.user).button(bot, phrases.CONFIRM)
        return Outcome([say(question, people=people, role=role, vault=bold(vault.name)), confirm])
    _store(bot, click.user, offer, staying)
    for user in offer.users:
        bot.enqueue(RedrawHome(user=user, run=f"{click.trigger}:role"))
        if offer.role and before.get(user) is not offer.role and user != click.user:
            bot.enqueue(TellOfRole(user=user, run=click.trigger, vault_id=vault.id, by=click.user))
    done = phrases.ROLE_SET if offer.role else phrases.MEMBER_REMOVED
    parts: list[Part] = [say(done, people=people, role=role, vault=bold(vault.name))]
    if not offer.role and (still := _shared_channels(bot, vault.id, offer.users[0])):
        parts.append(say(phrases.STILL_IN_CHANNEL, channels=listed(map(channel, still))))
    return Outcome(parts)


def _question(click: Click, offer: SetRole, before: dict[str, Role]) -> str | None:
    """Whatever adds a reader, or can't be taken back by the person alone, is asked first."""
    if offer.role is Role.OWNER and any(before.get(u) is not Role.OWNER for u in offer.users):
        return phrases.CONFIRM_OWNERS
    if offer.role and not before.keys() >= set(offer.users):
        return phrases.CONFIRM_READERS
    if offer.role is not Role.OWNER and click.user in offer.users:
        return phrases.CONFIRM_STEPPING_DOWN
    return None if offer.role else phrases.CONFIRM_REMOVE_MEMBER


def _store(bot: Bot, actor: str, offer: SetRole, staying: Collection[str]) -> None:
    with bot.engine.db.write() as session:
        # Looked at again, or two owners could remove each other at once.
        now = {who.user_id: r for who, r in membership.members(session, offer.vault_id).items()}
        if offer.role is not Role.OWNER and Role.OWNER not in map(now.get, staying):
            raise NotAllowed(say(phrases.LAST_OWNER))
        deed = Deed(f"made_{offer.role}") if offer.role else Deed.REMOVED_MEMBER
        for user in offer.users:
            if now.get(user) is not offer.role:
                person = Person(bot.me.workspace, user)
                membership.set_role(session, offer.vault_id, person, offer.role)
                vaults.record_event(session, offer.vault_id, actor, deed, user)


def _shared_channels(bot: Bot, vault_id: int, user: str) -> list[str]:
    member = bot.directory.member(user)
    return [id_ for id_ in channels_of(bot, vault_id) if member and id_ in member.channels]


def admit_everyone(bot: Bot, click: Click, offer: AdmitEveryone) -> Outcome:
    """Opening is asked first. Closing is not, so that it takes effect at once."""
    vault = permissions.acting_as(bot, click.user, offer.vault_id, Role.OWNER)
    if offer.admit and not offer.only_for:
        confirm = offer.confirmed_by(click.user).button(bot, phrases.CONFIRM)
        return Outcome([say(phrases.CONFIRM_EVERYONE, vault=bold(vault.name)), confirm])
    with bot.engine.db.write() as session:
        if membership.is_open_to_everyone(session, vault.id) != offer.admit:
            everyone = Person(bot.me.workspace, EVERYONE)
            membership.set_role(session, vault.id, everyone, Role.VIEWER if offer.admit else None)
            deed = Deed.OPENED_TO_EVERYONE if offer.admit else Deed.CLOSED_TO_EVERYONE
            vaults.record_event(session, vault.id, click.user, deed)
    done = phrases.OPENED_TO_EVERYONE if offer.admit else phrases.CLOSED_TO_EVERYONE
    return Outcome([say(done, vault=bold(vault.name))])


def _everyone(bot: Bot, vault_id: int, role: Role) -> Content:
    with bot.engine.db.read() as session:
        is_open = membership.is_open_to_everyone(session, vault_id)
    if role is not Role.OWNER:
        return [Entry(phrases.EVERYONE_READS)] if is_open else []
    label = phrases.CLOSE_TO_EVERYONE if is_open else phrases.OPEN_TO_EVERYONE
    button = AdmitEveryone(vault_id=vault_id, admit=not is_open).button(bot, label)
    return [Entry(phrases.EVERYONE_READS if is_open else phrases.NOT_FOR_EVERYONE, button=button)]


def tell_of_role(bot: Bot, job: Job, task: TellOfRole) -> None:
    if not (role := roles_in(bot, task.vault_id).get(task.user)):
        return
    with bot.engine.db.read() as session:
        vault = vaults.get(session, task.vault_id)
    by = bot.directory.profile(task.by).name
    text = say(phrases.YOU_HAVE_A_ROLE, by=by, role=common.ROLES[role], vault=bold(vault.name))
    with suppress(SlackRefused):
        post(bot, job, Destination(bot.directory.direct_channel(task.user)), messages([text]))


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
    named = visit.paged(found, entry, phrases.NO_MEMBERS)
    return [*named, through_channels, *_everyone(bot, vault.id, role)]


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
    people = consent.named(bot, users)
    return Outcome([say(phrases.EXPERTS_NAMED, vault=bold(vault.name), people=people)])
