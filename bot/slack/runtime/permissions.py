"""Checks on who is acting. Each raises `NotAllowed`, which the person is then shown."""

from bot.slack import phrases
from bot.slack.client.api import SlackRefused
from bot.slack.client.blocks import Paragraph, say
from bot.slack.client.directory import ChannelInfo
from bot.slack.runtime.context import Bot
from bot.slack.runtime.tasks import Interaction
from rag.access import scopes
from rag.core.people import Role
from rag.store import vaults
from rag.store.tables import VaultRow


class NotAllowed(Exception):
    def __init__(self, reason: Paragraph) -> None:
        self.reason = reason


def full_member(bot: Bot, user: str) -> scopes.Member:
    if member := bot.directory.member(user):
        return member
    raise NotAllowed(say(phrases.FULL_MEMBERS_ONLY))


def this_channel(bot: Bot, interaction: Interaction) -> ChannelInfo:
    """The channel, if both the person and the bot are in it."""
    if interaction.direct:
        raise NotAllowed(say(phrases.ONLY_IN_A_CHANNEL))
    try:
        info = bot.directory.channel(interaction.channel)
    except SlackRefused as error:
        if error.code not in ("channel_not_found", "not_in_channel"):
            raise
        raise NotAllowed(say(phrases.INVITE_ME)) from None
    if bot.me.user_id not in info.members:
        raise NotAllowed(say(phrases.INVITE_ME))
    if interaction.user not in info.members:
        raise NotAllowed(say(phrases.JOIN_FIRST))
    return info


def vaults_with_role(bot: Bot, member: scopes.Member, least: Role) -> list[VaultRow]:
    with bot.engine.db.read() as session:
        roles = scopes.roles(session, member)
        found = [vaults.get(session, id_) for id_, role in roles.items() if role.includes(least)]
    return sorted(found, key=lambda vault: vault.key)


def vault_for(bot: Bot, member: scopes.Member, vault_id: int, least: Role) -> VaultRow:
    vault, role = vault_and_role(bot, member, vault_id)
    if not role.includes(least):
        phrase = phrases.OWNERS_ONLY if least is Role.OWNER else phrases.CONTRIBUTORS_ONLY
        raise NotAllowed(say(phrase))
    return vault


def vault_and_role(bot: Bot, member: scopes.Member, vault_id: int) -> tuple[VaultRow, Role]:
    with bot.engine.db.read() as session:
        vault, role = vaults.get(session, vault_id), scopes.roles(session, member).get(vault_id)
    if not role:
        raise NotAllowed(say(phrases.MEMBERS_ONLY))
    return vault, role


def acting_as(bot: Bot, user: str, vault_id: int, least: Role) -> VaultRow:
    return vault_for(bot, full_member(bot, user), vault_id, least)


def may_change(role: Role, user: str, author: str | None) -> bool:
    """A contributor changes what they added, and an owner anything."""
    return role.includes(Role.CONTRIBUTOR if author == user else Role.OWNER)


def vault_to_change(bot: Bot, user: str, vault_id: int, author: str | None) -> VaultRow:
    vault, role = vault_and_role(bot, full_member(bot, user), vault_id)
    if may_change(role, user, author):
        return vault
    raise NotAllowed(say(phrases.CONTRIBUTORS_ONLY if author == user else phrases.NOT_YOURS))


def scope_here(bot: Bot, interaction: Interaction) -> scopes.Scope:
    """For a private response: the channel's vaults; or, in a direct message, the person's."""
    audience: scopes.Audience = full_member(bot, interaction.user)
    if not interaction.direct:
        this_channel(bot, interaction)
        audience = scopes.Channel(bot.me.workspace, interaction.channel, "", full_members_only=True)
    with bot.engine.db.read() as session:
        return scopes.scope_for(session, audience)
