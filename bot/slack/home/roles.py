"""Giving and taking roles. A vault always keeps an owner."""

from collections.abc import Collection
from contextlib import suppress

from bot.slack import permissions, readership
from bot.slack import phrases as common
from bot.slack.api import SlackRefused
from bot.slack.blocks import Part, bold, channel, listed, messages, say
from bot.slack.context import Bot
from bot.slack.home import phrases
from bot.slack.home.offers import SetRole
from bot.slack.offers import Outcome
from bot.slack.permissions import NotAllowed
from bot.slack.posting import Destination, post
from bot.slack.tasks import Click, RedrawHome
from rag.core.people import Person, Role
from rag.jobs.queue import Job
from rag.store import membership, vaults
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
        raise NotAllowed(say(phrases.NOT_FULL_MEMBERS, people=readership.named(bot, others)))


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
    people = readership.named(bot, offer.users)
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


def tell_of_role(bot: Bot, job: Job, task: TellOfRole) -> None:
    if not (role := roles_in(bot, task.vault_id).get(task.user)):
        return
    with bot.engine.db.read() as session:
        vault = vaults.get(session, task.vault_id)
    by = bot.directory.profile(task.by).name
    text = say(phrases.YOU_HAVE_A_ROLE, by=by, role=common.ROLES[role], vault=bold(vault.name))
    with suppress(SlackRefused):
        post(bot, job, Destination(bot.directory.direct_channel(task.user)), messages([text]))
